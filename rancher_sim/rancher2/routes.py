"""The front door: what is public, what needs a token, and which API answers."""

from __future__ import annotations

import re
from collections.abc import Callable

from rancher_sim.rancher2 import accounts, ext_tokens, kinds, login, proxy
from rancher_sim.rancher2.access import Caller
from rancher_sim.rancher2.call import Call
from rancher_sim.rancher2.controllers.registration import agent_manifest, revealed_status
from rancher_sim.rancher2.errors import ApiError
from rancher_sim.rancher2.norman import api as norman
from rancher_sim.rancher2.norman.configuration import Setting
from rancher_sim.rancher2.norman.users import Token
from rancher_sim.rancher2.objects import namespace_of
from rancher_sim.rancher2.steve import Steve
from rancher_sim.rancher2.world import World
from rancher_sim.web import Deferred, Request, Response, Router

_public: Router[Callable[..., Response]] = Router()
_private: Router[Callable[..., Response | Deferred]] = Router()

_LOCAL = "/k8s/clusters/local"
_SUBTREE = re.compile(r"/(api|apis|v3|v3-public|v1-public|k8s/clusters/[^/]+(/v1)?)")
_OTHER_CLUSTER = re.compile(r"/k8s/clusters/([^/]+)/api")
_PUBLIC_SETTINGS = ("cacerts", "first-login", "ui-banners", "ui-issues", "ui-pl", "ui-brand", "ui-default-landing")


def handle(world: World, request: Request) -> Response | Deferred:
    token = accounts.authenticate(world, request)
    answer: Response | Deferred
    try:
        if redirect := _to_subtree(world, request):
            answer = redirect
        elif found := _public.match(request):
            answer = found[0](world, request, **found[1])
        elif route := _private.match(request):
            call = Call(world, request, Caller(world, token)) if token else None
            answer = route[0](call, **route[1]) if call else _unauthorized(request)
        else:
            answer = login.page_not_found()
    except ApiError as error:
        answer = error.as_norman()
    if isinstance(answer, Response):
        answer.headers["X-Api-Cattle-Auth"] = "true" if token else "false"
    return answer


def _to_subtree(world: World, request: Request) -> Response | None:
    """From 2.15 the router is Go's own, which adds a missing slash. By then the prefix of `local` is gone."""
    path = request.path.removeprefix(_LOCAL)
    if not (world.since(2, 15) and _SUBTREE.fullmatch(path)):
        return None
    where = f"{path}/?{request.query_string}".removesuffix("?")
    redirect = Response.text(f'<a href="{path}/">Temporary Redirect</a>.\n\n', 307, "text/html; charset=utf-8")
    redirect.headers["Location"] = where
    return redirect


def _unauthorized(request: Request) -> Response:
    if request.path.removeprefix(_LOCAL).startswith("/api"):
        if "authorization" not in request.headers:
            return Response.text("not authorized\n", 401)
        return ApiError(401, "Unauthorized", "Unauthorized").as_kubernetes()
    if (found := _OTHER_CLUSTER.match(request.path)) and found[1] != "local":
        refusal = (
            f'clusters.management.cattle.io "{found[1]}" is forbidden: User "system:unauthenticated" cannot get it'
        )
        return ApiError(403, "Forbidden", refusal).as_proxy()
    # Unlike any other error, it has no `code` and its `status` is a string.
    return Response.json({"type": "error", "status": "401", "message": "Unauthorized 401: must authenticate"}, 401)


_public.add("GET", "/ping", lambda world, request: Response.text("pong"))
_public.add("GET", "/healthz", lambda world, request: Response.text("ok"))
_public.add("GET", "/cacerts", lambda world, request: Response.text(world.setting("cacerts")))
_public.add("GET", "/v3-public/authProviders", login.providers)
_public.add("POST", "/v3-public/localProviders/local", login.v3_login)
_public.add("POST", "/v3-public/localproviders/local", login.v3_login)
_public.add("POST", "/v1-public/login", login.v1_login)


@_public.route("GET", "/rancherversion")
def _version(world: World, request: Request) -> Response:
    return Response.json({"Version": world.version, "GitCommit": "simulated", "RancherPrime": "false"})


def _public_setting(world: World, request: Request) -> Response:
    """Even with an admin's token it is read as by a stranger, who gets no `update` link."""
    anonymous = Call(world, request, Caller(world, {"userId": "system:unauthenticated"}))
    name = request.path.rstrip("/").rpartition("/")[2]
    return Response.json(Setting(anonymous).show(world.local.get(kinds.SETTING, name)))


for _name in _PUBLIC_SETTINGS:
    _public.add("GET", f"/v3/settings/{_name}", _public_setting)


@_public.route("GET", "/v3/import/{file}")
def _agent_manifest(world: World, request: Request, file: str) -> Response:
    for registration in world.local.select(kinds.REGISTRATION_TOKEN):
        token = revealed_status(world, registration).get("token")
        if token and file == f"{token}_{namespace_of(registration)}.yaml":
            return Response.text(agent_manifest(world, namespace_of(registration), token))
    return login.page_not_found()


_private.add("POST", "/apis/ext.cattle.io/v1/tokens", ext_tokens.create)
_private.add("*", "/v3", norman.handle)
_private.add("*", "/v3/{path*}", norman.handle)
_private.add("*", "/k8s/clusters/{cluster_id}/{path*}", proxy.handle)
_private.add("POST", "/v1/logout", lambda call: Token(call).log_out())


@_private.route("*", "/v1")
@_private.route("*", "/v1/{path*}")
def _local_steve(call: Call, path: str = "") -> Response:
    return Steve(call, call.world.local).handle(path)


@_private.route("*", "/api")
@_private.route("*", "/apis")
@_private.route("*", "/api/{path*}")
@_private.route("*", "/apis/{path*}")
def _local_kubernetes(call: Call, **captured: str) -> Response | Deferred:
    return proxy.handle(call, "local", call.request.path.strip("/"))
