"""`namespaces` on a project: a short way to write entries of the section `namespaces`."""

from typing import Any

import pulumi

from rancher_providers.errors import InputError
from rancher_providers.schema.formats import TEXTS

from .arguments import Argument
from .directory import Directory
from .entries import ConfigEntry
from .places import Place, Places

ARGUMENT = Argument(TEXTS, "The names of its namespaces. Removing one deletes everything in it.")


def add_listed_namespaces(directory: Directory, places: Places) -> None:
    for project in directory["projects"].values():
        listed, place = project.arguments.pop("namespaces", []), places.of(project)
        if not isinstance(listed, list) or not all(isinstance(each, str) for each in listed):
            raise InputError(f"Stack config: `{project}.namespaces` must be a list of names.")
        assert place
        for name in listed:
            arguments = {"name": name, "project": str(project), "adopt": project.arguments.get("adopt")}
            section = directory.generation.sections["namespaces"]
            opts = pulumi.ResourceOptions(protect=project.opts.protect, retain_on_delete=project.opts.retain_on_delete)
            entry = ConfigEntry(section, _entry_name(place.label, name), arguments, opts, is_implied=True)
            if (other := directory.add(entry)) is not entry:
                how = "twice under `projects`" if other.is_implied else f"under `{project}` and is also `{other}`"
                raise InputError(f'Stack config: the namespace "{name}" is listed {how}; keep one.')
    for team in directory["teams"].values():
        listed = team.arguments.get("namespaces")
        for name in map(str, listed) if isinstance(listed, list) else ():
            namesakes = places.beside(team, directory.called("namespace", name))
            if others := [each for each in namesakes if each is not team and each.section.noun != "namespace_lookup"]:
                raise InputError(f'Stack config: the namespace "{name}" is in `{team}` and in `{others[0]}`; keep one.')


def follow_cluster(entry: ConfigEntry, place: Place) -> None:
    """Once the cluster is constructed. Its entry may have been renamed, or may have taken the place of its id."""
    if cluster := place.entry:
        name, type_ = entry.rancher_name, f"pulumi-python:{entry.section.cls._resource_type_name}"
        id_ = cluster.made.cluster_id if cluster.section.is_component else cluster.made.id

        async def by_id() -> Any:
            known = await id_.future()
            return await pulumi.create_urn(_entry_name(known or place.label, name), type_).future()

        entry.opts.aliases = [
            *(pulumi.Alias(name=_entry_name(each, name)) for each in cluster.aliases),
            pulumi.Output.from_input(by_id()),
        ]


def _entry_name(cluster: str, namespace: str) -> str:
    """Not after the project, so that listing it under another one moves it."""
    return namespace if cluster == "local" else f"{cluster}/{namespace}"
