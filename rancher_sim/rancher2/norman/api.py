"""Routing under `/v3`."""

from __future__ import annotations

import re

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.call import Call
from rancher_sim.rancher2.errors import ApiError, not_allowed, parse_body
from rancher_sim.rancher2.norman import (
    auth_configs,
    clusters,
    collection,
    configuration,
    drivers,
    projects,
    roles,
    secrets,
    users,
)
from rancher_sim.rancher2.norman.fields import trimmed
from rancher_sim.rancher2.norman.resource import Actions, Resource, Scope, cluster_unavailable
from rancher_sim.web import Json, Response

RESOURCES: tuple[type[Resource], ...] = (
    configuration.Setting,
    configuration.Feature,
    configuration.PodSecurityTemplate,
    configuration.FleetWorkspace,
    drivers.NodeDriver,
    drivers.ClusterDriver,
    users.User,
    users.Token,
    users.Principal,
    roles.GlobalRole,
    roles.RoleTemplate,
    roles.GlobalBinding,
    roles.ClusterBinding,
    roles.ProjectBinding,
    auth_configs.AuthConfig,
    *auth_configs.SUBTYPES.values(),
    clusters.Cluster,
    clusters.RegistrationToken,
    clusters.Node,
    clusters.CloudCredential,
    projects.Project,
    projects.Namespace,
    secrets.Secret,
    secrets.NamespacedSecret,
    secrets.Certificate,
    secrets.NamespacedCertificate,
    secrets.DockerCredential,
    secrets.NamespacedDockerCredential,
)
_BY_NAME = {(each.scope, name.lower()): each for each in RESOURCES for name in (each.type, each.plural())}
_SCOPES: dict[str, Scope] = {"cluster": "cluster", "project": "project"}
_SCOPED_PATH = re.compile(r"(cluster|project)s?/([^/]+)(?:/(.+))?")
_API_VERSION = {"group": kinds.MANAGEMENT_GROUP, "path": "/v3", "version": "v3"}


def handle(call: Call, path: str = "") -> Response:
    scoped = _SCOPED_PATH.fullmatch(path)
    root = f"{call.request.base_url}/v3" + (f"/{scoped[1]}/{scoped[2]}" if scoped else "")
    try:
        if scoped and scoped[3]:
            if not call.world.local.find(kinds.CLUSTER, scoped[2].partition(":")[0]):
                raise cluster_unavailable()
            response = _route(call, _SCOPES[scoped[1]], scoped[2], scoped[3], root)
        else:
            response = _route(call, "management", "", path, root)
    except ApiError as error:
        response = error.as_norman()
    # This header is how a client finds the types within a cluster or a project.
    response.headers["X-Api-Schemas"] = f"{root}/schemas"
    return response


def _route(call: Call, scope: Scope, scope_id: str, path: str, root: str) -> Response:
    name, _, object_id = path.partition("/")
    if not name or name == "schemas":
        in_scope = [each(call, scope_id) for each in RESOURCES if each.scope == scope]
        if not name:
            links = {each.plural(): each.collection_url for each in in_scope} | {"self": root}
            return Response.json({"type": "apiRoot", "baseType": "apiRoot", "apiVersion": _API_VERSION, "links": links})
        if object_id:
            return Response.json(_schema(_resource(scope, object_id)(call, scope_id), root))
        schemas = [_schema(each, root) for each in in_scope]
        return Response.json({"type": "collection", "resourceType": "schema", "links": {}, "data": schemas})
    resource = _resource(scope, name)(call, scope_id)
    return _handle_object(resource, object_id) if object_id else _handle_collection(resource)


def _resource(scope: Scope, name: str) -> type[Resource]:
    if resource := _BY_NAME.get((scope, name.lower())):
        return resource
    raise ApiError(404, "NotFound", f"failed to find schema {name}")


def _handle_collection(resource: Resource) -> Response:
    request = resource.call.request
    if request.method == "POST" and "action" in request.query:
        return _act(resource, resource.collection_actions())
    if request.method not in resource.collection_methods:
        raise not_allowed(f"Method {request.method} not supported")
    if request.method == "POST":
        return Response.json(resource.create(trimmed(parse_body(request))), 201)
    items = resource.select()
    if resource.kind is not kinds.TOKEN:
        filters = {
            "id",
            "uuid",
            "state",
            "creatorId",
            *resource.extra_filters,
            *(each.name for each in resource.fields),
        }
        items = collection.filtered(request, items, filters)
    page = collection.page(request, resource.type, items)
    page["actions"] = {name: f"{resource.collection_url}?action={name}" for name in resource.collection_actions()}
    if "POST" in resource.collection_methods:
        page["createTypes"] = {resource.type: resource.collection_url}
    return Response.json(page)


def _handle_object(resource: Resource, object_id: str) -> Response:
    request = resource.call.request
    if request.method == "POST" and "action" in request.query:
        return _act(resource, resource.actions(resource.load(object_id)))
    if request.method not in resource.resource_methods:
        raise not_allowed(f"Method {request.method} not supported")
    if request.method == "PUT":
        return Response.json(resource.update(object_id, trimmed(parse_body(request))))
    if request.method == "DELETE":
        remaining = resource.delete(object_id)
        return Response.json(remaining) if remaining else Response(204)
    return Response.json(resource.read(object_id))


def _act(resource: Resource, actions: Actions) -> Response:
    request = resource.call.request
    if (name := request.query["action"]) not in actions:
        raise ApiError(422, "InvalidAction", f"Invalid action: {name}")
    return actions[name](parse_body(request))


def _schema(resource: Resource, root: str) -> Json:
    fields = {
        field.name: {"create": not field.computed, "update": not (field.computed or field.fixed)}
        | ({"required": True} if field.required else {})
        for field in resource.fields
    }
    return {
        "id": resource.type,
        "type": "schema",
        "baseType": "schema",
        "pluralName": resource.plural(),
        "version": _API_VERSION,
        "links": {"self": f"{root}/schemas/{resource.type}", "collection": resource.collection_url},
        "collectionMethods": resource.collection_methods,
        "resourceMethods": resource.resource_methods,
        "resourceFields": fields | resource.hidden_fields,
    }
