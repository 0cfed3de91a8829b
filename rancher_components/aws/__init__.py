"""From an empty AWS account to Rancher, its clusters and their storage. Needs the `aws` extra."""

from importlib.util import find_spec

if find_spec("pulumi_aws") is None:
    raise ModuleNotFoundError(
        "rancher_components.aws needs pulumi-aws: install `rancher-components[aws]`.", name="pulumi_aws"
    )

from .efs import EfsStorage
from .rancher import RancherOnAws
from .workload import WorkloadCluster

__all__ = ["EfsStorage", "RancherOnAws", "WorkloadCluster"]
