"""Google GKE."""

from ....schema.formats import Invalid
from ....schema.trees import Json, dig, patched
from ....schema.typed_dicts import record_of
from .gke_config import GkeConfig
from .settings import (
    Cloud,
    CloudRecord,
)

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


class _Gke(Cloud):
    argument, driver, credential_field = "gke", "google", "googleCredentialSecret"
    name_key, place = "cluster_name", ("project_id", "region", "zone")
    groups_key, group_version = "node_pools", "version"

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


GKE = record_of(GkeConfig, _Gke, inner=CloudRecord)
