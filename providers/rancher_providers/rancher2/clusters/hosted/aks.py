"""Azure AKS."""

from typing import Any

from ....schema.formats import FLAG, SCALAR, Invalid, ListOf, Size, Text, Whole
from ....schema.trees import Json
from ...api.formats import LABELS, NORMAN_TEXT
from .settings import (
    CHOSEN,
    TAGS,
    Chosen,
    Cloud,
    CloudRecord,
    CloudVersion,
    Groups,
    Option,
    Ranges,
    check_order,
    within,
)

_VERSION = CloudVersion(r"1\.[0-9]+(\.[0-9]+)?", "1.33.2")
_TAINT = Text(r"[^=:]+(=[^:]*)?:(NoSchedule|PreferNoSchedule|NoExecute)", "a taint, such as `gpu=true:NoSchedule`")
_NETWORK = ("virtual_network", "virtual_network_resource_group", "subnet")
_RANGES = ("dns_service_ip", "service_cidr", "docker_bridge_cidr", "pod_cidr")
_IDENTITY = ("linux_admin_username", "ssh_public_key", "user_assigned_identity")


class _AksPool(CloudRecord):
    def __init__(self) -> None:
        super().__init__(
            fixed={
                "name": Text(
                    r"[a-z][a-z0-9]{0,11}", "at most 12 lower-case letters and digits, starting with a letter"
                ),
                **dict.fromkeys(("vm_size", "vnet_subnet_id"), CHOSEN),
                "os_disk_size_gb": Whole(0, "GiB"),
                "os_disk_type": Option("Managed", "Ephemeral"),
                "os_type": Option("Linux"),
                "max_pods": Whole(1),
                "availability_zones": ListOf(SCALAR, ordered=False),
            },
            free={
                "mode": Option("System", "User"),
                **dict.fromkeys(("count", "min_count", "max_count"), Size(0)),
                "enable_auto_scaling": FLAG,
                "orchestrator_version": _VERSION,
                "max_surge": SCALAR,
                "node_labels": LABELS,
                "node_taints": ListOf(_TAINT, ordered=False),
            },
            required=("name",),
            wire={"os_disk_size_gb": "osDiskSizeGB", "vnet_subnet_id": "vnetSubnetID"},
        )

    def parse(self, value: Any) -> Json:
        pool = super().parse(value)
        check_order(pool, "min_count", "count", "max_count")
        bounds = pool.keys() & {"min_count", "max_count"}
        if bounds and not pool.get("enable_auto_scaling"):
            raise Invalid(f"needs `enable_auto_scaling` to have `{min(bounds)}`.")
        if pool.get("enable_auto_scaling") is True and len(bounds) < 2:
            raise Invalid("needs `min_count` and `max_count` for `enable_auto_scaling`.")
        return pool


class _Aks(Cloud):
    argument, driver, credential_field = "aks", "azure", "azureCredentialSecret"
    name_key, place = "cluster_name", ("resource_group", "resource_location")
    groups_key, group_version = "node_pools", "orchestrator_version"

    def __init__(self) -> None:
        outbound = Option("loadBalancer", "userDefinedRouting", "managedNATGateway", "userAssignedNATGateway")
        super().__init__(
            fixed={
                "resource_group": CHOSEN,
                "resource_location": Chosen(r"[a-z0-9]+", "a location's short name, such as `westeurope`"),
                "cluster_name": Text(r"[0-9A-Za-z][-\w]{0,62}", "at most 63 letters, digits, `-` and `_`"),
                **dict.fromkeys(("imported", "private_cluster", "managed_identity"), FLAG),
                "network_plugin": Option("kubenet", "azure"),
                "network_policy": Option("calico", "azure"),
                "outbound_type": outbound,
                "load_balancer_sku": Option("Standard", "Basic"),
                **dict.fromkeys((*_NETWORK, *_RANGES, *_IDENTITY), CHOSEN),
                **dict.fromkeys(("dns_prefix", "private_dns_zone", "node_resource_group"), CHOSEN),
                **dict.fromkeys(("base_url", "auth_base_url"), CHOSEN),
            },
            free={
                "kubernetes_version": _VERSION,
                "node_pools": Groups(_AksPool(), "node pools"),
                "authorized_ip_ranges": Ranges(),
                **dict.fromkeys(("http_application_routing", "monitoring"), FLAG),
                **dict.fromkeys(("log_analytics_workspace_group", "log_analytics_workspace_name"), NORMAN_TEXT),
                "tags": TAGS,
            },
            required=("resource_group", "resource_location"),
        )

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


AKS = _Aks()
