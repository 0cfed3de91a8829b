"""RKE2 on machines reached over SSH."""

from .cluster import Rke2Nodes
from .key_pair import KeyPair
from .last_known import LastKnown

__all__ = ["KeyPair", "LastKnown", "Rke2Nodes"]
