"""Rancher's Helm operations. A chart action only starts a pod; the result comes later."""

import base64
import gzip
import itertools
import json
from collections.abc import Callable
from typing import TypeVar

from ...client.http import path
from ...errors import ApiError, Failed, NotYet, Unavailable
from ...lifecycle.waiting import Grace
from ...schema.trees import Json, dig
from ..api.kube import ClusterApi, kube_path
from ..api.norman import condition

T = TypeVar("T")

LOG_LINES = 20
TRACE_SECONDS = 15
"""How long an operation that is over, or cannot be found, may show no trace in the release."""
_OPERATIONS = "catalog.cattle.io.operations"


def run(kube: ClusterApi, target: str, action: str, body: Json, what: str, result: Callable[[], T | None]) -> T:
    """Start an action and see it through. `what` completes "Helm to ...".

    Only the release proves success: Rancher purges an operation after an hour, and calls one done whose pod has gone.
    So `result` reads the release, and gives something false if the action has left no trace in it.
    """
    started = kube.json("POST", target, body, params={"action": action})
    name, trace = started["operationName"], Grace(kube.waiter, TRACE_SECONDS)
    url = path("v1", _OPERATIONS, started["operationNamespace"], name)
    waiting_for, tries = f"Helm to {what} ({name})", itertools.count()
    kube.waiter.status(f"waiting for {waiting_for}")

    def ended(operation: Json | None) -> None:
        stalled = condition(dig(operation, "status", "conditions"), "Stalled")
        if stalled.get("status") == "True":
            reason = str(stalled.get("message")).strip()
            raise Failed(f"Helm could not {what} ({reason}). Its log ends:\n{_log_tail(kube, url)}")
        if operation and _running(operation):
            raise NotYet(waiting_for)

    def traced() -> T:
        if next(tries):  # One that could not be found may have shown up since.
            ended(kube.get(url))
        if outcome := result():
            return outcome
        if trace.over():
            raise Failed(f"Helm could not {what}: {name} left no result, and its log is gone. Try again.")
        raise NotYet(waiting_for)

    # A list that lags is safe here: the name is new, and an operation that has ended does not start again.
    poll = kube.poll(path("v1", _OPERATIONS), f"{started['operationNamespace']}/{name}")
    poll.until(ended, lambda: kube.get(url), is_over=lambda listed: not _running(listed), slow=True)
    return kube.waiter.until(traced, soon=True)  # The App trails the operation a little.


def await_earlier_operations(kube: ClusterApi, namespace: str, release: str) -> bool:
    def settled() -> bool:
        operations = kube.list(path("v1", _OPERATIONS, namespace))
        ours = [each for each in operations if dig(each, "status", "releaseName") == release]
        if running := [each["metadata"]["name"] for each in ours if _running(each)]:
            raise NotYet(f"an earlier Helm operation to end ({running[0]})")
        return bool(ours)

    return kube.waiter.until(settled)


def installed_values(kube: ClusterApi, app: Json) -> Json:
    """From 2.8.10 the App hides its values; Helm's own record has them."""
    record = f"sh.helm.release.v1.{app['metadata']['name']}.v{app['spec']['version']}"
    secret = kube.get(kube_path("v1", "secrets", app["metadata"]["namespace"], record))
    if secret is None:
        raise NotYet("Rancher to catch up with Helm")
    return dict(_release_in(secret).get("config") or {})


def last_working_release(kube: ClusterApi, app: Json) -> Json | None:
    """Helm's record of the newest revision that was deployed, if one ever was."""
    records = _records(kube, app["metadata"]["namespace"], app["metadata"]["name"])
    working = [each for each in records if each["metadata"]["labels"]["status"] in ("deployed", "superseded")]
    return _release_in(working[-1]) if working else None


def newest_revision(kube: ClusterApi, namespace: str, release: str) -> tuple[int, str]:
    """Its number and status by Helm's own records, which an App follows with a delay."""
    labels = [each["metadata"]["labels"] for each in _records(kube, namespace, release)]
    return (int(labels[-1]["version"]), labels[-1]["status"]) if labels else (0, "")


def _records(kube: ClusterApi, namespace: str, release: str) -> list[Json]:
    """Oldest first."""
    selector = {"labelSelector": f"owner=helm,name={release}"}
    records = kube.json("GET", kube_path("v1", "secrets", namespace), params=selector)["items"]
    return sorted(records, key=lambda each: int(each["metadata"]["labels"]["version"]))


def _release_in(record: Json) -> Json:
    """Base64 twice over gzip."""
    release: Json = json.loads(gzip.decompress(base64.b64decode(base64.b64decode(record["data"]["release"]))))
    return release


def _running(operation: Json) -> bool:
    conditions = dig(operation, "status", "conditions")
    failed = condition(conditions, "Stalled").get("status") == "True"
    return not failed and condition(conditions, "Reconciling").get("status") != "False"


def _log_tail(kube: ClusterApi, operation_url: str) -> str:
    try:
        log = kube.once("GET", f"{operation_url}/logs").text
    except (ApiError, Unavailable) as error:
        return f"(unavailable: {error})"
    return "\n".join(kube.waiter.redact(log).strip().splitlines()[-LOG_LINES:])
