"""Pulumi's property paths, such as `machine_pools[1].quantity`, and the members that they stand for."""

import contextlib
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from .comparing import Path, present
from .documents import Document
from .formats import Format, Invalid, Key, ListOf, Record, is_item

ANY = "*"
_STEP = re.compile(r'(?:^|\.)([^.\[\]]+)|\.?\[([0-9]{1,9}|\*)\]|\.?\["((?:[^"\\]|\\.)*)"\]')


def parse_path(text: str) -> list[Key]:
    if not text or _STEP.sub("", text):
        raise Invalid(f'has {text!r}, which is no path; write one such as `values.image.tag` or `labels["a.b/c"]`.')
    steps = _STEP.findall(text)
    return [int(index) if index.isdigit() else name or index or key.replace('\\"', '"') for name, index, key in steps]


def path_text(path: Sequence[Key]) -> str:
    def step(key: Key) -> str:
        is_plain = isinstance(key, str) and re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII)
        return f".{key}" if is_plain else f"[{json.dumps(key, ensure_ascii=False)}]"

    return "".join(map(step, path)).removeprefix(".")


def resolve(format_: Format, steps: Sequence[Key], declared: Any, stored: Any) -> Iterator[Path]:
    """The members that a parsed path names. An index counts in the declared list, as the user sees it."""
    if not steps:
        yield ()
    elif split := format_.split(declared, stored):
        wanted, known = split
        if isinstance(format_, Document) and format_.record and not format_.path:
            steps = _in_wire_spelling(format_.record, steps)
        step = steps[0]
        if isinstance(step, str) and isinstance(format_, Record):
            with contextlib.suppress(Invalid):
                step = format_.parse_key(step)
        keys = [key for key in wanted | known if step in (ANY, key)]
        for key in keys if isinstance(step, str) or keys else list(wanted or known)[step : step + 1]:
            for rest in resolve(format_.member(key), steps[1:], wanted.get(key), known.get(key)):
                yield (key, *rest)


def _in_wire_spelling(format_: Format, steps: Sequence[Key]) -> list[Key]:
    """A document that has known keys is stored with Rancher's names for them."""
    if steps and isinstance(format_, ListOf):
        return [steps[0], *_in_wire_spelling(format_.item, steps[1:])]
    if steps and isinstance(format_, Record):
        with contextlib.suppress(Invalid):
            key = format_.parse_key(str(steps[0]))
            return [format_.wire[key], *_in_wire_spelling(format_.member(key), steps[1:])]
    return list(steps)


def with_part_of(format_: Format, target: Any, source: Any, path: Path) -> Any:
    """`target`, with what `source` has or lacks at `path`."""
    split = format_.split(target, source) if path else None
    if split is None:
        return target if path else source
    (parts, others), key = split, path[0]
    if is_item(key) and path[1:] and not (key in parts and key in others):
        return target  # A part of an item can neither hold back a new item nor keep a dropped one.
    parts = present(parts | {key: with_part_of(format_.member(key), parts.get(key), others.get(key), path[1:])})
    return None if target is None and not parts else format_.join(parts, source if target is None else target)


def in_state(format_: Format, old: Any, new: Any, path: Path, *, in_view: bool = False) -> Path:
    """As much of `path` as Pulumi can follow. It pairs items by position. Outside a view, a document is one text."""
    split = format_.split(new, old) if path and (in_view or not isinstance(format_, Document)) else None
    if split is None:
        return ()
    (news, olds), key = split, path[0]
    rest = in_state(format_.member(key), olds.get(key), news.get(key), path[1:], in_view=in_view)
    if not is_item(key):
        return (key, *rest)
    index = list(news if key in news else olds).index(key)
    return (index, *rest) if all(list(each)[index : index + 1] in ([], [key]) for each in split) else ()


def overlap(left: Path, right: Path) -> bool:
    """Whether one lies inside the other."""
    return left[: len(right)] == right[: len(left)]
