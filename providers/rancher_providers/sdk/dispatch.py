"""The boundary with Pulumi: decode its property bags once, run the lifecycle, and word its failures."""

import contextlib
import os
import traceback
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from pulumi import dynamic
from pulumi.output import contains_unknowns

from .. import kinds
from ..client.sessions import Settings
from ..errors import InputError, RancherError
from ..lifecycle import diffing, objects
from ..lifecycle.kind import Kind, Operation
from ..lifecycle.marks import Mark
from ..lifecycle.redaction import Redactor
from ..lifecycle.waiting import Waiter
from ..schema.trees import Json
from .fields import UNKNOWN
from .resource import META, Resource

STATE = "__state"
"""The output that holds the mark and the kind's notes."""

DEBUG_VARIABLE = "RANCHER_COMPONENTS_DEBUG"
READ_SECONDS = 60
_LONGEST_ERROR = 6000

ProviderError = type("RancherError", (Exception,), {"__module__": "builtins"})
"""The host prints an exception's module before its message, unless that is `builtins`."""


class Dispatcher:
    """Serves one provider instance, whose inputs `config` looks up."""

    def __init__(self, config: Callable[[str], Any]) -> None:
        self._session = None
        if family := config("rancher:family"):
            self._session = kinds.session_of(family)(Settings.from_config(config))

    def check(self, news: Json) -> dynamic.CheckResult:
        resource = _kind(news).resource
        try:
            resource.check(news[META]["urn"].split("::", 3)[3], _decode(resource, news))
        except InputError as error:
            return dynamic.CheckResult(news, [dynamic.CheckFailure("", str(error))])
        return dynamic.CheckResult(news, [])

    def diff(self, olds: Json, news: Json) -> dynamic.DiffResult:
        kind = _kind(olds)
        stored, declared = _decode(kind.resource, olds), _decode(kind.resource, news)
        try:
            plan = diffing.plan(kind.resource, stored, declared)
        except InputError as refusal:  # From a `replaces` function, for an edit that must not be made at all.
            raise ProviderError(str(refusal)) from None
        replaces = plan.replaces or (["expires_at"] if kind.variant(stored).expired(stored) else [])
        renamed = kind.marked and olds[META]["urn"] != news[META]["urn"]  # The mark has to follow.
        changes = bool(plan.changes or replaces or renamed or olds[STATE].get("broken"))
        return dynamic.DiffResult(changes, replaces, delete_before_replace=plan.delete_first)

    def create(self, news: Json) -> dynamic.CreateResult:
        with self._operation(news) as kind:
            live = objects.create(kind)
            return dynamic.CreateResult(kind.id_of(live), _outputs(kind, live, news))

    def update(self, id_: str, olds: Json, news: Json) -> dynamic.UpdateResult:
        with self._operation(news, olds) as kind:
            return dynamic.UpdateResult(_outputs(kind, objects.update(kind, id_), news))

    def read(self, id_: str, olds: Json) -> dynamic.ReadResult:
        with self._operation(_stored_inputs(olds), olds, READ_SECONDS) as kind:
            live = objects.read(kind, id_)
            if live is None:
                return dynamic.ReadResult("", {})
            outputs = _outputs(kind, live, olds)
            outputs[STATE]["broken"] |= objects.is_unsettled(kind, live)
            return dynamic.ReadResult(id_, outputs, _stored_inputs(outputs))

    def delete(self, id_: str, olds: Json) -> None:
        with self._operation(_stored_inputs(olds), olds) as kind:
            objects.delete(kind, id_)

    @contextlib.contextmanager
    def _operation(self, news: Json, olds: Json | None = None, at_most: float = float("inf")) -> Iterator[Kind]:
        family, urn = _kind(news), news[META]["urn"]
        declared = _decode(family.resource, news)
        op = Operation(declared, Mark.new(urn), Waiter(min(declared["timeout"], at_most), urn), self._session)
        _learn_secrets(op.waiter.redact, news)
        if olds:
            _learn_secrets(op.waiter.redact, olds)
            op.stored, op.memo = _decode(family.resource, olds), dict(olds[STATE].get("memo", {}))
            op.uid = olds[STATE]["uid"]
            op.stored_mark = stored = Mark.parse(olds[STATE]["mark"]) or op.mark
            # After a rename through an alias, an update moves the mark to the new URN.
            op.mark = stored if olds[META]["urn"] == urn else replace(op.mark, adopted=stored.adopted)
        try:
            with self._session.borrowed(op.waiter) if self._session else contextlib.nullcontext():
                yield family.variant(declared)(op)
            op.waiter.finish()
        except Exception as error:
            raise ProviderError(op.waiter.redact(_explain(error))[:_LONGEST_ERROR]) from None


def _kind(props: Json) -> type[Kind]:
    return kinds.kind_of(props[META]["kind"])


def _decode(resource: type[Resource], props: Json) -> Json:
    return {
        name: UNKNOWN if contains_unknowns(props[name]) else field.format.from_state(props[name])
        for name, field in resource.fields.items()
        if props.get(name) is not None
    }


def _stored_inputs(outputs: Json) -> Json:
    """Reads and deletes are given only outputs, so those record which of them were declared."""
    return {name: outputs[name] for name in (META, *outputs[STATE]["declared"]) if name in outputs}


def _outputs(kind: Kind, live: Json, props: Json) -> Json:
    fields, observed = kind.resource.fields, kind.seen(live)
    values = {name: observed.get(name, kind.stored.get(name)) for name in kind.resource.computed}
    declared = diffing.as_declared(kind.resource, observed, kind.declared)
    values |= {name: value for name, value in declared.items() if value or values.get(name) is None}
    # A null output would stay unknown in every later preview, and make its dependants look changed.
    stored = {
        name: fields[name].format.to_state(fields[name].format.empty if value is None else value)
        for name, value in values.items()
    }
    state = {
        "mark": str(kind.op.mark),
        "uid": kind.uid_of(live),
        "declared": sorted(kind.declared),
        "broken": kind.broken(live),
        "memo": kind.op.memo,
    }
    return {**stored, META: props[META], STATE: state}


def _learn_secrets(redact: Redactor, props: Json) -> None:
    resource = _kind(props).resource
    for name, value in _decode(resource, props).items():
        if resource.fields[name].secret or name in props[META]["secret"]:
            redact.add(value)


def _explain(error: Exception) -> str:
    if os.environ.get(DEBUG_VARIABLE):
        return "".join(reversed(traceback.format_exception(error, limit=100)))
    if isinstance(error, RancherError):
        return str(error)
    return f"Unexpected {type(error).__name__}: {error}. Set {DEBUG_VARIABLE}=1 for a traceback to report."
