"""The preview: the program against the state. Nothing is asked of the server."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from ..errors import InputError
from ..schema import paths
from ..schema.comparing import Change, Path
from ..schema.fields import UNKNOWN, Field, Schema, holds
from ..schema.formats import Key
from ..schema.trees import Json
from .operation import Operation


@dataclass(frozen=True)
class Plan:
    changes: list[Change]
    replaces: list[str]
    delete_first: bool

    @property
    def names(self) -> set[str]:
        return {str(change.path[0]) for change in self.changes}


def plan(resource: type[Schema], stored: Json, declared: Json, unsure: Collection[str] = ()) -> Plan:
    changes: list[Change] = []
    replacing: list[Field] = []
    for name, field in resource.arguments.items():
        found = field.changes(stored, declared) if field.diff else []
        if name in unsure and not found:
            found = [Change((name,), stored.get(name), declared.get(name), field.format)]
        changes += found
        # What is irreplaceable is refused once the value is known, so until then it is an update.
        may_replace = not (resource.irreplaceable and declared.get(name) is UNKNOWN)
        if found and may_replace and holds(field.replaces, stored, declared):
            replacing.append(field)
    delete_first = bool(replacing) and all(holds(field.delete_first, stored, declared) for field in replacing)
    return Plan(changes, [field.name for field in replacing], delete_first)


def forced(resource: type[Schema], op: Operation, stored: Json) -> set[str]:
    """The arguments to write although they were not edited, because one that they go with was."""
    if not any(field.goes_with for field in resource.arguments.values()):
        return set()  # Most kinds have none, and every diff comes through here.
    declared = ignoring(resource, op.ignored, op.declared, stored)
    edited, ignored = plan(resource, stored, declared).names, ignored_names(resource, op)
    return {name for name in declared if edited.intersection(resource.arguments[name].goes_with)} - ignored


def ignored_names(resource: type[Schema], op: Operation) -> set[str]:
    found = [path for steps in op.ignored for path in paths.resolve(resource.record, steps, op.declared, {})]
    return {str(path[0]) for path in found if not path[1:]}


def plan_for(resource: type[Schema], op: Operation) -> Plan:
    return plan(resource, op.stored, op.declared, {*op.state.unsure, *forced(resource, op, op.stored)})


def check(resource: type[Schema], op: Operation, planned: Plan) -> None:
    """Refuse an edit that must not be made."""
    if planned.replaces and resource.irreplaceable:
        raise InputError(
            f"This change of `{_culprit(resource, op, planned)}` would delete it with all that runs in it; undo the "
            f"edit, or to rebuild it, set `delete_before_replace=True` and run `pulumi up --replace '{op.waiter.urn}'`."
        )
    if planned.replaces:
        resource.check_replacement(op.stored)
    else:
        resource.check_edit(op.stored, op.declared)


def _culprit(resource: type[Schema], op: Operation, planned: Plan) -> str:
    """The first path whose change alone would replace the object."""
    name = planned.replaces[0]
    for path in [change.path for change in planned.changes if change.path[0] == name]:
        alone = paths.with_part_of(resource.record, op.stored, op.declared, path)
        if holds(resource.arguments[name].replaces, op.stored, alone):
            return paths.path_text(path)
    return name


def ignoring(resource: type[Schema], ignored: Iterable[Sequence[Key]], target: Json, source: Json) -> Json:
    """`target`, with what `source` has at each ignored path."""
    for path in [path for steps in ignored for path in paths.resolve(resource.record, steps, target, source)]:
        if path[0] in resource.arguments:
            target = paths.with_part_of(resource.record, target, source, path)
    return target


def fixed_drift(resource: type[Schema], stored: Json, previous: Json, declared: Json) -> list[list[Key]]:
    """The arguments to ignore because they were not edited, and only a rebuild could put them back."""
    names = plan(resource, stored, declared).replaces if resource.irreplaceable else []
    return [[name] for name in names if not resource.arguments[name].changes(previous, declared)]


def triggers(resource: type[Schema], patterns: Iterable[Sequence[Key]], stored: Json, declared: Json) -> list[str]:
    """The arguments with a change at one of the paths in `replace_on_changes`."""
    watched: list[Path] = []
    for steps in patterns:
        watched += paths.resolve(resource.record, steps, declared, stored)
        heads = paths.resolve(resource.record, steps[:1], declared, stored)
        watched += [head for head in heads if declared.get(str(head[0])) is UNKNOWN]
    changed = [change.path for change in plan(resource, stored, declared).changes] if watched else []
    return sorted({str(path[0]) for path in changed if any(paths.overlap(path, each) for each in watched)})
