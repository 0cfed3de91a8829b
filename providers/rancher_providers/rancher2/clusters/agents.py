"""How Rancher's and Fleet's agents run in a cluster."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, TypedDict

from ...schema.formats import SCALAR, Invalid, ListOf, MapOf, Record, Whole, camel_case
from ...schema.quantities import QUANTITY
from ...schema.trees import Json
from ...schema.typed_dicts import Wire, record_of
from ...sdk.fields import (
    Maybe,
    MaybeChoice,
    MaybeDoc,
    MaybeList,
    MaybeMap,
)
from ..api.kube_document import KubeDocument
from .pools import TaintEffect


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


class Toleration(TypedDict, total=False):
    """A taint that an agent's pods tolerate."""

    key: Maybe[str]
    """The taint's key. Left out, with the operator `Exists`, every taint."""
    operator: MaybeChoice[Literal["Equal", "Exists"]]
    """`Equal` if left out."""
    value: Annotated[Maybe[str], SCALAR]
    """The taint's value, for `Equal`."""
    effect: MaybeChoice[TaintEffect]
    """The taint's effect; any if left out."""
    toleration_seconds: Annotated[Maybe[int], Whole(0, "seconds")]
    """For `NoExecute`, how long a pod stays after the taint appears."""


class _Toleration(Record):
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


class AgentResources(TypedDict, total=False):
    """An agent's requests and limits, as Kubernetes quantities by `cpu` and `memory`."""

    requests: Annotated[MaybeMap[str | float], MapOf(QUANTITY)]
    """What it requests."""
    limits: Annotated[MaybeMap[str | float], MapOf(QUANTITY)]
    """The most that it may use."""


class AgentDeployment(TypedDict, total=False):
    """Where and with what resources an agent runs."""

    tolerations: Annotated[MaybeList[Toleration], ListOf(record_of(Toleration, _Toleration)), Wire("appendTolerations")]
    """Added to Rancher's own."""
    affinity: Annotated[MaybeDoc, _Struct("nodeAffinity", "podAffinity", "podAntiAffinity"), Wire("overrideAffinity")]
    """A pod's `affinity`, spelt as in Kubernetes' YAML. It takes the place of Rancher's own."""
    resources: Annotated[Maybe[AgentResources], Wire("overrideResourceRequirements")]
    """In place of Rancher's own."""
    scheduling: Annotated[MaybeDoc, _Struct("priorityClass", "podDisruptionBudget"), Wire("schedulingCustomization")]
    """`priorityClass` and `podDisruptionBudget`, spelt as in Rancher's YAML."""


class _Agent(Record):
    def is_shared(self, value: Any) -> bool:
        return True  # Rancher may add a `schedulingCustomization` of its own.


ENVIRONMENT = _Variables(SCALAR)
AGENT = record_of(AgentDeployment, _Agent)
