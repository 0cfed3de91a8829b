"""Azure AKS."""

from typing import Annotated, Any, Literal, Required, TypeAlias, TypedDict, get_args

from pulumi import Input

from ....schema.formats import SCALAR, Invalid, ListOf, Text, Whole
from ....schema.trees import Json
from ....schema.typed_dicts import Wire, record_of
from ....sdk.fields import (
    Maybe,
    MaybeChoice,
    MaybeList,
    MaybeMap,
)
from ...api.formats import LABELS
from .settings import (
    CHOSEN,
    FIXED,
    Chosen,
    Cloud,
    CloudRecord,
    CloudVersion,
    FixedFlag,
    FixedText,
    FreeText,
    Groups,
    NodeCount,
    Option,
    Ranges,
    Tags,
    check_order,
    within,
)

_VERSION = CloudVersion(r"1\.[0-9]+(\.[0-9]+)?", "1.33.2")
_TAINT = Text(r"[^=:]+(=[^:]*)?:(NoSchedule|PreferNoSchedule|NoExecute)", "a taint, such as `gpu=true:NoSchedule`")
_POOL_NAME = Text(r"[a-z][a-z0-9]{0,11}", "at most 12 lower-case letters and digits, starting with a letter")
_CLUSTER_NAME = Text(r"[0-9A-Za-z][-\w]{0,62}", "at most 63 letters, digits, `-` and `_`")
_LOCATION = Chosen(r"[a-z0-9]+", "a location's short name, such as `westeurope`")

_Outbound: TypeAlias = Literal["loadBalancer", "userDefinedRouting", "managedNATGateway", "userAssignedNATGateway"]


class AksNodePool(TypedDict, total=False):
    """A node pool. With only a `name`, it has one `Standard_D2d_v4` in the mode `System`."""

    name: Required[Annotated[Input[str], _POOL_NAME, FIXED]]
    """Pools are matched by it."""
    vm_size: FixedText
    """Such as `Standard_D4d_v4`."""
    vnet_subnet_id: Annotated[FixedText, Wire("vnetSubnetID")]
    """The id of a subnet, in place of the cluster's."""
    os_disk_size_gb: Annotated[Maybe[int], Whole(0, "GiB"), Wire("osDiskSizeGB"), FIXED]
    """The system disk, in GiB."""
    os_disk_type: Annotated[MaybeChoice[Literal["Managed", "Ephemeral"]], Option("Managed", "Ephemeral"), FIXED]
    """Whether that disk is in Azure's storage or on the host."""
    os_type: Annotated[MaybeChoice[Literal["Linux"]], Option("Linux"), FIXED]
    """The operating system."""
    max_pods: Annotated[Maybe[int], Whole(1), FIXED]
    """The most pods on a node."""
    availability_zones: Annotated[MaybeList[int | str], ListOf(SCALAR, ordered=False), FIXED]
    """Such as `["1", "2", "3"]`; none if left out."""
    mode: Annotated[MaybeChoice[Literal["System", "User"]], Option("System", "User")]
    """The cluster needs a pool in the mode `System`."""
    count: NodeCount
    """How many nodes. Leave it out where the autoscaler sets it."""
    min_count: NodeCount
    """The fewest nodes, with `enable_auto_scaling`."""
    max_count: NodeCount
    """The most nodes, with `enable_auto_scaling`."""
    enable_auto_scaling: Maybe[bool]
    """Let Azure size it between `min_count` and `max_count`."""
    orchestrator_version: Annotated[Maybe[str], _VERSION]
    """Its Kubernetes version. Left out, it follows the cluster's."""
    max_surge: Annotated[Maybe[int | str], SCALAR]
    """The extra nodes during an upgrade: a count, or a percentage such as `33%`."""
    node_labels: Annotated[MaybeMap[str], LABELS]
    """Kubernetes labels of its nodes."""
    node_taints: Annotated[MaybeList[str], ListOf(_TAINT, ordered=False)]
    """Taints of its nodes, such as `gpu=true:NoSchedule`."""


class _AksPool(CloudRecord):
    def parse(self, value: Any) -> Json:
        pool = super().parse(value)
        check_order(pool, "min_count", "count", "max_count")
        bounds = pool.keys() & {"min_count", "max_count"}
        if bounds and not pool.get("enable_auto_scaling"):
            raise Invalid(f"needs `enable_auto_scaling` to have `{min(bounds)}`.")
        if pool.get("enable_auto_scaling") is True and len(bounds) < 2:
            raise Invalid("needs `min_count` and `max_count` for `enable_auto_scaling`.")
        return pool


class AksConfig(TypedDict, total=False):
    """An Azure AKS cluster. The keys are Rancher's own, in snake_case."""

    resource_group: Required[Annotated[Input[str], CHOSEN, FIXED]]
    """The resource group that holds it."""
    resource_location: Required[Annotated[Input[str], _LOCATION, FIXED]]
    """Such as `westeurope`."""
    cluster_name: Annotated[Maybe[str], _CLUSTER_NAME, FIXED]
    """Its name in Azure; the cluster's `name` if left out."""
    imported: FixedFlag
    """Register a cluster that exists. A delete leaves it in Azure."""
    private_cluster: FixedFlag
    """Give the API no public endpoint."""
    managed_identity: FixedFlag
    """Run it as a managed identity, not as the credential's service principal."""
    network_plugin: Annotated[MaybeChoice[Literal["kubenet", "azure"]], Option("kubenet", "azure"), FIXED]
    """`kubenet` if left out. `azure` needs `virtual_network` and `subnet`."""
    network_policy: Annotated[MaybeChoice[Literal["calico", "azure"]], Option("calico", "azure"), FIXED]
    """What enforces network policies. `azure` needs that `network_plugin`."""
    outbound_type: Annotated[MaybeChoice[_Outbound], Option(*get_args(_Outbound)), FIXED]
    """How nodes reach the internet; `loadBalancer` if left out."""
    load_balancer_sku: Annotated[MaybeChoice[Literal["Standard", "Basic"]], Option("Standard", "Basic"), FIXED]
    """`Standard` if left out."""
    virtual_network: FixedText
    """The name of a virtual network that exists."""
    virtual_network_resource_group: FixedText
    """That network's resource group, if it is not the cluster's."""
    subnet: FixedText
    """The name of a subnet in it."""
    dns_service_ip: FixedText
    """The address of the cluster's DNS, inside `service_cidr`."""
    service_cidr: FixedText
    """The range of services' addresses; `10.0.0.0/16` if left out."""
    docker_bridge_cidr: FixedText
    """The range of each node's Docker bridge."""
    pod_cidr: FixedText
    """The range of pods' addresses, for `kubenet`."""
    linux_admin_username: FixedText
    """The account on each node; `azureuser` if left out."""
    ssh_public_key: FixedText
    """That account's public key."""
    user_assigned_identity: FixedText
    """The id of a managed identity of your own."""
    dns_prefix: FixedText
    """The start of the API's host name; from the cluster's name if left out."""
    private_dns_zone: FixedText
    """The id of a private cluster's DNS zone."""
    node_resource_group: FixedText
    """The name of the resource group that Azure makes for the nodes."""
    base_url: FixedText
    """The Resource Manager endpoint, for a cloud other than the public one."""
    auth_base_url: FixedText
    """The sign-in endpoint of such a cloud."""
    kubernetes_version: Annotated[Maybe[str], _VERSION]
    """Such as `1.33.2`. A new cluster needs it."""
    node_pools: Annotated[MaybeList[AksNodePool], Groups(record_of(AksNodePool, _AksPool), "node pools")]
    """A new cluster needs one or more. Those that others add are left alone."""
    authorized_ip_ranges: Annotated[MaybeList[str], Ranges()]
    """The address ranges that may reach the API; all if left out."""
    http_application_routing: Maybe[bool]
    """Install the add-on for HTTP application routing."""
    monitoring: Maybe[bool]
    """Send container logs and metrics to Azure Monitor."""
    log_analytics_workspace_group: FreeText
    """The resource group of the workspace that receives them."""
    log_analytics_workspace_name: FreeText
    """That workspace's name."""
    tags: Tags
    """Azure tags of the cluster."""


class _Aks(Cloud):
    argument, driver, credential_field = "aks", "azure", "azureCredentialSecret"
    name_key, place = "cluster_name", ("resource_group", "resource_location")
    groups_key, group_version = "node_pools", "orchestrator_version"

    def check(self, settings: Json) -> None:
        if settings.get("imported"):
            return
        if settings.get("network_plugin") == "azure":
            if missing := [key for key in ("virtual_network", "subnet") if not settings.get(key)]:
                raise Invalid(f'needs `{missing[0]}` for the `network_plugin` "azure".')
        elif settings.get("network_policy") == "azure" or settings.get("outbound_type") == "userDefinedRouting":
            raise Invalid('needs the `network_plugin` "azure" for that `network_policy` or `outbound_type`.')

    def check_whole(self, settings: Json) -> None:
        super().check_whole(settings)
        if all(self.new_group(pool)["mode"] != "System" for pool in settings["node_pools"]):
            raise Invalid('must keep a pool whose `mode` is "System".', "['node_pools']")

    def new_cluster(self, settings: Json, name: str) -> Json:
        defaults = {"dns_prefix": name.replace("_", "-"), "linux_admin_username": "azureuser", "tags": {}}
        defaults |= {"network_plugin": "kubenet", "load_balancer_sku": "Standard", "outbound_type": "loadBalancer"}
        if "service_cidr" not in settings:
            defaults |= {"service_cidr": "10.0.0.0/16", "dns_service_ip": "10.0.0.10"}
        return defaults | {"docker_bridge_cidr": "172.17.0.1/16"} | settings

    def new_group(self, group: Json) -> Json:
        """The UI's three zones are left out, since not every location has them."""
        machine = {"vm_size": "Standard_D2d_v4", "os_type": "Linux", "os_disk_size_gb": 128, "os_disk_type": "Managed"}
        scale = {"count": group.get("min_count", 1), "enable_auto_scaling": False, "max_pods": 110, "max_surge": "1"}
        return {"mode": "System"} | machine | scale | group

    def fitted(self, group: Json, declared: Json) -> Json:
        if group.get("enable_auto_scaling"):
            return group | {"count": within(group.get("count", 1), group.get("min_count"), group.get("max_count"))}
        return {key: value for key, value in group.items() if key not in ("min_count", "max_count")}


AKS = record_of(AksConfig, _Aks)
