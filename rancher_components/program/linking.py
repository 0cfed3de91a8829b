"""Turns the names in each entry into links to other entries, and settles which cluster or environment it is in."""

import asyncio
import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pulumi

from rancher_providers.errors import InputError
from rancher_providers.schema.formats import ListOf
from rancher_providers.schema.trees import Json, key_text

from .arguments import ListOrMap
from .directory import Directory, is_built_in
from .entries import Entry
from .references import Reference, references_in


@dataclass(frozen=True)
class Place:
    """A cluster or a 1.6 environment. Two are the same if the config calls them the same."""

    label: str
    entry: Entry | None = field(default=None, compare=False)
    """None if the label is its id."""


class Linker:
    def __init__(self, directory: Directory) -> None:
        self.directory = directory
        self._generation = directory.generation
        self._place_key, self._place_id = self._generation.place, f"{self._generation.place}_id"
        self._places: dict[Entry, Place | None] = {}
        self._dependency_free = functools.cache(without_dependencies)

    def link_all(self) -> None:
        for entry in self.directory:  # Places come from the names, so all are settled before any name is replaced.
            self.place_of(entry)
        for entry in self.directory:
            self._link(entry)

    def place_of(self, entry: Entry) -> Place | None:
        """None for what is global."""
        if entry not in self._places:
            self._places[entry] = None  # A circle is reported later, with all its members.
            if self._place_id in entry.section.arguments:
                self._places[entry] = self._given_place(entry) or self._implied_place(entry)
        return self._places[entry]

    def _given_place(self, entry: Entry) -> Place | None:
        """Its own, or that of the project or the stack that it names."""
        arguments, place = entry.arguments, None
        if self._place_key in arguments:
            where = f"{entry}.{self._place_key}"
            place = self._named_place(where, _name(where, arguments[self._place_key]))
        elif self._place_id in arguments:
            place = Place(str(arguments[self._place_id]))
        elif isinstance(project_id := arguments.get("project_id"), str) and ":" in project_id:
            place = Place(project_id.partition(":")[0])
        for reference, where, name in self._names_in(entry):
            target = (
                None if reference.is_open or reference.route[1:] else self.directory.find(where, reference.noun, name)
            )
            if target and (theirs := self.place_of(target)):
                if place not in (None, theirs):
                    raise self._elsewhere(where, target, place)
                place = theirs
        return place

    def _implied_place(self, entry: Entry) -> Place | None:
        """That of a namespace, or else a catalog or a secret, that it names; or else the default."""
        names = [each for each in self._names_in(entry) if each[0].is_open and each[0].output == "name"]
        for reference, where, name in sorted(names, key=lambda each: each[0].noun != "namespace"):
            by_key = self.directory.find(where, reference.noun, name)
            holders = [by_key] if by_key else self.directory.called(reference.noun, name)
            places = [self.place_of(each) for each in holders if not self._says_nothing(each, to=entry)]
            found = list(dict.fromkeys(each for each in places if each))
            if len(found) > 1:
                raise InputError(
                    f'Stack config: `{where}` names "{name}", which both {found[0].label} and {found[1].label} have; '
                    f"say which with `{self._place_key}`."
                )
            if found:
                return found[0]
        is_in_built_in = is_built_in("project", str(entry.arguments.get("project")))
        if is_in_built_in or self._cannot_be_global(entry):
            return self._named_place(str(entry), self._generation.default_place)
        return None

    def _says_nothing(self, target: Entry, *, to: Entry) -> bool:
        """An app or a catalog with no cluster stays in `local`, whatever `cluster_id` a project or a catalog has."""
        place = self.place_of(target)
        is_by_id = bool(place and not place.entry and place.label != self._generation.default_place)
        is_listed = target.is_implied or target.section.key == "catalogs"
        return is_by_id and is_listed and to.section.key in ("apps", "catalogs")

    def _cannot_be_global(self, entry: Entry) -> bool:
        section = entry.section
        return section.arguments[self._place_id].required or "namespace" in (*entry.arguments, section.noun)

    def _named_place(self, where: str, name: str) -> Place:
        entry = self._target(where, self._place_key, name, self._place_id)
        return Place(entry.name, entry) if entry else Place(name)

    def _target(self, where: str, noun: str, name: str, otherwise: str | None) -> Entry | None:
        """None for what is built in."""
        if entry := self.directory.find(where, noun, name):
            return entry
        if noun == "environment":
            return self._looked_up_environment(where, name)
        return None if is_built_in(noun, name) else self.directory.require(where, noun, name, otherwise)

    def _looked_up_environment(self, where: str, name: str) -> Entry:
        # It may still be a declared one, by its name in Rancher or in another case.
        declared = self.directory["environments"].values()
        namesakes = [each for each in declared if each.rancher_name.lower() == name.lower()]
        if not namesakes and name != self._generation.default_place:
            self.directory.refuse_slip(where, "environment", name)
        section = self._generation.sections["environment_lookups"]
        return self.directory.add(Entry(section, name, {}, is_implied=True, after=namesakes))

    def _names_in(self, entry: Entry) -> Iterator[tuple[Reference, str, str]]:
        """Each single name, other than the place's."""
        for reference in references_in(self._generation, entry.section):
            for holder, inside in reference.holders(entry.arguments) if reference.noun != self._place_key else ():
                if isinstance(name := holder.get(reference.key), str | int):
                    yield reference, f"{entry}{inside}.{reference.key}", key_text(name)

    def _link(self, entry: Entry) -> None:
        arguments, place = entry.arguments, self.place_of(entry)
        # A binding takes a project or a cluster. There the cluster only says whose project it is.
        is_own = "project" not in arguments and {self._place_key, self._place_id} & arguments.keys()
        if place and (is_own or self._cannot_be_global(entry) or not {"project", "project_id"} & arguments.keys()):
            given = arguments.get(self._place_id, place.label)
            arguments[self._place_id] = self._id(entry, place.entry, self._place_key) if place.entry else given
        elif "project" in arguments:
            arguments.pop(self._place_id, None)
        if place:
            arguments.pop(self._place_key, None)
        if "catalog" not in arguments and (default := entry.section.arguments.get("catalog")) and default.default:
            entry.after += self._here(entry, self.directory.called("catalog", default.default))

        for reference in references_in(self._generation, entry.section):
            for holder, inside in reference.holders(arguments):
                self._replace(entry, reference, holder, f"{entry}{inside}.{reference.key}")
        entry.after += [self.directory.require_path(f"{entry}.depends_on", each) for each in entry.depends_on]

    def _replace(self, entry: Entry, reference: Reference, holder: Json, where: str) -> None:
        def value_of(name: Any) -> Any:
            if reference.is_open:  # Anything but text is the resource's to refuse.
                return self._open(entry, reference, where, name) if isinstance(name, str) else name
            return self._closed(entry, reference, where, _name(where, name))

        given = holder.get(reference.key)
        if reference.key != reference.argument:
            holder.pop(reference.key, None)
        elif not reference.is_open and not isinstance(given, str | int):
            return
        if given is None:
            return
        if not isinstance(reference.format, ListOf):
            holder[reference.argument] = value_of(given)
        elif isinstance(reference.format, ListOrMap) and isinstance(given, list | dict):
            labelled = given if isinstance(given, dict) else {_name(where, name): name for name in given}
            holder[reference.argument] = {label: value_of(name) for label, name in labelled.items()}
        elif isinstance(given, list):
            holder[reference.argument] = [value_of(name) for name in given]
        elif not reference.is_open:
            raise InputError(f"Stack config: `{where}` must be a list of names.")

    def _closed(self, entry: Entry, reference: Reference, where: str, name: str) -> Any:
        otherwise = reference.argument if reference.key != reference.argument else None
        target = self._target(where, reference.noun, name, otherwise)
        if target is None:
            return self._built_in_project(entry, name) if reference.noun == "project" else name
        if reference.output == "id":
            return self._id(entry, target, reference.noun)
        if reference.output == "name and namespace":
            if "namespace" not in target.arguments:
                raise InputError(
                    f"Stack config: `{where}` names `{target}`, which is project-wide; give it a `namespace`."
                )
            entry.after.append(target)
            return {key: self._text(entry, target, key) for key in ("name", "namespace")}
        return entry.link(target, lambda made: getattr(made, reference.output))

    def _open(self, entry: Entry, reference: Reference, where: str, name: str) -> Any:
        noun = reference.noun
        target = self.directory.find(where, noun, name)
        if reference.output == "id":
            if target:
                return self._id(entry, target, noun)
        elif (namesakes := self._here(entry, self.directory.called(noun, name))) and target not in namesakes:
            entry.after += namesakes
            return name
        elif target and self._here(entry, [target]):
            entry.after += namesakes or [target]
            return self._text(entry, target, "name")
        elif target and not self._may_have_namesake(entry, target, noun, name):
            raise self._elsewhere(where, target, self._home(entry))
        self.directory.refuse_slip(where, noun, name)
        return name

    def _may_have_namesake(self, entry: Entry, target: Entry, noun: str, name: str) -> bool:
        """Whether the name can mean another object, in the entry's own cluster. Ids say too little to rule that out."""
        if not self._home(entry).entry and not self._home(target).entry:
            return True
        return is_built_in(noun, name) or (noun == "namespace" and target.rancher_name == name)

    def _home(self, entry: Entry) -> Place:
        """Rancher keeps what is global in its own cluster."""
        return self.place_of(entry) or Place(self._generation.default_place)

    def _here(self, entry: Entry, others: list[Entry]) -> list[Entry]:
        return [each for each in others if self.place_of(each) in (None, self._home(entry))]

    def _elsewhere(self, where: str, target: Entry, place: Place | None) -> InputError:
        return InputError(
            f"Stack config: `{where}` names `{target}`, which is in {self._home(target).label} and not in "
            f"{place and place.label}; give both the same `{self._place_key}`, or name another."
        )

    def _built_in_project(self, entry: Entry, name: str) -> Any:
        place = self._home(entry)
        if place.entry:
            return entry.link(place.entry, lambda cluster: getattr(cluster, f"{name.lower()}_project_id"))
        section, arguments = self._generation.sections["project_lookups"], {"cluster_id": place.label, "name": name}
        lookup = self.directory.add(Entry(section, f"{place.label}/{name}", arguments, is_implied=True))
        return self._id(entry, lookup, "project")

    def _id(self, entry: Entry, target: Entry, noun: str) -> Any:
        return entry.link(target, lambda made: getattr(made, f"{noun}_id" if target.section.is_component else "id"))

    def _text(self, entry: Entry, target: Entry, argument: str) -> Any:
        """A name that was left to default outlives a rename of its entry, so only the resource knows it."""
        if argument == "name" and "name" in target.arguments:
            return target.arguments["name"]
        return entry.link(target, lambda made: self._dependency_free(made, argument))


def without_dependencies(resource: pulumi.Resource, output: str) -> pulumi.Output[Any]:
    """A dependency of an argument, unlike `depends_on`, lets the engine delete the dependant for a replacement."""

    async def value() -> Any:
        return await getattr(resource, output).future() or pulumi.UNKNOWN

    return pulumi.Output.from_input(asyncio.ensure_future(value()))


def _name(where: str, value: Any) -> str:
    if not isinstance(value, str | int):
        raise InputError(f"Stack config: `{where}` must be the name of an entry.")
    return key_text(value)
