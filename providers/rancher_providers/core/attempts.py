"""Updates that Pulumi has no record of, because they failed or were killed.

A refresh reveals what such an update did to values that were already declared. It cannot reveal what the update added,
nor what the server never shows. So an update notes those places in the owner mark before it writes, and a note that
the state does not have is proof of a lost attempt. A note holds digests of names, never of values.
"""

import copy
import hashlib
import re
import secrets
from collections.abc import Iterator
from typing import Any

from . import diffing
from .marks import Mark
from .resource import Resource
from .trees import Json, is_empty, plant

MOST_PLACES = 100
_DIGITS = 6

Place = tuple[str, ...]
"""An argument's name, then the keys inside it."""


def lost_note(holder: Mark | None, stored: Mark | None) -> str:
    """The note of an update that the state knows nothing of, or an empty one."""
    return holder.note if holder and stored and holder.note != stored.note else ""


def note_for(resource: type[Resource], observed: Json, had: Json, want: Json, lost: str) -> str:
    """The note to write before this update, which keeps what a `lost` one says; empty if none is needed."""
    places = {place for place, _ in _declared(resource, want)} - {place for place, _ in _declared(resource, had)}
    places |= {(name,) for name in diffing.to_write(resource, observed, had, want) if name not in observed}
    known = _digests(lost)
    new = [digest for digest in map(_digest, sorted(places, key=lambda each: (len(each), each))) if digest not in known]
    # The random head tells two updates of the same places apart.
    return secrets.token_hex(_DIGITS // 2) + "".join([*known, *new][:MOST_PLACES]) if new else lost


def with_additions(resource: type[Resource], observed: Json, had: Json, lost: str) -> Json:
    """`had` as if the lost update had been recorded, so that what the program has since dropped is removed."""
    noted, recalled = _digests(lost), copy.deepcopy(had)
    for place, value in _declared(resource, observed):
        if _digest(place) in noted:
            plant(recalled, list(place), value)
    return recalled


def unseen_writes(resource: type[Resource], observed: Json, lost: str) -> set[str]:
    """The arguments that the lost update may have written and that the server does not show."""
    return {name for name in resource.arguments if name not in observed and _digest((name,)) in _digests(lost)}


def _declared(resource: type[Resource], args: Json) -> Iterator[tuple[Place, Any]]:
    for name, field in resource.arguments.items():
        if field.diff and not is_empty(args.get(name)):
            yield from _leaves((name,), args[name]) if field.format.partial else [((name,), args[name])]


def _leaves(place: Place, value: Any) -> Iterator[tuple[Place, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves((*place, key), item)
    else:
        yield place, value


def _digest(place: Place) -> str:
    return hashlib.sha256("\0".join(place).encode()).hexdigest()[:_DIGITS]


def _digests(note: str) -> list[str]:
    return re.findall("." * _DIGITS, note)[1:]
