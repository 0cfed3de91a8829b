"""The keys of a `Cluster`'s `gke`."""

from typing import Annotated, Any, Literal, Required, TypedDict

from pulumi import Input

from ....schema.formats import SCALAR, Invalid, ListOf, Text, Whole
from ....schema.trees import Json
from ....schema.typed_dicts import Wire, record_of
from ....sdk.fields import ChoiceInput, Maybe, MaybeList, MaybeMap
from ...api.formats import LABELS, NORMAN_TEXT
from .settings import (
    CHOSEN,
    FIXED,
    NAMES,
    RANGE,
    ChosenNames,
    CloudRecord,
    CloudVersion,
    FixedFlag,
    FixedText,
    FreeText,
    Groups,
    KeyedBy,
    NodeCount,
    Tags,
    check_order,
)

# GKE takes `1.33` too, but Rancher's operator would then never find the cluster up to date.
_VERSION = CloudVersion(r"1\.[0-9]+\.[0-9]+-gke\.[0-9]+", "1.33.2-gke.1240000")
_NAME = Text(r"[a-z]([-a-z0-9]{0,38}[a-z0-9])?", "at most 40 lower-case letters, digits and hyphens")


class _Scopes(ListOf):
    def is_write_only(self, declared: Any) -> bool:
        return True  # Rancher loses them when it copies the pools back.


class GkeTaint(TypedDict, total=False):
    """A taint on each node of a GKE pool."""

    key: Required[Annotated[Input[str], NORMAN_TEXT]]
    """What a toleration names."""
    value: Annotated[Maybe[str], SCALAR]
    """Its value."""
    effect: Required[ChoiceInput[Literal["NO_SCHEDULE", "PREFER_NO_SCHEDULE", "NO_EXECUTE"]]]
    """What it does to a pod that does not tolerate it."""


class GkeNodeConfig(TypedDict, total=False):
    """The machines of a GKE pool."""

    machine_type: FixedText
    """`n1-standard-2` if left out."""
    disk_type: FixedText
    """`pd-standard` if left out."""
    service_account: FixedText
    """The email address of the account that they run as."""
    boot_disk_kms_key: FixedText
    """The Cloud KMS key that encrypts their boot disks."""
    disk_size_gb: Annotated[Maybe[int], Whole(10, "GB"), FIXED]
    """The boot disk, in GB; 100 if left out."""
    local_ssd_count: Annotated[Maybe[int], FIXED]
    """How many local SSDs each has."""
    preemptible: FixedFlag
    """Use preemptible machines."""
    oauth_scopes: Annotated[MaybeList[str], _Scopes(NORMAN_TEXT, ordered=False), FIXED]
    """The URLs of the Google APIs that they may call."""
    tags: Annotated[MaybeList[str], NAMES, FIXED]
    """Network tags, which firewall rules name."""
    taints: Annotated[MaybeList[GkeTaint], KeyedBy(record_of(GkeTaint), "key", "effect"), FIXED]
    """Taints of the nodes."""
    image_type: Annotated[Maybe[str], CHOSEN]
    """`COS_CONTAINERD` if left out."""
    labels: Annotated[MaybeMap[str], LABELS]
    """Kubernetes labels of the nodes."""


class GkeAutoscaling(TypedDict, total=False):
    """The bounds within which GKE sizes a pool."""

    enabled: Maybe[bool]
    """Whether it does. True needs both bounds."""
    min_node_count: NodeCount
    """The fewest nodes in each zone; 1 or more in a new cluster."""
    max_node_count: NodeCount
    """The most nodes in each zone."""


class GkeManagement(TypedDict, total=False):
    """What GKE does to a pool by itself. Both are on in a new pool unless they are declared."""

    auto_repair: Maybe[bool]
    """Repair unhealthy nodes."""
    auto_upgrade: Maybe[bool]
    """Upgrade nodes."""


class GkeNodePool(TypedDict, total=False):
    """A node pool. With only a `name`, it has three `n1-standard-2` in each zone."""

    name: Required[Annotated[Input[str], _NAME, FIXED]]
    """Pools are matched by it."""
    max_pods_constraint: Annotated[Maybe[int], Whole(8), FIXED]
    """The most pods on a node; 110 if left out."""
    initial_node_count: NodeCount
    """How many nodes in each zone. A new value resizes the pool."""
    autoscaling: Maybe[GkeAutoscaling]
    """Let GKE size it."""
    version: Annotated[Maybe[str], _VERSION]
    """Its Kubernetes version. Left out, it follows the cluster's."""
    management: Maybe[GkeManagement]
    """Automatic repairs and upgrades."""
    config: Maybe[GkeNodeConfig]
    """Its machines."""


class _GkePool(CloudRecord):
    def parse(self, value: Any) -> Json:
        pool = super().parse(value)
        if isinstance(scaling := pool.get("autoscaling"), dict):
            check_order(scaling, "min_node_count", "max_node_count")
            if scaling and "enabled" not in scaling:
                raise Invalid("needs the key 'enabled'.", "['autoscaling']")
            if scaling.get("enabled") is True and not {"min_node_count", "max_node_count"} <= scaling.keys():
                raise Invalid("needs `min_node_count` and `max_node_count`.", "['autoscaling']")
        return pool


class GkeAddons(TypedDict, total=False):
    """What GKE installs in a cluster."""

    http_load_balancing: Maybe[bool]
    """The ingress controller; on in a new cluster if left out."""
    horizontal_pod_autoscaling: Maybe[bool]
    """The pod autoscaler; on in a new cluster if left out."""
    network_policy_config: Maybe[bool]
    """Network policy on the control plane. Left out, a new cluster takes `network_policy_enabled`."""


class GkeCidrBlock(TypedDict, total=False):
    """An address range that may reach the API."""

    cidr_block: Required[Annotated[Input[str], RANGE]]
    """Such as `203.0.113.0/24`."""
    display_name: FreeText
    """Its name in Google's console."""


class GkeAuthorizedNetworks(TypedDict, total=False):
    """Who may reach the API."""

    enabled: Maybe[bool]
    """Admit only `cidr_blocks`."""
    cidr_blocks: Annotated[MaybeList[GkeCidrBlock], KeyedBy(record_of(GkeCidrBlock), "cidr_block")]
    """The ranges. They need the key `enabled`."""


class GkeIpAllocation(TypedDict, total=False):
    """Where the addresses of nodes, pods and services come from."""

    use_ip_aliases: FixedFlag
    """Make a VPC-native cluster; on if left out."""
    create_subnetwork: FixedFlag
    """Make a subnetwork for the cluster."""
    cluster_ipv4_cidr_block: FixedText
    """The range for pods."""
    node_ipv4_cidr_block: FixedText
    """The range for nodes, with `create_subnetwork`."""
    services_ipv4_cidr_block: FixedText
    """The range for services."""
    cluster_secondary_range_name: FixedText
    """For pods, a secondary range that exists."""
    services_secondary_range_name: FixedText
    """For services, a secondary range that exists."""
    subnetwork_name: FixedText
    """The name for `create_subnetwork`."""


class GkePrivateCluster(TypedDict, total=False):
    """Which parts of a cluster have no public address."""

    enable_private_endpoint: FixedFlag
    """The API. It needs `enable_private_nodes`."""
    enable_private_nodes: FixedFlag
    """The nodes."""
    master_ipv4_cidr_block: FixedText
    """The private range for the control plane."""


class GkeAutopilot(TypedDict, total=False):
    """The mode in which Google manages the nodes."""

    enabled: FixedFlag
    """Whether it is on. The cluster then takes no `node_pools`."""


class GkeEncryptionKey(TypedDict):
    """A key in Cloud KMS."""

    ring_name: Required[Annotated[Input[str], NORMAN_TEXT, FIXED]]
    """Its key ring."""
    key_name: Required[Annotated[Input[str], NORMAN_TEXT, FIXED]]
    """Its name."""


_POOLS = Groups(record_of(GkeNodePool, _GkePool, inner=CloudRecord), "node pools")


class GkeConfig(TypedDict, total=False):
    """A Google GKE cluster. The keys are Rancher's own, in snake_case."""

    project_id: Required[Annotated[Input[str], NORMAN_TEXT, Wire("projectID"), FIXED]]
    """The Google Cloud project."""
    region: Annotated[Maybe[str], Text(r"[a-z]+-[a-z]+[0-9]+", "a region, such as `europe-west1`"), FIXED]
    """For a regional cluster, such as `europe-west1`."""
    zone: Annotated[Maybe[str], Text(r"[a-z]+-[a-z]+[0-9]+-[a-z]", "a zone, such as `europe-west1-b`"), FIXED]
    """In place of `region`, such as `europe-west1-b`."""
    cluster_name: Annotated[Maybe[str], _NAME, FIXED]
    """Its name in Google Cloud; the cluster's `name` if left out."""
    imported: FixedFlag
    """Register a cluster that exists. A delete leaves it in Google Cloud."""
    enable_kubernetes_alpha: FixedFlag
    """Switch on Kubernetes' alpha features. Google deletes such a cluster after 30 days."""
    description: FixedText
    """Free text, in Google Cloud."""
    network: FixedText
    """The name of its VPC network."""
    subnetwork: FixedText
    """The name of its subnetwork."""
    cluster_ipv4_cidr: FixedText
    """The range for pods."""
    kubernetes_version: Annotated[Maybe[str], _VERSION]
    """A whole release, such as `1.33.2-gke.1240000`. A new cluster needs it."""
    node_pools: Annotated[MaybeList[GkeNodePool], _POOLS]
    """A new cluster needs one or more, unless it has Autopilot. Those that others add are left alone."""
    locations: Annotated[MaybeList[str], ChosenNames()]
    """The zones of its nodes."""
    labels: Tags
    """Google Cloud labels of the cluster."""
    cluster_addons: Maybe[GkeAddons]
    """What GKE installs."""
    master_authorized_networks: Maybe[GkeAuthorizedNetworks]
    """Who may reach the API; everyone if left out."""
    network_policy_enabled: Maybe[bool]
    """Enforce network policies on the nodes."""
    logging_service: FreeText
    """`logging.googleapis.com/kubernetes` (if left out) or `none`."""
    monitoring_service: FreeText
    """`monitoring.googleapis.com/kubernetes` (if left out) or `none`."""
    maintenance_window: FreeText
    """When daily maintenance may start, in UTC, such as `03:00`."""
    ip_allocation_policy: Maybe[GkeIpAllocation]
    """Its address ranges."""
    private_cluster_config: Maybe[GkePrivateCluster]
    """Which parts have no public address."""
    autopilot_config: Maybe[GkeAutopilot]
    """Let Google manage the nodes."""
    customer_managed_encryption_key: Maybe[GkeEncryptionKey]
    """The key that encrypts the nodes' boot disks."""
