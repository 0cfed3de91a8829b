"""Descriptions of Kubernetes objects. `/v3` shows one as a field, and keeps it in an annotation."""

from typing import Any

from ...errors import InputError
from ...schema.trees import Json, dig, plant
from ...sdk.fields import arg
from .formats import NORMAN_TEXT
from .kube import KubeKind

DESCRIPTION = "field.cattle.io/description"


def description_arg() -> Any:
    return arg(NORMAN_TEXT, "Free text.", default=None, wire="description")


def check_description(args: Json) -> None:
    if "description" in args and dig(args, "annotations", DESCRIPTION) is not None:
        raise InputError(f"`description` and the annotation {DESCRIPTION} are the same thing; give one.")


class DescribedKubeKind(KubeKind):
    def body(self) -> Json:
        return _annotated(super().body())

    def merge(self, live: Json, patch: Json) -> Json:
        patch, annotations = _annotated(patch), self.declared.get("annotations", {})
        written = dig(patch, "metadata", "annotations") or {}
        if DESCRIPTION in written and written[DESCRIPTION] is None:  # It may only have moved to the other argument.
            written[DESCRIPTION] = self.declared.get("description") or annotations.get(DESCRIPTION)
        return super().merge(live, patch)

    def observe(self, live: Json) -> Json:
        return super().observe(live | {"description": dig(live, "metadata", "annotations", DESCRIPTION)})


def _annotated(tree: Json) -> Json:
    if "description" in tree:
        plant(tree, ["metadata", "annotations", DESCRIPTION], tree.pop("description") or None)
    return tree
