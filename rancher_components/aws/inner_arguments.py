"""The arguments that an AWS component passes on to an inner one. Those that it sets itself have no key here."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict

from rancher_providers.nodes.formats import Bastion, Rke2Snapshots
from rancher_providers.rancher2.clusters import cluster_formats
from rancher_providers.rancher2.clusters.agents import AgentDeployment
from rancher_providers.rancher2.clusters.cluster import Cluster
from rancher_providers.rancher2.clusters.cluster_config import SelectorConfig
from rancher_providers.rancher2.clusters.restoring import SnapshotRestore
from rancher_providers.schema.typed_dicts import record_of
from rancher_providers.sdk.descriptions import passed_to
from rancher_providers.sdk.fields import Maybe, MaybeDoc, MaybeList, MaybeMap

from ..backup import storage
from ..backup.rancher_backup import RancherBackup
from ..cattle.nfs import NfsStorage
from ..clusters.rke2 import Rke2Cluster
from ..server.rancher_server import RancherServer
from ..server.restore import BackupFile, ServerRestore


@passed_to(Rke2Cluster)
class Rke2Args(TypedDict, total=False):
    """More arguments for the `Rke2Cluster` of a `RancherOnAws`."""

    cni: Maybe[str | list[str]]
    ingress: Maybe[str | list[str]]
    tls_san: MaybeList[str]
    bastion: Maybe[Bastion]
    etcd_snapshots: Maybe[Rke2Snapshots]
    registries: MaybeDoc
    config: MaybeDoc
    restart: Maybe[str]
    timeout: Maybe[int]


class RestoreOnAws(BackupFile, total=False):
    """The backup from which a new `RancherOnAws` starts."""

    s3: Annotated[Maybe[storage.BackupBucket], storage.BUCKET]
    """Its bucket. Left out, the one that `backup=True` makes."""
    encryption_key: Annotated[Maybe[str], storage.ENCRYPTION_KEY]
    """Its key. Left out along with `s3`, the one that `backup=True` keeps."""


@passed_to(RancherServer)
class ServerArgs(TypedDict, total=False):
    """More arguments for the `RancherServer` of a `RancherOnAws`."""

    port: int | None
    """The port on which clients reach Rancher; 443 if left out."""
    replicas: Maybe[int]
    """Rancher's pods; as many as `nodes` if left out."""
    ingress_class: Maybe[str]
    certificate: Maybe[str]
    private_key: Maybe[str]
    ca_certs: Maybe[str]
    values: MaybeDoc
    repository: Maybe[str]
    install_cert_manager: bool | None
    cert_manager_version: Maybe[str]
    cert_manager_values: MaybeDoc
    cert_manager_repository: Maybe[str]
    restore: Annotated[Maybe[RestoreOnAws | ServerRestore], record_of(RestoreOnAws)]
    """On a new cluster, the backup to start from. Needs `rancher_version`."""
    timeout: Maybe[int]


@passed_to(RancherBackup)
class BackupArgs(TypedDict, total=False):
    """More arguments for the `RancherBackup` of a `RancherOnAws`."""

    schedule: Maybe[str]
    retention: Maybe[int]
    encryption_key: Maybe[str]
    version: Maybe[str]
    values: MaybeDoc
    catalog: Maybe[str]
    timeout: Maybe[int]


@passed_to(Cluster)
class ClusterArgs(TypedDict, total=False):
    """More arguments for the `Cluster` of a `WorkloadCluster`."""

    description: Maybe[str]
    cloud_credential_id: Maybe[str]
    fleet_workspace: Maybe[str]
    config: MaybeDoc
    selector_config: MaybeList[SelectorConfig]
    chart_values: MaybeDoc
    additional_manifest: Maybe[str]
    etcd: Maybe[cluster_formats.Etcd]
    registries: Maybe[cluster_formats.ClusterRegistries]
    upgrade_strategy: Maybe[cluster_formats.UpgradeStrategy]
    data_directories: Maybe[cluster_formats.DataDirectories]
    pod_security_template: Maybe[str]
    authorized_endpoint: Maybe[cluster_formats.AuthorizedEndpoint]
    agent_env: MaybeMap[str]
    cluster_agent: Maybe[AgentDeployment]
    fleet_agent: Maybe[AgentDeployment]
    spec: MaybeDoc
    snapshot: Maybe[str]
    restore: Maybe[SnapshotRestore]
    certificate_rotation: Maybe[str]
    encryption_key_rotation: Maybe[str]
    timeout: Maybe[int]
    labels: MaybeMap[str]
    annotations: MaybeMap[str]
    adopt: Maybe[bool | Literal["own"]]


@passed_to(NfsStorage)
class NfsArgs(TypedDict, total=False):
    """More arguments for the `cattle.NfsStorage` of an `EfsStorage`."""

    mount_dir: Maybe[str]
    volumes: Sequence[str] | None
    on_remove: Maybe[str]
    mount_options: Maybe[str]
    nfs_version: Maybe[int]
    name: Maybe[str]
    catalog_id: Maybe[str]
    adopt: Maybe[bool | Literal["own"]]
    timeout: Maybe[int]
