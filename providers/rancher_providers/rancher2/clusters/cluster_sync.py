"""Waiting for a cluster, on behalf of resources of other providers. Our own wait by themselves."""

from typing import Any

from ...client.http import path
from ...errors import NotYet
from ...lifecycle.caching import cached
from ...lifecycle.operation import Operation
from ...lifecycle.values import LookupKind
from ...lifecycle.waiting import Grace
from ...schema.formats import FLAG, SECONDS, TEXT, TEXT_MAP, TEXTS, ListOf, Record, Whole
from ...schema.trees import Json, dig
from ...sdk.fields import Bool, Int, Out, Str, arg, out
from ...sdk.resource import Lookup
from ..api.formats import CLUSTER_ID
from ..api.kube import ClusterApi, existing_cluster, kube_path
from ..api.norman import condition, progress
from ..api.provider import OnRancher, RancherKind
from ..apps import repos

_ROLE = "node-role.kubernetes.io/"
_ROLES = {"etcd": "etcd", "control-plane": "controlplane", "controlplane": "controlplane", "worker": "worker"}
_ADDRESSES = {"hostname": "Hostname", "ip_address": "InternalIP", "external_ip_address": "ExternalIP"}
_NODE = Record(
    {
        **dict.fromkeys(("name", *_ADDRESSES, "provider_id"), TEXT),
        "roles": TEXTS,
        **dict.fromkeys(("labels", "capacity", "system_info"), TEXT_MAP),
    }
)


class ClusterSync(OnRancher, Lookup, token="rancher:ClusterSync"):
    """Done once a cluster is up and not updating; `.id` is the cluster's. `pulumi refresh` lists its nodes again."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster.", replaces=True)
    wait_catalogs: Bool = arg(FLAG, "Also wait until its catalogs are indexed.", default=False, diff=False)
    steady_for: Int = arg(Whole(0, "seconds"), "Seconds that it must stay that way.", default=0, diff=False)
    timeout: Int = arg(SECONDS, "Seconds to wait for the cluster.", default=1800, diff=False)
    nodes: Out[list[dict[str, Any]]] = out(
        "By name, each with `name`, `hostname`, `ip_address`, `external_ip_address`, `provider_id`, `roles`, `labels`, "
        "`capacity` and `system_info`.",
        ListOf(_NODE),
    )


class _ClusterSync(LookupKind, RancherKind, resource=ClusterSync):
    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._steady = Grace(op.waiter, self.declared["steady_for"])

    def obtain(self) -> Json:
        self._kube.cluster()
        cluster = existing_cluster(self.api, self.declared["cluster_id"])
        reason = _unsettled(cluster) or self._catalog_awaited()
        if not self._steady.outlasted_by(not reason) or not self.op.waiter.remaining:
            raise NotYet(reason or f"the cluster to stay settled for {self.declared['steady_for']} s")
        return cluster

    def get(self, id_: str) -> Json | None:
        return self.api.get(path("v3", "clusters", id_))

    def observe(self, live: Json) -> Json:
        """A cluster that is down keeps the nodes that it had, so that a refresh does not hang on it."""
        if self.stored and not _is_up(live):
            return {}
        nodes = self._kube.json("GET", kube_path("v1", "nodes"))["items"]
        return {"nodes": sorted(map(_summary, nodes), key=lambda each: each["name"])}

    def _catalog_awaited(self) -> str | None:
        if not self.declared["wait_catalogs"]:
            return None
        catalogs = self._kube.json("GET", kube_path(repos.API_VERSION, "clusterrepos"))["items"]
        return next(filter(None, map(repos.indexing, catalogs)), None)

    @cached
    def _kube(self) -> ClusterApi:
        return ClusterApi(self.api, self.declared["cluster_id"])


def _is_up(cluster: Json) -> bool:
    ready, connected = (condition(cluster.get("conditions"), each).get("status") for each in ("Ready", "Connected"))
    return ready == "True" and connected != "False"


def _unsettled(cluster: Json) -> str | None:
    is_updated = condition(cluster.get("conditions"), "Updated").get("status", "True") == "True"
    return None if _is_up(cluster) and is_updated else f"the cluster to settle ({progress(cluster)})"


def _summary(node: Json) -> Json:
    labels, status = node["metadata"].get("labels") or {}, node.get("status") or {}
    addresses = {each["type"]: each["address"] for each in reversed(status.get("addresses") or [])}
    return {
        "name": node["metadata"]["name"],
        **{key: addresses.get(type_, "") for key, type_ in _ADDRESSES.items()},
        "provider_id": dig(node, "spec", "providerID") or "",
        "roles": sorted({role for label, role in _ROLES.items() if _ROLE + label in labels}),
        "labels": labels,
        "capacity": status.get("capacity") or {},
        "system_info": {key: text for key, text in (status.get("nodeInfo") or {}).items() if isinstance(text, str)},
    }
