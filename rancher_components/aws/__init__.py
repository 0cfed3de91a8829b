"""From an empty AWS account to Rancher, its clusters and their storage. Needs the `aws` extra."""

from ..extras import require_extra

require_extra("aws", __name__)

# ruff: noqa: E402
from .efs import EfsStorage
from .rancher import RancherOnAws
from .workload import WorkloadCluster

__all__ = ["EfsStorage", "RancherOnAws", "WorkloadCluster"]
