"""Lookups of projects and settings. They wait for their provider, so they work in the bootstrap run."""

from typing import Any

from ...schema.fields import RESOURCE_NAME
from ...schema.trees import Json
from ...sdk.fields import Out, Str, arg, out, shown
from ...sdk.resource import Lookup
from ..api.formats import CLUSTER_ID, DISPLAY_NAME
from ..api.lookup import NormanLookupKind, ObjectLookup
from ..api.provider import OnRancher
from .project import Project, projects_in


class ProjectLookup(ObjectLookup, token="rancher:ProjectLookup"):
    """Finds a project by name; `.id` is its id."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster it is in.", replaces=True)
    name: Str = arg(DISPLAY_NAME, "The project's name, such as `System`.", default=RESOURCE_NAME, replaces=True)
    description: Out[str] = shown(Project.description)
    resource_quota: Out[dict[str, Any]] = shown(Project.resource_quota)
    namespace_default_resource_quota: Out[dict[str, Any]] = shown(Project.namespace_default_resource_quota)
    container_default_resource_limit: Out[dict[str, Any]] = shown(Project.container_default_resource_limit)
    uuid: Out[str] = shown(out("Its Kubernetes uid.", wire="uuid"))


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
