"""`version` and `ingress` where the program leaves them out: a default for a new cluster, and then what it has."""

import functools
from collections.abc import Sequence

from ..errors import InputError
from ..lifecycle.operation import Operation
from ..schema.trees import Json
from ..schema.versions import FIRST_WITH_TRAEFIK, has_traefik, is_older
from .machine import Machine
from .settings import flag_items

_INGRESS_CHARTS = {"rke2-ingress-nginx", "rke2-traefik", "rke2-traefik-crd"}


def is_unpinned(args: Json) -> bool:
    return "version" not in args or "default_version" in args


def filled_in(op: Operation, servers: Sequence[Machine], default_version: str) -> Json:
    """The arguments in force. `servers` hold etcd already, which even a create may find after a killed run."""
    args = dict(op.declared)
    if is_unpinned(args):
        default = args.get("default_version", default_version)
        args["version"] = (newest_version(servers) or default) if op.is_new else op.stored["version"]
    if not args.get("ingress"):
        args["ingress"] = _first_ingress(args, servers) if op.is_new else op.stored.get("ingress", [])
    return args


def newest_version(servers: Sequence[Machine]) -> str:
    versions = (server.fact("version") for server in servers)
    return functools.reduce(lambda newest, each: each if not newest or is_older(newest, each) else newest, versions, "")


def check_ingress(ingress: Sequence[str], version: str) -> None:
    if "traefik" in ingress and not has_traefik(version):
        raise InputError(
            f"`ingress` cannot be traefik on {version}; leave it out, or use {FIRST_WITH_TRAEFIK} or later."
        )


def _first_ingress(args: Json, servers: Sequence[Machine]) -> list[str]:
    """Empty leaves the choice to RKE2. A program that disables an ingress chart counts on that choice."""
    if servers:
        return flag_items(servers[0].file("config").get("ingress-controller"))
    disabled = flag_items(args.get("config", {}).get("disable"))
    return ["traefik"] if has_traefik(args["version"]) and _INGRESS_CHARTS.isdisjoint(disabled) else []
