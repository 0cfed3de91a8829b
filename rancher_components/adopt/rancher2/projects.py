"""Reading a cluster's projects and namespaces."""

import re

import rancher_components as rancher
from rancher_providers.lifecycle.object_kind import ObjectKind
from rancher_providers.rancher2.objects.project import backing_namespace, project_of
from rancher_providers.schema.trees import Json, dig

from ..program import Declaration, OutputOf
from ..reader import Candidate, Location
from ..survey import RANCHERS_OWN, Survey
from .base import LOCAL, KubeReader, NormanReader

_SYSTEM_NAMESPACE = re.compile(r"default|local|(cattle|cluster-fleet)-.*|fleet-(default|local|system)")
_INHERITED = {
    "resource_quota": "namespace_default_resource_quota",
    "container_default_resource_limit": "container_default_resource_limit",
}
"""For each argument of a namespace, that of its project from which Rancher fills it in."""


def built_in_role(project: Json) -> str:
    """`system`, `default`, or nothing."""
    labels = project.get("labels") or {}
    roles = [
        role for role in ("system", "default") if labels.get(f"authz.management.cattle.io/{role}-project") == "true"
    ]
    return "".join(roles[:1])


class Projects(NormanReader):
    resource, noun, collection, lookup = rancher.Project, "project", "projects", rancher.ProjectLookup
    protects = True

    def identity(self, live: Json) -> Json:
        return {"cluster_id": self.site.id, "name": self.name_of(live)}

    def why_not(self, live: Json) -> str:
        return RANCHERS_OWN if built_in_role(live) else ""

    def offer(self, live: Json, declaration: Declaration) -> None:
        super().offer(live, declaration)
        cluster = self.refer({}, "cluster_id", self.site.id)
        if cluster and declaration.resource is self.lookup and (role := built_in_role(live)):
            output = OutputOf(cluster.target, f"{role}_project_id")
            self.survey.references[self.resource, live["id"]] = output


class RanchersNamespaces:
    """The names that only the server can tell."""

    def __init__(self, survey: Survey) -> None:
        self.everywhere = set(str(dig(survey.by_id("settings"), "system-namespaces", "value")).split(","))
        self.workspaces = set(survey.by_id("fleetworkspaces"))
        self.in_local = {
            *self.workspaces,
            *survey.by_id("clusters"),
            *survey.by_id("users"),
            *map(backing_namespace, survey.listing("projects")),
        }


class Namespaces(KubeReader):
    resource, noun, api_version, plural = rancher.Namespace, "namespace", "v1", "namespaces"
    protects = True

    def __init__(self, survey: Survey, site: Location, ranchers: RanchersNamespaces) -> None:
        super().__init__(survey, site)
        self._ranchers = ranchers
        self.of_people = {"default"}
        """Once it has read, the namespaces whose contents are people's."""
        self.workspaces = ranchers.workspaces if site.id == LOCAL.id else set()

    def identity(self, live: Json) -> Json:
        in_project = project_of(live).startswith(f"{self.site.id}:")  # An imported cluster may bring foreign ids.
        place = {"project_id": project_of(live)} if in_project else {"cluster_id": self.site.id}
        return place | {"name": self.name_of(live)}

    def why_not(self, live: Json) -> str:
        name = self.name_of(live)
        if (
            dig(live, "metadata", "annotations", "management.cattle.io/system-namespace") == "true"
            or _SYSTEM_NAMESPACE.fullmatch(name)
            or name in self._ranchers.everywhere
            or (self.site.id == LOCAL.id and name in self._ranchers.in_local)
        ):
            return RANCHERS_OWN
        if dig(live, "metadata", "annotations", "objectset.rio.cattle.io/id"):
            return "Fleet deploys it"
        self.of_people.add(name)
        return ""

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        """A limit that is only the project's default is left to follow that."""
        args, place = super().arguments(kind, candidate), self.identity(candidate.live)
        project = self.survey.by_id("projects").get(place.get("project_id", ""), {})
        for name, source in _INHERITED.items():
            field = rancher.Project.arguments[source]
            default = field.format.from_wire(project.get(str(field.wire)) or {})
            own = {key: value for key, value in args.get(name, {}).items() if value != default.get(key)}
            args[name] = {key: own[key] for key in own if key in default} if name == "resource_quota" else own
        return {name: value for name, value in args.items() if value and name not in ("cluster_id", "project_id")}
