"""Projects, with their quotas."""

import contextlib
from typing import Annotated, Any, TypeAlias, TypedDict

from ...client.http import path
from ...client.sessions import Api
from ...errors import InputError, NotFound, NotYet, listing
from ...lifecycle import ownership
from ...lifecycle.edits import Edit
from ...lifecycle.object_kind import Removal, split_id
from ...lifecycle.operation import Operation
from ...lifecycle.shared_polls import Poll
from ...schema.fields import RESOURCE_NAME, UNKNOWN
from ...schema.formats import MapOf, Record
from ...schema.quantities import QUANTITY
from ...schema.trees import Json, dig
from ...schema.typed_dicts import record_of
from ...sdk.fields import Maybe, MaybeMap, Nested, Str, arg
from ..api.formats import CLUSTER_ID, DISPLAY_NAME, NORMAN_TEXT
from ..api.kube import ClusterApi, existing_cluster, kube_path
from ..api.norman import NormanKind, NormanObject, condition

PROJECT_KEY = "field.cattle.io/projectId"

_Amount: TypeAlias = Annotated[Maybe[str | float], QUANTITY]


class ContainerLimits(TypedDict, total=False):
    """The requests and limits of a container that sets none, as Kubernetes quantities."""

    requests_cpu: _Amount
    """The CPU that it requests, such as `250m`."""
    requests_memory: _Amount
    """The memory that it requests, such as `256Mi`."""
    limits_cpu: _Amount
    """The most CPU that it may use."""
    limits_memory: _Amount
    """The most memory that it may use."""


class ResourceQuota(TypedDict, total=False):
    """The most that a project or a namespace may have, as Kubernetes quantities."""

    requests_cpu: _Amount
    """The sum of its pods' CPU requests, such as `4` or `500m`."""
    requests_memory: _Amount
    """The sum of its pods' memory requests, such as `8Gi`."""
    limits_cpu: _Amount
    """The sum of its pods' CPU limits."""
    limits_memory: _Amount
    """The sum of its pods' memory limits."""
    pods: _Amount
    """Pods that have not finished."""
    services: _Amount
    """Services of any type."""
    services_node_ports: _Amount
    """Services of the type NodePort."""
    services_load_balancers: _Amount
    """Services of the type LoadBalancer."""
    replication_controllers: _Amount
    """Replication controllers."""
    secrets: _Amount
    """Secrets."""
    config_maps: _Amount
    """Config maps."""
    persistent_volume_claims: _Amount
    """Persistent volume claims."""
    requests_storage: _Amount
    """The sum of the storage that those claims request."""
    extended: Annotated[MaybeMap[str | float], MapOf(QUANTITY)]
    """Any other limit, by its name in a Kubernetes ResourceQuota."""


class _Quota(Record):
    """On the wire the keys sit under `limit`."""

    def to_wire(self, value: Any) -> Json:
        return {"limit": super().to_wire(value)}

    def from_wire(self, value: Any) -> Json:
        return super().from_wire(value.get("limit") or {})


QUOTA = record_of(ResourceQuota, _Quota)
CONTAINER_LIMITS = record_of(ContainerLimits)


class Project(NormanObject, token="rancher:Project"):
    """A project. Its id, `<cluster>:p-xxxxx`, is what `project_id` takes elsewhere."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster, which need not be connected yet.", wire="clusterId", replaces=True)
    name: Str = arg(DISPLAY_NAME, "The display name.", default=RESOURCE_NAME, wire="name")
    description: Str = arg(NORMAN_TEXT, "Free text.", default=None, wire="description")
    resource_quota: Nested[ResourceQuota] = arg(
        QUOTA, "Limits for the whole project.", default=None, wire="resourceQuota"
    )
    namespace_default_resource_quota: Nested[ResourceQuota] = arg(
        QUOTA, "Limits for each namespace, with the same keys.", default=None, wire="namespaceDefaultResourceQuota"
    )
    container_default_resource_limit: Nested[ContainerLimits] = arg(
        CONTAINER_LIMITS, "For containers that set none.", default=None, wire="containerDefaultResourceLimit"
    )

    @classmethod
    def validate(cls, args: Json) -> None:
        whole, each = args.get("resource_quota", {}), args.get("namespace_default_resource_quota", {})
        if UNKNOWN not in (whole, each) and (lone := sorted(whole.keys() ^ each.keys())):
            raise InputError(
                f"`resource_quota` and `namespace_default_resource_quota` need the same keys; give {lone[0]!r} in both."
            )


class _Project(NormanKind, resource=Project):
    collection = "projects"
    identity = ("name", "clusterId")

    @classmethod
    def arguments_for(cls, op: Operation, id_: str) -> Json:
        return {"cluster_id": split_id(id_, ("cluster_id", "p-..."), ":")["cluster_id"]}

    def check_place(self) -> None:
        existing_cluster(self.api, self.declared["cluster_id"])

    def update(self, live: Json, edit: Edit) -> Json:
        patch, quotas = edit.patch(), ("resourceQuota", "namespaceDefaultResourceQuota")
        if patch.keys() & quotas:  # Rancher checks them as a pair.
            patch = {key: {} for key in quotas} | patch
        return self.put(live, patch)

    def delete(self, live: Json) -> Removal | None:
        ownership.refuse_while_needed(self.op, lambda args: args.get("project_id") == live["id"])
        self._move_namespaces_out(live)
        return super().delete(live)

    def _move_namespaces_out(self, project: Json) -> None:
        """Rancher would delete those that were made through its own API, and leave the rest in no project."""
        kube = ClusterApi(self.api, project["clusterId"])
        cluster = self.api.get_recent(path("v3", "clusters", kube.cluster_id))
        if not cluster or not cluster.get("version"):  # It has never connected, so it has no namespaces.
            return
        kube.cluster()
        for namespace in self.api.list(
            path("v3", "cluster", kube.cluster_id, "namespaces"), {"projectId": project["id"]}
        ):
            if (
                namespace.get("projectId") == project["id"]
                and namespace.get("creatorId")
                and not self.removing(namespace)
            ):
                kube.merge(kube_path("v1", "namespaces", None, namespace["id"]), in_project(None))
                self.op.waiter.inform(f'The namespace "{namespace["id"]}" stays, in no project.')

    def poll(self, live: Json) -> Poll:
        return self.api.poll(self.url(), live["id"], {"clusterId": live["clusterId"]})

    def pending(self, live: Json) -> str | None:
        # The reply to a create says "active" before any controller has seen the project.
        return super().pending(live) if live.get("conditions") else "the project to be set up"


def project_of(namespace: Json) -> str:
    """The label is no guide: it stays after the project has been deleted."""
    return str(dig(namespace, "metadata", "annotations", PROJECT_KEY) or "")


def in_project(project_id: str | None) -> Json:
    """The patch that puts a namespace in a project, or in none. The label has no cluster prefix."""
    label = project_id.partition(":")[2] if project_id else None
    return {"metadata": {"annotations": {PROJECT_KEY: project_id or None}, "labels": {PROJECT_KEY: label}}}


def backing_namespace(project: Json) -> str:
    """The namespace of the local cluster that holds the project's bindings and secrets."""
    return str(project.get("backingNamespace") or project["id"].partition(":")[2])


def projects_in(api: Api, cluster_id: str) -> list[Json]:
    return [each for each in api.list("/v3/projects", {"clusterId": cluster_id}) if each["clusterId"] == cluster_id]


def existing_project(api: Api, project_id: str) -> Json:
    if project := api.get(path("v3", "projects", project_id)):
        return project
    known = listing(f"{each['id']} ({each['name']})" for each in projects_in(api, project_id.partition(":")[0]))
    raise NotFound(f'There is no project with the id "{project_id}"; the ids are: {known}.', status=404)


def built_in_project(api: Api, cluster_id: str, role: str) -> Json:
    """The "system" or "default" project. They go by a label, because they can be renamed."""
    for project in projects_in(api, cluster_id):
        if (project.get("labels") or {}).get(f"authz.management.cattle.io/{role}-project") == "true":
            return project
    raise NotYet(f"cluster {cluster_id} to get its {role.title()} project")


def default_project(api: Api, cluster: Json) -> Json | None:
    """None if someone has deleted it. Rancher makes it only once."""
    was_made = condition(cluster.get("conditions"), "DefaultProjectCreated").get("status") == "True"
    try:
        return built_in_project(api, cluster["id"], "default")
    except NotYet:
        if not was_made:
            raise
    built_in_project(api, cluster["id"], "system")  # It is made second, so a list that has it is not merely late.
    with contextlib.suppress(NotYet):
        return built_in_project(api, cluster["id"], "default")
    return None
