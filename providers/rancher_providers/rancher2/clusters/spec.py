"""A `Cluster`'s `spec=`: the fields of Rancher's own spec that have no argument."""

from collections.abc import Mapping
from typing import Any

from ...errors import InputError
from ...lifecycle.operation import Operation
from ...schema.formats import Invalid, camel_case
from ...schema.trees import Json, dig, patched, plant
from ..api.kube_document import KubeDocument
from ..api.zeros import with_omitted_zeros

Covered = Mapping[str, str]
"""By its dotted path in the spec, the argument that sets a field."""


class _Spec(KubeDocument):
    def parse(self, value: Any) -> Json:
        spec = super().parse(value)
        if spec.keys() & {"spec", "apiVersion", "kind", "metadata", "status"}:
            raise Invalid("must hold only what is under `spec:` in Rancher's YAML, not the whole object.")
        if not isinstance(nested := spec.get("rkeConfig", {}), dict):
            raise Invalid("must be a mapping.", "['rkeConfig']")
        if misspelt := next((key for key in (*spec, *nested) if "_" in key), None):
            raise Invalid(f"has the key {misspelt!r}; spell it as in Rancher's YAML, such as `{camel_case(misspelt)}`.")
        return spec


SPEC = _Spec()


def refuse_covered(spec: Any, covered: Covered) -> None:
    for dotted, argument in covered.items():
        *parents, key = dotted.split(".")
        if isinstance(holder := dig(spec, *parents), dict) and key in holder:
            raise InputError(f"`spec` must not hold `{dotted}`; pass `{argument}=` instead.")


def uncovered(live_spec: Json, covered: Covered, sent: Json, op: Operation) -> Json:
    """What `spec=` is compared with. `sent` is that argument as it was last written."""
    removals: Json = {}
    for dotted in covered:
        if dig(live_spec, *dotted.split(".")) is not None:
            plant(removals, dotted.split("."), None)
    rest: Json = patched(live_spec, removals)
    return with_omitted_zeros(SPEC, rest, sent, op.memo) if sent else rest
