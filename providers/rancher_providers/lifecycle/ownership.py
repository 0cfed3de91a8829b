"""Whose an object is, on which server, and what a delete may take."""

from collections.abc import Callable
from dataclasses import replace

from ..errors import InputError, NotYet, RancherError, listing
from ..schema.trees import Json
from . import handover
from .marks import Mark
from .object_kind import ObjectKind
from .operation import UNKNOWN_ID, Operation

OWN = "own"


def claimable(kind: ObjectKind) -> Json | None:
    """The existing object that a create may take, or None if the way is clear. It settles whether that is borrowed."""
    op, adopt = kind.op, kind.declared.get("adopt")
    namesakes = [each for each in kind.find() if op.import_id in ("", kind.id_of(each))]
    for existing in namesakes:
        if blocker := kind.removing(existing):
            raise NotYet(f"an earlier object of this name to go: {blocker}")
    if op.import_id and not namesakes:
        raise InputError(f'`import_`: no object has both the id "{op.import_id}" and this name; check the two.')
    marks = [kind.mark_of(existing) for existing in namesakes]
    for existing, mark in zip(namesakes, marks, strict=True):
        if mark and handover.is_offered(kind, existing):
            op.giver, op.predecessor = mark.owner, None  # Any predecessor stood for another object.
        if mark and op.recognises(mark):
            if not op.claims(mark):
                # Without a predecessor it may be a retained object, which `adopt=True` asks us only to borrow.
                is_borrowed = adopt != OWN and (mark.adopted or (adopt is True and not (op.predecessor or op.giver)))
                op.mark = replace(op.mark, adopted=is_borrowed)
            return existing
    if not namesakes:
        return None
    if not adopt:
        raise _taken(kind, namesakes)
    if len(namesakes) > 1:
        ids = listing(map(kind.id_of, namesakes))
        raise InputError(f"`adopt` matches several objects ({ids}); choose one with `import_`, or rename the others.")
    op.mark = replace(op.mark, adopted=adopt != OWN)
    return namesakes[0]


def require_free_name(kind: ObjectKind, old_id: str) -> None:
    """For a replacement: refuse now what its create would refuse once the old object is gone."""
    others = [each for each in kind.find() if kind.id_of(each) != old_id and not kind.removing(each)]
    are_ours = all(kind.op.recognises(kind.mark_of(each)) or handover.is_offered(kind, each) for each in others)
    if not kind.declared.get("adopt") and not are_ours:
        raise _taken(kind, others)


def _taken(kind: ObjectKind, namesakes: list[Json]) -> InputError:
    owner = next((f", managed by {kind.op.name_of(mark)}" for mark in map(kind.mark_of, namesakes) if mark), "")
    return InputError(
        f"It already exists ({listing(map(kind.id_of, namesakes))}{owner}); "
        'pass `adopt=True` to borrow it or `adopt="own"` to take it over, or use another name.'
    )


def mark_after_edit(stored: Mark, fresh: Mark | None, previous: Json, declared: Json) -> Mark:
    """The mark follows a rename, given as a `fresh` one, and a change of `adopt` to or from "own"."""
    mark = replace(stored, label=fresh.label, owner=fresh.owner) if fresh else stored
    if declared.get("adopt") == OWN:
        return replace(mark, adopted=False)
    return replace(mark, adopted=True) if declared.get("adopt") is True and previous.get("adopt") == OWN else mark


def locate(kind: ObjectKind, id_: str) -> Json | None:
    """The object that the state stands for, or None if it is gone. A namesake that was made since is not it."""
    op = kind.op
    found = kind.find() if id_ == UNKNOWN_ID else [live] if (live := kind.get(id_)) else []
    for live in found:
        if op.claims(kind.mark_of(live)):
            return live
    require_same_server(op)
    return next((live for live in found if not op.state.unseen and op.state.uid in ("", kind.uid_of(live))), None)


def note_server(op: Operation) -> None:
    """Also at the same address, where a server that was restored from a backup has a new installation id."""
    if op.session:
        install_id = op.session.install_id(op.waiter)
        if install_id or op.state.server[:1] != [op.session.url]:
            op.state.server = [op.session.url, install_id]


def require_same_server(op: Operation) -> None:
    """Another server's answer says nothing about our object."""
    if not op.session or not op.state.server:
        return
    url, install_id = op.state.server
    if url != op.session.url and not (install_id and install_id == op.session.install_id(op.waiter)):
        raise InputError(
            f"It was made on {url}, and {op.session.url} is another server; give the provider the old `url`, or "
            "forget all that it made: `pulumi state delete --target-dependents` with its URN from `pulumi stack -u`."
        )


def refuse_while_needed(op: Operation, needs: Callable[[Json], bool]) -> None:
    """For a delete that Rancher would cascade. `needs` is given the arguments of each resource in the program."""
    urns = [urn for urn, args in list(op.program.items()) if urn != op.waiter.urn and needs(args)]
    if urns:
        names = listing(f'{urn.split("::", 3)[2].rpartition(":")[2]} "{urn.split("::", 3)[3]}"' for urn in urns)
        raise InputError(f"Deleting it would take what the program still declares: {names}. Remove those too.")


def with_way_out(op: Operation, stuck: RancherError) -> RancherError:
    return type(stuck)(f"{stuck} To leave it behind instead, run `pulumi state delete '{op.waiter.urn}'`.")
