"""The endpoints that are not rows: login, local authentication and settings."""

from rancher_sim.cattle import identity, settings
from rancher_sim.cattle.api import listing
from rancher_sim.cattle.api.fields import Field
from rancher_sim.cattle.api.kind import Call, body_of
from rancher_sim.cattle.errors import ApiError
from rancher_sim.cattle.world import World
from rancher_sim.web import Json, Request, Response

_LOCAL_AUTH_FIELDS = {
    "username": Field(required=True),
    "password": Field(required=True),
    "name": Field(default="admin"),
    "accessMode": Field(default="unrestricted"),
    "enabled": Field(type="boolean"),
}


def token(world: World, request: Request) -> Response:
    """Needs no credentials: GET tells whether the server is closed, POST logs in."""
    status = {"type": "token", "security": world.is_closed, "authProvider": world.settings[settings.AUTH_PROVIDER]}
    if request.method == "GET":
        return Response.json(listing.collection(request, "token", [{**status, "jwt": None}]))
    if request.method != "POST":
        raise ApiError(405)
    jwt, account = identity.log_in(world, str(body_of(request).get("code", "")))
    return Response.json({**status, "jwt": jwt, "accountId": account.id, "userType": account["kind"]}, 201)


def log_out(world: World, request: Request) -> Response:
    if not world.sessions.pop(request.headers.get("authorization", "").removeprefix("Bearer "), None):
        raise ApiError(500, "JWTNotProvided", "Request does not contain JWT cookie")
    return Response(204)


def local_auth(world: World, call: Call) -> Response:
    if call.role != "admin":
        raise ApiError(404)
    blank: Json = {"type": identity.LOCAL_AUTH, "username": "", "password": "", "name": ""}
    if call.request.method == "GET":
        current = {**blank, "enabled": world.is_closed, "accessMode": world.settings[settings.ACCESS_MODE]}
        return Response.json(listing.collection(call.request, identity.LOCAL_AUTH, [current]))
    if call.request.method != "POST":
        raise ApiError(405)
    config = call.accept(_LOCAL_AUTH_FIELDS)
    # Stored before the password is looked at, so a refused request still opens or closes the server.
    world.settings[settings.SECURITY] = "true" if config.get("enabled") else "false"
    if config.get("enabled") is None:
        world.settings[settings.AUTH_PROVIDER] = "none"
        return Response.json({**blank, "enabled": False, "accessMode": config["accessMode"]}, 201)
    if config["username"].strip():
        identity.ensure_admin_login(world, config["username"], config["password"], config["name"])
    world.settings[settings.AUTH_PROVIDER] = identity.LOCAL_AUTH
    world.settings[settings.ACCESS_MODE] = config["accessMode"]
    return Response.json(blank | config, 201)


def setting(world: World, call: Call, name: str | None) -> Response:
    method, is_admin = call.request.method, call.role == "admin"
    if method != "GET" and not is_admin:
        raise ApiError(405)
    match method, name:
        case "GET", None:  # a filter on the name is ignored
            names = [each for each in world.settings.names() if is_admin or each in settings.PUBLIC]
            data = [_show_setting(world, call, each) for each in names]
            return Response.json(listing.collection(call.request, "setting", data))
        case "POST", None:
            values = call.accept({"name": Field(required=True), "value": Field()})
            world.settings[values["name"]] = values.get("value")
            return Response.json(_show_setting(world, call, values["name"]), 201)
        case "GET", str(name):
            if not is_admin and name not in settings.PUBLIC:
                raise ApiError(404)
        case "PUT", str(name):
            world.settings[name] = call.accept({"value": Field()}, "u").get("value", world.settings[name])
        case "DELETE", str(name):
            if not world.settings.is_stored(name):
                raise ApiError(404)
            del world.settings[name]
        case _:
            raise ApiError(405)
    return Response.json(_show_setting(world, call, name))


def _show_setting(world: World, call: Call, name: str) -> Json:
    return {**world.settings.describe(name), "links": {"self": f"{call.root}/settings/{name}"}, "actions": {}}
