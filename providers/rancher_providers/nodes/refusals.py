"""Edits that a running cluster cannot take. Each would need a rebuild, which is never ours to decide on."""

from ..errors import InputError
from ..schema.fields import UNKNOWN
from ..schema.trees import Json
from ..schema.versions import check_step
from . import fixed
from .defaults import check_ingress
from .kubeconfig import server_addresses, stored_endpoint


def check_fixed(old_config: Json, new_config: Json) -> None:
    if key := fixed.changed_key(old_config, new_config):
        raise InputError(
            f"`{key}` cannot change on a running cluster, where all servers must agree on what it sets; put it back "
            "as it was, or declare a new Rke2Cluster on other machines and move the workloads."
        )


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
        first = next(node for node in stored["nodes"] if node["roles"] == ["server"])
        own = {"node-ip": first.get("internal_address")}
        check_fixed(stored.get("config", {}) | own, declared.get("config", {}) | own)
    if (version := declared.get("version") or stored["version"]) is not UNKNOWN:
        check_step("version", stored["version"], version)
        if declared.get("ingress") is not UNKNOWN:
            check_ingress(declared.get("ingress", []), version)
    _check_move(stored, declared)


def _check_move(stored: Json, declared: Json) -> None:
    """With `api_address` the kubeconfig has a current context, which is safe only once the last one had none."""
    last = stored_endpoint(stored)
    is_added = declared.get("api_address") not in (None, last["host"]) and not stored.get("api_address")
    is_dropped = declared["nodes"] is not UNKNOWN and last["host"] not in server_addresses(declared["nodes"])
    if is_added and is_dropped and not last["moved"]:
        raise InputError(
            f"Adding `api_address` while {last['host']} leaves would make pulumi-kubernetes replace all that is on "
            "the cluster; drop the server in one run, and add `api_address` in the next."
        )
