"""The sections of stack config: one for each class that the package exports."""

import functools
import importlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from rancher_providers.schema.formats import Record
from rancher_providers.sdk.resource import Resource

from .arguments import Argument, arguments_of

AWS = "rancher_components.aws"


@dataclass(eq=False)
class Section:
    """Its class is imported on first use, so that a stack pays only for the sections that it has."""

    package: str
    class_name: str
    key: str = ""
    only_entry: str | None = None
    """For a section that is itself the arguments of one entry: that entry's name."""
    more: Mapping[str, Argument] = field(default_factory=dict)
    """Keys that the program takes besides the class's arguments."""
    without: tuple[str, ...] = ()
    """Arguments that are for the other generation."""

    def __post_init__(self) -> None:
        self.noun = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", self.class_name).lower()
        self.key = self.key or plural(self.noun)

    @functools.cached_property
    def cls(self) -> Any:
        return getattr(importlib.import_module(self.package), self.class_name)

    @functools.cached_property
    def arguments(self) -> dict[str, Argument]:
        return {name: each for name, each in arguments_of(self.cls).items() if name not in self.without}

    @functools.cached_property
    def record(self) -> Record:
        """The format of all its arguments together."""
        return Record({name: each.format for name, each in self.arguments.items()})

    @property
    def is_component(self) -> bool:
        return not issubclass(self.cls, Resource)


@dataclass(frozen=True, eq=False)
class Generation:
    """What stack config can say to one generation of Rancher."""

    number: str
    title: str
    bootstrap: type
    provider: type
    sections: Mapping[str, Section]
    place: str
    """What most things are in: a `cluster` or an `environment`."""
    default_place: str

    @property
    def server_arguments(self) -> dict[str, Argument]:
        """`Bootstrap` and `Provider` take theirs from the top of the config, since a stack has one server."""
        return arguments_of(self.provider) | arguments_of(self.bootstrap)

    @property
    def keys(self) -> set[str]:
        return {*self.server_arguments, *self.sections}


def sections_of(package: str, exported: Iterable[str], *special: Section) -> dict[str, Section]:
    """A `special` section takes the place of the derived one with its key."""
    names = [name for name in exported if name not in ("Bootstrap", "Provider") and not name.endswith("Error")]
    return {each.key: each for each in (*(Section(package, name) for name in names), *special)}


def plural(noun: str) -> str:
    if re.search(r"[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "ch", "sh")) else f"{noun}s"
