"""Steve, the `/v1` API of one cluster: Kubernetes objects with links and a state added, and the chart actions."""

from __future__ import annotations

from rancher_sim.rancher2 import kinds, kubernetes, listing
from rancher_sim.rancher2.call import Call
from rancher_sim.rancher2.charts import helm, repositories
from rancher_sim.rancher2.charts.releases import RELEASE_SECRET_TYPE, decode_release
from rancher_sim.rancher2.controllers.registration import revealed_status
from rancher_sim.rancher2.errors import ApiError, not_allowed, parse_body, server_error
from rancher_sim.rancher2.kinds import Kind
from rancher_sim.rancher2.objects import clone, dig, id_of, name_of, namespace_of, section
from rancher_sim.rancher2.store import Store
from rancher_sim.rancher2.summary import summarize
from rancher_sim.web import Json, Response

_ALL_METHODS = tuple(kubernetes.VERBS)
_MANAGEMENT_METHODS = {
    kinds.TOKEN: (),
    kinds.SETTING: ("GET", "POST", "PUT", "PATCH"),
    kinds.FEATURE: ("GET", "PUT", "PATCH"),
    **dict.fromkeys((kinds.PROJECT, kinds.GLOBAL_ROLE, *kinds.BINDINGS, kinds.USER), _ALL_METHODS),
    **dict.fromkeys((kinds.POD_SECURITY_TEMPLATE, kinds.FLEET_WORKSPACE), _ALL_METHODS),
    **dict.fromkeys((kinds.PROXY_CONFIG, kinds.OIDC_CLIENT), _ALL_METHODS),
}
_ACTIONS = {kinds.CLUSTER_REPO: ("install", "upgrade"), kinds.APP: ("uninstall",)}


class Steve:
    def __init__(self, call: Call, store: Store) -> None:
        self.call, self.request, self.world, self.store = call, call.request, call.world, store
        # For the local cluster the proxy's prefix is stripped, so its links come back without it.
        prefix = "" if store is call.world.local else f"/k8s/clusters/{store.cluster_id}"
        self.cluster_url = call.request.base_url + prefix
        self.root = f"{self.cluster_url}/v1"

    def handle(self, path: str) -> Response:
        try:
            response = self._route(*path.split("/"))
        except ApiError as error:
            response = error.as_steve()
        response.headers["X-Api-Schemas"] = f"{self.root}/schemas"
        return response

    def _route(self, type_name: str, *rest: str) -> Response:
        served = self.store.kinds.values()
        if not type_name:
            links = {kind.steve_plural: self._collection_url(kind) for kind in served}
            return Response.json({"id": "v1", "type": "apiRoot", "links": links | {"self": self.root}})
        if type_name == "schemas" and not rest:
            schemas = [self._schema(kind) for kind in served]
            return Response.json({"type": "collection", "resourceType": "schema", "links": {}, "data": schemas})
        kind = next((kind for kind in served if type_name.lower() in (kind.steve_type, kind.steve_plural)), None)
        if kind is None:
            return Response(404)
        namespace, name, link = (*(() if kind.namespaced else ("",)), *rest, "", "", "")[:3]
        if "action" in self.request.query and self.request.method == "POST":
            return self._act(kind, self._load(kind, name, namespace), self.request.query["action"])
        if self.request.method not in self._methods(kind):
            raise ApiError(403, "Forbidden", f"Method {self.request.method} not supported")
        if self.request.method != "GET":
            return self._write(kind, name, namespace)
        if not name:
            return Response.json(self._list(kind, namespace))
        obj, link = self._load(kind, name, namespace), link or self.request.query.get("link", "")
        return self._follow(kind, obj, link) if link else Response.json(self._show(kind, obj))

    def _load(self, kind: Kind, name: str, namespace: str) -> Json:
        self.call.caller.require("get", self.store, kind, name, namespace)
        return self.store.get(kind, name, namespace)

    def _list(self, kind: Kind, namespace: str) -> Json:
        visible = self.call.caller.visible(self.store, kind, self.store.select(kind, namespace or None))
        matching = listing.selected(self.request, visible)
        items, token = listing.page(self.request, matching)
        page = {
            "type": "collection",
            "resourceType": kind.steve_type,
            "links": {"self": self._collection_url(kind)},
            "createTypes": {kind.steve_type: self._collection_url(kind)},
            "actions": {},
            "revision": str(self.store.revision),
            "count": len(matching),
            "data": [self._show(kind, obj) for obj in items],
        }
        if token:
            following = self.request.url_with(**{"continue": token})
            page |= {
                "continue": token,
                "pagination": {"partial": True, "first": self._collection_url(kind), "next": following},
            }
        return page

    def _write(self, kind: Kind, name: str, namespace: str) -> Response:
        method, user = self.request.method, self.call.caller.id
        if (method == "POST") == bool(name):
            raise not_allowed(f"Method {method} not supported")
        body = kubernetes.place(kind, parse_body(self.request), name, namespace) if method != "DELETE" else {}
        self.call.caller.require(kubernetes.VERBS[method], self.store, kind, name, namespace or namespace_of(body))
        if method == "DELETE":
            remaining = self.store.delete(kind, name, namespace, user)
            return Response.json(self._show(kind, remaining)) if remaining else Response(204)
        if method == "POST":
            if kind.namespaced and not namespace_of(body):
                raise ApiError(422, "InvalidBodyContent", "metadata.namespace is required")
            created = self.store.create(kind, _unwrap(kind, body, own_type="type"), user)
            return Response.json(self._show(kind, created), 201)
        if method == "PATCH":
            sent = kubernetes.content_type(self.request) if self.world.since(2, 14) else kubernetes.STRATEGIC_PATCH
            body = kubernetes.patched(kind, self.store.get(kind, name, namespace), body, sent)
        elif dig(body, "metadata", "resourceVersion"):
            body = _unwrap(kind, body, own_type="_type")
        else:
            raise server_error("metadata.resourceVersion is required for update")
        return Response.json(self._show(kind, self.store.update(kind, body, user)))

    def _act(self, kind: Kind, obj: Json, action: str) -> Response:
        if action not in _ACTIONS.get(kind, ()):
            raise ApiError(422, "InvalidAction", f"Invalid action: {action}")
        if not self.request.body:
            raise server_error("EOF")
        body = parse_body(self.request)
        namespace = namespace_of(obj) or body.get("namespace") or "default"
        self.call.caller.require("create", self.store, kinds.APP, namespace=namespace)
        if action == "uninstall":
            return Response.json(helm.uninstall(self.store, obj, body).output(), 201)
        return Response.json(helm.Deployment(self.store, obj, action, body).operation.output(), 201)

    def _follow(self, kind: Kind, obj: Json, link: str) -> Response:
        if (kind, link) == (kinds.CLUSTER_REPO, "index"):
            url = f"{self._collection_url(kind)}/{name_of(obj)}"
            return Response.json(repositories.index(self.world, obj, url, self.request.query))
        if (kind, link) == (kinds.CLUSTER_REPO, "info"):
            return Response.json(repositories.chart_info(self.world, obj, self.request.query))
        if (kind, link) == (kinds.OPERATION, "logs") and dig(obj, "status", "podCreated"):
            return Response.text("".join(f"{line}\n" for line in self.world.logs[obj["metadata"]["uid"]]))
        raise ApiError(404, "NotFound", f"link {link} not found")

    def _show(self, kind: Kind, stored: Json) -> Json:
        obj, url = clone(stored), f"{self._collection_url(kind)}/{id_of(stored, '/')}"
        if "type" in obj:
            obj["_type"] = obj["type"]
        obj.update(id=id_of(obj, "/"), type=kind.steve_type, links=self._links(kind, obj, url))
        if kind in _ACTIONS:
            obj["actions"] = {action: f"{url}?action={action}" for action in _ACTIONS[kind]}
        summary = summarize(stored, self.world.clock.now())
        state = {"error": summary.error, "transitioning": summary.transitioning, "message": summary.message}
        name = dig(obj, "status", "summary", "state") if kind is kinds.APP else None
        obj["metadata"].update(
            state={"name": name or summary.state, **state}, fields=[name_of(obj)], relationships=None
        )
        for condition in dig(obj, "status", "conditions") or []:
            condition.update(error=False, transitioning=condition.get("status") == "Unknown")
        if kind is kinds.OPERATION:
            _describe_operation(obj)
        elif kind is kinds.SETTING:
            obj["value"] = self.world.setting(name_of(obj))
        elif kind is kinds.REGISTRATION_TOKEN:
            obj["status"] = revealed_status(self.world, stored)
        elif obj.get("_type") == RELEASE_SECRET_TYPE:
            wanted = self.request.query.get("includeHelmData") == "true"
            obj["data"] = {"release": decode_release(stored)} if wanted else {}
        return obj

    def _links(self, kind: Kind, obj: Json, url: str) -> Json:
        links = dict.fromkeys(("self", "update", "patch", "remove"), url)
        group = f"apis/{kind.api_version}" if kind.group else "api/v1"
        scope = f"/namespaces/{namespace_of(obj)}" if kind.namespaced else ""
        links["view"] = f"{self.cluster_url}/{group}{scope}/{kind.plural}/{name_of(obj)}"
        if kind is kinds.CLUSTER_REPO:
            links |= {link: f"{url}?link={link}" for link in ("index", "info")}
        if kind is kinds.OPERATION and dig(obj, "status", "podCreated"):
            links["logs"] = f"{url}/logs"
        return links

    def _methods(self, kind: Kind) -> tuple[str, ...]:
        if kind.group != kinds.MANAGEMENT_GROUP:
            return _ALL_METHODS
        if kind is kinds.USER and not self.world.since(2, 9):
            return ("GET",)
        return _MANAGEMENT_METHODS.get(kind, ("GET",))

    def _collection_url(self, kind: Kind) -> str:
        return f"{self.root}/{kind.steve_plural}"

    def _schema(self, kind: Kind) -> Json:
        methods = self._methods(kind)
        return {
            "id": kind.steve_type,
            "type": "schema",
            "pluralName": kind.steve_plural,
            "links": {"self": f"{self.root}/schemas/{kind.steve_type}", "collection": self._collection_url(kind)},
            "collectionMethods": [method for method in methods if method in ("GET", "POST")],
            "resourceMethods": [method for method in methods if method != "POST"],
        }


def _describe_operation(obj: Json) -> None:
    metadata, state = obj["metadata"], obj["metadata"]["state"]
    unobserved = f"Operation generation is {metadata['generation']}, but latest observed generation is 0"
    state["message"] = state["message"].strip() or (unobserved if state["transitioning"] else "Resource is current")
    role = {"fromType": "rbac.authorization.k8s.io.clusterrole", "state": "active", "message": "Resource is current"}
    metadata["relationships"] = [
        role | {"fromId": owner["name"], "rel": "owner"} for owner in metadata.get("ownerReferences", [])
    ]
    for condition in dig(obj, "status", "conditions") or []:
        condition["error"] = (condition["type"], condition["status"]) == ("Stalled", "True")


def _unwrap(kind: Kind, body: Json, own_type: str) -> Json:
    """`body` without what Steve adds. An object's own type is read from `type` by POST, but from `_type` by PUT."""
    obj = {key: value for key, value in body.items() if key not in ("id", "type", "_type", "links", "actions")}
    if kind is kinds.SECRET:
        obj["type"] = body.get(own_type)
    for added in ("state", "fields", "relationships"):
        section(obj, "metadata").pop(added, None)
    return obj
