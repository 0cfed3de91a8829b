"""Reading Fleet: its workspaces, cluster groups and repositories."""

import rancher_components as rancher
from rancher_providers.lifecycle.object_kind import ObjectKind
from rancher_providers.rancher2.clusters.workspaces import DEFAULT_WORKSPACE
from rancher_providers.schema.trees import Json

from ..arguments import peoples_keys
from ..reader import Candidate
from ..survey import RANCHERS_OWN
from .base import KubeReader, NormanReader, namespace_of
from .contents import OF_SOFTWARE, is_of_software

_API_VERSION = "fleet.cattle.io/v1alpha1"


class Workspaces(NormanReader):
    resource, noun, collection = rancher.ApiObject, "workspace", "fleetworkspaces"
    protects = needs_admin = True

    def identity(self, live: Json) -> Json:
        return {"type": "fleetWorkspace", "body": {"name": live["id"]}}

    def why_not(self, live: Json) -> str:
        return RANCHERS_OWN if live["id"] in (DEFAULT_WORKSPACE, "fleet-local") else ""

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        return {}


class _InWorkspace(KubeReader):
    api_version = _API_VERSION

    def why_not(self, live: Json) -> str:
        return OF_SOFTWARE if is_of_software(live) else ""

    def pulumi_name(self, live: Json) -> str:
        return self.name_of(live) if namespace_of(live) == DEFAULT_WORKSPACE else super().pulumi_name(live)


class ClusterGroups(_InWorkspace):
    resource, noun, plural = rancher.Manifest, "cluster group", "clustergroups"

    def identity(self, live: Json) -> Json:
        labels = {"labels": labels} if (labels := peoples_keys(live["metadata"].get("labels"))) else {}
        metadata = {"namespace": namespace_of(live), "name": self.name_of(live), **labels}
        manifest = {"apiVersion": _API_VERSION, "kind": "ClusterGroup", "metadata": metadata, "spec": live.get("spec")}
        return {"cluster_id": self.site.id, "manifest": {key: value for key, value in manifest.items() if value}}

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        return {}


class GitRepos(_InWorkspace):
    resource, noun, plural = rancher.GitRepo, "git repo", "gitrepos"
    protects = True

    def identity(self, live: Json) -> Json:
        workspace = {} if namespace_of(live) == DEFAULT_WORKSPACE else {"workspace": namespace_of(live)}
        return workspace | {"name": self.name_of(live)}

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        """Fleet prefers a revision to a branch, and the UI saves both."""
        args = super().arguments(kind, candidate)
        return args | ({"branch": None} if "revision" in args else {})
