"""Translates a path in `ignore_changes` or `replace_on_changes` from a component's arguments to a child's."""

from collections.abc import Mapping
from typing import TypeAlias

from rancher_providers.schema.formats import Invalid, Key
from rancher_providers.schema.paths import ANY, parse_path, path_text

Routes: TypeAlias = Mapping[str, str | tuple[str, ...]]
"""Where each argument of a component lands among the inputs of one child.

- `"labels": "labels"` takes the argument, or any path inside it.
- `"nodes": ("nodes", "private_keys")` takes it only whole, because the child holds it in another shape.
- `"values.<key>": "values"` takes only a named key inside it, because the child holds more there than this argument.
  With `""` as the target, the key is an argument of the child.
"""

_ANY_KEY = ".<key>"


def same(*arguments: str) -> dict[str, str]:
    """Routes for arguments that the child takes under the same name."""
    return {argument: argument for argument in arguments}


def step(key: str) -> str:
    """A mapping's key as one step of a path."""
    return path_text(["_", key]).removeprefix("_")


def argument_of(path: str) -> str | None:
    return next(map(str, _keys(path)), None)


def translate(path: str, routes: Routes) -> list[str]:
    """The child's paths that `path` stands for; none if it does not lead to this child."""
    return [each for source, target in routes.items() for each in _follow(_keys(path), source, target)]


def _follow(keys: list[Key], source: str, target: str | tuple[str, ...]) -> list[str]:
    start = _keys(source.removesuffix(_ANY_KEY))
    # A wildcard cannot stand for the argument itself, since some arguments have no route.
    if len(keys) < len(start) or keys[0] != start[0]:
        return []
    if any(key not in (wanted, ANY) for key, wanted in zip(keys, start, strict=False)):
        return []
    inside = keys[len(start) :]
    if isinstance(target, tuple):
        return [] if inside else list(target)
    if source.endswith(_ANY_KEY) and inside[:1] in ([], [ANY]):
        return []
    return [path_text([*_keys(target), *inside])]


def _keys(path: str) -> list[Key]:
    """Empty if `path` is not in Pulumi's syntax for property paths."""
    try:
        return parse_path(path)
    except Invalid:
        return []
