"""Which of the simulator's objects the backup chart's resource sets select."""

from __future__ import annotations

import re

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.charts.library import RESOURCE_SET
from rancher_sim.rancher2.objects import clone, labels_of, name_of, namespace_of
from rancher_sim.rancher2.store import Store
from rancher_sim.web import Json

_RANCHERS_NAMESPACE = r"cattle-|p-|c-|local$|user-|u-"
_WHOLE_GROUPS = (
    r"(management|project|provisioning|rke|rke-machine|rke-machine-config|fleet)\.cattle\.io|cluster\.x-k8s\.io"
)


def gather(store: Store, *, with_secrets: bool) -> dict[kinds.Kind, list[Json]]:
    wanted = [kind for kind in store.kinds.values() if with_secrets or kind != kinds.SECRET]
    return {kind: [clone(obj) for obj in store.select(kind) if _is_selected(kind, obj)] for kind in wanted}


def _is_selected(kind: kinds.Kind, obj: Json) -> bool:
    """Apps, Backups, and the namespaces of the local cluster's own workloads are not."""
    name, namespace, labels = name_of(obj), namespace_of(obj), labels_of(obj)
    if kind == kinds.NAMESPACE:
        return bool(re.match(f"{_RANCHERS_NAMESPACE}|local-|fleet-", name))
    if kind == kinds.SECRET:
        is_ranchers = re.match(_RANCHERS_NAMESPACE, namespace) and name != "bootstrap-secret"
        return (bool(is_ranchers) and labels.get("owner") != "helm") or labels.get(
            "resources.cattle.io/backup"
        ) == "true"
    if kind == kinds.CONFIG_MAP:
        return bool(re.match("cattle-system$|cattle-fleet-|fleet-", namespace))
    if kind == kinds.CRD:
        return name.endswith(".cattle.io")
    return kind in (kinds.CLUSTER_REPO, RESOURCE_SET) or bool(re.fullmatch(_WHOLE_GROUPS, kind.group))
