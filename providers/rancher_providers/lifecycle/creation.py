"""A create: make the object or take over one that exists, and leave in the state whatever a failure leaves."""

import contextlib
from dataclasses import replace
from typing import TypeVar

from ..errors import ApiError, Cancelled, Failed, InputError, NameTaken, RancherError, TimedOut
from ..schema.trees import Json
from . import adoption, edits, ownership, reading
from .kind import Kind
from .object_kind import ObjectKind
from .operation import UNKNOWN_ID, Outcome, Unfinished

AnyKind = TypeVar("AnyKind", bound=Kind)

EXTRA_SECONDS = 15
"""How long a failed operation may take to find out what it left."""

_RESUMED = (
    "This stack had already made the object, so it is kept. What was set then and dropped since may still be on it."
)
_HANDED_OVER = "This stack had the object under another name, so it is kept, with all that was set on it."


def create(kind: ObjectKind) -> Outcome:
    return _Creation(kind).run()


def remember(kind: ObjectKind, live: Json) -> None:
    """Store what identifies the object. Not every note reaches it, so the stored note is the one that did."""
    op, holder = kind.op, kind.mark_of(live)
    op.state.uid = kind.uid_of(live)
    op.state.mark = str(replace(op.mark, note=holder.note) if holder and op.recognises(holder) else op.mark)


def in_extra_time(kind: AnyKind) -> AnyKind:
    waiter = kind.op.waiter
    return type(kind)(replace(kind.op, waiter=waiter.fresh(min(waiter.seconds, EXTRA_SECONDS))))


def as_declared(kind: Kind, id_: str) -> Outcome:
    """The record of a create that could not read its object."""
    resource = kind.resource
    return Outcome(
        id_ or UNKNOWN_ID, {name: resource.fields[name].format.empty for name in resource.computed} | kind.declared
    )


class _Creation:
    def __init__(self, kind: ObjectKind) -> None:
        self._kind, self._op = kind, kind.op
        self._has_sent = False
        self._has_tried = False
        self._was_ours: bool | None = None
        self._taken: Json | None = None
        """The existing object, from the moment we begin to write to it."""
        self._stored: Json = {}
        self._unsure: set[str] = set()

    def run(self) -> Outcome:
        kind, state, live = self._kind, self._op.state, None
        ownership.note_server(self._op)
        try:
            live = self._op.waiter.until(self._attempt)
            live = reading.await_ready(kind, kind.finish_create(live))
            outcome = reading.written(kind, live)
            remember(kind, live)
        except Exception as error:
            if (self._has_sent or self._taken) and (left := self._left_behind(live, error)):
                raise Unfinished(left) from error
            raise
        if dropped := edits.not_kept(kind, live, self._stored):
            self._op.waiter.warn(f"Rancher did not keep {dropped} as given, so the next preview will show a change.")
        state.unfinished, state.unseen, state.unsure = "", False, []
        return outcome

    def _attempt(self) -> Json:
        kind, refusal = self._kind, None
        is_first, self._has_tried = not self._has_tried, True
        if is_first and self._may_create_first():
            self._has_sent = True
            try:
                return kind.create()
            except (NameTaken, ApiError, InputError) as error:  # A full quota, say, can hide that the name is taken.
                refusal = error
                self._has_sent = isinstance(error, ApiError) and error.status >= 500
        existing = ownership.claimable(kind)
        if existing is None:
            if refusal:
                raise refusal
            self._has_sent = True
            return kind.create()
        if (self._has_sent or refusal) and not self._taken and self._op.claims(kind.mark_of(existing)):
            self._has_sent = True
            return existing  # Only the reply was lost.
        return self._take_over(existing)

    def _may_create_first(self) -> bool:
        """Only where no namesake is expected."""
        is_expected = self._op.import_id or self._op.predecessor or self._kind.declared.get("adopt")
        return not is_expected and self._kind.may_create_first()

    def _take_over(self, existing: Json) -> Json:
        """It was made by someone else, by an earlier attempt, or by the resource that this one replaces."""
        kind, op = self._kind, self._op
        if self._was_ours is None:
            self._was_ours = not adoption.is_adoption(kind, existing)
        predecessor = op.predecessor if self._was_ours else None
        objected = adoption.objection(kind, existing, is_predecessor=predecessor is not None)
        if objected and not self._was_ours:
            raise adoption.refusal(objected)
        if not self._was_ours:
            kind.check_update(existing)
        if op.giver:
            op.waiter.inform(_HANDED_OVER)
        elif self._was_ours and not predecessor and not op.mark.adopted:
            op.waiter.warn(_RESUMED)
            self._unsure = {name for name in self._write_only(existing) if kind.resource.arguments[name].secret}
            if fixed := [name for name in self._unsure if kind.resource.arguments[name].replaces is True]:
                objected = objected or f"may have another `{fixed[0]}`, which Rancher neither shows nor changes"
        self._stored = predecessor.stored if predecessor else adoption.as_if_stored(kind, existing)
        edit = edits.edit_for(kind, existing, self._stored, predecessor.unsure if predecessor else (), repair=True)
        self._taken = existing
        self._unsure |= edit.names & self._write_only(existing)
        live = existing if kind.mark_of(existing) == op.mark else kind.write_mark(existing, op.mark)
        if objected:
            raise Failed(f"An earlier run left this object, which {objected}. The next preview shows that change.")
        return kind.update(live, edit) if edit.names or edit.repair else live

    def _write_only(self, live: Json) -> set[str]:
        return self._kind.declared.keys() - self._kind.seen(live).keys()

    def _left_behind(self, written: Json | None, error: Exception) -> Outcome | None:
        """None on proof that nothing was made. `written` is the object, if every write to it succeeded."""
        kind, state = in_extra_time(self._kind), self._op.state
        state.unfinished, state.mark = "create", str(self._op.mark)
        updatable = {name for name, field in kind.resource.arguments.items() if field.diff and not field.replaces}
        doubtful = (kind.declared.keys() & updatable) - edits.OUR_OWN
        with contextlib.suppress(RancherError):
            if live := kind.op.waiter.until(lambda: self._find_ours(kind, written)):
                outcome = reading.found(kind, live)
                unwritten = self._unsure if self._taken else doubtful - kind.seen(live).keys()
                state.unsure = [] if written else sorted(unwritten)
                remember(kind, live)
                state.unseen = not outcome.id
                return replace(outcome, id=outcome.id or UNKNOWN_ID)
            if self._taken:
                return None
            if not isinstance(error, TimedOut | Cancelled):  # Otherwise a request may still be on its way.
                kind.op.waiter.until(kind.clean_up)
                return None
        id_ = kind.id_of(written) if written else ""
        state.unseen, state.unsure = not id_, [] if written else sorted(doubtful | self._unsure)
        return as_declared(kind, id_ or (self._kind.id_of(self._taken) if self._taken else self._kind.expected_id()))

    def _find_ours(self, kind: ObjectKind, written: Json | None) -> Json | None:
        if written:
            return kind.get(kind.id_of(written))
        return next((live for live in kind.find() if self._op.claims(kind.mark_of(live))), None)
