"""Lookups of what already exists. They wait for their provider, so they work in the bootstrap run."""

from ...client.http import path
from ...errors import NotYet
from ...lifecycle.values import LookupKind
from ...schema.fields import RESOURCE_NAME
from ...schema.trees import Json
from ...sdk.fields import Out, Str, arg, out
from ...sdk.resource import Lookup
from ..api.formats import CLUSTER_ID, DISPLAY_NAME
from ..api.provider import OnRancher, RancherKind
from .project import built_in_project, projects_in


class NormanLookupKind(LookupKind, RancherKind):
    collection: str

    def candidates(self) -> list[Json]:
        return self.api.list(path("v3", self.collection))

    def get(self, id_: str) -> Json | None:
        return self.api.get(path("v3", self.collection, id_))


class ClusterLookup(OnRancher, Lookup, token="rancher:ClusterLookup"):
    """Finds a cluster by name; `.id` is its id."""

    name: Str = arg(DISPLAY_NAME, "The cluster's name.", default=RESOURCE_NAME, replaces=True)
    system_project_id: Out[str] = out("The id of its System project.")
    default_project_id: Out[str] = out("The id of its Default project; empty if that was deleted.")


class _ClusterLookup(NormanLookupKind, resource=ClusterLookup):
    collection = "clusters"

    def obtain(self) -> Json:
        cluster = super().obtain()
        cluster["system_project_id"] = built_in_project(self.api, cluster["id"], "system")["id"]
        try:
            cluster["default_project_id"] = built_in_project(self.api, cluster["id"], "default")["id"]
        except NotYet:
            if not any(each.get("type") == "DefaultProjectCreated" for each in cluster.get("conditions") or []):
                raise
        return cluster

    def observe(self, live: Json) -> Json:
        return {name: live[name] for name in ("system_project_id", "default_project_id") if name in live}


class ProjectLookup(OnRancher, Lookup, token="rancher:ProjectLookup"):
    """Finds a project by name; `.id` is its id."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster it is in.", replaces=True)
    name: Str = arg(DISPLAY_NAME, "The project's name, such as `System`.", default=RESOURCE_NAME, replaces=True)


class _ProjectLookup(NormanLookupKind, resource=ProjectLookup):
    collection = "projects"

    def candidates(self) -> list[Json]:
        return projects_in(self.api, self.declared["cluster_id"])


class SettingLookup(OnRancher, Lookup, token="rancher:SettingLookup"):
    """Reads a setting. `pulumi refresh` reads it again."""

    name: Str = arg(DISPLAY_NAME, "Such as `server-version`.", default=RESOURCE_NAME, replaces=True)
    value: Out[str] = out("The value in force.", wire="value")


class _SettingLookup(NormanLookupKind, resource=SettingLookup):
    collection = "settings"
