"""Stack config as it was typed. Pulumi hands it to a program only after YAML has changed some of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pulumi
import yaml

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

    @property
    def encrypted(self) -> bool:
        return self.path[-1] == "secure"


def typed_config(namespace: str) -> list[Typed]:
    """Everything under `config` in the project's file and the stack's. A file given by `--config-file` is not seen."""
    here = Path.cwd()
    candidates = (folder / f"Pulumi{suffix}" for folder in (here, *here.parents) for suffix in _SUFFIXES)
    project_file = next((file for file in candidates if file.is_file()), None)
    if project_file is None:
        return []
    project = _read(project_file)
    folder = project_file.parent / (project["stackConfigDir"].value if "stackConfigDir" in project else "")
    stack = _read(folder / f"Pulumi.{pulumi.get_stack()}{project_file.suffix}")
    return [
        typed
        for file in (project, stack)
        for key, node in _members(file.get("config")).items()
        if ":" not in (name := key.removeprefix(f"{namespace}:"))
        for typed in _scalars((name,), node)
    ]


def _read(file: Path) -> dict[str, yaml.Node]:
    documents = compose(yaml.CBaseLoader(file.read_bytes())) if file.is_file() else []
    return _members(next(iter(documents), None))


def _members(node: yaml.Node | None) -> dict[str, yaml.Node]:
    return {key.value: value for key, value in node.value} if isinstance(node, yaml.MappingNode) else {}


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
