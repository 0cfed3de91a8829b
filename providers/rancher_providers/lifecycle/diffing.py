"""Who differs from whom: program from state (the preview), and program from server (what to write)."""

from dataclasses import dataclass
from typing import Any

from ..schema.trees import Json, is_empty
from ..sdk.fields import UNKNOWN, Arg, Sentinel
from ..sdk.resource import Resource


@dataclass(frozen=True)
class Plan:
    changes: list[str]
    replaces: list[str]
    delete_first: bool


def plan(resource: type[Resource], stored: Json, declared: Json) -> Plan:
    """Compare the program with the state. Nothing is asked of the server."""
    changes = [field for field in resource.arguments.values() if field.diff and _edited(field, stored, declared)]
    replaces = [field for field in changes if forces_replacement(field, stored, declared)]
    delete_first = bool(replaces) and all(field.delete_first for field in replaces)
    return Plan([field.name for field in changes], [field.name for field in replaces], delete_first)


def forces_replacement(field: Arg[Any, Any], stored: Json, declared: Json) -> bool:
    return field.replaces(stored, declared) if callable(field.replaces) else field.replaces


def as_declared(resource: type[Resource], observed: Json, declared: Json) -> Json:
    """What the server has of each declared argument. Those it never returns keep their declared value."""
    return {
        name: resource.arguments[name].format.project(observed[name], value)
        if name in observed and not is_empty(value)
        else value
        for name, value in declared.items()
    }


def drifted(resource: type[Resource], observed: Json, declared: Json) -> set[str]:
    seen = as_declared(resource, observed, declared)
    return {name for name, value in declared.items() if not resource.arguments[name].same(seen[name], value)}


def to_write(resource: type[Resource], observed: Json, stored: Json, declared: Json) -> set[str]:
    """The arguments that have drifted, plus the edits that looking at the server cannot reveal."""
    names = drifted(resource, observed, declared)
    for name, field in resource.arguments.items():
        if name in ("timeout", "adopt") or not _edited(field, stored, declared):
            continue
        write_only = name not in observed and field.replaces is not True
        dropped_something = not is_empty(stored.get(name)) and (field.format.partial or is_empty(declared.get(name)))
        if write_only or dropped_something:
            names.add(name)
    return names


def _edited(field: Arg[Any, Any], stored: Json, declared: Json) -> bool:
    new = declared.get(field.name)
    if new is UNKNOWN:
        return True
    if field.sticky and is_empty(new):
        return False
    # State written before an argument existed means its default.
    return not field.same(stored.get(field.name, None if isinstance(field.default, Sentinel) else field.default), new)
