"""Projects, with their quotas."""

from typing import Any

from ...client.http import path
from ...client.sessions import Api
from ...errors import InputError, NotFound, NotYet, listing
from ...schema.formats import Format, MapOf, Record
from ...schema.trees import Json, is_empty
from ...schema.fields import RESOURCE_NAME, UNKNOWN
from ...sdk.fields import AnyMap, Str, arg
from ..api.formats import CLUSTER_ID, DISPLAY_NAME, NORMAN_TEXT, QUANTITY
from ..api.kube import existing_cluster
from ..api.norman import NormanKind, NormanObject

_COMPUTE = ("requests_cpu", "requests_memory", "limits_cpu", "limits_memory")
_COUNTS = (
    *("pods", "services", "services_node_ports", "services_load_balancers", "replication_controllers"),
    *("secrets", "config_maps", "persistent_volume_claims", "requests_storage"),
)


class Quota(Record):
    """On the wire the keys sit under `limit`."""

    def __init__(self) -> None:
        members: dict[str, Format] = dict.fromkeys((*_COMPUTE, *_COUNTS), QUANTITY)
        super().__init__({**members, "extended": MapOf(QUANTITY)})

    def to_wire(self, value: Any) -> Json:
        return {"limit": super().to_wire(value)}

    def from_wire(self, value: Any) -> Json:
        return super().from_wire(value.get("limit") or {})


QUOTA = Quota()
CONTAINER_LIMITS = Record(dict.fromkeys(_COMPUTE, QUANTITY))


class Project(NormanObject, token="rancher:Project"):
    """A project. Its id, `<cluster>:p-xxxxx`, is what `project_id` takes elsewhere."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster, which need not be connected yet.", wire="clusterId", replaces=True)
    name: Str = arg(DISPLAY_NAME, "The display name.", default=RESOURCE_NAME, wire="name")
    description: Str = arg(NORMAN_TEXT, "Free text.", default=None, wire="description")
    resource_quota: AnyMap = arg(QUOTA, "Limits for the whole project.", default=None, wire="resourceQuota")
    namespace_default_resource_quota: AnyMap = arg(
        QUOTA, "Limits for each namespace, with the same keys.", default=None, wire="namespaceDefaultResourceQuota"
    )
    container_default_resource_limit: AnyMap = arg(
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

    def create(self) -> Json:
        try:
            return super().create()
        except NotFound:
            existing_cluster(self.api, self.declared["cluster_id"])  # Has the better message.
            raise

    def patch(self, changed: Any) -> Json:
        quotas = {"resource_quota", "namespace_default_resource_quota"}
        names = set(changed) | (quotas if quotas & set(changed) else set())  # Rancher checks them as a pair.
        patch = super().patch(names)
        for name in names & quotas:
            if is_empty(self.declared.get(name)):
                patch[str(Project.arguments[name].wire)] = None
        return patch

    def pending(self, live: Json) -> str | None:
        # The reply to a create says "active" before any controller has seen the project.
        return super().pending(live) if live.get("conditions") else "the project to be set up"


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
