"""Edits that a running cluster cannot take. Each would need a rebuild, which is never ours to decide on."""

from ..errors import InputError
from ..schema.fields import UNKNOWN
from ..schema.trees import Json
from .defaults import check_ingress

# What RKE2 requires to be equal on all servers, so that no rolling change can reach it; and its defaults.
_FIXED = {
    "cni": "canal",
    "cluster-cidr": "10.42.0.0/16",
    "service-cidr": "10.43.0.0/16",
    "cluster-dns": "10.43.0.10",
    "cluster-domain": "cluster.local",
    "disable-cloud-controller": "false",
    "disable-kube-proxy": "false",
    "egress-selector-mode": "agent",
}
FIXED_KEYS = frozenset(_FIXED)


def check_fixed(old_config: Json, new_config: Json) -> None:
    for key, default in _FIXED.items():
        if _as_flag(old_config.get(key, default)) != _as_flag(new_config.get(key, default)):
            raise InputError(
                f"`{key}` cannot change on a running cluster; put it back as it was, "
                "or declare a new Rke2Cluster on other machines and move the workloads."
            )


def check_upgrade(old: str, new: str) -> None:
    old_minor, new_minor = (int(version.split(".")[1]) for version in (old, new))
    if new_minor < old_minor:
        raise InputError(f"`version` cannot go back from {old} to {new}; keep to v1.{old_minor} or later.")
    if new_minor > old_minor + 1:
        raise InputError(f"`version` cannot skip from {old} to {new}; upgrade to v1.{old_minor + 1} first.")


def not_in_place(label: str, key: str) -> InputError:
    return InputError(f"The `{key}` of {label} cannot change in place; remove the node in one run, add it in the next.")


def check_edit(stored: Json, declared: Json) -> None:
    roles = {(node["address"], node.get("port", 22)): node["roles"] for node in stored["nodes"]}
    for node in [] if declared["nodes"] is UNKNOWN else declared["nodes"]:
        if roles.get((node["address"], node.get("port", 22)), node["roles"]) != node["roles"]:
            raise not_in_place(node["address"], "roles")
    if declared["cni"] is not UNKNOWN:
        check_fixed({"cni": stored["cni"]}, {"cni": declared["cni"]})
    if declared.get("config") is not UNKNOWN:
        check_fixed(stored.get("config", {}), declared.get("config", {}))
    if (version := declared.get("version") or stored["version"]) is not UNKNOWN:
        check_upgrade(stored["version"], version)
        if declared.get("ingress") is not UNKNOWN:
            check_ingress(declared.get("ingress", []), version)


def _as_flag(value: object) -> str:
    """As RKE2 reads it, where a list and text with commas are the same."""
    return ",".join(map(str, value if isinstance(value, list) else [value])).lower()
