"""Which keys of an entry can name another entry, and in which sections."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rancher_providers.schema.documents import Document
from rancher_providers.schema.formats import Format, Key, ListOf, MapOf, Record
from rancher_providers.schema.paths import ANY, path_text
from rancher_providers.schema.trees import Json

from .arguments import PassedOn
from .sections import Generation, Section, plural

Route = tuple[str, ...]
"""From an entry down to a key. Lists are passed through, and `*` is any key of a mapping."""

# What can be named besides the noun's own section and its lookups.
_ALSO = {
    "cluster": ("workload_cluster",),
    "project": ("team",),
    "user": ("principal_lookup",),
    "group": ("principal_lookup",),
    "role": ("global_role", "role_template"),
    "secret": ("registry_secret", "registry_secret_lookup", "certificate", "certificate_lookup"),
}
# The ids in these are of a 1.6 template, or another system's: a Google project, a GitHub app.
_OTHER_IDS = ("catalog_id", "eks", "aks", "gke", "settings", "secrets", "group_search")
# Arguments that take a name or a role's id as it is. Each maps to what it names, and to the output that gives it.
_OPEN: dict[Route, tuple[str, str]] = {
    **dict.fromkeys(
        [("namespace",), ("client_secret", "namespace"), ("manifest", "metadata", "namespace")], ("namespace", "name")
    ),
    ("catalog",): ("catalog", "name"),
    ("driver",): ("node_driver", "name"),
    ("pod_security_template",): ("pod_security_admission_template", "name"),
    **dict.fromkeys([("role",), ("members", ANY, "role"), ("inherits",), ("inherited_cluster_roles",)], ("role", "id")),
    **dict.fromkeys(
        [
            *(("client_secret", "name"), ("client_secret_name",), ("helm_secret_name",)),
            *(("registries", "configs", ANY, key) for key in ("auth_secret", "tls_secret")),
        ],
        ("secret", "name"),
    ),
}


@dataclass(frozen=True)
class Reference:
    route: Route
    """To the key that holds the name."""
    argument: str
    """What that key becomes."""
    format: Format
    """Of that argument."""
    holder: Format
    """Of the mapping that both are in."""
    noun: str
    output: str
    """What the argument takes from the named entry."""
    is_open: bool = False
    """Whether a name that no entry declares is passed on as it is."""

    @property
    def key(self) -> str:
        return self.route[-1]

    def holders(self, arguments: Json) -> Iterator[tuple[Json, str]]:
        """Each mapping of an entry that could have this key, and where it is, as in `.machine_pools[0]`."""
        for node, path in _reach(arguments, self.route[:-1], ()):
            yield node, path_text(["_", *path]).removeprefix("_")

    def is_at(self, path: Sequence[Key]) -> bool:
        steps = [step for step in path if isinstance(step, str)]
        steps = steps[: len(self.route)] if isinstance(self.format, ListOf) else steps
        return len(steps) == len(self.route) and all(a in (b, ANY) for a, b in zip(self.route, steps, strict=True))


@functools.cache
def targets(generation: Generation, noun: str) -> list[Section]:
    nouns = (noun, f"{noun}_lookup", *_ALSO.get(noun, ()))
    return [section for each in nouns for section in generation.sections.values() if section.noun == each]


@functools.cache
def references_in(generation: Generation, section: Section) -> list[Reference]:
    """An argument `<noun>_id`, at any depth, gives the key `<noun>` if a section declares such things."""
    if section.only_entry:  # It makes the server, so it comes before all that it could name.
        return []
    found = []
    for route, format_, holder in _keys_in(section.record, ()):
        *outer, argument = route
        inner = route[1:] if outer and isinstance(section.record.member(route[0]), PassedOn) else route
        if inner in _OPEN:
            found.append(Reference(route, argument, format_, holder, *_OPEN[inner], is_open=True))
        elif inner == ("client_secret",) and isinstance(format_, Record):
            found.append(Reference(route, argument, format_, holder, "secret", "name and namespace"))
        elif inner == ("kubeconfig",):
            found.append(Reference((*outer, "rke2_cluster"), argument, format_, holder, "rke2_cluster", "kubeconfig"))
        elif (match := re.fullmatch(r"(\w+)_id(s?)", argument)) and inner[0] not in _OTHER_IDS:
            key = plural(match[1]) if match[2] else match[1]
            if isinstance(holder, Record) and key not in holder.members:
                found.append(Reference((*outer, key), argument, format_, holder, _noun(generation, match[1]), "id"))
    return [each for each in found if targets(generation, each.noun)]


def _noun(generation: Generation, words: str) -> str:
    """`driver_stack` is a stack, but `security_group` is no group of people."""
    last = words.partition("_")[2]
    return last if not targets(generation, words) and last != "group" else words


def _keys_in(format_: Format, route: Route) -> Iterator[tuple[Route, Format, Format]]:
    """Every known key, with its format and that of its mapping."""
    if isinstance(format_, ListOf):
        yield from _keys_in(format_.item, route)
    elif isinstance(format_, MapOf):
        yield from _keys_in(format_.member(""), (*route, ANY))
    elif isinstance(format_, Record):
        for key, member in format_.members.items():
            yield (*route, key), member, format_
            yield from _keys_in(member, (*route, key))
    elif route == ("manifest",):
        yield (*route, "metadata", "namespace"), Format(), Document()


def _reach(node: Any, route: Route, path: tuple[Key, ...]) -> Iterator[tuple[Json, tuple[Key, ...]]]:
    if isinstance(node, list):
        for index, item in enumerate(node):
            yield from _reach(item, route, (*path, index))
    elif isinstance(node, dict) and not route:
        yield node, path
    elif isinstance(node, dict):
        for key in [key for key in node if route[0] in (key, ANY)]:
            yield from _reach(node[key], route[1:], (*path, key))
