"""The life of a credential: minted, renewed by a replacement that makes the new one first, and revoked.

Its secret is shown once, so the work of an earlier attempt is of no use. Nor can that be told from the credential in
use, which this one is about to replace. So a new credential lists both as superseded, and revokes them with itself.
"""

from typing import ClassVar

from ..errors import Cancelled, InputError, TimedOut
from ..schema.trees import Json
from . import creation, ownership, reading
from .kind import Kind
from .marks import Mark
from .operation import UNKNOWN_ID, Outcome, Unfinished


class CredentialKind(Kind):
    """Supply `issued`, `mint`, `get` and `revoke`. A handle is whatever names one credential for ever."""

    lapses: ClassVar[bool] = False
    """Whether it expires by itself, so that a failure to revoke it is only a warning."""

    def issued(self) -> dict[str, Mark | None]:
        """The mark of each credential that works, by handle."""
        raise NotImplementedError

    def mint(self) -> Json:
        """Make one, with `self.op.mark` on it."""
        raise NotImplementedError

    def revoke(self, handles: list[str]) -> None:
        """In this order, since ours, the last, may be what signs the requests. Some may be gone already."""
        raise NotImplementedError

    def handle_of(self, live: Json) -> str:
        return self.id_of(live)


def create(kind: CredentialKind) -> Outcome:
    op, has_sent, live = kind.op, False, None
    ownership.note_server(op)
    op.waiter.until(kind.prove)

    def attempt() -> Json:
        nonlocal has_sent
        issued = _of_this_resource(kind)
        if lost := [handle for handle, mark in issued.items() if op.claims(mark)]:
            kind.revoke(lost)
        op.memo["superseded"] = [handle for handle in issued if handle not in lost]
        has_sent = True
        return kind.mint()

    try:
        live = op.waiter.until(attempt)
        return reading.written(kind, reading.await_ready(kind, live))
    except Exception as error:
        if live or (has_sent and isinstance(error, TimedOut | Cancelled)):
            op.state.unfinished, op.state.unseen, op.memo["superseded"] = "create", True, []
            raise Unfinished(creation.as_declared(kind, UNKNOWN_ID)) from error
        raise


def read(kind: CredentialKind, id_: str) -> Outcome | None:
    if id_ == UNKNOWN_ID:
        return Outcome(id_, kind.stored)
    if (live := _locate(kind, id_)) is None:
        return None
    outcome = reading.found(kind, live)
    if _strays(kind, live):
        kind.op.state.repair = "a renewal that was never recorded has left a working credential, which is revoked"
    return outcome


def update(kind: CredentialKind, id_: str) -> Outcome:
    if (live := _locate(kind, id_)) is None:
        raise InputError("It was revoked outside Pulumi; run `pulumi up --refresh` to make it again.")
    if kind.op.state.repair and (strays := _strays(kind, live)):
        kind.op.waiter.until(lambda: kind.revoke(strays))
    return reading.written(kind, live)


def delete(kind: CredentialKind, id_: str) -> None:
    op = kind.op
    try:
        if id_ == UNKNOWN_ID:
            own = [handle for handle, mark in op.waiter.until(kind.issued).items() if op.claims(mark)]
        else:
            own = [kind.handle_of(live)] if (live := _locate(kind, id_)) else []
        op.waiter.until(lambda: kind.revoke([*op.memo.get("superseded", []), *own]))
    except (TimedOut, InputError) as error:
        if not kind.lapses:
            raise ownership.with_way_out(op, error) from None
        op.waiter.warn(f"Left to expire. {error}")


def _locate(kind: CredentialKind, id_: str) -> Json | None:
    if live := kind.op.waiter.until(lambda: kind.get(id_)):
        ownership.note_server(kind.op)
    else:
        ownership.require_same_server(kind.op)
    return live


def _of_this_resource(kind: CredentialKind) -> dict[str, Mark]:
    return {handle: mark for handle, mark in kind.issued().items() if mark and mark.owner == kind.op.owner}


def _strays(kind: CredentialKind, live: Json) -> list[str]:
    known = {kind.handle_of(live), *kind.op.memo.get("superseded", [])}
    return [handle for handle in kind.op.waiter.until(lambda: _of_this_resource(kind)) if handle not in known]
