"""The entries of stack config, each checked on its own."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

import pulumi

from rancher_providers.errors import InputError
from rancher_providers.schema.formats import Invalid, Record
from rancher_providers.schema.trees import Json

from .config import StackConfig, refuse_unknown
from .options import OPTIONS, options_from
from .references import Reference, references_in
from .secrecy import Path, hidden
from .sections import Generation, Section


@dataclass(eq=False)
class ConfigEntry:
    """One resource or component to be."""

    section: Section
    name: str
    arguments: Json
    opts: pulumi.ResourceOptions = field(default_factory=pulumi.ResourceOptions)
    aliases: list[str] = field(default_factory=list)
    depends_on: list[str] = field(default_factory=list)
    is_implied: bool = False
    """Whether the program added it, for a name in another entry."""
    after: list["ConfigEntry"] = field(default_factory=list)
    """What Pulumi must make first, although no argument comes from it."""
    needs: list["ConfigEntry"] = field(default_factory=list)
    """What else the program must construct first."""
    takes_provider: bool = True
    made: Any = None

    def __str__(self) -> str:
        return self.section.key if self.section.only_entry else f"{self.section.key}.{self.name}"

    @property
    def rancher_name(self) -> str:
        """As far as the config tells. One that was renamed keeps its first name."""
        return str(self.arguments.get("name", self.name))

    def link(self, target: "ConfigEntry", read: Callable[[Any], Any]) -> "Link":
        self.needs.append(target)
        return Link(lambda: read(target.made))

    def link_id(self, target: "ConfigEntry", noun: str) -> "Link":
        """A component has no id of its own: a team has a `project_id`."""
        return self.link(target, lambda made: getattr(made, f"{noun}_id" if target.section.is_component else "id"))


@dataclass(frozen=True)
class Link:
    """Stands in an entry's arguments for something that another entry has once it is constructed."""

    value: Callable[[], Any]


def read_entries(config: StackConfig, generation: Generation) -> list[ConfigEntry]:
    entries = []
    for section in [each for key, each in generation.sections.items() if key in config.given]:
        secret = config.secret_paths(section.key)
        within: dict[Path, set[Path]] = {}
        depth = 0 if section.only_entry else 1
        for path in secret or ():
            within.setdefault(path[:depth], set()).add(path[depth:])
        named = [
            _entry(generation, section, name, given, None if secret is None else within.get(path, ()))
            for name, path, given in _named(section, config.structure(section.key))
        ]
        _check_names(section, named)
        entries += named
    return entries


def _named(section: Section, structure: Any) -> list[tuple[str, Path, Any]]:
    """A section is a mapping by name, or a list of mappings that each have a `name`."""
    if section.only_entry:
        return [(section.only_entry, (), structure)]
    if isinstance(structure, dict):
        return [(name, (name,), entry) for name, entry in structure.items()]
    if "name" not in section.arguments:
        raise InputError(f"Stack config: `{section.key}` must be a mapping of names to arguments, not a list.")
    if not all(isinstance(entry, dict) and entry.get("name") not in (None, "") for entry in structure):
        raise InputError(f"Stack config: each item in the list `{section.key}` needs a `name`.")
    return [(str(entry["name"]), (index,), entry) for index, entry in enumerate(structure)]


def _entry(
    generation: Generation, section: Section, name: str, given: Any, secret: Collection[Path] | None
) -> ConfigEntry:
    entry = ConfigEntry(section, name, {})
    # The name of an item in a list is a value, which may be the secret.
    where = section.key if secret and ("name",) in secret else str(entry)
    if not isinstance(given, dict | None):
        raise InputError(f"Stack config: `{where}` must be a mapping of arguments.")
    given = hidden(generation, section, where, given or {}, secret)
    if "manifest" in given:
        given["manifest"] = _unpacked(given["manifest"])
    references = references_in(generation, section)
    by_name = {each.key: each.argument for each in references if not each.route[1:]}
    refuse_unknown(f"Stack config `{where}`", given, {*section.arguments, *section.more, *by_name, *OPTIONS})
    for reference in references:
        _check_beside(reference, references, where, given)

    options, entry.opts = options_from(generation, section, where, given)
    for alias in options["aliases"] or []:
        if alias.partition(".")[0] in generation.sections and "." in alias:
            raise InputError(
                f'Stack config: `{where}` has the alias "{alias}", but an alias is an old name in the same section; '
                "to take an object over from another section, use `adopt: own`."
            )
    entry.aliases, entry.depends_on = options["aliases"] or [], options["depends_on"] or []
    # `EfsStorage` has an argument `protect` too.
    is_option = OPTIONS.keys() - section.arguments.keys()
    entry.arguments = {key: value for key, value in given.items() if value is not None and key not in is_option}
    return entry


def _unpacked(manifest: Any) -> Any:
    """Text and a `List` become mappings, so that their namespaces can name entries."""
    from rancher_providers.rancher2.objects.manifest_format import objects_in  # Only for the stacks that have one.

    try:
        objects = objects_in(manifest)
    except Invalid:
        return manifest  # The resource says what is wrong with it.
    if not objects or not all(isinstance(each, dict | pulumi.Output) for each in objects):
        return manifest
    return objects if len(objects) > 1 else objects[0]


def _check_beside(reference: Reference, references: list[Reference], where: str, given: Json) -> None:
    """The resource never sees a key that holds a name, so its own errors could not mention one."""
    if reference.key == reference.argument:
        return
    for holder, inside in reference.holders(given):
        if holder.get(reference.key) is not None and holder.get(reference.argument) is not None:
            raise InputError(
                f"Stack config: `{where}{inside}` has both `{reference.key}` and `{reference.argument}`; keep one."
            )
        if inside and isinstance(record := reference.holder, Record):
            known = {*record.members, *(each.key for each in references if each.route[:-1] == reference.route[:-1])}
            refuse_unknown(f"Stack config `{where}{inside}`", [key for key in holder if not _has(record, key)], known)


def _has(record: Record, key: str) -> bool:
    try:
        return bool(record.parse_key(key))
    except Invalid:
        return False


def _check_names(section: Section, entries: list[ConfigEntry]) -> None:
    holders: dict[str, ConfigEntry] = {}
    for entry in entries:
        if not entry.name:
            raise InputError(f"Stack config: `{section.key}` has an entry with an empty name; give it one.")
        if holders.setdefault(entry.name, entry) is not entry:
            raise InputError(
                f'Stack config: `{section.key}` lists "{entry.name}" twice; make it a mapping with two keys.'
            )
    for entry in entries:
        for alias in entry.aliases:
            if (other := holders.setdefault(alias, entry)) is not entry:
                raise InputError(
                    f'Stack config: `{entry}` has the alias "{alias}", which `{other}` goes by too; '
                    "apply the rename and drop the alias before you use that name again."
                )
