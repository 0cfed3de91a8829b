"""The root program for Rancher 2."""

import itertools

import pulumi

import rancher_components
from rancher_providers.errors import InputError

from . import admin_identity, building, listed_namespaces, outputs, server
from .config import StackConfig
from .directory import Directory
from .entries import ConfigEntry, read_entries
from .linking import Linker
from .places import Places
from .sections import AWS, Generation, Section, sections_of

_PACKAGE = rancher_components.__name__
_SECTIONS = sections_of(
    _PACKAGE,
    rancher_components._exports.classes,
    Section(_PACKAGE, "Project", more={"namespaces": listed_namespaces.ARGUMENT}),
    Section(_PACKAGE, "RancherBackup", key="backups"),
    # Written out, since even their names cannot be imported without the `aws` extra.
    Section(AWS, "RancherOnAws", key="aws", only_entry="rancher"),
    Section(AWS, "WorkloadCluster"),
    Section(AWS, "EfsStorage", without=("environment_ids", "nfs_args")),
)
GENERATION = Generation(
    "2", "Rancher 2", rancher_components.Bootstrap, rancher_components.Provider, _SECTIONS, "cluster", "local"
)
KEYS = GENERATION.keys

_WITHOUT_RANCHER = ("aws", "rancher_servers", "rke2_clusters")
_SERVER_OUTPUTS = {
    "aws": ("url", "password", "kubeconfig", "rancher_version", "kubernetes_version", "backup_bucket"),
    "rancher_servers": ("url", "password"),
}


def deploy(config: StackConfig) -> None:
    directory = Directory(GENERATION, read_entries(config, GENERATION))
    host = _declared_server(config, directory)
    places = Places(directory)
    listed_namespaces.add_listed_namespaces(directory, places)
    _add_order(directory, places)
    Linker(directory, places).link_all()
    for entry in directory:
        entry.takes_provider = entry.section.key not in _WITHOUT_RANCHER
        entry.needs += [host] if host and entry.takes_provider else []
        _hand_over_aws_components(places, entry, host)
    entries = building.in_order(GENERATION, directory)

    with building.all_or_nothing() as held:
        provider = None
        has_only_machines = entries and not any(entry.takes_provider for entry in entries)
        if host or (has_only_machines and not config.given & GENERATION.server_arguments.keys()):
            admin_identity.IdleBootstrap("2")  # The stack may have bootstrapped another server before.
        else:
            provider = server.connect(config, GENERATION, held)
        for entry in entries:
            if entry.is_implied and entry.section.key == "namespaces" and (place := places.of(entry)):
                listed_namespaces.follow_cluster(entry, place)
            building.build(entry, provider, held)
            provider = entry.made.provider if entry is host else provider
    _export(config, directory, host)


def _declared_server(config: StackConfig, directory: Directory) -> ConfigEntry | None:
    """The entry that installs the stack's server, if one does."""
    hosts = [*directory["aws"].values(), *directory["rancher_servers"].values()]
    if not hosts:
        return None
    host, *others = hosts
    if others:
        raise InputError(f"Stack config: `{host}` makes the server, so give `{others[0]}` a stack of its own.")
    if strays := sorted(config.given & GENERATION.server_arguments.keys()):
        raise InputError(f"Stack config: `{host}` makes the server, so remove `{strays[0]}`.")
    return host


def _add_order(directory: Directory, places: Places) -> None:
    """What no name in an entry shows."""
    listed = [each for each in directory["namespaces"].values() if each.is_implied]
    for catalog in directory["catalogs"].values():
        if "client_secret" in catalog.arguments:  # It may be in any of the cluster's namespaces.
            catalog.after += [each for each in listed if places.of(each) == places.of(catalog)]
    # The first backup gives the shared operator its arguments.
    for earlier, later in itertools.pairwise(_backups(directory)):
        later.needs.append(earlier)
    for host in directory["rancher_servers"].values():
        machines = directory["rke2_clusters"].get(str(host.arguments.get("rke2_cluster")))
        if machines:  # So that the preview checks it against the chart.
            host.arguments.setdefault("kubernetes_version", host.link(machines, lambda made: made.version))


def _hand_over_aws_components(places: Places, entry: ConfigEntry, host: ConfigEntry | None) -> None:
    """They take the network, the firewall and the provider from each other, which an id would not give them."""
    on_aws = host if host and host.section.key == "aws" else None
    if entry.section.key == "workload_clusters" and on_aws:
        entry.arguments["rancher"], entry.takes_provider = entry.link(on_aws, lambda made: made), False
    elif entry.section.key == "efs_storages" and (place := places.of(entry)):
        cluster = on_aws if place.label == "local" else place.entry
        if cluster and cluster.section.package == AWS:
            del entry.arguments["cluster_id"]
            entry.arguments["cluster"], entry.takes_provider = entry.link(cluster, lambda made: made), False


def _backups(directory: Directory) -> list[ConfigEntry]:
    """`backups` is short for `rancher_backups`."""
    if directory["backups"] and directory["rancher_backups"]:
        raise InputError("Stack config: `backups` and `rancher_backups` are one section; move all entries to one.")
    return [*directory["backups"].values(), *directory["rancher_backups"].values()]


def _export(config: StackConfig, directory: Directory, host: ConfigEntry | None) -> None:
    backups = {"backups", "rancher_backups"}
    outputs.export(directory, {"projects": "id", "apps": "version"}, special={"catalogs", "aws", *backups})
    if config.given & backups:
        pulumi.export("backup_keys", {each.name: each.made.encryption_key for each in _backups(directory)})
    if host:
        for name in _SERVER_OUTPUTS[host.section.key]:
            pulumi.export(name, getattr(host.made, name))
