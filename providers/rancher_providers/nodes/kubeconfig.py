"""Where the cluster's kubeconfig points, and how it moves to another server without passing for another cluster.

An endpoint has the `host`, whether it has `moved` there, and the `servers` that it could move to. These are pure
functions: the provider stores their result, and the program uses them to foresee it in a preview.
"""

import copy
from collections.abc import Sequence
from typing import Annotated, TypedDict
from urllib.parse import urlsplit

import yaml

from ..schema.formats import TEXT_SET
from ..schema.trees import Json
from ..schema.typed_dicts import record_of
from .settings import https_url


class ApiEndpoint(TypedDict):
    host: str
    moved: bool
    servers: Annotated[Sequence[str], TEXT_SET]


ENDPOINT = record_of(ApiEndpoint)


def server_addresses(nodes: Sequence[Json]) -> list[str]:
    return [node["address"] for node in nodes if node["roles"] == ["server"]]


def next_endpoint(last: Json, api_address: str | None, servers: Sequence[str]) -> Json:
    """It stays with its server for as long as that is one. `last` is empty for a new cluster."""
    if api_address:
        return {"host": api_address, "moved": False, "servers": []}
    if not last:
        return {"host": servers[0], "moved": False, "servers": list(servers)}
    # One that runs already comes before a new one, since a preview may read from the cluster.
    host = min(servers, key=lambda each: (each != last["host"], each not in last["servers"]))
    return {"host": host, "moved": last["moved"] or host != last["host"], "servers": list(servers)}


def stored_endpoint(stored: Json) -> Json:
    """State from before the output existed pointed at the first server."""
    return stored.get("endpoint") or next_endpoint({}, stored.get("api_address"), server_addresses(stored["nodes"]))


def pointed_at(admin_kubeconfig: str, endpoint: Json) -> str:
    kubeconfig: Json = yaml.safe_load(admin_kubeconfig)
    for entry in kubeconfig["clusters"]:
        entry["cluster"]["server"] = https_url(endpoint["host"], urlsplit(entry["cluster"]["server"]).port)
    if endpoint["moved"]:
        # pulumi-kubernetes replaces its provider, and all that was made with it, when the current context's cluster
        # differs between two kubeconfigs. It compares nothing if either has no current context. Kubernetes' Go client
        # then takes the cluster and the user whose names are empty.
        del kubeconfig["current-context"]
        for entries in (kubeconfig["clusters"], kubeconfig["users"]):
            entries.append(copy.deepcopy(entries[0]) | {"name": ""})
    return yaml.safe_dump(kubeconfig)
