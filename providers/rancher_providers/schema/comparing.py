"""The one comparison of a value as it was stored, as it is declared and as it is live. None means absent.

`differences` gives the preview, `merged` what to write, and `our_part` what to store. A format says how its values
split into members, and so what identifies an item of a list.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from .formats import Format, Key, Parts, is_item
from .trees import equal

Path = tuple[Key, ...]


class Change(NamedTuple):
    path: Path
    old: Any
    new: Any
    format: Format


class Conflict(Exception):
    """An edit cannot be written without overwriting a change that no preview has shown."""

    def __init__(self, path: Path) -> None:
        self.path = path


def differences(format_: Format, old: Any, new: Any, path: Path = ()) -> Iterator[Change]:
    if equal(old, new):
        return
    split = None if old is None or new is None else format_.split(new, old)
    if split is None:
        if old is None or new is None or not format_.same(old, new):
            yield Change(path, old, new, format_)
        return
    news, olds = split
    if _has_order(format_, new) and [key for key in olds if key in news] != [key for key in news if key in olds]:
        yield Change(path, old, new, format_)
    for key in olds | news:
        yield from differences(format_.member(key), olds.get(key), news.get(key), (*path, key))


def differs(format_: Format, old: Any, new: Any) -> bool:
    return any(differences(format_, old, new))


def our_part(format_: Format, live: Any, declared: Any) -> Any:
    """`live` without what belongs to others, in the declared spelling wherever the meaning agrees."""
    if format_.is_write_only(declared):
        return declared
    if live is None or declared is None:
        return live
    split = format_.split(declared, live)
    if split is None:
        return declared if format_.matches(live, declared) else live
    wanted, found = split
    parts = {}
    for key in found | wanted if _has_order(format_, live) else wanted | found:
        if key in wanted or not format_.is_foreign(key):
            member = format_.member(key)
            value = found.get(key, member.empty if format_.omits_zeros else None)
            parts[key] = our_part(member, value, wanted.get(key))
    result = format_.join(present(parts), declared)
    return result if differs(format_, result, declared) else declared


def has_drifted(format_: Format, live: Any, declared: Any) -> bool:
    return differs(format_, our_part(format_, format_.empty if live is None else live, declared), declared)


def merged(format_: Format, stored: Any, declared: Any, live: Any, path: Path = ()) -> Any:
    """`live` with the edits that lead from `stored` to `declared`, and no other change."""
    if not differs(format_, stored, declared) or (declared is None and format_.stays):
        return live
    split, like = format_.split(declared, stored, live), stored if declared is None else declared
    is_shared = format_.is_shared(like) and not (path and is_item(path[-1]))
    if split is None or (not is_shared and (declared is None or (stored is None and not format_.partial))):
        return declared
    if any(isinstance(key, int) for parts in split for key in parts) or (live is None and not is_shared):
        return _replaced_whole(format_, stored, declared, live, path)
    wanted, known, found = split
    parts = present(
        {
            key: merged(format_.member(key), known.get(key), wanted.get(key), found.get(key), (*path, key))
            for key in found | wanted
        }
    )
    if _has_order(format_, like) and list(known) != list(wanted):
        # The items of others keep their places, and ours fill the rest in the declared order.
        ours = (key for key in wanted if key in parts)
        parts = {key: parts[key] for key in [next(ours) if key in wanted else key for key in parts]}
    return None if not parts and (declared is None or (live is None and wanted)) else format_.join(parts, like)


def present(parts: Parts) -> Parts:
    return {key: part for key, part in parts.items() if part is not None}


def _replaced_whole(format_: Format, stored: Any, declared: Any, live: Any, path: Path) -> Any:
    """For a list whose items have only positions, and for a record that has gone: neither can be edited in part."""
    if declared is None:
        return None
    is_done = live is not None and not has_drifted(format_, live, declared)
    if stored is None:
        return live if is_done else declared
    if not is_done and has_drifted(format_, live, stored):
        raise Conflict(path)
    return declared


def _has_order(format_: Format, value: Any) -> bool:
    return format_.ordered and isinstance(value, list)
