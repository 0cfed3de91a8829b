"""Stack config as it was typed. Pulumi hands it to a program only after YAML has changed some of it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pulumi
import yaml

from rancher_providers.schema.formats import Key
from rancher_providers.schema.go_yaml import compose

_SUFFIXES = (".yaml", ".yml", ".json")


@dataclass(frozen=True)
class Typed:
    """One key or value in the file."""

    path: tuple[str, ...]
    """From the config key, without its namespace, down to this."""
    text: str
    quoted: bool
    is_key: bool


class TypedConfig:
    """Everything under `config` in the project's file and the stack's. A file given by `--config-file` is not seen."""

    def __init__(self, namespace: str) -> None:
        files = _files()
        self.outside_config = [key for key in files[1] if key.startswith(f"{namespace}:")]
        """Keys at the top of the stack's file, which Pulumi ignores."""
        self._project, self._stack = (
            {
                name: node
                for key, node in _members(file.get("config")).items()
                if ":" not in (name := key.removeprefix(f"{namespace}:"))
            }
            for file in files
        )

    def scalars(self) -> list[Typed]:
        files = (self._project, self._stack)
        return [typed for file in files for name, node in file.items() for typed in _scalars((name,), node)]

    def encrypted_paths(self, key: str, arrived: Any) -> set[tuple[Key, ...]]:
        """Where the stack's file has `secure:` under `key`; nowhere unless all the rest of it is what `arrived`."""
        paths: set[tuple[Key, ...]] = set()

        def matches(node: yaml.Node, value: Any, path: tuple[Key, ...]) -> bool:
            if isinstance(node, yaml.ScalarNode):
                return _is_spelling(node, value)
            if isinstance(node, yaml.SequenceNode):
                items = list(enumerate(node.value))
                is_alike = isinstance(value, list) and len(value) == len(items)
                return is_alike and all(matches(item, value[index], (*path, index)) for index, item in items)
            members = _members(node)
            if members.keys() == {"secure"}:
                paths.add(path)
                return isinstance(value, str)
            is_alike = isinstance(value, dict) and value.keys() == members.keys()
            return is_alike and all(matches(item, value[name], (*path, name)) for name, item in members.items())

        return paths if key in self._stack and matches(self._stack[key], arrived, ()) else set()


def _files() -> tuple[dict[str, yaml.Node], dict[str, yaml.Node]]:
    here = Path.cwd()
    candidates = (folder / f"Pulumi{suffix}" for folder in (here, *here.parents) for suffix in _SUFFIXES)
    project_file = next((file for file in candidates if file.is_file()), None)
    if project_file is None:
        return {}, {}
    project = _read(project_file)
    folder = project_file.parent / (project["stackConfigDir"].value if "stackConfigDir" in project else "")
    return project, _read(folder / f"Pulumi.{pulumi.get_stack()}{project_file.suffix}")


def _is_spelling(node: yaml.ScalarNode, value: Any) -> bool:
    if isinstance(value, str):
        return bool(node.value == value)
    if isinstance(value, float):
        return bool(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?(e[-+][0-9]+)?", node.value)) and float(node.value) == value
    return not node.style and node.value.lower() in (("", "~", "null") if value is None else (json.dumps(value),))


def _read(file: Path) -> dict[str, yaml.Node]:
    documents = compose(yaml.CBaseLoader(file.read_bytes())) if file.is_file() else []
    return _members(next(iter(documents), None))


def _members(node: yaml.Node | None) -> dict[str, yaml.Node]:
    """With what `<<` brings in."""
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    members = {str(key.value): value for key, value in pairs}
    merged = members.pop("<<", None)
    for source in merged.value if isinstance(merged, yaml.SequenceNode) else [merged] if merged else []:
        members = _members(source) | members
    return members


def _scalars(path: tuple[str, ...], node: yaml.Node, *, is_key: bool = False) -> Iterator[Typed]:
    if isinstance(node, yaml.ScalarNode):
        yield Typed(path, node.value, quoted=bool(node.style), is_key=is_key)
    elif isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            yield from _scalars((*path, str(index)), item)
    else:
        for key, value in node.value:
            for part in (key, value):
                yield from _scalars((*path, str(key.value)), part, is_key=part is key)
