"""Operations on JSON trees: paths and merge patches."""

import json
from collections.abc import Iterator
from enum import Enum
from typing import Any

Json = dict[str, Any]


class Sentinel(Enum):
    REQUIRED = "required"
    RESOURCE_NAME = "the Pulumi name"
    UNKNOWN = "unknown"


UNKNOWN = Sentinel.UNKNOWN
"""An argument, or a part of one, that is given but whose value is not known yet."""


def leaves(value: Any) -> Iterator[Any]:
    """The values inside that have no members, empty lists and mappings among them."""
    if isinstance(value, dict | list) and value:
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def holds_unknown(value: Any) -> bool:
    return any(leaf is UNKNOWN for leaf in leaves(value))


def key_text(key: Any) -> str:
    """A mapping's key as JSON has it: `5432` is "5432", and `True` is "true"."""
    if isinstance(key, float) and key.is_integer():
        key = int(key)
    return json.dumps(key) if isinstance(key, int | None) else key if isinstance(key, str) else str(key)


def is_empty(value: object) -> bool:
    """Whether it is None, or text, a list or a mapping with nothing in it."""
    return value is None or (isinstance(value, str | list | dict) and not value)


def equal(left: Any, right: Any) -> bool:
    """Like `==`, except that `true` is not `1`."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(equal(value, right[key]) for key, value in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(equal, left, right))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


def dig(tree: Any, *keys: str) -> Any:
    """The value under a chain of keys, or None where the chain breaks."""
    for key in keys:
        tree = tree.get(key) if isinstance(tree, dict) else None
    return tree


def plant(tree: Json, keys: list[str], value: Any) -> None:
    for key in keys[:-1]:
        tree = tree.setdefault(key, {})
    tree[keys[-1]] = value


def merge_patch(old: Any, new: Any) -> Any:
    """The least RFC 7386 patch that turns `old` into `new`."""
    if not isinstance(old, dict) or not isinstance(new, dict):
        return new
    return {key: merge_patch(old.get(key), new.get(key)) for key in old | new if not equal(old.get(key), new.get(key))}


def patched(live: Any, patch: Any) -> Any:
    """`live` after a merge patch."""
    if not isinstance(patch, dict):
        return patch
    result = dict(live) if isinstance(live, dict) else {}
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = patched(result.get(key), value)
    return result
