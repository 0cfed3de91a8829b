"""The stack's outputs: for each section, what its entries have that the config does not say."""

import inspect
from collections.abc import Mapping

import pulumi

from rancher_providers.schema.documents import Document
from rancher_providers.schema.trees import Json
from rancher_providers.sdk.fields import Out
from rancher_providers.sdk.resource import Lookup

from .directory import Directory
from .entries import ConfigEntry

# Not every property: reading `registration_manifest` or a kubeconfig's `provider` would make a resource.
_PROPERTIES = (
    *("system_project_id", "default_project_id", "manifest_url"),
    *("registration_command", "insecure_registration_command", "node_command", "insecure_node_command"),
)


def export(directory: Directory, single: Mapping[str, str], special: set[str]) -> None:
    """A section in `single` is always there, with one output for each entry. Those in `special` are left out."""
    for key in directory.generation.sections.keys() - special:
        entries = [entry for entry in directory[key].values() if not entry.is_implied]
        if key in single:
            pulumi.export(key, {entry.name: getattr(entry.made, single[key]) for entry in entries})
        elif entries:
            pulumi.export(key, {entry.name: _outputs(entry) for entry in entries})


def _outputs(entry: ConfigEntry) -> Json:
    cls = entry.section.cls
    if entry.section.is_component:
        values = {name: getattr(entry.made, name) for name in inspect.get_annotations(cls)}
        return {name: value for name, value in values.items() if isinstance(value, pulumi.Output)}
    # A document, such as a manifest's status, is long, and may repeat what is secret in the arguments.
    fields = [each for each in cls.fields.values() if not each.is_argument and not isinstance(each.format, Document)]
    if issubclass(cls, Lookup):  # Read as an attribute, an output that older state lacks would stop the run.
        return {"id": entry.made.id} | {each.name: Out.__get__(each, entry.made, cls) for each in fields}
    properties = [name for name in _PROPERTIES if isinstance(getattr(cls, name, None), property)]
    return {name: getattr(entry.made, name) for name in ("id", *(each.name for each in fields), *properties)}
