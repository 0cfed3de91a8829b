"""Pulumi's property bags: a resource's inputs or outputs, with the two hidden entries that are ours."""

from typing import Any

from pulumi.output import contains_unknowns
from pulumi.runtime import rpc

from .. import kinds
from ..lifecycle.caching import cached
from ..lifecycle.marks import Mark
from ..lifecycle.operation import Outcome
from ..lifecycle.state import State
from ..schema import masking
from ..schema.fields import UNKNOWN, Field
from ..schema.formats import Key
from ..schema.logins import logins_in
from ..schema.paths import parse_path
from ..schema.trees import Json, equal
from .options import META as META
from .options import STATE as STATE


class ProviderError(Exception):
    """A failure in the words that the operator reads. `left` is the id and outputs of what the state must record."""

    __module__ = "builtins"  # The host prints any other module before the message.
    __qualname__ = "RancherError"

    def __init__(self, message: str, left: tuple[str, Json] | None = None) -> None:
        super().__init__(message)
        self.left = left


class Bag:
    def __init__(self, props: Json) -> None:
        self.props = props
        self.meta: Json = props[META]
        self.urn: str = self.meta["urn"]
        self.name = self.urn.split("::", 3)[3]
        self.kind = kinds.kind_of(self.meta["kind"])
        self.resource = self.kind.resource

    @cached
    def values(self) -> Json:
        props = self.props
        return {
            name: UNKNOWN if contains_unknowns(props[name]) else field.format.from_state(masking.whole_of(props[name]))
            for name, field in self.resource.fields.items()
            if props.get(name) is not None
        }

    @cached
    def secret(self) -> set[str]:
        """The fields that are secret, wholly or in part."""
        marked = {*self.meta["secret"], *(name for name, value in self.props.items() if masking.view_in(value))}
        return {name for name, field in self.resource.fields.items() if field.secret or name in marked}

    def view(self, name: str) -> Any:
        """What may be shown of a field; None if it has no value."""
        if name not in self.secret or name not in self.values:
            return masking.as_view(self.values.get(name))
        view = masking.view_in(self.props[name])
        return masking.HIDDEN if view is None else view

    def stored_as_secret(self, name: str, value: Any, earlier: "Bag | None") -> Json:
        """`value` is the declared one, or else it may hold what was secret in the `earlier` state."""
        whole = as_secret(self.resource.fields[name].format.to_state(value))
        view = masking.view_in(self.props.get(name))
        if view is not None and not equal(value, self.values[name]):
            view = masking.within(value, [view, earlier.view(name)] if earlier else [view])
        return whole if view is None else view | {masking.WHOLE: whole}

    def paths(self, option: str) -> list[list[Key]]:
        return [parse_path(text) for text in self.meta.get(option, [])]

    @property
    def lineage(self) -> str:
        """A resource with no provider instance is given it as an argument."""
        return str(self.values.get("lineage") or self.meta.get("lineage") or "")

    def new_mark(self) -> Mark:
        return Mark.new(self.urn, self.lineage)


def outputs_of(outcome: Outcome, state: State, bag: Bag, stored: Bag | None) -> Json:
    """A `stored` value that was secret stays secret until it is replaced."""
    fields, values = bag.resource.fields, outcome.outputs
    were_secret = stored.meta["secret"] if stored else []
    lingering = {name for name in values.keys() & were_secret if values[name] != bag.values.get(name)}
    secret = {*bag.meta["secret"], *lingering, *(name for name in values if holds_login(fields[name], values[name]))}
    outputs = {name: fields[name].format.to_state(value) for name, value in values.items()}
    outputs |= {
        name: bag.stored_as_secret(name, values[name], stored) for name in (secret | bag.secret) & outputs.keys()
    }
    return outputs | {META: {"kind": bag.meta["kind"], "urn": bag.urn, "secret": sorted(secret)}, STATE: state.save()}


def holds_login(field: Field, value: Any) -> bool:
    """One inside an address, or a credential that the field's format knows."""
    return any(logins_in(value)) or field.format.holds_credential(value)


def as_secret(value: Any) -> Json:
    return {rpc._special_sig_key: rpc._special_secret_sig, "value": value}
