"""The root program for Rancher 1.6."""

import pulumi

from .. import cattle
from . import building, outputs, server
from .config import StackConfig
from .directory import Directory
from .entries import ConfigEntry, read_entries
from .linking import Linker
from .places import Places
from .sections import AWS, Generation, Section, sections_of

_FOR_RANCHER_2 = (
    *("cluster_id", "node_role", "storage_class", "default_class", "reclaim_policy"),
    *("install_driver", "driver_version", "driver_values"),
)
_SECTIONS = sections_of(cattle.__name__, cattle._exports.classes, Section(AWS, "EfsStorage", without=_FOR_RANCHER_2))
GENERATION = Generation("1", "Rancher 1.6", cattle.Bootstrap, cattle.Provider, _SECTIONS, "environment", "Default")
KEYS = GENERATION.keys


def deploy(config: StackConfig) -> None:
    directory = Directory(GENERATION, read_entries(config, GENERATION))
    for entry in directory:
        _order(directory, entry)
        _follow_renamed_environments(directory, entry)
    Linker(directory, Places(directory)).link_all()
    entries = building.in_order(GENERATION, directory)
    with building.all_or_nothing() as held:
        provider = server.connect(config, GENERATION, held)
        for entry in entries:
            building.build(entry, provider, held)
    outputs.export(directory, {"environments": "id", "stacks": "id"}, special={"catalogs"})


def _order(directory: Directory, entry: ConfigEntry) -> None:
    """An id may be that of any declared environment, and a template may be in any catalog."""
    if {"environment_id", "environment_ids"} & entry.arguments.keys():
        entry.after += directory["environments"].values()
    if entry.section.key in ("stacks", "nfs_storages", "efs_storages"):
        entry.after += directory["catalogs"].values()


def _follow_renamed_environments(directory: Directory, entry: ConfigEntry) -> None:
    """`NfsStorage` names its stacks and volumes after the environments in its list."""
    listed = entry.arguments.get("environments")
    if not isinstance(listed, list):
        return
    found = {name: directory.find(f"{entry}.environments", "environment", name) for name in map(str, listed)}
    former = {f"{entry.name}-{name}": each.aliases for name, each in found.items() if each}

    def add_aliases(child: pulumi.ResourceTransformationArgs) -> pulumi.ResourceTransformationResult:
        stack, slash, volume = child.name.partition("/")
        aliases = [pulumi.Alias(name=f"{entry.name}-{name}{slash}{volume}") for name in former.get(stack, ())]
        opts = pulumi.ResourceOptions.merge(child.opts, pulumi.ResourceOptions(aliases=aliases))
        return pulumi.ResourceTransformationResult(child.props, opts)

    entry.opts.transformations = [add_aliases]
