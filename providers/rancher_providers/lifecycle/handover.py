"""An object passes from one resource of a stack to another, as when a binding's Pulumi name changes with no alias.

Pulumi creates before it deletes. The new resource puts its mark on the object, and so the old one's delete spares it.
Only the kinds that have an `object_key` take part.
"""

from collections.abc import Iterator

from ..schema.trees import Json
from .marks import Mark
from .object_kind import ObjectKind
from .operation import Operation


def is_offered(kind: ObjectKind, existing: Json) -> bool:
    """Whether its mark is provably from this stack, and from a resource that no longer stands for it."""
    op, mark = kind.op, kind.mark_of(existing)
    if mark is None or op.recognises(mark) or kind.resource.object_key(kind.declared) is None:
        return False
    if holder := _declared_holder(op, mark):
        earlier, key = op.earlier.get(holder), kind.resource.object_key
        return earlier is not None and key(earlier.stored) != key(op.program[holder])
    if any(Mark.new(urn, op.lineage).owner == mark.owner for urn in _possible_urns(op, mark)):
        return True
    # A label is cut short and loses signs such as `@`, and format 1 had no lineage. Then the parent has to vouch.
    parent = kind.parent_mark()
    return bool(parent and mark.is_named_under(parent) and _declared_holder(op, parent))


def keeper(kind: ObjectKind, id_: str) -> Mark | None:
    """For a delete: the mark of another resource that still stands for the object, and so gets it back.

    That happens when a run stops between the create and the delete, and the rename is then undone.
    """
    mark = kind.op.keepers.get((kind.resource.object_key(kind.declared), id_))
    return None if kind.op.claims(mark) else mark


def _declared_holder(op: Operation, mark: Mark) -> str | None:
    """The URN of the resource in this run that wrote the mark."""
    for urn in list(op.program):
        earlier = op.earlier.get(urn)
        if mark.owner in (Mark.new(urn, op.lineage).owner, *(earlier.owners if earlier else ())):
            return urn
    return None


def _possible_urns(op: Operation, mark: Mark) -> Iterator[str]:
    """A resource of our type with the name in the label: at the top, or under any parents that this run knows."""
    stack, project, types, _ = op.waiter.urn.split("::", 3)
    own_type, name = types.rpartition("$")[2], mark.label.split("/", 2)[-1]
    for parents in {"", *(urn.split("::", 3)[2].rpartition("$")[0] for urn in list(op.program))}:
        yield "::".join((stack, project, f"{parents}${own_type}".removeprefix("$"), name))
