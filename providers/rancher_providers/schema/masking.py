"""What a preview and the state may show of a value that is secret only in part.

A *view* is the value with `HIDDEN` for each secret part. It is only for people to read, so it need not be exact.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .formats import Format, Key
from .logins import logins_in
from .suspicion import names_a_secret
from .trees import UNKNOWN, Json

HIDDEN = "[secret]"
WHOLE = "__whole value"
"""The key of a stored view that holds the value itself, encrypted. Pulumi hides keys that start like this."""

_LARGEST_EXACT = 2**53  # Pulumi's numbers are floats.


def view_of(format_: Format, value: Any, public: Any) -> Json | None:
    """`public` is the value with `UNKNOWN` for each part that the program marked secret. None if nothing may show."""
    if format_.holds_credential(value):
        credentials = {path for path, alone in _leaves_alone(value) if format_.holds_credential(alone)}
        if format_.holds_credential(_without(value, credentials.__contains__)):
            return None  # Its credentials cannot be told one by one, as in a Kubernetes Secret.
        public = _without(public, credentials.__contains__)
    return within(value, [as_view(_without_suspects(public))])


def within(value: Any, views: Sequence[Any]) -> Json | None:
    """The view of a value that may differ from all of `views`, as a live one does. It shows no text that they lack."""
    view = _masked(as_view(value), views)
    return view if isinstance(view, dict) else None


def as_view(value: Any) -> Any:
    """A list is keyed by position, since Pulumi hides the whole of one that has a secret beside its items."""
    return {str(index): item for index, item in enumerate(value)} if isinstance(value, list) else value


def shown_part(path: Sequence[Key], views: Sequence[Any]) -> tuple[Key, ...]:
    """As much of a path of keys and positions as some view has. A key inside a secret is secret too."""
    steps = _steps(path)
    for length, step in enumerate(steps):
        if not (views := _members_at(views, step)):
            return tuple(steps[:length])
    return tuple(steps)


def part_at(view: Any, path: Sequence[Key]) -> Any:
    """`HIDDEN` inside a secret, and None where the view has nothing."""
    for step in _steps(path):
        view = view if view == HIDDEN else _members(view).get(step)
    return view


def whole_of(stored: Any) -> Any:
    """A stored value, which may have been stored inside its view."""
    return stored[WHOLE] if isinstance(stored, dict) and WHOLE in stored else stored


def view_in(stored: Any) -> Json | None:
    if not isinstance(stored, dict) or WHOLE not in stored:
        return None
    return {key: part for key, part in stored.items() if key != WHOLE}


def _steps(path: Sequence[Key]) -> list[Key]:
    return [*map(str, path[:1]), *path[1:]]


def _masked(value: Any, views: Sequence[Any]) -> Any:
    if not views or any(view is UNKNOWN or view == HIDDEN for view in views):
        return HIDDEN
    if isinstance(value, list):
        return [_masked(item, _members_at(views, index)) for index, item in enumerate(value)]
    if isinstance(value, dict):
        has_login = any(logins_in(list(value)))
        return HIDDEN if has_login else {key: _masked(item, _members_at(views, key)) for key, item in value.items()}
    if isinstance(value, str):
        return value if value in views and not any(logins_in(value)) else HIDDEN
    return "null" if value is None else value if abs(value) < _LARGEST_EXACT else str(value)


def _members_at(views: Sequence[Any], key: Key) -> list[Any]:
    return [members[key] for members in map(_members, views) if key in members]


def _members(value: Any) -> dict[Any, Any]:
    return value if isinstance(value, dict) else dict(enumerate(value)) if isinstance(value, list) else {}


def _leaves_alone(value: Any) -> Iterator[tuple[tuple[Key, ...], Any]]:
    """The path of each leaf, and the value with nothing else in it."""
    if not (members := _members(value)):
        yield (), value
    for key, member in members.items():
        for path, alone in _leaves_alone(member):
            yield (key, *path), {key: alone} if isinstance(value, dict) else [alone]


def _without_suspects(value: Any, key: str = "") -> Any:
    """Text under a key such as `password`. Beside a secret it is encrypted anyway, so it may be unmarked."""
    if isinstance(value, dict):
        return {each: _without_suspects(member, each) for each, member in value.items()}
    if isinstance(value, list):
        return [_without_suspects(item, key) for item in value]
    return HIDDEN if isinstance(value, str) and names_a_secret(key) else value


def _without(value: Any, is_dropped: Callable[[tuple[Key, ...]], bool], path: tuple[Key, ...] = ()) -> Any:
    """An item of a list leaves `HIDDEN` behind, so that the others keep their positions."""
    kept = {
        key: _without(member, is_dropped, (*path, key))
        for key, member in _members(value).items()
        if not is_dropped((*path, key))
    }
    if isinstance(value, list):
        return [kept.get(index, HIDDEN) for index in range(len(value))]
    return kept if isinstance(value, dict) else value
