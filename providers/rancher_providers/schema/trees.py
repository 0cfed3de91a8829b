"""Operations on JSON trees: paths, merge patches, and the part of a live object that was declared."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


def is_empty(value: object) -> bool:
    """Absent, null and empty mean the same. `False` and `0` are values."""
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


def declared_part(live: Any, declared: Any, same: Callable[[Any, Any], bool] = equal) -> Any:
    """`live` without what the server added, in the declared spelling wherever the meaning agrees."""
    if live is None and not declared:
        return declared  # Go servers omit zero values.
    if isinstance(declared, dict) and isinstance(live, dict | None):
        parts = {key: declared_part(dig(live, key), value, same) for key, value in declared.items()}
        return {key: part for key, part in parts.items() if part is not None or declared[key] is None}
    if isinstance(declared, list) and isinstance(live, list):
        shared = [declared_part(item, wanted, same) for item, wanted in zip(live, declared, strict=False)]
        return shared + live[len(declared) :]
    return declared if declared is None or same(live, declared) else live


def merge_patch(stored: Any, declared: Any) -> Any:
    """The RFC 7386 patch that sets all of `declared` and removes the keys that only `stored` has."""
    if not isinstance(stored, dict) or not isinstance(declared, dict | None):
        return declared
    keys = {**stored, **(declared or {})}
    return {key: merge_patch(stored.get(key), dig(declared, key)) for key in keys}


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
