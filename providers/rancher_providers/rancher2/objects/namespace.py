"""Namespaces. They are made through Kubernetes, not `/v3`, so that Rancher never deletes them with their project."""

import json
from collections.abc import Iterable

from ...errors import InputError
from ...lifecycle import ownership
from ...lifecycle.caching import cached
from ...lifecycle.edits import Edit, wire_value
from ...lifecycle.object_kind import Removal
from ...lifecycle.operation import Operation
from ...schema.fields import RESOURCE_NAME, UNKNOWN
from ...schema.trees import Json, dig, patched
from ...sdk.fields import Nested, Str, arg
from ..api.described import DescribedKubeKind, check_description, description_arg
from ..api.formats import CLUSTER_ID, DNS_LABEL, PROJECT_ID
from ..api.kube import KubeObject, changes_cluster, cluster_of, is_in_cluster
from .namespace_quota import OWN_QUOTA, NamespaceQuota, default_quota, json_note
from .project import CONTAINER_LIMITS, QUOTA, ContainerLimits, ResourceQuota, existing_project, in_project, project_of

_LIMITS = {
    "resource_quota": OWN_QUOTA,
    "container_default_resource_limit": "field.cattle.io/containerDefaultResourceLimit",
}
"""The annotation that holds each as JSON. Rancher fills in the keys that we leave out from the project's defaults."""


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
    description: Str = description_arg()
    resource_quota: Nested[ResourceQuota] = arg(
        QUOTA, "Its own values for keys of the project's default quota.", default=None
    )
    container_default_resource_limit: Nested[ContainerLimits] = arg(
        CONTAINER_LIMITS, "For containers that set none; other keys come from the project.", default=None
    )

    @classmethod
    def validate(cls, args: Json) -> None:
        check_place(args)
        check_description(args)
        if "resource_quota" in args and "project_id" not in args:
            raise InputError("`resource_quota` is a share of a project's quota; give `project_id` too.")


def check_place(args: Json, remedy: str = "leave `cluster_id` out") -> None:
    project_id, cluster_id = args.get("project_id"), args.get("cluster_id")
    if not project_id and not cluster_id:
        raise InputError("give `project_id` or `cluster_id`.")
    both_known = project_id and cluster_id and UNKNOWN not in (project_id, cluster_id)
    if both_known and cluster_of({"project_id": project_id}) != cluster_id:
        raise InputError(f"`project_id` is in another cluster than `cluster_id`; {remedy}.")


def refuse_while_occupied(op: Operation, cluster_id: str, name: str) -> None:
    def is_inside(args: Json) -> bool:
        namespace = args.get("namespace") or args.get("workspace") or dig(args, "manifest", "metadata", "namespace")
        return namespace == name and is_in_cluster({"cluster_id": "local"} if "workspace" in args else args, cluster_id)

    ownership.refuse_while_needed(op, is_inside)


class _Namespace(DescribedKubeKind, resource=Namespace):
    api_version, kind, plural = "v1", "Namespace", "namespaces"
    creates_first = True

    def cluster_id(self) -> str:
        return self.stored.get("cluster_id") or super().cluster_id()  # An ignored `project_id` may be empty.

    def manifest(self) -> Json:
        self._check_project()
        placed = patched(super().manifest(), in_project(self.declared.get("project_id")))
        manifest: Json = patched(placed, _limits(_LIMITS, self.declared))
        return manifest

    def update(self, live: Json, edit: Edit) -> Json:
        if edit.names & {"project_id", "resource_quota"}:
            self._check_project()
        if "project_id" in edit.names:
            live = self.merge(live, in_project(edit.after.get("project_id")))
        if limits := edit.names & _LIMITS.keys():
            live = self.merge(live, _limits(limits, self._with_whole_share(edit.after)))
        return super().update(live, edit)

    def delete(self, live: Json) -> Removal | None:
        refuse_while_occupied(self.op, self.cluster_id(), live["metadata"]["name"])
        return super().delete(live)

    def observe(self, live: Json) -> Json:
        place = {"name": live["metadata"]["name"], "cluster_id": self.cluster_id(), "project_id": project_of(live)}
        limits = {
            name: Namespace.arguments[name].format.from_wire(json_note(live, key)) for name, key in _LIMITS.items()
        }
        return super().observe(live) | place | limits

    def pending(self, live: Json) -> str | None:
        if dig(live, "status", "phase") != "Active":
            return "the namespace to be active"
        return self._quota.pending(live)

    @cached
    def _quota(self) -> NamespaceQuota:
        return NamespaceQuota(self.kube)

    def _with_whole_share(self, args: Json) -> Json:
        """Rancher adds up the annotations, and fills a gap in one only if the quota in force has to change."""
        default = default_quota(self._quota.project(args["project_id"])) if args.get("project_id") else {}
        return args | {"resource_quota": patched(default, args.get("resource_quota") or {})} if default else args

    def _check_project(self) -> None:
        """Kubernetes would accept any annotation, and Rancher ignores a key that the project does not limit."""
        if not (project_id := self.declared.get("project_id")):
            return
        limited = default_quota(self._quota.project(project_id) or existing_project(self.api, project_id))
        if stray := sorted(self.declared.get("resource_quota", {}).keys() - limited.keys()):
            raise InputError(f"`resource_quota` has {stray[0]!r}, which the project does not limit; add it there.")


def _limits(names: Iterable[str], args: Json) -> Json:
    values = {_LIMITS[name]: wire_value(Namespace.arguments[name], args) for name in names}
    return {"metadata": {"annotations": {key: value and json.dumps(value) for key, value in values.items()}}}
