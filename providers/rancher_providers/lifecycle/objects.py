"""The life of an object that is made and deleted. `creation` has its first step."""

import contextlib
from dataclasses import replace

from ..errors import ApiError, Cancelled, Failed, InputError, LookAgain, RancherError, TimedOut
from ..schema.trees import Json, equal
from . import attempts, creation, edits, handover, ownership, planning, reading
from .creation import create as create
from .marks import Mark
from .object_kind import ObjectKind, Removal
from .operation import UNKNOWN_ID, Outcome, Unfinished


def read(kind: ObjectKind, id_: str) -> Outcome | None:
    live = kind.op.waiter.until(lambda: ownership.locate(kind, id_))
    if live is None or kind.removing(live):
        return None
    ownership.note_server(kind.op)
    return replace(_as_found(kind, live), id=id_)


def update(kind: ObjectKind, id_: str) -> Outcome:
    op, state = kind.op, kind.op.state
    planned = planning.plan_for(kind.resource, op).names - edits.OUR_OWN
    may_repair = bool(state.repair or state.unfinished or kind.may_hide_fault(op))
    stored_mark = Mark.parse(state.mark)
    lost: str | None = None

    def write() -> Json | None:
        nonlocal lost
        live = ownership.locate(kind, id_)
        if live is None and op.is_new and id_ == kind.expected_id():
            return None
        live = _still_ours(kind, live)
        holder = kind.mark_of(live)
        edit = edits.edit_for(kind, live, op.stored, state.unsure, repair=True)
        # If the edit is there already, a fault is what an unrecorded attempt at this very edit left.
        edit = edit if may_repair or (planned & kind.seen(live).keys()) - edit.names else replace(edit, repair=False)
        if lost is None:  # The first try only: a later one would take this update's own note for a lost one.
            lost = attempts.lost_note(holder, stored_mark)
            write_only = set(edit.names - kind.seen(live).keys())
            note = attempts.note_for(kind.resource, op.stored, op.declared, write_only, lost)
            op.mark = replace(op.mark, note=note or op.mark.note)
        if holder is None or str(holder) != str(op.mark):
            live = kind.write_mark(live, op.mark)
        return kind.update(live, edit) if edit.names or edit.repair else live

    try:
        if (live := op.waiter.until(write)) is None:  # The create that failed had made nothing.
            return create(type(kind)(replace(op, stored={})))
        if planned or may_repair:
            live = reading.await_ready(kind, live)
        if dropped := edits.not_kept(kind, live, op.stored):
            raise Failed(f"Rancher accepted the update but ignored the change to {dropped}; undo that edit.")
        ownership.note_server(op)
        outcome = reading.written(kind, live, lost or "")
    except Exception as error:
        if lost is not None and (left := _after_failure(kind, id_, planned, error)):
            raise Unfinished(left) from error
        raise
    state.unfinished, state.unseen = "", False
    state.unsure = sorted(attempts.unseen_writes(kind.resource, kind.seen(live), lost or "") - planned)
    creation.remember(kind, live)
    return outcome


def delete(kind: ObjectKind, id_: str) -> None:
    op, waiter = kind.op, kind.op.waiter
    try:
        live = waiter.until(lambda: ownership.locate(kind, id_))
        holder = kind.mark_of(live) if live else None
        if holder and not op.recognises(holder):
            waiter.warn(f"Left in place: the object now belongs to {op.name_of(holder)}.")
        elif holder and not op.claims(holder):
            waiter.warn("Its replacement kept this object. A rebuild would need `delete_before_replace=True`.")
        elif live and (keeper := handover.keeper(kind, id_)):
            waiter.until(lambda: kind.write_mark(kind.get(id_) or live, keeper))
            waiter.inform(f"Left in place: the program still declares the object, as {keeper.label}.")
        elif not op.mark.adopted:
            if live:
                _remove(kind, live)
            # If a stranger's object has the name, then what lies beside it is the stranger's too.
            if live or id_ == UNKNOWN_ID or not waiter.until(lambda: kind.get(id_)):
                waiter.until(kind.clean_up)
        elif live and holder:
            waiter.until(lambda: kind.write_mark(kind.get(kind.id_of(live)) or live, None))
    except (TimedOut, InputError) as error:
        raise ownership.with_way_out(op, error) from None


def _still_ours(kind: ObjectKind, live: Json | None) -> Json:
    if live is None or kind.removing(live):
        raise RancherError("It was deleted outside Pulumi; run `pulumi up --refresh` to make it again.")
    if (holder := kind.mark_of(live)) and not kind.op.recognises(holder):
        raise InputError(f"{kind.op.name_of(holder)} has adopted it; remove it from one of the two programs.")
    return live


def _as_found(kind: ObjectKind, live: Json) -> Outcome:
    """The state takes in what an unrecorded run did to the object, so that the next preview shows it."""
    op, state, holder = kind.op, kind.op.state, kind.mark_of(live)
    lost = attempts.lost_note(holder, Mark.parse(state.mark)) if op.recognises(holder) else ""
    outcome = reading.found(kind, live, lost)
    state.unsure = sorted({*state.unsure, *attempts.unseen_writes(kind.resource, kind.seen(live), lost)})
    if op.recognises(holder) and not op.claims(holder):
        state.repair = state.repair or "a replacement that was never recorded has put its owner mark on it"
    creation.remember(kind, live)
    return outcome


def _after_failure(failed: ObjectKind, id_: str, planned: set[str], error: Exception) -> Outcome | None:
    """What a failed update left; None if it changed nothing, or the server cannot say, as the mark's note covers."""
    kind, mark, arguments = creation.in_extra_time(failed), failed.op.state.mark, failed.resource.arguments
    with contextlib.suppress(RancherError):
        if live := kind.op.waiter.until(lambda: ownership.locate(kind, id_)):
            state, unobserved = kind.op.state, planned - kind.seen(live).keys()
            outcome = _as_found(kind, live)
            state.unsure = sorted({*state.unsure, *(name for name in unobserved if not arguments[name].replaces)})
            is_as_it_was = equal(outcome.outputs, kind.stored) and Mark.parse(state.mark) == Mark.parse(mark)
            if state.unsure or state.repair or not is_as_it_was or isinstance(error, TimedOut | Cancelled):
                state.unfinished = state.unfinished or "update"
                return outcome
    return None


def _remove(kind: ObjectKind, live: Json) -> None:
    in_hand, id_ = [live], kind.id_of(live)
    asked = False

    def gone() -> None:
        nonlocal asked
        current = in_hand.pop() if in_hand else kind.get(id_)
        if current and not asked and not kind.removing(current):
            removal = None
            try:
                removal = kind.delete(current)
            except (InputError, ApiError):
                if kind.get(id_):  # Otherwise what holds it has just gone, and taken it along.
                    raise
            asked = True
            if removal is Removal.UNDER_WAY:
                raise LookAgain("its removal")
            current = None if removal is Removal.DONE else kind.get(id_)
        if current:
            raise LookAgain(f"its removal: {kind.removing(current) or 'not started yet'}")

    kind.op.waiter.until(gone)
