"""The program to be written, as data: resources, the references between them, and its secrets."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rancher_providers.schema.trees import Json
from rancher_providers.sdk.resource import Resource

_LONGEST_SLUG = 80


@dataclass(eq=False)
class Declaration:
    resource: type[Resource]
    name: str
    """The Pulumi name."""
    args: Json
    section: str
    note: str = ""
    depends_on: "Declaration | None" = None
    """What it needs although no argument refers to it."""


@dataclass(frozen=True)
class Reference:
    """An output of another resource, and the value it will have."""

    target: Declaration
    attribute: str
    value: str


@dataclass(frozen=True)
class Secret:
    """A value that the program reads from stack config."""

    key: str
    value: Any = field(repr=False)

    @property
    def is_json(self) -> bool:
        """Whether config holds it as JSON. Some versions of `pulumi config set` would drop a final carriage return."""
        return not isinstance(self.value, str) or self.value.endswith("\r")


@dataclass
class Program:
    declarations: list[Declaration] = field(default_factory=list)
    _names: set[tuple[str, str]] = field(default_factory=set)
    _keys: dict[str, Sequence[str]] = field(default_factory=dict)

    def declare(self, resource: type[Resource], name: str, args: Json, section: str, note: str = "") -> Declaration:
        """`name` is a wish: it is tidied, and numbered if another resource of this type has it."""
        tidy = name if re.fullmatch(r"[\w.-]+( [\w.-]+)*", name) else slug(name, "-") or "unnamed"
        unique = next(each for each in numbered(tidy, "-") if (resource.type_token, each) not in self._names)
        self._names.add((resource.type_token, unique))
        args = {key: value for key, value in args.items() if (key, value) != ("name", unique)}
        self.declarations.append(Declaration(resource, unique, args, section, note))
        return self.declarations[-1]

    def secret(self, place: Sequence[str], value: Any) -> Secret:
        """The key comes from the place and never from a counter, so that a later reading finds the same one."""
        key = "_".join(slug(part, "-") for part in place).strip("_")
        if self._keys.setdefault(key, place) != place:
            key += "_" + hashlib.sha256(repr(place).encode()).hexdigest()[:6]
        return Secret(key, value)

    @property
    def secrets(self) -> list[Secret]:
        return [leaf for each in self.declarations for leaf in leaves(each.args) if isinstance(leaf, Secret)]


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def resolved(value: Any) -> Any:
    """What the provider will be given once references and secrets have their values."""
    if isinstance(value, dict):
        return {key: resolved(item) for key, item in value.items()}
    if isinstance(value, list):
        return [resolved(item) for item in value]
    return value.value if isinstance(value, Reference | Secret) else value


def slug(text: str, separator: str) -> str:
    """Lower-case ASCII words; empty if the text has none."""
    unaccented = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return separator.join(re.findall(r"[a-z0-9]+", unaccented.lower()[:_LONGEST_SLUG]))


def numbered(name: str, separator: str) -> Iterator[str]:
    """`web`, `web-2`, `web-3`, and so on."""
    yield name
    number = 1
    while True:
        number += 1
        yield f"{name}{separator}{number}"
