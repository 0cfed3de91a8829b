"""Translates a path in `ignore_changes` or `replace_on_changes` from a component's arguments to a child's."""

import re
from collections.abc import Mapping
from typing import TypeAlias

Routes: TypeAlias = Mapping[str, str | tuple[str, ...]]
"""Where each argument of a component lands among the inputs of one child.

- `"labels": "labels"` takes the argument, or any path inside it.
- `"nodes": ("nodes", "private_keys")` takes it only whole, because the child holds it in another shape.
- `"values.<key>": "values"` takes only a named key inside it, because the child holds more there than this argument.
  With `""` as the target, the key is an argument of the child.
"""

_ANY_KEY = ".<key>"
_STEP = re.compile(r'\.(?P<name>[^.\[\]]+)|\["(?P<quoted>(?:[^"\\]|\\.)*)"\]|\[(?P<index>[0-9]+|\*)\]')


def same(*arguments: str) -> dict[str, str]:
    """Routes for arguments that the child takes under the same name."""
    return {argument: argument for argument in arguments}


def step(key: str) -> str:
    """A mapping's key as one step of a path."""
    escaped = key.replace('"', '\\"')
    return f".{key}" if re.fullmatch(r"[\w-]+", key) else f'["{escaped}"]'


def argument_of(path: str) -> str | None:
    steps = _steps(path)
    return _key(steps[0]) if steps else None


def translate(path: str, routes: Routes) -> list[str]:
    """The child's paths that `path` stands for; none if it does not lead to this child."""
    return [each for source, target in routes.items() for each in _follow(_steps(path), source, target)]


def _follow(steps: list[re.Match[str]], source: str, target: str | tuple[str, ...]) -> list[str]:
    keys = [_key(each) for each in steps]
    start = [_key(each) for each in _steps(source.removesuffix(_ANY_KEY))]
    # A wildcard cannot stand for the argument itself, since some arguments have no route.
    if len(keys) < len(start) or keys[0] != start[0]:
        return []
    if any(key not in (wanted, "*") for key, wanted in zip(keys, start, strict=False)):
        return []
    inside = steps[len(start) :]
    if isinstance(target, tuple):
        return [] if inside else list(target)
    if source.endswith(_ANY_KEY) and (not inside or _key(inside[0]) == "*"):
        return []
    if not target:
        target, inside = _key(inside[0]), inside[1:]
    return [target + "".join(each[0] for each in inside)]


def _steps(path: str) -> list[re.Match[str]]:
    """Empty if `path` is not in Pulumi's syntax for property paths."""
    text = path if path.startswith("[") else f".{path}"
    steps = list(_STEP.finditer(text))
    return steps if "".join(each[0] for each in steps) == text else []


def _key(found: re.Match[str]) -> str:
    return found["name"] or found["index"] or found["quoted"].replace('\\"', '"')
