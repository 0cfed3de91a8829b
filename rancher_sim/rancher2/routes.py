"""The front door: what is public, what needs a token, and which API answers."""

from __future__ import annotations

from collections.abc import Callable

from rancher_sim.rancher2 import accounts, kinds, login, proxy
from rancher_sim.rancher2.access import Caller
from rancher_sim.rancher2.call import Call
from rancher_sim.rancher2.controllers.registration import revealed_status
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


def handle(world: World, request: Request) -> Response | Deferred:
    token = accounts.authenticate(world, request)
    answer: Response | Deferred
    try:
        if found := _public.match(request):
            answer = found[0](world, request, **found[1])
        elif route := _private.match(request):
            answer = route[0](Call(world, request, Caller(world, token)), **route[1]) if token else _unauthorized()
        else:
            answer = login.page_not_found()
    except ApiError as error:
        answer = error.as_norman()
    if isinstance(answer, Response):
        answer.headers["X-Api-Cattle-Auth"] = "true" if token else "false"
    return answer


def _unauthorized() -> Response:
    """Unlike any other error, it has no `code` and its `status` is a string."""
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


@_public.route("GET", "/v3/settings/first-login")
@_public.route("GET", "/v3/settings/cacerts")
def _public_setting(world: World, request: Request) -> Response:
    anonymous = Call(world, request, Caller(world, {"userId": "system:unauthenticated"}))
    name = request.path.rstrip("/").rpartition("/")[2]
    return Response.json(Setting(anonymous).show(world.local.get(kinds.SETTING, name)))


@_public.route("GET", "/v3/import/{file}")
def _agent_manifest(world: World, request: Request, file: str) -> Response:
    for registration in world.local.select(kinds.REGISTRATION_TOKEN):
        if file == f"{revealed_status(world, registration).get('token')}_{namespace_of(registration)}.yaml":
            return Response.text("apiVersion: v1\nkind: Namespace\nmetadata:\n  name: cattle-system\n")
    return login.page_not_found()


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
