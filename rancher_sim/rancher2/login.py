"""Logging in with a local user's password."""

from __future__ import annotations

from rancher_sim.rancher2 import accounts, kinds
from rancher_sim.rancher2.access import Caller
from rancher_sim.rancher2.call import Call
from rancher_sim.rancher2.errors import ApiError, bad_body, not_found, parse_body, server_error
from rancher_sim.rancher2.norman import collection
from rancher_sim.rancher2.norman.users import Token
from rancher_sim.rancher2.objects import name_of
from rancher_sim.rancher2.world import World
from rancher_sim.web import Json, Request, Response


def v3_login(world: World, request: Request) -> Response:
    if world.feature("v3-public") is False:
        return page_not_found()
    if request.query.get("action") != "login":
        raise ApiError(422, "InvalidAction", f"Invalid action: {request.query.get('action')}")
    return _log_in(world, request, parse_body(request))


def v1_login(world: World, request: Request) -> Response:
    if not world.since(2, 13):
        return page_not_found()
    if (body := parse_body(request)).get("type") != "localProvider":
        raise bad_body("unknown authentication provider")
    return _log_in(world, request, body)


def providers(world: World, request: Request) -> Response:
    listed = []
    for config in world.local.select(kinds.AUTH_CONFIG):
        if config.get("enabled"):
            provider_type = config["type"].replace("Config", "Provider")
            url = f"{request.base_url}/v3-public/{provider_type}s/{name_of(config)}"
            identity = {"id": name_of(config), "type": provider_type, "baseType": "authProvider", "creatorId": None}
            listed.append({**identity, "links": {"self": url}, "actions": {"login": f"{url}?action=login"}})
    return Response.json(collection.page(request, "authProvider", listed))


def page_not_found() -> Response:
    return Response.text("404 page not found\n", 404)


def _log_in(world: World, request: Request, body: Json) -> Response:
    """A `ttl` in the body is ignored."""
    if not world.local.find(kinds.AUTH_CONFIG, "local"):
        raise server_error(not_found(kinds.AUTH_CONFIG.resource, "local").message)
    if world.feature("hide-local-auth-provider"):
        raise not_found(kinds.AUTH_CONFIG.resource, "local")
    user = accounts.find_user(world, str(body.get("username")))
    if user is None or not body.get("password") or body["password"] != world.passwords.get(name_of(user)):
        raise ApiError(401, "Unauthorized", "authentication failed")
    if user.get("enabled") is False:
        raise ApiError(403, "PermissionDenied", "Permission Denied")
    token = accounts.issue_login_token(world, name_of(user), body.get("description") or "")
    shown = Token(Call(world, request, Caller(world, token))).reveal(token)
    if world.since(2, 13):
        shown = {key: shown[key] for key in ("id", "type", "baseType", "token")}
        shown["expiresAt"] = world.clock.timestamp(accounts.expiry(token))
    return Response.json(shown, 201)
