"""The state that Norman and Steve derive from an object's conditions."""

from __future__ import annotations

import json
from dataclasses import dataclass

from rancher_sim.rancher2.objects import annotations_of, dig, epoch, is_removing
from rancher_sim.web import Json

NAMESPACE_STATUS = "cattle.io/status"
"""Namespaces keep Rancher's conditions in this annotation."""

_REMOVAL_PATIENCE = 300
_STATE_WHILE_UNMET = {
    "Pending": "pending",
    "Provisioned": "provisioning",
    "Waiting": "waiting",
    "Updated": "updating",
    "InitialRolesPopulated": "activating",
    "BackingNamespaceCreated": "configuring",
    "Downloaded": "downloading",
    "OCIDownloaded": "downloading",
}


@dataclass(frozen=True)
class Summary:
    state: str
    transitioning: bool = False
    error: bool = False
    message: str = ""


def summarize(obj: Json, now: float) -> Summary:
    if is_removing(obj):
        finalizers = obj["metadata"].get("finalizers")
        message = f"waiting on {finalizers[0].removeprefix('controller.cattle.io/')}" if finalizers else ""
        overdue = now - epoch(obj["metadata"]["deletionTimestamp"]) > _REMOVAL_PATIENCE
        return Summary("removing", not overdue, overdue, message)
    for condition in _conditions(obj):
        name, status, message = condition.get("type"), condition.get("status"), condition.get("message", "")
        if name in _STATE_WHILE_UNMET and status != "True":
            return Summary(_STATE_WHILE_UNMET[name], status == "Unknown", status == "False", message)
        if (name, status) == ("Ready", "False"):
            return Summary("unavailable", transitioning=True, message=message)
        if (name, status) == ("Stalled", "True"):
            return Summary("error", error=True, message=message)
        if (name, status) == ("Reconciling", "True"):
            return Summary("in-progress", transitioning=True, message=message)
    observed = dig(obj, "status", "observedGeneration")
    if observed is not None and observed != obj["metadata"].get("generation"):
        return Summary("in-progress", transitioning=True)
    return Summary("active")


def _conditions(obj: Json) -> list[Json]:
    try:
        noted = json.loads(annotations_of(obj)[NAMESPACE_STATUS].replace('"Conditions"', '"conditions"'))
        return [{key.lower(): value for key, value in condition.items()} for condition in noted["conditions"]]
    except (KeyError, ValueError, TypeError):
        return dig(obj, "status", "conditions") or []
