"""Updates that Pulumi has no record of, because they failed or were killed.

A refresh reveals what such an update did to values that were already declared. It cannot reveal what the update added,
nor what the server never shows. So an update notes those places in the owner mark before it writes, and a note that
the state does not have is proof of a lost attempt. A note holds digests of names, never of values.
"""

import hashlib
import re
import secrets
from collections.abc import Iterator
from typing import Any

from ..schema.trees import Json, dig, is_empty
from ..sdk.resource import Resource
from . import diffing
from .marks import Mark

MOST_PLACES = 100
_DIGITS = 8

Place = tuple[str, ...]
"""An argument's name, then the keys inside it."""


def lost_note(holder: Mark | None, stored: Mark | None) -> str:
    """The note of an update that the state knows nothing of, or an empty one."""
    return holder.note if holder and stored and holder.note != stored.note else ""


def note_for(resource: type[Resource], observed: Json, stored: Json, declared: Json, lost: str) -> str:
    """The note to write before this update, which keeps what a `lost` one says; empty if none is needed."""
    places = {*_places(resource, declared)} - {*_places(resource, stored)}
    places |= {(name,) for name in diffing.to_write(resource, observed, stored, declared) if name not in observed}
    known = _digests(lost)
    new = [digest for digest in map(_digest, sorted(places, key=lambda each: (len(each), each))) if digest not in known]
    # The random head tells two updates of the same places apart.
    return secrets.token_hex(_DIGITS // 2) + "".join([*known, *new][:MOST_PLACES]) if new else lost


def with_additions(resource: type[Resource], observed: Json, stored: Json, lost: str) -> Json:
    """`stored` as if the lost update had been recorded, so that what the program has since dropped is removed."""
    if not (noted := set(_digests(lost))):
        return stored

    def recalled(place: Place, kept: Any, live: Any) -> Any:
        if is_empty(kept) and _digest(place) in noted:
            return live
        before, members = {} if kept is None else _members(kept), _members(live)
        if before is None or members is None:
            return kept
        found = {key: recalled((*place, key), before.get(key), item) for key, item in members.items()}
        after = before | {key: item for key, item in found.items() if item is not None}
        return kept if after == before else list(after.values()) if isinstance(live, list) else after

    places = {
        name: recalled((name,), stored.get(name), observed[name]) for name in resource.arguments.keys() & observed
    }
    return stored | {name: value for name, value in places.items() if value is not None}


def unseen_writes(resource: type[Resource], observed: Json, lost: str) -> set[str]:
    """The arguments that the lost update may have written and that the server does not show."""
    return {name for name in resource.arguments if name not in observed and _digest((name,)) in _digests(lost)}


def _places(resource: type[Resource], args: Json) -> Iterator[Place]:
    for name, field in resource.arguments.items():
        if field.diff and not is_empty(args.get(name)):
            yield from _leaves((name,), args[name]) if field.format.partial else [(name,)]


def _leaves(place: Place, value: Any) -> Iterator[Place]:
    for key, item in (_members(value) or {}).items():
        yield from _leaves((*place, key), item)
    if not isinstance(value, dict | list):
        yield place


def _members(value: Any) -> Json | None:
    """A map's entries, or a list's items by name. In any other list, ours could not be told from those of others."""
    if isinstance(value, list) and all(isinstance(dig(item, "name"), str) for item in value):
        return {item["name"]: item for item in value}
    return value if isinstance(value, dict) else None


def _digest(place: Place) -> str:
    return hashlib.sha256("\0".join(place).encode()).hexdigest()[:_DIGITS]


def _digests(note: str) -> list[str]:
    return re.findall("." * _DIGITS, note)[1:]
