"""What Rancher accepts and stores of EKS, AKS and GKE clusters."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.errors import ApiError, bad_body
from rancher_sim.rancher2.objects import clone, dig
from rancher_sim.rancher2.store import Store
from rancher_sim.web import Json


def _check_eks(config: Json) -> None:
    if not all(group.get("nodegroupName") for group in config.get("nodeGroups") or []):
        raise bad_body("nodegroupName cannot be an empty")
    if config.get("publicAccess") is False and config.get("privateAccess") is False:
        raise bad_body("public access, private access, or both must be enabled")


def _check_aks(config: Json) -> None:
    if config.get("nodePools") == []:
        raise bad_body("must have at least one nodepool")
    if any(pool.get("osType") == "Windows" for pool in config.get("nodePools") or []):
        raise bad_body("windows node pools are not supported")


def _check_gke(config: Json) -> None:
    if config.get("nodePools") == []:
        raise bad_body("must have at least one node pool")
    for pool in config.get("nodePools") or []:
        if not pool.get("version"):
            raise bad_body(f"node pool [{pool.get('name')}] version cannot be empty")


@dataclass(frozen=True)
class _Provider:
    credential: str
    identity: tuple[str, ...]
    """The fields by which two clusters are the same one in the cloud."""
    fixed: tuple[str, ...]
    """An update of these is ignored."""
    check: Callable[[Json], None]


_PROVIDERS = {
    "eksConfig": _Provider(
        "amazonCredentialSecret",
        ("displayName", "region", "amazonCredentialSecret"),
        (
            "displayName",
            "region",
            "ipFamily",
            "secretsEncryption",
            "kmsKey",
            "subnets",
            "securityGroups",
            "serviceRole",
        ),
        _check_eks,
    ),
    "aksConfig": _Provider(
        "azureCredentialSecret",
        ("clusterName", "resourceLocation"),
        ("clusterName", "resourceLocation", "resourceGroup"),
        _check_aks,
    ),
    "gkeConfig": _Provider("googleCredentialSecret", ("clusterName", "region", "zone"), ("region", "zone"), _check_gke),
}


def take_config(store: Store, cluster: Json, body: Json) -> None:
    """An update keeps the fields that it does not name, and replaces a list or a map whole."""
    for key, provider in _PROVIDERS.items():
        if not isinstance(sent := _untyped(body.get(key)), dict):
            continue
        namespace, _, name = (sent.get(provider.credential) or "").rpartition(":")
        if name and not store.find(kinds.SECRET, name, namespace):
            raise ApiError(404, "NotFound", "error accessing cloud credential")
        if old := cluster["spec"].get(key):
            config = old | {field: sent[field] for field in sent.keys() - {"imported", *provider.fixed}}
        else:
            config = {"imported": False} | sent
        if old or not config["imported"]:
            provider.check(config)
        others = [] if old else filter(None, (dig(each, "spec", key) for each in store.select(kinds.CLUSTER)))
        if any(all(other.get(field) == config.get(field) for field in provider.identity) for other in others):
            raise bad_body(f"cluster already exists for {key[:3].upper()} cluster [{config.get(provider.identity[0])}]")
        cluster["spec"][key] = config


def shown_config(cluster: Json) -> Json:
    status, shown = cluster.get("status") or {}, dict[str, Any]()
    for key in _PROVIDERS.keys() & cluster["spec"]:
        shown[key], own = _typed(key, cluster["spec"][key]), f"{key[:3]}Status"
        if applied := dig(status, "appliedSpec", key):
            shown["appliedSpec"] = {key: _typed(key, applied), "type": "/v3/schemas/clusterSpec"}
        if own in status:
            shown[own] = status[own] | {"upstreamSpec": _typed(key, status[own]["upstreamSpec"])}
    return shown


def _typed(key: str, config: Json) -> Json:
    config = clone(config) | {"type": f"/v3/schemas/{key[:3]}ClusterConfigSpec"}
    for group in config.get("nodeGroups") or []:
        group["type"] = "/v3/schemas/nodeGroup"
    for pool in config.get("nodePools") or []:
        pool["type"] = "/v3/schemas/aksNodePool" if key == "aksConfig" else "/v3/schemas/gkeNodePoolConfig"
    return config


def _untyped(sent: Any) -> Any:
    """Without the labels that a client has copied from a reply."""
    if isinstance(sent, dict):
        return {key: _untyped(item) for key, item in sent.items() if not str(item).startswith("/v3/schemas/")}
    return list(map(_untyped, sent)) if isinstance(sent, list) else sent
