"""A Kubernetes object as a document that is shared with controllers and people."""

from typing import Any

from ...schema.comparing import merged
from ...schema.documents import PartialDocument
from ...schema.formats import Item, Key, Parts, are_all
from ...schema.quantities import amount
from ...schema.trees import Json, dig, equal, leaves, merge_patch, patched
from .kube import ClusterApi

_SHARED_MAPS = ("metadata", "labels", "annotations", "data", "spec", "rkeConfig", "machineGlobalConfig", "chartValues")
"""Dropping one of these drops our keys from it. Any other map goes whole: half a struct is seldom valid."""

_VERBATIM = {"data", "labels", "annotations", "matchLabels", "selector", "nodeSelector", "env", "args", "parameters"}
"""Nothing under these is a quantity, however much it looks like one."""


class KubeDocument(PartialDocument):
    def matches(self, live: Any, declared: Any) -> bool:
        """The API server stores `0.5` as `500m`. Its spelling has no point, which keeps version `1.1` from `1.10`."""
        may_be_quantity = isinstance(live, str) and "." not in live and not _VERBATIM.intersection(self.path)
        return equal(live, declared) or (
            may_be_quantity and amount(live) is not None and amount(live) == amount(declared)
        )

    def split(self, *values: Any) -> list[Parts] | None:
        if self.path == ("metadata", "finalizers") and are_all(list, values):
            # Even a declared `[]` leaves a controller its own.
            return [{Item(name): name for name in value or []} for value in values]
        return super().split(*values)

    def name_of(self, item: Any) -> Any:
        return dig(item, "key" if self.path[-1:] == ("tolerations",) else "name")

    def is_foreign(self, key: Key) -> bool:
        return not isinstance(key, int)

    def is_shared(self, value: Any) -> bool:
        return isinstance(value, list) or not self.path or self.path[-1] in _SHARED_MAPS


def write_edit(kube: ClusterApi, url: str, live: Json, before: Json, after: Json) -> Json:
    """Make the change from `before` to `after`. A merge patch cannot write a null, even inside a list.

    Only a custom resource can hold one. It is then written whole, which fails if it has changed since we read it.
    """
    patch = patch_for(live, before, after)
    if _is_custom(live):
        by_patch = patched(live, patch)
        whole = merged(KubeDocument(), before, after, live) | {"metadata": by_patch["metadata"]}
        if not equal(whole, by_patch) or None in leaves(_lists_in(patch)):
            return kube.json("PUT", url, whole)
    return kube.merge(url, patch) if patch else dict(live)


def patch_for(live: Json, before: Json, after: Json) -> Json:
    """The least merge patch that makes the change from `before` to `after`, which may each be a part of `live`."""
    patch: Json = merge_patch(live, merged(KubeDocument(), before, after, live))
    if _lists_in(patch):  # A list is replaced whole, so it must not have changed since we read it.
        patch.setdefault("metadata", {})["resourceVersion"] = live["metadata"]["resourceVersion"]
    return patch


def _is_custom(live: Json) -> bool:
    group = live["apiVersion"].rpartition("/")[0]
    return "." in group and not group.endswith(".k8s.io")


def _lists_in(patch: Any) -> list[Any]:
    if isinstance(patch, dict):
        return [found for item in patch.values() for found in _lists_in(item)]
    return [patch] if isinstance(patch, list) else []
