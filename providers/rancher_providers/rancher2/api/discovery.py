"""Asks a cluster which kinds it serves. A bare 404 may come from a proxy; only discovery proves that a kind is gone."""

from dataclasses import dataclass

from ...client.http import json_of, path
from ...errors import NotFound
from .kube import ClusterApi


@dataclass(frozen=True)
class Served:
    api_version: str
    plural: str
    namespaced: bool


def locate(kube: ClusterApi, api_version: str, kind: str, *, fresh: bool = False) -> Served | None:
    """Where the kind is served: at `api_version`, or else at another version of its group. None if nowhere.

    Requests are sent once, so that the caller's retry starts from the top: a group can go while we ask about it.
    """
    key = ("served", kube.cluster_id, api_version, kind)
    served: Served | None = None if fresh else kube.session.cache.get(key)
    if served is None:
        served = _search(kube, api_version, kind)
        kube.session.cache[key] = served if served and served.api_version == api_version else None
    return served


def _search(kube: ClusterApi, api_version: str, kind: str) -> Served | None:
    try:
        kube.cluster()
    except NotFound:
        return None
    for version in sorted(_versions(kube, api_version), key=lambda version: version != api_version):
        if served := _kinds_at(kube, version).get(kind):
            return served
    return None


def served_kinds(kube: ClusterApi, api_version: str) -> dict[str, Served]:
    """All that are served at exactly this version, by kind."""
    return _kinds_at(kube, api_version) if api_version in _versions(kube, api_version) else {}


def _kinds_at(kube: ClusterApi, version: str) -> dict[str, Served]:
    listed = json_of(kube.once("GET", path("apis" if "/" in version else "api", *version.split("/"))))["resources"]
    return {
        each["kind"]: Served(version, each["name"], each["namespaced"]) for each in listed if "/" not in each["name"]
    }


def _versions(kube: ClusterApi, api_version: str) -> list[str]:
    group = api_version.rpartition("/")[0]
    if not group:
        return ["v1"]
    groups = json_of(kube.once("GET", "/apis/"))["groups"]  # Without the slash, `local` redirects.
    return [version["groupVersion"] for each in groups if each["name"] == group for version in each["versions"]]
