"""The order of things, for every kind: claim, converge, wait, undo, remove."""

import contextlib
from collections.abc import Collection, Iterator
from dataclasses import replace

from ..errors import Failed, InputError, LookAgain, NotYet, RancherError, TimedOut, listing
from ..schema.trees import Json
from . import attempts, diffing
from .kind import Kind

UNDO_SECONDS = 60

_RESUMED = (
    "Took up the object that an earlier run of this project and stack name made. "
    "What that run set and you have since dropped may still be on it."
)
_UNRECORDED = (
    "Run `pulumi up` again to carry on, or raise `timeout=`. "
    "Until one succeeds, `pulumi destroy` leaves whatever this run made of it."
)


def create(kind: Kind) -> Json:
    """Make the object, resume an earlier attempt at it, or adopt it; then wait until it is ready."""
    made = resumed = False

    def claim() -> Json:
        nonlocal made, resumed
        if existing := _claimable(kind, made):
            if not made and not kind.op.mark.adopted:
                resumed = True
                kind.op.waiter.warn(_RESUMED)
            return existing if made else _converge(kind, existing)
        made = True
        return kind.create()

    try:
        live = _await_ready(kind, kind.op.waiter.until(claim))
    except TimedOut as error:
        raise TimedOut(f"{error} {_UNRECORDED}") from None
    except Failed:
        if made or resumed:
            _undo_create(kind, made)
        raise
    if ignored := _ignored(kind, live):
        kind.op.waiter.warn(f"Rancher did not keep {ignored} as given, so the next preview will show a change.")
    return live


def update(kind: Kind, id_: str) -> Json:
    try:
        live = _await_ready(kind, kind.op.waiter.until(lambda: _apply_edit(kind, _existing(kind, id_))))
    except (Failed, TimedOut) as error:
        _undo_rename(kind, id_)
        advice = "If you undo your edit instead of fixing it, apply that with `pulumi up --refresh`."
        raise RancherError(f"{error}\n{advice}") from error
    if ignored := _ignored(kind, live):
        raise Failed(f"Rancher accepted the update but ignored the change to {ignored}; undo that edit.")
    if kind.marked and (holder := kind.mark_of(live)):  # Not every note reaches the object; store the one that did.
        kind.op.mark = replace(kind.op.mark, note=holder.note)
    return live


def read(kind: Kind, id_: str) -> Json | None:
    live = kind.op.waiter.until(lambda: _stored_object(kind, id_))
    return None if live is None or kind.removing(live) else live


def is_unsettled(kind: Kind, live: Json) -> bool:
    """Whether a run that the state has no record of has been at the object, so that an update is due."""
    holder, ours = kind.mark_of(live) if kind.marked else None, kind.op.mark
    return bool(holder and holder.owner == ours.owner and (holder != ours or attempts.lost_note(holder, ours)))


def delete(kind: Kind, id_: str) -> None:
    waiter = kind.op.waiter
    if kind.op.mark.adopted and not kind.marked:
        kind.leave()
        return
    try:
        live = waiter.until(lambda: _stored_object(kind, id_))
        holder = kind.mark_of(live) if live and kind.marked else None
        if holder and holder.owner != kind.op.mark.owner:
            waiter.warn(f"Left in place: the object now belongs to {holder.label}.")
        elif holder and holder != kind.op.mark:
            waiter.warn("Its replacement kept this object. To rebuild it instead, set `delete_before_replace=True`.")
        elif not kind.op.mark.adopted:
            _remove(kind, id_, live)
            waiter.until(kind.clean_up)
        elif live and holder:
            waiter.until(lambda: kind.write_mark(kind.get(id_) or live, None))
    except (TimedOut, InputError) as error:
        if kind.lapses:
            waiter.warn(f"Left to expire. {error}")
            return
        way_out = f"Clear that and run again, or leave the object behind with `pulumi state delete '{waiter.urn}'`."
        raise type(error)(f"{error} {way_out}") from None


def _claimable(kind: Kind, made: bool) -> Json | None:
    """The existing object that this create may take, or None if the way is clear for a new one."""
    namesakes = kind.find()
    for existing in namesakes:
        if blocker := kind.removing(existing):
            raise NotYet(f"an earlier object of this name to go: {blocker}")
    if not namesakes:
        return None
    if made and not kind.marked:
        return namesakes[0]
    marks = [kind.mark_of(existing) if kind.marked else None for existing in namesakes]
    for existing, mark in zip(namesakes, marks, strict=True):
        if mark and mark.owner == kind.op.mark.owner:
            kind.op.mark = replace(kind.op.mark, adopted=mark.adopted)
            return _fitting(kind, existing)
    ids = listing(kind.id_of(existing) for existing in namesakes)
    if not kind.declared.get("adopt"):
        owner = next((f", managed by {mark.label}" for mark in marks if mark), "")
        raise InputError(f"It already exists ({ids}{owner}); pass `adopt=True` to take it over, or use another name.")
    if len(namesakes) > 1:
        raise InputError(f"`adopt=True` matches several objects ({ids}); rename all but one of them in Rancher.")
    kind.op.mark = kind.op.mark.as_adopted()
    return _fitting(kind, namesakes[0])


def _fitting(kind: Kind, existing: Json) -> Json | None:
    """`twin`, unless it differs in a way that no update can mend."""
    observed, arguments = kind.seen(existing), kind.resource.arguments
    drifted = sorted(diffing.drifted(kind.resource, observed, kind.declared))
    fixed = [
        name for name in drifted if diffing.forces_replacement(arguments[name], kind.declared | observed, kind.declared)
    ]
    if not fixed:
        return existing
    if kind.op.mark.adopted:
        raise InputError(f"The existing object has another `{fixed[0]}`, which cannot change; declare it as it is.")
    _remove(kind, kind.id_of(existing), existing)
    return None


def _stored_object(kind: Kind, id_: str) -> Json | None:
    """Many ids are names, and what someone else has since made under ours is not ours."""
    live, uid = kind.get(id_), kind.op.uid
    is_another = live and kind.marked and uid and kind.uid_of(live) != uid and kind.mark_of(live) != kind.op.stored_mark
    return None if is_another else live


def _existing(kind: Kind, id_: str) -> Json:
    live = _stored_object(kind, id_)
    if live is None or kind.removing(live):
        raise RancherError("It was deleted outside Pulumi; run `pulumi up --refresh` to make it again.")
    holder = kind.mark_of(live) if kind.marked else None
    if holder and holder.owner not in (mark.owner for mark in (kind.op.mark, kind.op.stored_mark) if mark):
        raise InputError(f"{holder.label} has adopted it; remove it from this program, which leaves it in place.")
    return live


def _apply_edit(kind: Kind, live: Json) -> Json:
    """Note the edit on the object first, and take back what a lost attempt added that is no longer declared."""
    if not kind.marked:
        return _converge(kind, live)
    op, observed = kind.op, kind.seen(live)
    lost = attempts.lost_note(kind.mark_of(live), op.stored_mark)
    note = attempts.note_for(kind.resource, observed, op.stored, kind.declared, lost)
    op.mark = replace(op.mark, note=note or op.mark.note)
    if note != lost:
        live = kind.write_mark(live, op.mark)
    op.stored.update(attempts.with_additions(kind.resource, observed, op.stored, lost))
    return _converge(kind, live, also_write=attempts.unseen_writes(kind.resource, observed, lost))


def _converge(kind: Kind, live: Json, also_write: Collection[str] = ()) -> Json:
    if kind.marked and kind.mark_of(live) != kind.op.mark:
        live = kind.write_mark(live, kind.op.mark)
    changed = diffing.to_write(kind.resource, kind.seen(live), kind.stored, kind.declared).union(also_write)
    return kind.update(live, changed) if changed or kind.broken(live) else live


def _await_ready(kind: Kind, live: Json) -> Json:
    in_hand = [live]  # The reply to the write spares the first poll.

    def ready() -> Json:
        current = in_hand.pop() if in_hand else kind.get(kind.id_of(live))
        if current is None:
            raise Failed("It was deleted while we waited for it to become ready.")
        if reason := kind.pending(current):
            raise NotYet(reason)
        return current

    return kind.op.waiter.until(ready)


def _ignored(kind: Kind, live: Json) -> str:
    """Rancher answers 200 to writes that it drops, so only reading back proves a change."""
    return ", ".join(f"`{name}`" for name in sorted(diffing.drifted(kind.resource, kind.seen(live), kind.declared)))


def _remove(kind: Kind, id_: str, live: Json | None) -> None:
    in_hand = [live]
    asked = False

    def gone() -> None:
        nonlocal asked
        current = in_hand.pop() if in_hand else kind.get(id_)
        if current and not asked and not kind.removing(current):
            kind.delete(current)
            asked = True
            current = kind.get(id_)
        if current:
            raise LookAgain(f"its removal: {kind.removing(current) or 'not started yet'}")

    kind.op.waiter.until(gone)


def _undo_create(failed: Kind, made: bool) -> None:
    """Pulumi records nothing of a failed create, so anything left behind would be an orphan.

    An object that was only taken up may be in use, by a stack that lost its state; it goes only if it never worked.
    """
    with _undoing(failed) as kind:
        for existing in kind.op.waiter.until(kind.find):
            if kind.marked and kind.mark_of(existing) == kind.op.mark and (made or kind.never_worked(existing)):
                _remove(kind, kind.id_of(existing), existing)
                made = True
        if made:
            kind.op.waiter.until(kind.clean_up)


def _undo_rename(failed: Kind, id_: str) -> None:
    """The state keeps the old mark, so a destroy would take the new one for another resource's."""
    stored = failed.op.stored_mark
    if failed.marked and stored and stored != failed.op.mark:
        with _undoing(failed) as kind:
            kind.op.mark = replace(stored, note=failed.op.mark.note)
            live = kind.op.waiter.until(lambda: kind.get(id_))
            if live and kind.mark_of(live) == failed.op.mark:
                kind.write_mark(live, kind.op.mark)


@contextlib.contextmanager
def _undoing(failed: Kind) -> Iterator[Kind]:
    with contextlib.suppress(RancherError):  # The first failure is the one to report; the mark lets a rerun resume.
        yield type(failed)(replace(failed.op, waiter=failed.op.waiter.fresh(UNDO_SECONDS)))
