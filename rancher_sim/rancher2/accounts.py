"""Passwords and tokens."""

from __future__ import annotations

from rancher_sim.faults import WEBHOOK_DOWN
from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.errors import ApiError, bad_body
from rancher_sim.rancher2.objects import epoch, is_removing, name_of, new_object, random_suffix
from rancher_sim.rancher2.world import World
from rancher_sim.web import Json, Request

EXT = "ext/"
"""Starts the bearer of a token that was made with the newer API."""
_MINUTE_MS = 60_000


def find_user(world: World, username: str) -> Json | None:
    return next((user for user in world.local.select(kinds.USER) if user.get("username") == username), None)


def check_password_rules(world: World, username: str, password: str) -> None:
    minimum = int(world.setting("password-min-length"))
    if len(password) < minimum:
        raise bad_body(f"Password must be at least {minimum} characters")
    if password == username:
        raise bad_body("password cannot be the same as username")


def set_password(world: World, user: Json, password: str) -> None:
    if world.since(2, 13) and not world.started:
        # From this release the hash is kept in a Secret, and so needs the webhook.
        raise ApiError(500, "InternalError", WEBHOOK_DOWN)
    world.passwords[name_of(user)] = password
    with world.local.editing(kinds.USER, user) as draft:
        draft["mustChangePassword"] = False
    with world.local.editing(kinds.SETTING, new_object("first-login")) as setting:
        setting["value"] = "false"


def issue_login_token(world: World, user_id: str, description: str) -> Json:
    ttl = int(world.setting("auth-user-session-ttl-minutes")) * _MINUTE_MS
    labels = {"authn.management.cattle.io/kind": "session"}
    return _issue(world, user_id, "token-", labels, description=description, ttl=ttl, isDerived=False)


def issue_api_token(world: World, user_id: str, description: str, ttl: int, cluster_id: str | None = None) -> Json:
    """`ttl` is in milliseconds."""
    scope = {"clusterName": cluster_id} if cluster_id else {}
    ttl = _clamp(world, ttl)
    return _issue(world, user_id, "token-", {}, description=description, ttl=ttl, isDerived=True, **scope)


def issue_ext_token(world: World, user_id: str, description: str, ttl: int) -> Json:
    return _issue(world, user_id, "token-", {}, description=description, ttl=_clamp(world, ttl), isExt=True)


def issue_kubeconfig_token(world: World, user_id: str) -> Json:
    ttl = _clamp(world, int(world.setting("kubeconfig-default-token-ttl-minutes")) * _MINUTE_MS)
    labels = {"authn.management.cattle.io/kind": "kubeconfig"}
    return _issue(
        world, user_id, f"kubeconfig-{user_id}", labels, description="Kubeconfig token", ttl=ttl, isDerived=True
    )


def bearer(token: Json) -> str:
    return f"{name_of(token)}:{token['token']}"


def expiry(token: Json) -> float | None:
    return epoch(token["metadata"]["creationTimestamp"]) + token["ttl"] / 1000 if token["ttl"] else None


def is_expired(world: World, token: Json) -> bool:
    return (moment := expiry(token)) is not None and world.clock.now() >= moment


def authenticate(world: World, request: Request) -> Json | None:
    """The token that a request carries, if it is good for that request."""
    name, secret = request.credentials() or ("", "")
    token = world.local.find(kinds.TOKEN, name.removeprefix(EXT))
    if token is None or token["token"] != secret or name.startswith(EXT) != ("isExt" in token):
        return None
    if not token["enabled"] or is_expired(world, token):
        return None
    user = world.local.find(kinds.USER, token["userId"])
    if user is None or is_removing(user) or user.get("enabled") is False:
        return None
    if (scope := token.get("clusterName")) and not _addresses_cluster(request.path, scope):
        return None
    if token.get("lastUsedAt") != (now := world.clock.timestamp()):
        with world.local.editing(kinds.TOKEN, token) as draft:
            draft["lastUsedAt"] = now
    return token


def _addresses_cluster(path: str, cluster_id: str) -> bool:
    prefixes = ("/k8s/clusters", "/v3/cluster", "/v3/clusters")
    return f"{path}/".startswith(tuple(f"{prefix}/{cluster_id}/" for prefix in prefixes))


def _clamp(world: World, ttl: int) -> int:
    maximum = int(world.setting("auth-token-max-ttl-minutes")) * _MINUTE_MS
    return min(ttl or maximum, maximum) if maximum else ttl


def _issue(world: World, user_id: str, prefix: str, labels: dict[str, str], **fields: object) -> Json:
    labels = {"authn.management.cattle.io/token-userId": user_id, "cattle.io/creator": "norman", **labels}
    token = new_object(prefix + random_suffix(), labels=labels)
    token.update(fields, token=random_suffix(54), userId=user_id, authProvider="local", enabled=True, expiresAt="")
    return world.local.create(kinds.TOKEN, token)
