"""Updates that Pulumi has no record of, because the run was killed or the server could not be read afterwards.

A refresh reveals what such an update did to values that were already declared. It cannot reveal what the update added,
nor what the server never shows. So an update notes those places in the owner mark before it writes, and a note that
the state does not have is proof of a lost attempt. A note holds digests of names, never of values.
"""

import hashlib
import re
import secrets
from collections.abc import Iterator
from typing import Any

from ..schema.comparing import Path, present
from ..schema.fields import Schema
from ..schema.formats import Format, Parts
from ..schema.trees import Json
from .marks import Mark

MOST_PLACES = 100
_DIGITS = 8


def lost_note(holder: Mark | None, stored: Mark | None) -> str:
    """The note of an update that the state knows nothing of, or an empty one."""
    return holder.note if holder and stored and holder.note != stored.note else ""


def note_for(resource: type[Schema], stored: Json, declared: Json, write_only: set[str], lost: str) -> str:
    """The note to write before this update, which keeps what a `lost` one says; empty if none is needed."""
    places = {*_places(resource, declared)} - {*_places(resource, stored)} | {(name,) for name in write_only}
    known = _digests(lost)
    new = [digest for digest in map(_digest, sorted(places, key=lambda each: (len(each), each))) if digest not in known]
    # The random head tells two updates of the same places apart.
    return secrets.token_hex(_DIGITS // 2) + "".join([*known, *new][:MOST_PLACES]) if new else lost


def with_additions(resource: type[Schema], observed: Json, ours: Json, lost: str) -> Json:
    """`ours` with what the lost update added, so that the next preview shows its removal."""
    noted = set(_digests(lost))

    def recalled(format_: Format, place: Path, kept: Any, live: Any) -> Any:
        if kept is None and _digest(place) in noted:
            return live
        if live is None or not (split := _named(format_, kept, live)):
            return kept
        before, members = split
        found = {key: recalled(format_.member(key), (*place, key), before.get(key), members[key]) for key in members}
        after = before | present(found)
        return kept if after == before else format_.join(after, live)

    names = resource.arguments.keys() & observed if noted else ()
    found = {name: recalled(resource.arguments[name].format, (name,), ours.get(name), observed[name]) for name in names}
    return ours | {name: value for name, value in found.items() if value is not None}


def unseen_writes(resource: type[Schema], observed: Json, lost: str) -> set[str]:
    """The arguments that the lost update may have written and that the server does not show."""
    return {name for name in resource.arguments if name not in observed and _digest((name,)) in _digests(lost)}


def _places(resource: type[Schema], args: Json) -> Iterator[Path]:
    for name, field in resource.arguments.items():
        if field.diff and field.is_in(args):
            yield from _leaves(field.format, (name,), args[name])


def _leaves(format_: Format, place: Path, value: Any) -> Iterator[Path]:
    if split := _named(format_, value):
        for key, item in split[0].items():
            yield from _leaves(format_.member(key), (*place, key), item)
    elif len(place) == 1 or not isinstance(value, list):  # In a nested list, ours could not be told from others'.
        yield place


def _named(format_: Format, *values: Any) -> list[Parts] | None:
    split = format_.split(*values) if format_.partial else None
    return split if split and all(isinstance(key, str) for parts in split for key in parts) else None


def _digest(place: Path) -> str:
    return hashlib.sha256("\0".join(map(str, place)).encode()).hexdigest()[:_DIGITS]


def _digests(note: str) -> list[str]:
    return re.findall("." * _DIGITS, note)[1:]
