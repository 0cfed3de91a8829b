"""From an empty AWS account to Rancher, its clusters and their storage. Needs the `aws` extra."""

from typing import TYPE_CHECKING

from ..extras import require_extra
from ..lazy_exports import LazyExports

require_extra("aws", __name__)

_exports = LazyExports(
    __name__,
    classes={
        ".efs": "EfsStorage",
        ".rancher": "RancherOnAws",
        ".workload": "WorkloadCluster",
    },
    typed_dicts={
        ".inner_arguments": "BackupArgs ClusterArgs NfsArgs RestoreOnAws Rke2Args ServerArgs",
    },
)

if TYPE_CHECKING:
    # isort: off
    from .efs import EfsStorage as EfsStorage
    from .inner_arguments import (
        BackupArgs as BackupArgs,
        ClusterArgs as ClusterArgs,
        NfsArgs as NfsArgs,
        RestoreOnAws as RestoreOnAws,
        Rke2Args as Rke2Args,
        ServerArgs as ServerArgs,
    )
    from .rancher import RancherOnAws as RancherOnAws
    from .workload import WorkloadCluster as WorkloadCluster
else:
    __all__, __getattr__, __dir__ = _exports.names, _exports.load, _exports.listed
