"""What a create changes in an object that exists, and what it must not."""

import json
from collections.abc import Iterator
from typing import Any

from ..errors import InputError
from ..schema import masking, paths
from ..schema.comparing import Change, has_drifted, our_part
from ..schema.documents import Null
from ..schema.fields import UNKNOWN, holds
from ..schema.logins import logins_in
from ..schema.trees import Json, is_empty
from . import edits, ownership, planning
from .object_kind import ObjectKind

_WIDTH = 80


def is_adoption(kind: ObjectKind, existing: Json) -> bool:
    """With `adopt`, even an object that this stack left earlier is treated as someone else's."""
    op = kind.op
    return not op.recognises(kind.mark_of(existing)) or bool(kind.declared.get("adopt") and not op.predecessor)


def as_if_stored(kind: ObjectKind, existing: Json) -> Json:
    """What the state would hold if it had the object already, so that taking it over is an ordinary update."""
    observed, stored = kind.seen(existing), {}
    concealed = kind.concealed(existing) if kind.declared.get("adopt") else {}
    for name, field in kind.resource.arguments.items():
        if name in observed and field.is_in(kind.declared):
            stored[name] = our_part(field.format, edits.or_empty(field, observed[name]), kind.declared[name])
        elif name in concealed and name in kind.declared:
            if not has_drifted(field.format, concealed[name], kind.declared[name]):
                stored[name] = kind.declared[name]
        elif (
            name not in observed and name in kind.declared and (field.replaces or field.fires or name in edits.OUR_OWN)
        ):
            stored[name] = kind.declared[name]  # These are how it was found, or are never written by a create.
    return stored


def objection(kind: ObjectKind, existing: Json, *, is_predecessor: bool = False) -> str | None:
    """Why the existing object cannot be made to fit behind a preview that says "create"."""
    observed = kind.seen(existing)
    present, declared = kind.declared | observed, kind.declared
    for change in _changes(kind, existing):
        field = kind.resource.arguments[str(change.path[0])]
        # A create-first replacement that meets its own predecessor updates it, as Helm does for another chart.
        can_update = is_predecessor and not holds(field.delete_first, present, declared)
        if field.name in observed and holds(field.replaces, present, declared) and not can_update:
            return f"has another `{field.name}`, which cannot change"
        if not is_predecessor and _is_loss(change):
            return f"would {'lose' if _is_blank(change.new) else 'go down in'} `{paths.path_text(change.path)}`"
    return None


def refusal(objected: str) -> InputError:
    return InputError(f"The existing object {objected}; adopt it as it is, and make that change in a later run.")


def preview(kind: ObjectKind, views: Json) -> None:
    """Say what an adoption would change, or refuse it. `views` has what may be shown of each secret argument."""
    existing = ownership.claimable(kind)
    if existing is None or not is_adoption(kind, existing):
        return
    if objected := objection(kind, existing):
        raise refusal(objected)
    kind.check_update(existing)
    lines = list(_described(kind, existing, views))
    changes = "".join(f"\n  {line}" for line in lines)
    kind.op.waiter.inform(f"Adopts {kind.id_of(existing)}" + (f" and changes:{changes}" if lines else " as it is."))


def _changes(kind: ObjectKind, existing: Json) -> list[Change]:
    stored = as_if_stored(kind, existing)
    declared = planning.ignoring(kind.resource, kind.op.ignored, kind.declared, stored)
    return planning.plan(kind.resource, stored, declared).changes


def _is_loss(change: Change) -> bool:
    return not _is_blank(change.old) and (_is_blank(change.new) or change.format.is_less(change.new, change.old))


def _is_blank(value: object) -> bool:
    return is_empty(value) or value is Null.NULL


def _described(kind: ObjectKind, existing: Json, views: Json) -> Iterator[str]:
    stored = as_if_stored(kind, existing)
    edit = edits.edit_for(kind, existing, stored, repair=True)
    fields = kind.resource.arguments
    secret = {name for name in stored if fields[name].format.holds_credential(stored[name])}
    for change in _changes(kind, existing):
        name, path = str(change.path[0]), paths.path_text(change.path)
        if name not in edit.names:
            continue
        if name not in kind.seen(existing):
            yield f"{path}: set; Rancher does not show the present value"
        elif name in views:
            yield _beside_secrets(kind, stored, change, views[name])
        elif name in secret or fields[name].secret or any(logins_in([change.old, change.new])):
            yield f"{path}: [secret]"
        else:
            yield f"{path}: {_shown(change.format.conceal(change.old, None))} => {_shown(change.new)}"
    if edit.repair:
        yield f"repairs it: {kind.fault(existing)}"


def _beside_secrets(kind: ObjectKind, stored: Json, change: Change, view: Any) -> str:
    name, path = str(change.path[0]), paths.path_text(change.path)
    inside = paths.in_state(kind.resource.record, stored, kind.declared, change.path, in_view=True)[1:]
    if len(inside) < len(change.path[1:]):
        return f"{path}: [secret]"
    views = (masking.within(stored[name], [view]), view)
    old, new = (masking.part_at(each, inside) for each in views)
    return f"{path}: [secret]" if new == masking.HIDDEN else f"{path}: {_shown(old)} => {_shown(new)}"


def _shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=lambda each: "unknown" if each is UNKNOWN else None)
    return text if len(text) <= _WIDTH else f"{text[:_WIDTH]}..."
