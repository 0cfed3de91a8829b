"""Namespaces. They are made through Kubernetes, not `/v3`, so that deleting a project never takes them along."""

from ..core.fields import RESOURCE_NAME, UNKNOWN, Str, arg
from ..core.trees import Json, dig, patched
from ..errors import InputError
from .formats import CLUSTER_ID, DNS_LABEL, PROJECT_ID
from .kube import KubeKind, KubeObject, changes_cluster, cluster_of
from .project import existing_project

PROJECT_KEY = "field.cattle.io/projectId"


class Namespace(KubeObject, token="rancher:Namespace"):
    """A namespace. Destroy deletes everything in it."""

    project_id: Str = arg(
        PROJECT_ID,
        "The project. A change within one cluster moves it in place.",
        default=None,
        replaces=changes_cluster,
    )
    cluster_id: Str = arg(
        CLUSTER_ID, "The cluster, for a namespace in no project.", default=None, replaces=changes_cluster, sticky=True
    )
    name: Str = arg(DNS_LABEL, "The namespace's name.", default=RESOURCE_NAME, replaces=True)

    @classmethod
    def validate(cls, args: Json) -> None:
        check_place(args)


def check_place(args: Json) -> None:
    project_id, cluster_id = args.get("project_id"), args.get("cluster_id")
    if not project_id and not cluster_id:
        raise InputError("give `project_id` or `cluster_id`.")
    both_known = project_id and cluster_id and UNKNOWN not in (project_id, cluster_id)
    if both_known and cluster_of({"project_id": project_id}) != cluster_id:
        raise InputError("`project_id` is in another cluster than `cluster_id`; leave `cluster_id` out.")


def project_of(namespace: Json) -> str:
    return str(dig(namespace, "metadata", "annotations", PROJECT_KEY) or "")


def in_project(project_id: str | None) -> Json:
    """The patch that puts a namespace in a project, or in none. The label has no cluster prefix."""
    label = project_id.partition(":")[2] if project_id else None
    return {"metadata": {"annotations": {PROJECT_KEY: project_id or None}, "labels": {PROJECT_KEY: label}}}


class _Namespace(KubeKind, resource=Namespace):
    api_version, kind, plural = "v1", "Namespace", "namespaces"

    def manifest(self) -> Json:
        manifest: Json = patched(super().manifest(), self._membership())
        return manifest

    def update(self, live: Json, changed: set[str]) -> Json:
        if "project_id" in changed:
            live = self.merge(live, self._membership())
        return super().update(live, changed)

    def observe(self, live: Json) -> Json:
        place = {"name": live["metadata"]["name"], "cluster_id": self.cluster_id(), "project_id": project_of(live)}
        return super().observe(live) | place

    def pending(self, live: Json) -> str | None:
        return None if dig(live, "status", "phase") == "Active" else "the namespace to be active"

    def _membership(self) -> Json:
        project_id = self.want.get("project_id")
        if project_id:
            existing_project(self.api, project_id)  # Kubernetes would accept any annotation.
        return in_project(project_id)
