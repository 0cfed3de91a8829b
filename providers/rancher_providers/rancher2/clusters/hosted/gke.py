"""Google GKE."""

from typing import Any

from ....schema.formats import FLAG, SCALAR, Choice, Format, Invalid, ListOf, Record, Size, Text, Whole
from ....schema.trees import Json, dig, patched
from ...api.formats import LABELS, NORMAN_TEXT
from .settings import (
    CHOSEN,
    NAMES,
    RANGE,
    TAGS,
    ChosenNames,
    Cloud,
    CloudRecord,
    CloudVersion,
    Groups,
    KeyedBy,
    check_order,
)

# GKE takes `1.33` too, but Rancher's operator would then never find the cluster up to date.
_VERSION = CloudVersion(r"1\.[0-9]+\.[0-9]+-gke\.[0-9]+", "1.33.2-gke.1240000")
_NAME = Text(r"[a-z]([-a-z0-9]{0,38}[a-z0-9])?", "at most 40 lower-case letters, digits and hyphens")
_SCOPES = ("devstorage.read_only", "logging.write", "monitoring", "servicecontrol", "service.management.readonly")

_NEW_CLUSTER: Json = {
    **dict.fromkeys(("cluster_ipv4_cidr", "network", "subnetwork", "maintenance_window"), ""),
    **dict.fromkeys(("enable_kubernetes_alpha", "network_policy_enabled"), False),
    "cluster_addons": {"horizontal_pod_autoscaling": True, "http_load_balancing": True, "network_policy_config": False},
    "ip_allocation_policy": {"use_ip_aliases": True},
    "private_cluster_config": {"enable_private_nodes": False},
    "master_authorized_networks": {"enabled": False},
    "logging_service": "logging.googleapis.com/kubernetes",
    "monitoring_service": "monitoring.googleapis.com/kubernetes",
    "locations": [],
    "labels": {},
}
_NEW_POOL: Json = {
    "autoscaling": {"enabled": False},
    "management": {"auto_repair": True, "auto_upgrade": True},
    "max_pods_constraint": 110,
    "config": {
        "machine_type": "n1-standard-2",
        "image_type": "COS_CONTAINERD",
        "disk_size_gb": 100,
        "disk_type": "pd-standard",
        "oauth_scopes": [f"https://www.googleapis.com/auth/{each}" for each in (*_SCOPES, "trace.append")],
    },
}


class _Scopes(ListOf):
    def is_write_only(self, declared: Any) -> bool:
        return True  # Rancher loses them when it copies the pools back.


def _flags(*names: str) -> dict[str, Format]:
    return dict.fromkeys(names, FLAG)


class _GkePool(CloudRecord):
    def __init__(self) -> None:
        effect = Choice("NO_SCHEDULE", "PREFER_NO_SCHEDULE", "NO_EXECUTE")
        taint = Record({"key": NORMAN_TEXT, "value": SCALAR, "effect": effect}, required=("key", "effect"))
        config = CloudRecord(
            fixed={
                **dict.fromkeys(("machine_type", "disk_type", "service_account", "boot_disk_kms_key"), CHOSEN),
                "disk_size_gb": Whole(10, "GB"),
                "local_ssd_count": Whole(),
                "preemptible": FLAG,
                "oauth_scopes": _Scopes(NORMAN_TEXT, ordered=False),
                "tags": NAMES,
                "taints": KeyedBy(taint, "key", "effect"),
            },
            free={"image_type": CHOSEN, "labels": LABELS},
        )
        bounds = dict.fromkeys(("min_node_count", "max_node_count"), Size(0))
        super().__init__(
            fixed={"name": _NAME, "max_pods_constraint": Whole(8)},
            free={
                "initial_node_count": Size(0),
                "autoscaling": CloudRecord(fixed={}, free=_flags("enabled") | bounds),
                "version": _VERSION,
                "management": CloudRecord(fixed={}, free=_flags("auto_repair", "auto_upgrade")),
                "config": config,
            },
            required=("name",),
        )

    def parse(self, value: Any) -> Json:
        pool = super().parse(value)
        if isinstance(scaling := pool.get("autoscaling"), dict):
            check_order(scaling, "min_node_count", "max_node_count")
            if scaling and "enabled" not in scaling:
                raise Invalid("needs the key 'enabled'.", "['autoscaling']")
            if scaling.get("enabled") is True and not {"min_node_count", "max_node_count"} <= scaling.keys():
                raise Invalid("needs `min_node_count` and `max_node_count`.", "['autoscaling']")
        return pool


class _Gke(Cloud):
    argument, driver, credential_field = "gke", "google", "googleCredentialSecret"
    name_key, place = "cluster_name", ("project_id", "region", "zone")
    groups_key, group_version = "node_pools", "version"

    def __init__(self) -> None:
        blocks = [f"{each}_ipv4_cidr_block" for each in ("cluster", "node", "services")]
        names = ["cluster_secondary_range_name", "services_secondary_range_name", "subnetwork_name"]
        allocation = _flags("use_ip_aliases", "create_subnetwork") | dict.fromkeys([*blocks, *names], CHOSEN)
        private = _flags("enable_private_endpoint", "enable_private_nodes") | {"master_ipv4_cidr_block": CHOSEN}
        block = Record({"cidr_block": RANGE, "display_name": NORMAN_TEXT}, required=("cidr_block",))
        networks = _flags("enabled") | {"cidr_blocks": KeyedBy(block, "cidr_block")}
        addons = _flags("http_load_balancing", "horizontal_pod_autoscaling", "network_policy_config")
        key = dict.fromkeys(("ring_name", "key_name"), NORMAN_TEXT)
        super().__init__(
            fixed={
                "project_id": NORMAN_TEXT,
                "region": Text(r"[a-z]+-[a-z]+[0-9]+", "a region, such as `europe-west1`"),
                "zone": Text(r"[a-z]+-[a-z]+[0-9]+-[a-z]", "a zone, such as `europe-west1-b`"),
                "cluster_name": _NAME,
                **_flags("imported", "enable_kubernetes_alpha"),
                **dict.fromkeys(("description", "network", "subnetwork", "cluster_ipv4_cidr"), CHOSEN),
            },
            free={
                "kubernetes_version": _VERSION,
                "node_pools": Groups(_GkePool(), "node pools"),
                "locations": ChosenNames(),
                "labels": TAGS,
                "cluster_addons": CloudRecord(fixed={}, free=addons),
                "master_authorized_networks": CloudRecord(fixed={}, free=networks),
                "network_policy_enabled": FLAG,
                **dict.fromkeys(("logging_service", "monitoring_service", "maintenance_window"), NORMAN_TEXT),
                "ip_allocation_policy": CloudRecord(fixed=allocation, free={}),
                "private_cluster_config": CloudRecord(fixed=private, free={}),
                "autopilot_config": CloudRecord(fixed=_flags("enabled"), free={}),
                "customer_managed_encryption_key": CloudRecord(fixed=key, free={}, required=tuple(key)),
            },
            required=("project_id",),
            wire={"project_id": "projectID"},
        )

    def check(self, settings: Json) -> None:
        private, networks = settings.get("private_cluster_config", {}), settings.get("master_authorized_networks", {})
        if ("region" in settings) == ("zone" in settings):
            raise Invalid("needs either a `region` or a `zone`.")
        if private.get("enable_private_endpoint") and not private.get("enable_private_nodes"):
            raise Invalid("needs `enable_private_nodes` for `enable_private_endpoint`.", "['private_cluster_config']")
        if networks.get("cidr_blocks") and "enabled" not in networks:
            raise Invalid("needs the key 'enabled', or its `cidr_blocks` bar nobody.", "['master_authorized_networks']")
        if dig(settings, "autopilot_config", "enabled") and settings.get("node_pools"):
            raise Invalid("must have no `node_pools` with Autopilot.")

    def check_first(self, settings: Json) -> None:
        for index, pool in enumerate(settings.get("node_pools", [])):
            if dig(pool, "autoscaling", "enabled") and not dig(pool, "autoscaling", "min_node_count"):
                raise self.in_group(index, "needs a `min_node_count` of 1 or more in a new cluster; lower it later.")

    def check_whole(self, settings: Json) -> None:
        if dig(settings, "autopilot_config", "enabled"):
            return
        super().check_whole(settings)
        if all("windows" in (dig(pool, "config", "image_type") or "").lower() for pool in settings["node_pools"]):
            raise Invalid("must keep a Linux pool.", "['node_pools']")

    def new_cluster(self, settings: Json, name: str) -> Json:
        policy = {"cluster_addons": {"network_policy_config": settings.get("network_policy_enabled", False)}}
        result: Json = patched(patched(_NEW_CLUSTER, policy), settings)
        return result

    def new_group(self, group: Json) -> Json:
        count = dig(group, "autoscaling", "min_node_count") if dig(group, "autoscaling", "enabled") else 3
        result: Json = patched(_NEW_POOL | {"initial_node_count": count}, group)
        return result


GKE = _Gke()
