"""Projects and namespaces."""

from __future__ import annotations

from rancher_sim.rancher2 import kinds, quota
from rancher_sim.rancher2.errors import ApiError, missing, not_allowed, not_found, server_error
from rancher_sim.rancher2.norman.fields import Field, Struct
from rancher_sim.rancher2.norman.resource import Actions, InCluster, Resource, check_dns_label
from rancher_sim.rancher2.objects import (
    PROJECT_ID,
    annotate,
    annotations_of,
    clone,
    dig,
    id_of,
    labels_of,
    name_of,
    namespace_of,
)
from rancher_sim.rancher2.summary import NAMESPACE_STATUS
from rancher_sim.rancher2.world import built_in_project_label
from rancher_sim.web import Json, Response

_LIMIT = Struct("resourceQuotaLimit", dict.fromkeys((*quota.LIMIT_KEYS, "extended")))
_PROJECT_QUOTA = Struct("projectResourceQuota", {"limit": _LIMIT, "usedLimit": _LIMIT})
_NAMESPACE_QUOTA = Field("resourceQuota", "@", Struct("namespaceResourceQuota", {"limit": _LIMIT}))
_CONTAINER_LIMIT = Struct("containerResourceLimit", dict.fromkeys(quota.CONTAINER_KEYS))
_UNPOPULATED = (
    '{"conditions": [{"type": "InitialRolesPopulated", "status": "Unknown", "message": "Populating initial roles"}]}'
)


class Project(Resource):
    type, kind, prefix, stateful = "project", kinds.PROJECT, "p-", True
    fields = (
        Field("name", "spec.displayName", required=True),
        Field("clusterId", "spec.clusterName", required=True, fixed=True),
        Field("description", "spec.description"),
        Field("resourceQuota", "spec.resourceQuota", _PROJECT_QUOTA),
        Field("namespaceDefaultResourceQuota", "spec.namespaceDefaultResourceQuota", _NAMESPACE_QUOTA.type),
        Field("containerDefaultResourceLimit", "spec.containerDefaultResourceLimit", _CONTAINER_LIMIT),
        Field("backingNamespace", "status.backingNamespace", computed=True),
        Field("conditions", "status.conditions", computed=True),
    )

    def prepare(self, obj: Json, body: Json, old: Json | None) -> None:
        obj["metadata"]["namespace"] = obj["spec"]["clusterName"]
        # Rancher looks for the pair in the request, not in the merged result.
        _require_together(body.get("resourceQuota"), body.get("namespaceDefaultResourceQuota"))
        total = quota.amounts(dig(obj, "spec", "resourceQuota", "limit"))
        default = quota.amounts(dig(obj, "spec", "namespaceDefaultResourceQuota", "limit"))
        if total.keys() != default.keys():
            field = "namespaceDefaultResourceQuota" if total.keys() - default.keys() else "resourceQuota"
            raise ApiError(422, "MissingRequired", "both quotas must limit the same resources", field)
        if keys := quota.exceeded(default, total):
            raise _too_much("namespaceDefaultResourceQuota", f"exceeds resourceQuota on fields: {keys}")
        used = quota.amounts(dig(old, "spec", "resourceQuota", "usedLimit"))
        if keys := quota.exceeded(used, total):
            raise _too_much("resourceQuota", f"is below the used limit on fields: {keys}")
        count = len(self.world.namespaces_of(id_of(old))) if old else 0
        if keys := quota.exceeded({key: each * count for key, each in default.items() if key not in used}, total):
            problem = f"exceeds project limit on fields {keys} when applied to all namespaces in a project"
            raise _too_much("namespaceDefaultResourceQuota", problem)

    def check_removal(self, obj: Json) -> None:
        if built_in_project_label("system") in labels_of(obj):
            raise not_allowed("System Project cannot be deleted")

    def present(self, obj: Json, shown: Json) -> None:
        shown["namespaceId"] = None
        for plural in ("secrets", "namespacedSecrets", "certificates", "dockerCredentials"):
            shown["links"][plural] = f"{self.call.request.base_url}/v3/project/{id_of(obj)}/{plural.lower()}"


class Namespace(InCluster):
    type, kind, scope, stateful = "namespace", kinds.NAMESPACE, "cluster", True
    fields = (
        Field("name", "metadata.name", required=True, fixed=True),
        Field("projectId", "@", fixed=True, reference=True),
        Field("description", "@"),
        _NAMESPACE_QUOTA,
        Field("containerDefaultResourceLimit", "@", _CONTAINER_LIMIT),
    )

    def prepare(self, obj: Json, body: Json, old: Json | None) -> None:
        if old is None:
            check_dns_label(name_of(obj))
            annotate(obj, {NAMESPACE_STATUS: _UNPOPULATED})
        project_id = annotations_of(obj).get(PROJECT_ID)
        if project_id and (old is None or body.get("resourceQuota")):
            self._check_quota(obj, self._project(project_id))

    def actions(self, obj: Json) -> Actions:
        return {"move": lambda body: self._move(obj, body.get("projectId"))}

    def _move(self, namespace: Json, project_id: str | None) -> Response:
        self.caller.require("update", self.store, self.kind, name_of(namespace))
        moved = clone(namespace)
        if project_id:
            if dig(project := self._project(project_id), "spec", "resourceQuota"):
                raise server_error(
                    f"can't move namespace. Project {project['spec']['displayName']} has resource quota set"
                )
            annotate(moved, {PROJECT_ID: project_id})
        else:
            annotations_of(moved).pop(PROJECT_ID, None)
        self.store.update(self.kind, moved, self.caller.id)
        return Response()

    def _project(self, project_id: str) -> Json:
        if (project := self.world.project(project_id)) is None:
            raise not_found(kinds.PROJECT.resource, project_id.rpartition(":")[2])
        self.caller.require("get", self.world.local, kinds.PROJECT, name_of(project), namespace_of(project))
        return project

    def _check_quota(self, namespace: Json, project: Json) -> None:
        total = quota.amounts(dig(project, "spec", "resourceQuota", "limit"))
        claimed = quota.amounts(dig(_NAMESPACE_QUOTA.read(namespace), "limit"))
        if not (total and claimed):
            return
        if claimed.keys() != total.keys():
            raise ApiError(422, "MissingRequired", "must limit the same resources as the project", "resourceQuota")
        others = [each for each in self.world.namespaces_of(id_of(project)) if name_of(each) != name_of(namespace)]
        if keys := quota.exceeded(quota.used_by([*others, namespace]), total):
            raise _too_much("resourceQuota", f"exceeds projectLimit on fields: {keys}")


def _require_together(total: object, default: object) -> None:
    if (total is None) != (default is None):
        raise missing("resourceQuota" if total is None else "namespaceDefaultResourceQuota")


def _too_much(field: str, message: str) -> ApiError:
    return ApiError(422, "MaxLimitExceeded", message, field)
