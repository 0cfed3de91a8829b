"""Reading a Rancher 2: cluster by cluster, its projects and namespaces, then its charts and its bindings."""

import re
from collections import Counter

from rancher_providers.rancher2.api.norman import condition, progress
from rancher_providers.rancher2.objects.lookups import ClusterLookup, ProjectLookup
from rancher_providers.rancher2.objects.namespace import Namespace
from rancher_providers.rancher2.objects.project import Project, project_of
from rancher_providers.schema.trees import Json, dig

from . import rancher2_charts
from .program import Reference
from .rancher2_bindings import Bindings
from .rancher2_cluster import ClusterSite, users_metadata
from .survey import RANCHERS_OWN, Skip, Survey, wired

_QUOTAS = ("resource_quota", "namespace_default_resource_quota", "container_default_resource_limit")
_SYSTEM_NAMESPACE = re.compile(r"default|local|(cattle|cluster-fleet)-.*|fleet-(default|local|system)")


def read(survey: Survey) -> None:
    api = survey.server.api()
    clusters = sorted(api.list("/v3/clusters"), key=lambda each: (each["id"] != "local", each["name"], each["id"]))
    projects = sorted(api.list("/v3/projects"), key=lambda each: (each["name"], each["id"]))
    system_namespaces = str(dig(api.get("/v3/settings/system-namespaces"), "value")).split(",")
    backing_namespaces = [each.get("backingNamespace") or each["id"].rpartition(":")[2] for each in clusters + projects]
    names = Counter(each["name"] for each in clusters)
    bindings = Bindings(survey)
    bindings.read_global()
    for cluster in clusters:
        its_projects = [each for each in projects if each["clusterId"] == cluster["id"]]
        can_look_up = names[cluster["name"]] == 1 and any(_is_built_in(each, "system") for each in its_projects)
        site = _enter(survey, cluster, can_look_up)
        _read_projects(site, its_projects)
        with survey.considering(f"the namespaces, catalogs and apps of cluster {site.name}"):
            _require_connected(cluster)
            _read_namespaces(site, {*system_namespaces, *(backing_namespaces if site.id == "local" else ())})
            rancher2_charts.read(site)
        bindings.read_cluster(site)


def _enter(survey: Survey, cluster: Json, can_look_up: bool) -> ClusterSite:
    id_, name = cluster["id"], cluster["name"]
    survey.section = f"Cluster {name}"
    by_name = can_look_up and id_ != "local"
    return ClusterSite(survey, id_, name, survey.look_up(ClusterLookup, name, {"name": name}, id_) if by_name else id_)


def _require_connected(cluster: Json) -> None:
    ready, connected = (condition(cluster.get("conditions"), each) for each in ("Ready", "Connected"))
    if ready.get("status") != "True" or connected.get("status") == "False":
        raise Skip(f"the cluster is not connected (its state is {progress(cluster)})")


def _is_built_in(project: Json, role: str) -> bool:
    return bool(dig(project, "labels", f"authz.management.cattle.io/{role}-project") == "true")


def _read_projects(site: ClusterSite, projects: list[Json]) -> None:
    survey, names = site.survey, Counter(each["name"] for each in projects)
    for live in projects:
        id_, name = live["id"], live["name"]
        identity = {"cluster_id": site.reference, "name": name}
        with survey.considering(f"project {site.name}/{name}"):
            if _is_built_in(live, "system") or _is_built_in(live, "default"):
                if names[name] == 1:
                    site.projects[id_] = survey.look_up(ProjectLookup, site.pulumi_name(name), identity, id_)
                raise Skip(RANCHERS_OWN)
            place = (site.name, "project", name)
            args = {
                **identity,
                "description": survey.free_text(live.get("description"), *place, "description"),
                **wired(Project, live, *_QUOTAS),
                **users_metadata(survey, live, *place),
            }
            site.projects[id_] = Reference(survey.adopt(Project, site.pulumi_name(name), args), "id", id_)


def _read_namespaces(site: ClusterSite, system_names: set[str]) -> None:
    for live in site.objects("v1", "namespaces"):
        name, project_id = live["metadata"]["name"], project_of(live)
        with site.survey.considering(f"namespace {site.name}/{name}"):
            says_so = dig(live, "metadata", "annotations", "management.cattle.io/system-namespace") == "true"
            if says_so or name in system_names or _SYSTEM_NAMESPACE.fullmatch(name):
                raise Skip(RANCHERS_OWN)
            in_project = project_id.startswith(f"{site.id}:")  # An imported cluster may bring another Rancher's ids.
            args = {
                **({"project_id": site.projects.get(project_id, project_id)} if in_project else {}),
                **({} if in_project else {"cluster_id": site.reference}),
                "name": name,
                **users_metadata(site.survey, live["metadata"], site.name, "namespace", name),
            }
            site.namespaces[name] = Reference(site.survey.adopt(Namespace, site.pulumi_name(name), args), "name", name)
