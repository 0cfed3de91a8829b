"""Operations on JSON trees: paths and merge patches."""

from typing import Any

Json = dict[str, Any]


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
