"""RKE2 on machines reached over SSH. Importing this package registers its kinds."""

from .cluster import Rke2Nodes
from .last_known import LastKnown

__all__ = ["LastKnown", "Rke2Nodes"]
