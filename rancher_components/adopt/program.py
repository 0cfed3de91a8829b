"""The program to be written, as data: resources, the references between them, and its secrets."""

import hashlib
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rancher_providers.schema.fields import RESOURCE_NAME
from rancher_providers.schema.trees import Json, leaves
from rancher_providers.sdk.resource import Resource

_LONGEST_SLUG = 80


@dataclass(frozen=True)
class Heading:
    title: str
    module: tuple[str, str] | None = None
    """The package and the name of its own file in a large program; None if it goes with what all share."""


@dataclass(eq=False)
class Declaration:
    resource: type[Resource]
    name: str
    """The Pulumi name."""
    args: Json
    section: Heading
    notes: list[str] = field(default_factory=list)
    options: Json = field(default_factory=dict)
    """Keywords of `ResourceOptions`. A declaration in them stands for its resource."""

    @property
    def targets(self) -> Iterator["Declaration"]:
        for leaf in leaves([self.args, self.options]):
            if isinstance(leaf, OutputOf | Declaration):
                yield leaf.target if isinstance(leaf, OutputOf) else leaf


@dataclass(frozen=True)
class OutputOf:
    """A reference to another resource."""

    target: Declaration
    attribute: str


@dataclass(frozen=True)
class ConfigSecret:
    """A value that the program reads from stack config."""

    words: str
    value: Any = field(repr=False)
    origin: str = ""
    """The object and the path that it comes from."""
    origins: Collection[str] = ()
    """Those of all the secrets with these words, once every object has been read."""

    @property
    def key(self) -> str:
        """It never comes from a counter, so a later reading finds the same value under it, or none."""
        digest = hashlib.sha256(self.origin.encode()).hexdigest()[:8]
        return f"{self.words}_{digest}" if len(self.origins) > 1 else self.words

    @property
    def is_json(self) -> bool:
        """Whether config holds it as JSON. Some versions of `pulumi config set` would drop a final carriage return."""
        return not isinstance(self.value, str) or self.value.endswith("\r")

    @property
    def text(self) -> str:
        return json.dumps(self.value) if self.is_json else str(self.value)


class Names:
    """Gives out `web`, `web-2`, `web-3`, and so on."""

    def __init__(self, separator: str) -> None:
        self._separator = separator
        self._uses: dict[str, int] = {}

    def unique(self, wish: str) -> str:
        name = wish
        while name in self._uses:
            self._uses[wish] += 1
            name = f"{wish}{self._separator}{self._uses[wish]}"
        self._uses[name] = 1
        return name


class Program:
    def __init__(self) -> None:
        self.declarations: list[Declaration] = []
        self._names: dict[type[Resource], Names] = defaultdict(lambda: Names("-"))
        self._origins: dict[str, set[str]] = defaultdict(set)

    def declare(self, resource: type[Resource], name: str, args: Json, section: Heading) -> Declaration:
        """`name` is a wish: it is tidied, and numbered if another resource of this type has it."""
        tidy = name if re.fullmatch(r"[\w.-]+( [\w.-]+)*", name) else slug(name, "-") or "unnamed"
        unique = self._names[resource].unique(tidy)
        defaulted = [(key, unique) for key, each in resource.arguments.items() if each.default is RESOURCE_NAME]
        args = {key: value for key, value in args.items() if (key, value) not in defaulted}
        self.declarations.append(Declaration(resource, unique, args, section))
        return self.declarations[-1]

    def secret(self, place: Sequence[str], value: Any, object_id: str = "") -> ConfigSecret:
        words, origin = "_".join(slug(part, "-") for part in place).strip("_"), repr((object_id, *place))
        self._origins[words].add(origin)
        return ConfigSecret(words, value, origin, self._origins[words])

    @property
    def secrets(self) -> list[ConfigSecret]:
        return [leaf for each in self.declarations for leaf in leaves(each.args) if isinstance(leaf, ConfigSecret)]


def slug(text: str, separator: str) -> str:
    """Lower-case ASCII words; empty if the text has none."""
    unaccented = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return separator.join(re.findall(r"[a-z0-9]+", unaccented.lower()[:_LONGEST_SLUG]))
