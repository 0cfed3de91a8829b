"""Everything that touches Pulumi: the resource base class, the host and the property bags."""
