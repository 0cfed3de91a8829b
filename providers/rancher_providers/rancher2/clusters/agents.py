"""How Rancher's and Fleet's agents run in a cluster."""

from collections.abc import Iterator
from typing import Any

from ...schema.formats import SCALAR, TEXT, Choice, Invalid, ListOf, MapOf, Record, Whole, camel_case
from ...schema.quantities import QUANTITY
from ...schema.trees import Json
from ..api.kube_document import KubeDocument


class _Variables(MapOf):
    def to_wire(self, value: Any) -> Any:
        return [{"name": name, "value": text} for name, text in value.items()]

    def from_wire(self, value: Any) -> Json:
        return {each["name"]: each.get("value", "") for each in value}


class _Struct(KubeDocument):
    """A part of a pod's spec. Kubernetes would drop a misspelt key without a word."""

    def __init__(self, *keys: str) -> None:
        super().__init__()
        self._keys = keys

    def parse(self, value: Any) -> Json:
        document = super().parse(value)
        if key := next(_snake_case_keys(document), None):
            raise Invalid(f"has the key {key!r}; spell it as in Kubernetes' YAML, `{camel_case(key)}`.")
        if unknown := document.keys() - self._keys:
            raise Invalid(f"has the unknown key {min(unknown)!r}; choose from: {', '.join(self._keys)}.")
        return document

    def is_shared(self, value: Any) -> bool:
        """An empty affinity would still take the place of Rancher's own."""
        return bool(self.path) and super().is_shared(value)


def _snake_case_keys(node: Any) -> Iterator[str]:
    for item in node if isinstance(node, list) else []:
        yield from _snake_case_keys(item)
    for key, item in node.items() if isinstance(node, dict) else ():
        yield from [key] if "_" in key else [] if key == "matchLabels" else _snake_case_keys(item)


class _Toleration(Record):
    def __init__(self) -> None:
        effect = Choice("NoSchedule", "PreferNoSchedule", "NoExecute")
        members = {"key": TEXT, "operator": Choice("Equal", "Exists"), "value": SCALAR, "effect": effect}
        super().__init__({**members, "toleration_seconds": Whole(0, "seconds")})

    def parse(self, value: Any) -> Json:
        """Rancher accepts these, and the agent's Deployment is then refused."""
        toleration = super().parse(value)
        if toleration.get("operator") == "Exists" and toleration.get("value"):
            raise Invalid('must have no `value` with the operator "Exists".')
        if not toleration.get("key") and toleration.get("operator", "Equal") == "Equal":
            raise Invalid('needs a `key`, or the operator "Exists" to tolerate every taint.')
        if "toleration_seconds" in toleration and toleration.get("effect") in (None, "NoSchedule", "PreferNoSchedule"):
            raise Invalid('needs the effect "NoExecute" to have `toleration_seconds`.')
        return toleration


class _Agent(Record):
    def is_shared(self, value: Any) -> bool:
        return True  # Rancher may add a `schedulingCustomization` of its own.


ENVIRONMENT = _Variables(SCALAR)
AGENT = _Agent(
    {
        "tolerations": ListOf(_Toleration()),
        "affinity": _Struct("nodeAffinity", "podAffinity", "podAntiAffinity"),
        "resources": Record(dict.fromkeys(("requests", "limits"), MapOf(QUANTITY))),
        "scheduling": _Struct("priorityClass", "podDisruptionBudget"),
    },
    wire={
        "tolerations": "appendTolerations",
        "affinity": "overrideAffinity",
        "resources": "overrideResourceRequirements",
        "scheduling": "schedulingCustomization",
    },
)
