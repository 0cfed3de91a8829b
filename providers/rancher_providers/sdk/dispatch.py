"""The boundary with Pulumi: decode its property bags, run the kind's lifecycle, and word its failures."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from ..errors import RancherError
from ..lifecycle import credentials, objects, planning, values
from ..lifecycle.kind import Kind
from ..lifecycle.object_kind import ObjectKind
from ..lifecycle.operation import Operation, Outcome, Unfinished
from ..lifecycle.waiting import Console
from ..schema.trees import Json
from . import bags, checks, inspection, previews, proofs
from .bags import Bag, ProviderError
from .run import Run, worded

READ_SECONDS = 60

# Each module has `create`, `read`, `update` and `delete`. A singleton goes through those of an object.
_LIFECYCLES: dict[type[Kind], ModuleType] = {
    ObjectKind: objects,
    credentials.CredentialKind: credentials,
    values.ValueKind: values,
}


class Dispatcher:
    """Serves one provider instance, whose inputs `config` looks up. `seconds` is Pulumi's custom timeout, or 0."""

    def __init__(self, config: Callable[[str], Any], console: Console) -> None:
        self._run = Run(config, console)

    def check(self, old_inputs: Json, news: Json) -> Json:
        try:
            return checks.check(self._run, Bag(old_inputs) if old_inputs else None, Bag(news))
        except RancherError as error:
            raise ProviderError(str(error)) from None

    def diff(self, id_: str, olds: Json, old_inputs: Json, news: Json) -> previews.Diff:
        stored, declared = Bag(olds), Bag(news)
        try:
            op = self._run.editing(stored, Bag(old_inputs), declared)
            return previews.diff(self._run, op, id_, stored, declared)
        except RancherError as error:
            raise ProviderError(str(error)) from None

    def create(self, news: Json, seconds: float = 0) -> tuple[str, Json]:
        declared = Bag(news)
        op = self._run.creating(declared, seconds)
        self._run.awaiting_create.discard(declared.urn)
        outcome = self._perform("create", op, declared, None)
        self._run.created_ids.add(outcome.id)
        return _saved(outcome, op, declared, None)

    def update(self, id_: str, olds: Json, old_inputs: Json, news: Json, seconds: float = 0) -> tuple[str, Json]:
        stored, declared = Bag(olds), Bag(news)
        op = self._run.editing(stored, Bag(old_inputs), declared, seconds)
        return _saved(self._perform("update", op, declared, stored, id_), op, declared, stored)

    def read(self, id_: str, olds: Json, old_inputs: Json) -> tuple[Json, Json] | None:
        """The outputs and the inputs, or None if it is gone. Drift goes into the outputs only."""
        stored, inputs = Bag(olds), Bag(old_inputs)
        op = self._run.on_stored(stored, inputs, min(inputs.values["timeout"], READ_SECONDS))
        op.declared = planning.ignoring(inputs.resource, op.ignored, op.declared, op.stored)
        if (outcome := self._perform("read", op, inputs, stored, id_)) is None:
            return None
        outputs = _saved(outcome, op, inputs, stored)[1]
        outputs[bags.META]["urn"] = stored.urn  # The mark still has that one.
        return outputs, checks.with_ignored_parts(inputs, outcome.outputs, set(outputs[bags.META]["secret"]), stored)

    def inspect(self, id_: str, props: Json) -> Json | None:
        return inspection.read(self._run, id_, Bag(props), READ_SECONDS)

    def delete(self, id_: str, olds: Json, old_inputs: Json, seconds: float = 0) -> None:
        stored, inputs = Bag(olds), Bag(old_inputs)
        op = self._run.on_stored(stored, inputs, seconds)
        if inputs.urn in self._run.awaiting_create:  # With `--replace` the engine asks for no diff.
            try:
                proofs.prove_successor(self._run, self._run.inputs[inputs.urn], op, id_)
            except RancherError as error:
                raise worded(error, op.waiter) from None
        self._perform("delete", op, inputs, stored, id_)

    def _perform(self, step: str, op: Operation, inputs: Bag, stored: Bag | None, *id_: str) -> Any:
        try:
            kind = inputs.kind.variant(op.declared)(op)
            lifecycle = next(module for base, module in _LIFECYCLES.items() if isinstance(kind, base))
            with self._run.connected(op), kind.connected():
                return getattr(lifecycle, step)(kind, *id_)
        except Unfinished as error:
            raise worded(error, op.waiter, _saved(error.outcome, op, inputs, stored)) from None
        except Exception as error:
            raise worded(error, op.waiter) from None


def _saved(outcome: Outcome, op: Operation, inputs: Bag, stored: Bag | None) -> tuple[str, Json]:
    return outcome.id, bags.outputs_of(outcome, op.state, inputs, stored)
