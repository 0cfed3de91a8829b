"""Turns a `/v2-beta` request into a call on one kind."""

from rancher_sim.cattle import identity
from rancher_sim.cattle.api import access, accounts, infrastructure, listing, projects, stacks, storage, vault
from rancher_sim.cattle.api.kind import Call, Kind
from rancher_sim.cattle.errors import ApiError, invalid
from rancher_sim.cattle.store import Row
from rancher_sim.cattle.world import World
from rancher_sim.web import Request, Response

_KINDS: tuple[type[Kind], ...] = (
    accounts.Accounts,
    accounts.ApiKeys,
    accounts.Passwords,
    accounts.ExternalHandlers,
    projects.Projects,
    projects.ProjectMembers,
    projects.ProjectTemplates,
    infrastructure.RegistrationTokens,
    infrastructure.Hosts,
    infrastructure.Registries,
    infrastructure.RegistryCredentials,
    vault.Certificates,
    vault.Secrets,
    storage.Volumes,
    storage.StorageDrivers,
    stacks.Stacks,
    stacks.Services,
    stacks.Containers,
)


class Api:
    def __init__(self, world: World) -> None:
        self._world = world
        self._kinds = [kind(world) for kind in _KINDS]

    def kind_named(self, name: str) -> Kind | None:
        """Cattle takes the singular or the plural, in any case."""
        return next((kind for kind in self._kinds if name.lower() in (kind.type.lower(), kind.plural)), None)

    def handle(self, request: Request) -> Response:
        parts = [part for part in request.path.split("/") if part][1:]
        root, project_id = f"{request.base_url}/v2-beta", None
        if parts in (["token"], ["tokens"]):
            return access.token(self._world, request)
        if parts == ["token", "current"] and request.method == "DELETE":
            return access.log_out(self._world, request)
        if len(parts) > 2 and parts[0].lower() == "projects" and parts[2].lower() != "projectmembers":
            project_id, parts = parts[1], parts[2:]
            root = f"{root}/projects/{project_id}"
        caller = identity.identify(self._world, request, project_id)
        try:
            response = self._dispatch(Call(request, caller, root), parts)
        except ApiError as error:
            response = error.response()
        response.headers.update(caller.headers)
        return response

    def _dispatch(self, call: Call, parts: list[str]) -> Response:
        if not parts:
            links = {kind.plural: f"{call.root}/{kind.plural}" for kind in self._visible_kinds(call)}
            return Response.json({"id": "v2-beta", "type": "apiVersion", "links": {"self": call.root, **links}})
        match parts[0].lower(), *parts[1:]:
            case ("localauthconfig" | "localauthconfigs",):
                return access.local_auth(self._world, call)
            case ("setting" | "settings", *name) if len(name) < 2:
                return access.setting(self._world, call, name[0] if name else None)
            case ("schemas",):
                schemas = [kind.schema(call) for kind in self._visible_kinds(call)]
                return Response.json(listing.collection(call.request, "schema", schemas))
            case ("schemas", type):
                return Response.json(self._kind(call, type).schema(call))
            case (type,):
                return self._on_collection(call, self._kind(call, type))
            case (type, id):
                return self._on_resource(call, self._kind(call, type), id)
            case (type, id, link) if call.request.method == "GET":
                return self._follow_link(call, self._kind(call, type), id, link)
        raise ApiError(404)

    def _visible_kinds(self, call: Call) -> list[Kind]:
        return [kind for kind in self._kinds if kind.readers is None or call.role in kind.readers]

    def _kind(self, call: Call, name: str) -> Kind:
        kind = self.kind_named(name)
        if kind is None or kind not in self._visible_kinds(call):
            raise ApiError(404)
        return kind

    def _on_collection(self, call: Call, kind: Kind) -> Response:
        if call.request.method == "GET":
            return Response.json(kind.collection(call))
        if call.request.method != "POST" or "POST" not in kind.methods(call):
            raise ApiError(405)
        row = kind.create(call, call.accept(kind.fields))
        return Response.json(kind.show(call, row, just_created=True), 201)

    def _on_resource(self, call: Call, kind: Kind, id: str) -> Response:
        method = call.request.method
        if method == "POST" and "action" in call.request.query:
            return self._act(call, kind, kind.find(call, id), call.request.query["action"])
        if method == "POST" or method not in kind.methods(call):
            raise ApiError(405)
        row = kind.find(call, id)
        if method == "PUT":
            kind.update(call, row, call.accept(kind.fields, "u"))
        elif method == "DELETE":
            kind.delete(call, row)
        return Response.json(kind.show(call, row))

    def _act(self, call: Call, kind: Kind, row: Row, action: str) -> Response:
        if action not in kind.actions:
            raise invalid("InvalidAction", "action")
        if action not in kind.available_actions(call, row):
            raise invalid("ActionNotAvailable", "action")
        return kind.act(call, row, action) or Response.json(kind.show(call, row), 202)

    def _follow_link(self, call: Call, kind: Kind, id: str, link: str) -> Response:
        row = kind.find(call, id)
        for name, (type, field) in kind.links.items():
            if name.lower() == link.lower():
                rows = self._world.store.live(type, **{field: row.id})
                return Response.json(self._kind(call, type).collection(call, rows))
        raise ApiError(404)
