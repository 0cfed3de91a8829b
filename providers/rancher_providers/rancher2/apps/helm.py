"""Rancher's Helm operations. A chart action only starts a pod; the result comes later."""

import base64
import gzip
import json

from ...client.http import path
from ...errors import ApiError, Failed, NotYet, Unavailable
from ...schema.trees import Json, dig
from ..api.kube import ClusterApi, kube_path
from ..api.norman import condition

LOG_LINES = 20
_OPERATIONS = "catalog.cattle.io.operations"


def run(kube: ClusterApi, target: str, action: str, body: Json, what: str) -> None:
    """Start an action and see it through. `what` completes "Helm to ..."."""
    started = kube.json("POST", target, body, params={"action": action})
    url = path("v1", _OPERATIONS, started["operationNamespace"], started["operationName"])

    def finished() -> Json:
        operation = kube.get(url)
        if operation is None or _running(operation):
            raise NotYet(f"Helm to {what} ({started['operationName']})")
        return operation

    stalled = condition(kube.waiter.until(finished, slow=True)["status"]["conditions"], "Stalled")
    if stalled.get("status") == "True":
        raise Failed(f"Helm could not {what} ({stalled.get('message')}). Its log ends:\n{_log_tail(kube, url)}")


def await_earlier_operations(kube: ClusterApi, namespace: str, releases: set[str]) -> bool:
    """Outwait what a killed run or a lost reply left running. Returns whether these releases had any operation."""

    def settled() -> bool:
        operations = kube.list(path("v1", _OPERATIONS, namespace))
        ours = [each for each in operations if dig(each, "status", "releaseName") in releases]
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
    selector = {"labelSelector": f"owner=helm,name={app['metadata']['name']}"}
    records = kube.json("GET", kube_path("v1", "secrets", app["metadata"]["namespace"]), params=selector)["items"]
    working = [each for each in records if each["metadata"]["labels"]["status"] in ("deployed", "superseded")]
    return _release_in(max(working, key=lambda each: int(each["metadata"]["labels"]["version"]))) if working else None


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
