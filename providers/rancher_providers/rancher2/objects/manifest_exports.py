"""What the API server and controllers have written into an object that was exported with `kubectl get -o yaml`.

Declared, each would be drift once its controller writes again, or would tie a new object to the old one's surroundings.
"""

import re
from typing import Any

from ...lifecycle.marks import ANNOTATION
from ...schema.trees import Json, dig

_SET_BY_THE_SERVER = (
    *("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink"),
    *("deletionTimestamp", "deletionGracePeriodSeconds"),
    *("fields", "relationships", "state"),  # Added by Rancher's `/v1` API, which its UI reads.
)
_CONTROLLERS_NAME = re.compile(
    rf"""(?x) {ANNOTATION}
    | deployment\.kubernetes\.io/.* | deprecated\.daemonset\.template\.generation
    | kubectl\.kubernetes\.io/last-applied-configuration
    | pv\.kubernetes\.io/(bind-completed|bound-by-controller|migrated-to)
    | volume\.(beta\.)?kubernetes\.io/(selected-node|storage-provisioner|storage-resizer)
    | autoscaling\.alpha\.kubernetes\.io/(conditions|current-metrics)
    | endpoints\.kubernetes\.io/last-change-trigger-time | control-plane\.alpha\.kubernetes\.io/leader
    | batch\.kubernetes\.io/job-tracking | service\.kubernetes\.io/load-balancer-cleanup
    | kubernetes\.io/(metadata\.name|service-account\.uid|legacy-token-last-used|pvc?-protection)
    | cattle\.io/status | field\.cattle\.io/publicEndpoints
    | (lifecycle|objectset\.rio|controller|wrangler)\.cattle\.io/.*
    | (metallb\.universe\.tf|metallb\.io)/ip-allocated-from-pool | ingress\.kubernetes\.io/(backends|url-map)
    | cloud\.google\.com/neg-status | cni\.projectcalico\.org/(containerID|podIPs?)
    """
)
"""The annotations, labels and finalizers that nobody writes by hand."""

_RESTARTS = ("kubectl.kubernetes.io/restartedAt", "cattle.io/timestamp")
_CREATOR = "field.cattle.io/creatorId"
_JOB_LABELS = ("controller-uid", "job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name")
_ALLOCATED = ("clusterIP", "clusterIPs", "healthCheckNodePort")
_TEMPLATE = ("spec", "template", "metadata")


def is_controllers(path: tuple[str, ...], key: str) -> bool:
    """Whether this member of the value at `path` is left alone when it stops being declared."""
    if path == ("spec",):
        return key in (*_ALLOCATED, "volumeName", "claimRef")
    if path == (*_TEMPLATE, "annotations"):
        return key in _RESTARTS  # Removing one would restart the pods.
    return path[:-1] == ("metadata",) and (key == _CREATOR or bool(_CONTROLLERS_NAME.fullmatch(key)))


def drop_controllers_parts(manifest: Json) -> None:
    metadata, kind = manifest["metadata"], (manifest["apiVersion"], manifest["kind"])
    annotations = _names(metadata.get("annotations"))
    if "id" in manifest and dig(manifest, "links", "self"):  # From `/v1`, which renames a Secret's own `type`.
        _drop(manifest, (), "id", "type", "links", "actions")
        manifest |= {"type": manifest.pop("_type")} if "_type" in manifest else {}
    if "pv.kubernetes.io/bound-by-controller" in annotations:
        _drop(manifest, ("spec",), "volumeName", "claimRef")
    if kind == ("batch/v1", "Job") and not dig(manifest, "spec", "manualSelector"):
        for labels in (("metadata", "labels"), (*_TEMPLATE, "labels"), ("spec", "selector", "matchLabels")):
            _drop(manifest, labels, *_JOB_LABELS)
    if any(name.startswith("cert-manager.io/inject-") for name in annotations):
        for webhook in manifest["webhooks"] if isinstance(manifest.get("webhooks"), list) else []:
            _drop(webhook, ("clientConfig",), "caBundle")
        for holder in (("spec",), ("spec", "conversion", "webhook", "clientConfig")):
            _drop(manifest, holder, "caBundle")
    if metadata.get("uid") or metadata.get("resourceVersion"):  # In any other manifest, these were chosen.
        _drop(manifest, ("metadata",), "ownerReferences")  # An owner that is not there gets the object deleted.
        _drop(manifest, ("metadata", "annotations"), _CREATOR)
        _drop(manifest, (*_TEMPLATE, "annotations"), *_RESTARTS)
        _drop(manifest, ("spec", "claimRef"), "uid", "resourceVersion")
        if kind == ("v1", "Service") and dig(manifest, "spec", "clusterIP") != "None":
            _drop(manifest, ("spec",), *_ALLOCATED)
    for part in ("annotations", "labels", "finalizers"):
        _drop(manifest, ("metadata", part), *filter(_CONTROLLERS_NAME.fullmatch, _names(metadata.get(part))))
    _drop(manifest, ("metadata",), *_SET_BY_THE_SERVER)
    manifest.pop("status", None)


def _names(holder: Any) -> list[str]:
    return [name for name in holder if isinstance(name, str)] if isinstance(holder, dict | list) else []


def _drop(tree: Json, path: tuple[str, ...], *names: str) -> None:
    holder = dig(tree, *path)
    for name in [name for name in _names(holder) if name in names]:
        del holder[holder.index(name) if isinstance(holder, list) else name]
