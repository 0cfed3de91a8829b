"""Pulumi's property bags: a resource's inputs or outputs, with the two hidden entries that are ours."""

from typing import Any

from pulumi.output import contains_unknowns
from pulumi.runtime import rpc

from .. import kinds
from ..lifecycle.caching import cached
from ..lifecycle.marks import Mark
from ..lifecycle.operation import Outcome
from ..lifecycle.state import State
from ..schema.fields import UNKNOWN
from ..schema.formats import Key
from ..schema.logins import logins_in
from ..schema.paths import parse_path
from ..schema.trees import Json
from .options import META as META

STATE = "__state"
"""The output that holds the `State`."""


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
            name: UNKNOWN if contains_unknowns(props[name]) else field.format.from_state(props[name])
            for name, field in self.resource.fields.items()
            if props.get(name) is not None
        }

    @cached
    def secret(self) -> set[str]:
        return {name for name, field in self.resource.fields.items() if field.secret or name in self.meta["secret"]}

    def paths(self, option: str) -> list[list[Key]]:
        return [parse_path(text) for text in self.meta.get(option, [])]

    @property
    def lineage(self) -> str:
        """A resource with no provider instance is given it as an argument."""
        return str(self.values.get("lineage") or self.meta.get("lineage") or "")

    def new_mark(self) -> Mark:
        return Mark.new(self.urn, self.lineage)


def outputs_of(outcome: Outcome, state: State, bag: Bag, were_secret: Json) -> Json:
    """`were_secret` has the stored values that were secret, and so stay secret until they are replaced."""
    fields, values = bag.resource.fields, outcome.outputs
    lingering = {name for name in were_secret.keys() & values if values[name] != bag.values.get(name)}
    secret = {*bag.meta["secret"], *lingering, *(name for name in values if any(logins_in(values[name])))}
    secret |= {name for name, value in values.items() if fields[name].format.holds_credential(value)}
    outputs = {name: fields[name].format.to_state(value) for name, value in values.items()}
    outputs |= {name: as_secret(outputs[name]) for name in (secret | bag.secret) & outputs.keys()}
    return outputs | {META: {"kind": bag.meta["kind"], "urn": bag.urn, "secret": sorted(secret)}, STATE: state.save()}


def as_secret(value: Any) -> Json:
    return {rpc._special_sig_key: rpc._special_secret_sig, "value": value}
