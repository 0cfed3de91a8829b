"""Sharing a Kubernetes object with others: which part of it is ours, and how to write only that."""

from typing import Any

from ...schema.trees import Json, dig, equal
from .formats import amount

_SHARED_MAPS = ("metadata", "labels", "annotations", "data", "spec", "rkeConfig", "machineGlobalConfig", "chartValues")
"""Dropping one of these drops our keys from it. Any other map goes whole: half a struct is seldom valid."""

_VERBATIM = ("data", "labels", "annotations", "matchLabels", "selector", "nodeSelector", "env", "args", "parameters")
"""Nothing under these is a quantity, however much it looks like one."""


def our_part(live: Any, declared: Any, path: tuple[str, ...] = ()) -> Any:
    """`live` without what others added, in the declared spelling wherever the meaning agrees."""
    if declared in (None, []) or (live is None and not declared):  # Go servers omit zero values.
        return declared
    if isinstance(declared, dict) and isinstance(live, dict | None):
        parts = {key: our_part(dig(live, key), value, (*path, key)) for key, value in declared.items()}
        return {key: part for key, part in parts.items() if part is not None or declared[key] is None}
    if isinstance(declared, list) and isinstance(live, list):
        theirs, ours = _by_name(live, path), _by_name(declared, path)
        if theirs is not None and ours is not None:
            return [our_part(item, ours[name], path) for name, item in theirs.items() if name in ours]
        paired = [our_part(item, wanted, path) for item, wanted in zip(live, declared, strict=False)]
        return paired + live[len(declared) :]
    return declared if equal(live, declared) or _is_rewritten_quantity(live, declared, path) else live


def patch_for(live: Json, stored: Json, declared: Json) -> Json:
    """The least merge patch that sets `declared`, removes what only `stored` has, and keeps the rest."""
    patch = _difference(live, _merged(live, stored, declared, ()))
    if _holds_a_list(patch):  # A list is replaced whole, so it must not have changed since we read it.
        patch.setdefault("metadata", {})["resourceVersion"] = live["metadata"]["resourceVersion"]
    return patch


def _merged(live: Any, stored: Any, declared: Any, path: tuple[str, ...]) -> Any:
    if isinstance(declared, dict):
        return _merged_map(
            live if isinstance(live, dict) else {}, stored if isinstance(stored, dict) else {}, declared, path
        )
    if isinstance(declared, list) and isinstance(live, list):
        return _merged_list(live, stored if isinstance(stored, list) else [], declared, path)
    return declared


def _merged_map(live: Json, stored: Json, declared: Json, path: tuple[str, ...]) -> Json:
    result = dict(live)
    for key in (stored.keys() & live.keys()) - declared.keys():
        shared = isinstance(stored[key], list) or (key in _SHARED_MAPS and isinstance(stored[key], dict))
        result[key] = _merged(live[key], stored[key], type(stored[key])(), (*path, key)) if shared else None
        if result[key] in (None, []):
            del result[key]
    for key, value in declared.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = _merged(live.get(key), stored.get(key), value, (*path, key))
    return result


def _merged_list(live: list[Any], stored: list[Any], declared: list[Any], path: tuple[str, ...]) -> list[Any]:
    theirs, before, ours = (_by_name(each, path) for each in (live, stored, declared))
    if theirs is None or before is None or ours is None:
        untouched = (not stored or equal(stored, declared)) and equal(our_part(live, declared, path), declared)
        return live if untouched else declared
    waiting = [_merged(theirs.get(name), before.get(name), item, path) for name, item in ours.items()]
    # The items of others keep their places, and ours fill the rest in the declared order.
    kept = [(name, item) for name, item in theirs.items() if name in ours or name not in before]
    return [waiting.pop(0) if name in ours else item for name, item in kept] + waiting


def _by_name(items: list[Any], path: tuple[str, ...]) -> Json | None:
    """The items by what tells them apart, or None for a list that has only positions."""
    key = "key" if path[-1:] == ("tolerations",) else "name"
    names = items if path[-1:] == ("finalizers",) else [dig(item, key) for item in items]
    named = all(isinstance(name, str) for name in names) and len(set(names)) == len(names)
    return dict(zip(names, items, strict=True)) if named else None


def _is_rewritten_quantity(live: Any, declared: Any, path: tuple[str, ...]) -> bool:
    """The API server stores `0.5` as `500m`. Its spelling has no point, which keeps version `1.1` from `1.10`."""
    if not isinstance(live, str) or "." in live or any(key in _VERBATIM for key in path):
        return False
    return amount(live) is not None and amount(live) == amount(declared)


def _difference(old: Json, new: Json) -> Json:
    patch: Json = {key: None for key in old if key not in new}
    for key, value in new.items():
        if not equal(old.get(key), value):
            both_maps = isinstance(old.get(key), dict) and isinstance(value, dict)
            patch[key] = _difference(old[key], value) if both_maps else value
    return patch


def _holds_a_list(patch: Any) -> bool:
    return isinstance(patch, list) or (isinstance(patch, dict) and any(map(_holds_a_list, patch.values())))
