"""The plain Kubernetes API of one cluster: `/api`, `/apis` and `/version`."""

from __future__ import annotations

from rancher_sim.rancher2 import listing
from rancher_sim.rancher2.call import Call
from rancher_sim.rancher2.errors import ApiError
from rancher_sim.rancher2.kinds import Kind
from rancher_sim.rancher2.objects import dig, merge_patch, name_of, namespace_of, section
from rancher_sim.rancher2.store import Store
from rancher_sim.rancher2.validation import check_structure
from rancher_sim.rancher2.world import KUBERNETES_BUILD
from rancher_sim.web import Json, Request, Response

MERGE_PATCH, STRATEGIC_PATCH = "application/merge-patch+json", "application/strategic-merge-patch+json"
VERBS = {"GET": "get", "POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}


def handle(call: Call, store: Store, path: str) -> Response:
    try:
        match path.split("/"):
            case ["version"]:
                return Response.json(KUBERNETES_BUILD)
            case ["api"]:
                return Response.json({"kind": "APIVersions", "versions": ["v1"]})
            case ["apis"]:
                groups = sorted({kind.group for kind in store.kinds.values()} - {""})
                described = [_group(store, group) for group in groups]
                return Response.json({"kind": "APIGroupList", "apiVersion": "v1", "groups": described})
            case ["apis", group]:
                return Response.json({"kind": "APIGroup", "apiVersion": "v1", **_group(store, group)})
            case ["api", version, *rest]:
                return _handle_group(call, store, "", version, rest)
            case ["apis", group, version, *rest]:
                return _handle_group(call, store, group, version, rest)
        raise _no_such_resource()
    except ApiError as error:
        return error.as_kubernetes()


def patched(kind: Kind, obj: Json, patch: Json, content_type: str) -> Json:
    """A strategic merge, which CRDs refuse, is treated as a plain one."""
    accepted = (MERGE_PATCH,) if kind.custom else (MERGE_PATCH, STRATEGIC_PATCH)
    if content_type not in accepted:
        message = f"the body of the request was in an unknown format - accepted media types include: {MERGE_PATCH}"
        raise ApiError(415, "UnsupportedMediaType", message)
    result: Json = merge_patch(obj, patch)
    return result


def place(kind: Kind, body: Json, name: str, namespace: str) -> Json:
    """`body`, which must agree with the name and namespace in the URL, or takes them from there."""
    check_structure(kind, body)
    for key, wanted in (("name", name), ("namespace", namespace)):
        if wanted and dig(body, "metadata", key) not in (None, "", wanted):
            raise ApiError(400, "BadRequest", f"the {key} of the object does not match the {key} on the URL")
        if wanted:
            section(body, "metadata")[key] = wanted
    return body


def content_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip()


def _handle_group(call: Call, store: Store, group: str, version: str, rest: list[str]) -> Response:
    served = {kind.plural: kind for kind in store.kinds.values() if kind.group == group and version in kind.versions}
    api_version = f"{group}/{version}".lstrip("/")
    if served and not rest:
        resources = [_describe(kind) for kind in served.values()]
        return Response.json(
            {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": api_version, "resources": resources}
        )
    is_built_in = any(not kind.custom for kind in served.values())
    namespace = ""
    if len(rest) > 2 and rest[0] == "namespaces":
        _, namespace, *rest = rest
    kind = served.get(rest[0]) if len(rest) in (1, 2) else None
    name = "".join(rest[1:])
    if kind is None and not is_built_in:
        return Response.text("404 page not found\n", 404)  # As a proxy might, which proves nothing.
    if kind is None or (namespace and not kind.namespaced) or (name and kind.namespaced and not namespace):
        raise _no_such_resource()
    if call.request.method == "GET" and not name:
        return Response.json(_list(call, store, kind, namespace, api_version))
    status, obj = _apply(call, store, kind, name, namespace)
    return Response.json(obj | {"apiVersion": api_version} if "uid" in obj["metadata"] else obj, status)


def _list(call: Call, store: Store, kind: Kind, namespace: str, api_version: str) -> Json:
    call.caller.require("list", store, kind, namespace=namespace)
    items, token = listing.page(call.request, listing.selected(call.request, store.select(kind, namespace or None)))
    # Only CRDs repeat the kind in each item.
    repeated = () if kind.custom else ("apiVersion", "kind")
    return {
        "kind": f"{kind.name}List",
        "apiVersion": api_version,
        "metadata": {"resourceVersion": str(store.revision), **({"continue": token} if token else {})},
        "items": [{key: value for key, value in item.items() if key not in repeated} for item in items],
    }


def _apply(call: Call, store: Store, kind: Kind, name: str, namespace: str) -> tuple[int, Json]:
    request, user = call.request, call.caller.id
    if request.method not in VERBS or (request.method == "POST") == bool(name) or (kind.namespaced and not namespace):
        raise ApiError(405, "MethodNotAllowed", "the server does not allow this method on the requested resource")
    call.caller.require(VERBS[request.method], store, kind, name, namespace)
    dry_run = "dryRun" in request.query
    match request.method:
        case "POST":
            body = _typed(kind, place(kind, _body(request), "", namespace))
            return 201, store.create(kind, body, user, dry_run=dry_run)
        case "PUT":
            body = _typed(kind, place(kind, _body(request), name, namespace))
            if kind.custom and not body["metadata"].get("resourceVersion"):
                store.get(kind, name, namespace)
                raise ApiError(422, "Invalid", "metadata.resourceVersion: must be specified for an update")
            return 200, store.update(kind, body, user, dry_run=dry_run)
        case "PATCH":
            body = patched(kind, store.get(kind, name, namespace), _body(request), content_type(request))
            return 200, store.update(kind, place(kind, body, name, namespace), user, dry_run=dry_run)
        case "DELETE" if not dry_run:
            return 200, _delete(store, kind, store.get(kind, name, namespace), _body(request), user)
    return 200, store.get(kind, name, namespace)


def _delete(store: Store, kind: Kind, obj: Json, options: Json, user: str) -> Json:
    for key, wanted in (options.get("preconditions") or {}).items():
        if wanted and wanted != obj["metadata"].get(key):
            raise ApiError(409, "Conflict", f"Precondition failed: the object's {key} is not {wanted}")
    details = {"name": name_of(obj), "kind": kind.plural, "uid": obj["metadata"]["uid"]}
    gone = {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Success", "details": details}
    return store.delete(kind, name_of(obj), namespace_of(obj), user) or gone


def _body(request: Request) -> Json:
    try:
        return request.json()
    except ValueError as error:
        raise ApiError(400, "BadRequest", f"couldn't decode the body: {error}") from None


def _typed(kind: Kind, body: Json) -> Json:
    """Built-in kinds take their type from the URL; the objects of a CRD must state it."""
    if body.get("kind", None if kind.custom else kind.name) != kind.name or (kind.custom and "apiVersion" not in body):
        raise ApiError(400, "BadRequest", f"the body must have apiVersion {kind.api_version} and kind {kind.name}")
    return body


def _group(store: Store, group: str) -> Json:
    names = dict.fromkeys(version for kind in store.kinds.values() if kind.group == group for version in kind.versions)
    if not (versions := [{"groupVersion": f"{group}/{version}", "version": version} for version in names]):
        raise _no_such_resource()
    return {"name": group, "versions": versions, "preferredVersion": versions[0]}


def _describe(kind: Kind) -> Json:
    names = {"name": kind.plural, "singularName": kind.name.lower(), "kind": kind.name}
    return {**names, "namespaced": kind.namespaced, "verbs": sorted(("list", *VERBS.values()))}


def _no_such_resource() -> ApiError:
    return ApiError(404, "NotFound", "the server could not find the requested resource")
