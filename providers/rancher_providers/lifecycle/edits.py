"""What an update writes: the changes that the preview listed, laid over the live object."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from ..schema import paths
from ..schema.comparing import Conflict, differences, differs, merged, our_part
from ..schema.fields import Field, Schema
from ..schema.trees import Json, is_empty, merge_patch, plant
from . import planning
from .kind import Kind

OUR_OWN = {"timeout", "adopt"}
"""Arguments that steer the provider and are never written."""


@dataclass(frozen=True)
class Edit:
    resource: type[Schema]
    before: Json
    """The live arguments, with the members of others. For those that the server never shows, the stored ones."""
    after: Json
    """The same with the previewed changes. Write from this, never from what is declared."""
    names: frozenset[str]
    """The arguments to write."""
    repair: bool = False
    """Whether the preview announced the repair of the object's `fault`."""

    def patch(self) -> Json:
        """The least merge patch for the arguments that have a `wire` path."""
        patch: Json = {}
        for name, field in self.resource.arguments.items():
            if name in self.names and field.wire:
                old, new = wire_value(field, self.before), wire_value(field, self.after)
                if new is None and isinstance(old, dict) and field.format.is_shared(old):
                    new = {}  # A null would also take what others have added since, or the owner mark.
                plant(patch, field.wire.split("."), merge_patch(old, new))
        return patch


def body(resource: type[Schema], args: Json) -> Json:
    """The arguments that have a `wire` path, laid out as the server wants them."""
    laid_out: Json = {}
    for field in resource.arguments.values():
        if field.wire and (value := wire_value(field, args)) is not None:
            plant(laid_out, field.wire.split("."), value)
    return laid_out


def wire_value(field: Field, args: Json) -> Any:
    value = args.get(field.name)
    says_nothing = value is None or (not value and (field.format.partial or field.sticky))
    return None if says_nothing else field.format.to_wire(value)


def edit_for(kind: Kind, live: Json, stored: Json, unsure: Collection[str] = (), *, repair: bool = False) -> Edit:
    resource, observed = kind.resource, kind.seen(live)
    declared = planning.ignoring(resource, kind.op.ignored, kind.declared, stored)
    unsure = {*unsure, *planning.forced(resource, kind.op, stored)}
    before = {name: value for name in resource.arguments if (value := observed.get(name, stored.get(name))) is not None}
    after, names = dict(before), set()
    for name, field in resource.arguments.items():
        if name in OUR_OWN or not (name in unsure or field.changes(stored, declared)):
            continue
        if name not in observed:
            if name in unsure and isinstance(before.get(name), dict):
                before[name] = dict.fromkeys(before[name], "")  # So that every key counts as changed.
            after[name] = declared.get(name)
            names |= {name} if field.diff and not field.replaces else set()
            continue
        try:
            known = None if name in unsure and name in declared else stored.get(name)
            after[name] = merged(field.format, known, declared.get(name), observed[name], (name,))
        except Conflict as conflict:
            raise changed_outside(paths.path_text(conflict.path)) from None
    after = {name: value for name, value in after.items() if value is not None}
    # An ignored path keeps its live value even inside a list that is written whole.
    for steps in kind.op.ignored:
        for path in paths.resolve(resource.record, steps, declared, stored):
            after = paths.with_part_of(resource.record, after, before, path)
    names |= {name for name in observed.keys() & resource.arguments if _is_written(resource, name, before, after)}
    return Edit(resource, before, after, frozenset(names), repair and bool(kind.fault(live)))


def changed_outside(what: str) -> InputError:
    return InputError(
        f"`{what}` has changed outside Pulumi, and this edit would overwrite that; "
        "run `pulumi up --refresh`, whose preview shows both."
    )


def not_kept(kind: Kind, live: Json, stored: Json) -> str:
    """The edited arguments that did not take. Rancher answers 200 to writes that it drops."""
    observed, names = kind.seen(live), []
    declared = planning.ignoring(kind.resource, kind.op.ignored, kind.declared, stored)
    for name, field in kind.resource.arguments.items():
        if name in observed and field.is_in(declared):
            found = our_part(field.format, or_empty(field, observed[name]), declared[name])
            off = [each for each in differences(field.format, found, declared[name], (name,)) if each.new is not None]
            edited = field.changes(stored, declared) if off else []
            names += [name] if any(paths.overlap(one.path, other.path) for one in off for other in edited) else []
    return ", ".join(f"`{name}`" for name in names)


def or_empty(field: Field, value: Any) -> Any:
    return field.format.empty if value is None else value


def _is_written(resource: type[Schema], name: str, before: Json, after: Json) -> bool:
    old, new = before.get(name), after.get(name)
    return differs(resource.arguments[name].format, old, new) and not (new is None and is_empty(old))
