"""Resource quotas, and the arithmetic on Kubernetes quantities that they need."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from decimal import Decimal

from rancher_sim.rancher2.errors import ApiError
from rancher_sim.rancher2.kinds import RESOURCE_QUOTA
from rancher_sim.rancher2.objects import annotations_of, dig, labels_of
from rancher_sim.rancher2.store import Store
from rancher_sim.web import Json

NAMESPACE_QUOTA = "field.cattle.io/resourceQuota"
CONTAINER_KEYS = ("requestsCpu", "requestsMemory", "limitsCpu", "limitsMemory")
_RESOURCE_NAMES = {
    "requestsCpu": "requests.cpu",
    "requestsMemory": "requests.memory",
    "limitsCpu": "limits.cpu",
    "limitsMemory": "limits.memory",
    "pods": "pods",
    "services": "services",
    "replicationControllers": "replicationcontrollers",
    "secrets": "secrets",
    "configMaps": "configmaps",
    "persistentVolumeClaims": "persistentvolumeclaims",
    "servicesNodePorts": "services.nodeports",
    "servicesLoadBalancers": "services.loadbalancers",
    "requestsStorage": "requests.storage",
}
LIMIT_KEYS = tuple(_RESOURCE_NAMES)
DEFAULT = {"resourcequota.management.cattle.io/default-resource-quota": "true"}
"""The label of the ResourceQuota that Rancher keeps in a namespace."""

_SCALES = {
    **{suffix: Decimal(1000) ** power for power, suffix in enumerate(("n", "u", "m", "", *"kMGTPE"), start=-3)},
    **{f"{suffix}i": Decimal(1024) ** power for power, suffix in enumerate("KMGTPE", start=1)},
}
_QUANTITY = re.compile(r"(\+?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)([A-Za-z]*)")


def quantity(text: object) -> Decimal:
    found = _QUANTITY.fullmatch(str(text))
    if not found or found[2] not in _SCALES:
        raise ApiError(422, "InvalidFormat", f"{text!r} is not a quantity")
    return Decimal(found[1]) * _SCALES[found[2]]


def amounts(limit: Json | None) -> dict[str, Decimal]:
    """The quantities that a `limit` sets, its extended resources among them."""
    flat = {**(limit or {}), **(dig(limit, "extended") or {})}
    return {key: quantity(value) for key, value in flat.items() if value and key not in ("extended", "type")}


def exceeded(wanted: dict[str, Decimal], allowed: dict[str, Decimal]) -> str:
    """The keys by which `wanted` does not fit."""
    return ",".join(key for key, amount in wanted.items() if key in allowed and amount > allowed[key])


def used_by(namespaces: Iterable[Json]) -> dict[str, Decimal]:
    total: dict[str, Decimal] = {}
    for namespace in namespaces:
        try:
            claimed = amounts(dig(json.loads(annotations_of(namespace).get(NAMESPACE_QUOTA) or "{}"), "limit"))
        except (ValueError, ApiError):
            continue  # Through plain Kubernetes the annotation can hold anything.
        for key, amount in claimed.items():
            total[key] = total.get(key, Decimal(0)) + amount
    return total


def as_limit(totals: dict[str, Decimal]) -> Json:
    return {key: _spell(amount) for key, amount in totals.items() if key in LIMIT_KEYS}


def as_hard(limit: Json) -> Json:
    """A `limit` as a ResourceQuota holds it."""
    return {_RESOURCE_NAMES.get(key, key): _spell(amount) for key, amount in amounts(limit).items()}


def resource_quota_of(store: Store, namespace: str) -> Json | None:
    quotas = store.select(RESOURCE_QUOTA, namespace)
    return next((each for each in quotas if DEFAULT.items() <= labels_of(each).items()), None)


def _spell(amount: Decimal) -> str:
    suffix = next((each for each in ("Ti", "Gi", "Mi", "") if amount and amount % _SCALES[each] == 0), "m")
    return f"{int(amount / _SCALES[suffix])}{suffix}" if amount else "0"
