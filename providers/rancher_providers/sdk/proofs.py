"""Before a delete-first replacement deletes anything: proof that the successor can be made."""

from ..errors import ApiError, InputError, RancherError, WouldWrite
from ..lifecycle import ownership
from ..lifecycle.object_kind import ObjectKind
from ..lifecycle.operation import Operation
from ..schema.fields import UNKNOWN
from .bags import Bag
from .run import Run


def prove_successor(run: Run, news: Bag, old: Operation, old_id: str) -> None:
    if news.urn in run.proven or UNKNOWN in news.values.values():
        return
    op = run.glancing(news) if run.is_preview else run.creating(news)
    op.predecessor = old.as_predecessor()
    kind = news.kind.variant(news.values)(op)
    try:
        with run.connected(op):
            if isinstance(kind, ObjectKind):
                op.waiter.until(lambda: ownership.require_free_name(kind, old_id))
            op.waiter.until(kind.prove)
    except WouldWrite:
        pass
    except RancherError as error:
        _object(run, op, f"Kept, because its replacement cannot be made: {error}")
    run.proven.add(news.urn)


def prove_possible_successor(run: Run, news: Bag) -> None:
    """With `--replace` the engine asks for no diff, and deletes the dependants first. Its check is all that we get.

    That looks the same for a plain create, which may need what the run has yet to make. So only a refusal counts.
    """
    if news.urn in run.proven or UNKNOWN in news.values.values():
        return
    op = run.glancing(news)
    op.waiter.may_write = not run.is_preview
    kind = news.kind.variant(news.values)(op)
    try:
        with run.connected(op):
            if isinstance(kind, ObjectKind):
                is_ours = any(op.recognises(kind.mark_of(existing)) for existing in kind.find())
                if is_ours or not news.values.get("adopt"):  # What is adopted need not be something we could make.
                    kind.prove()
    except RancherError as error:
        if isinstance(error, InputError) or (isinstance(error, ApiError) and error.status in (400, 422)):
            _object(run, op, f"It cannot be made, so nothing is deleted for it: {error}")


def _object(run: Run, op: Operation, problem: str) -> None:
    """A preview only warns, since the same run may yet make what the successor needs."""
    if not run.is_preview:
        raise InputError(op.waiter.redact(problem)) from None
    op.waiter.warn(f"As things stand, `up` will stop here. {problem}")
