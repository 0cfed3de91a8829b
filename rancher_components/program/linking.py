"""Turns the names in each entry into links to other entries."""

import asyncio
import functools
from typing import Any

import pulumi

from rancher_providers.errors import InputError
from rancher_providers.schema.formats import ListOf
from rancher_providers.schema.trees import Json

from .arguments import ListOrMap
from .directory import Directory, as_name, is_built_in
from .entries import ConfigEntry
from .places import Places
from .references import Reference, references_in


class Linker:
    def __init__(self, directory: Directory, places: Places) -> None:
        self._directory, self._generation, self._places = directory, directory.generation, places
        self._kept_name = functools.cache(_kept_name)

    def link_all(self) -> None:
        for entry in self._directory:  # Places come from the names, so all are settled before any name is replaced.
            self._places.of(entry)
        for entry in self._directory:
            self._link(entry)

    def _link(self, entry: ConfigEntry) -> None:
        arguments = entry.arguments
        self._places.fill_in(entry)
        if "catalog" not in arguments and (default := entry.section.arguments.get("catalog")) and default.default:
            entry.after += self._places.beside(entry, self._directory.called("catalog", default.default))

        for reference in references_in(self._generation, entry.section):
            for holder, inside in reference.holders(arguments):
                self._replace(entry, reference, holder, f"{entry}{inside}.{reference.key}")
        entry.after += [self._directory.require_path(f"{entry}.depends_on", each) for each in entry.depends_on]

    def _replace(self, entry: ConfigEntry, reference: Reference, holder: Json, where: str) -> None:
        def value_of(name: Any) -> Any:
            if reference.is_open:  # Anything but text is the resource's to refuse.
                return self._open(entry, reference, where, name) if isinstance(name, str) else name
            return self._closed(entry, reference, where, as_name(where, name))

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
            labelled = given if isinstance(given, dict) else {as_name(where, name): name for name in given}
            holder[reference.argument] = {label: value_of(name) for label, name in labelled.items()}
        elif isinstance(given, list):
            holder[reference.argument] = [value_of(name) for name in given]
        elif not reference.is_open:
            raise InputError(f"Stack config: `{where}` must be a list of names.")

    def _closed(self, entry: ConfigEntry, reference: Reference, where: str, name: str) -> Any:
        otherwise = reference.argument if reference.key != reference.argument else None
        target = self._directory.resolve(where, reference.noun, name, otherwise)
        if target is None:
            return self._built_in_project(entry, name) if reference.noun == "project" else name
        if reference.output == "id":
            return entry.link_id(target, reference.noun)
        if reference.output == "name and namespace":
            if "namespace" not in target.arguments:
                raise InputError(
                    f"Stack config: `{where}` names `{target}`, which is project-wide; give it a `namespace`."
                )
            entry.after.append(target)
            namespace = entry.link(target, lambda _: target.arguments["namespace"])
            return {"name": self._rancher_name(entry, target), "namespace": namespace}
        return entry.link(target, lambda made: getattr(made, reference.output))

    def _open(self, entry: ConfigEntry, reference: Reference, where: str, name: str) -> Any:
        noun = reference.noun
        target = self._directory.find(where, noun, name)
        if reference.output == "id":
            if target:
                return entry.link_id(target, noun)
        elif (namesakes := self._places.beside(entry, self._directory.called(noun, name))) and target not in namesakes:
            if renamed := next((each for each in namesakes if name in {*each.aliases} - {each.rancher_name}), None):
                # Once the alias is dropped, this would name something outside the config, in the default place.
                raise InputError(f'Stack config: `{where}` names "{name}", which is now `{renamed.name}`; write that.')
            entry.after += namesakes
            return name
        elif target and self._places.beside(entry, [target]):
            entry.after += namesakes or [target]
            is_one_of_several = isinstance(entry.arguments.get("manifest"), list)
            return _plain_name(where, target) if is_one_of_several else self._rancher_name(entry, target)
        elif target and not self._may_have_namesake(entry, target, noun, name):
            raise self._places.elsewhere(where, target, self._places.home(entry))
        self._directory.refuse_slip(where, noun, name)
        return name

    def _may_have_namesake(self, entry: ConfigEntry, target: ConfigEntry, noun: str, name: str) -> bool:
        """Whether the name can mean another object, in the entry's own cluster. Ids say too little to rule that out."""
        if not self._places.home(entry).entry and not self._places.home(target).entry:
            return True
        return is_built_in(noun, name) or (noun == "namespace" and target.rancher_name == name)

    def _built_in_project(self, entry: ConfigEntry, name: str) -> Any:
        place = self._places.home(entry)
        if place.entry:
            return entry.link(place.entry, lambda cluster: getattr(cluster, f"{name.lower()}_project_id"))
        section, arguments = self._generation.sections["project_lookups"], {"cluster_id": place.label, "name": name}
        lookup = self._directory.add(ConfigEntry(section, f"{place.label}/{name}", arguments, is_implied=True))
        return entry.link_id(lookup, "project")

    def _rancher_name(self, entry: ConfigEntry, target: ConfigEntry) -> Any:
        if "name" in target.arguments:
            return target.arguments["name"]
        return entry.link(target, lambda _: self._kept_name(target))


def _plain_name(where: str, target: ConfigEntry) -> str:
    """Each of a manifest's objects is a resource that is named after its namespace, so that cannot be an Output."""
    if target.aliases and "name" not in target.arguments:
        raise InputError(
            f"Stack config: `{where}` names `{target}`, which was renamed; give that its `name` in Rancher."
        )
    return target.rancher_name


def _kept_name(entry: ConfigEntry) -> pulumi.Output[str]:
    """A name that was left to default outlives a rename of its entry, so only the resource knows it.

    One that is yet to be made has the entry's. The Output has no dependencies, since that of an argument, unlike
    `depends_on`, lets the engine delete the dependant for a replacement.
    """

    async def name() -> str:
        return await entry.made.name.future() or entry.name

    return pulumi.Output.from_input(asyncio.ensure_future(name()))
