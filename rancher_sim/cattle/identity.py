"""Who is calling, in which environment, and with what role."""

import secrets
from dataclasses import dataclass

from rancher_sim.cattle.errors import ApiError
from rancher_sim.cattle.settings import AUTH_PROVIDER
from rancher_sim.cattle.store import Row
from rancher_sim.cattle.world import Session, World
from rancher_sim.web import Json, Request

LOCAL_AUTH = "localAuthConfig"
MEMBER_ROLES = ("owner", "member", "restricted", "readonly")
SESSION_SECONDS = 16 * 3600


@dataclass(frozen=True)
class Caller:
    user: Row
    """The account that the credentials belong to: an environment, for an environment key."""
    scope: Row
    """The account that the request acts in."""
    role: str

    @property
    def headers(self) -> dict[str, str]:
        return {
            "X-API-Account-Id": self.scope.id,
            "X-API-User-Id": self.user.id,
            "X-API-Account-Kind": self.scope["kind"],
        }


def identify(world: World, request: Request, project_id: str | None = None) -> Caller:
    """`project_id` is the one in the path, if any; the header and the query parameter are the other ways to scope."""
    user = _authenticate(world, request)
    project_id = project_id or request.headers.get("x-api-project-id") or request.query.get("projectId")
    if not project_id:
        return Caller(user, user, user["kind"])
    project = world.store.get("project", project_id)
    if project is None or project.state != "active" or (role := role_in(world, user, project)) is None:
        raise ApiError(403)
    return Caller(user, project, role)


def role_in(world: World, user: Row, project: Row) -> str | None:
    if user is project:
        return "project"
    if user["kind"] == "admin":
        return "owner"
    held = {member["role"] for member in memberships(world, user, project)}
    return next((role for role in MEMBER_ROLES if role in held), None)


def memberships(world: World, user: Row, project: Row) -> list[Row]:
    return world.store.live("projectMember", projectId=project.id, externalId=user.id)


def find_account(world: World, id: str | None) -> Row | None:
    """Users and environments are rows of one table."""
    return world.store.get("account", id) or world.store.get("project", id)


def new_key_pair() -> Json:
    return {"publicValue": secrets.token_hex(10).upper(), "secretValue": secrets.token_hex(20)}


def find_login(world: World, username: str) -> Row | None:
    return next(iter(world.store.live("password", publicValue=username, state="active")), None)


def ensure_admin_login(world: World, username: str, password: str, name: str | None) -> None:
    """Check the password of an existing login, or else make this the first admin's only one."""
    if login := find_login(world, username):
        if login["secretValue"] != password:
            raise ApiError(401, "IncorrectPassword", f"The username {username} exists with another password.")
        return
    if not password.strip():
        raise ApiError(400, "UserCredentialCreation", "The username and password cannot be blank.")
    for earlier in world.store.live("password", accountId=world.admin.id):
        world.store.drop(earlier)
    world.admin.fields["name"] = name or world.admin["name"]
    world.store.add("password", world.admin.id, "active", {"publicValue": username, "secretValue": password})


def log_in(world: World, code: str) -> tuple[str, Row]:
    """A new bearer token for `user:password`, and the account it stands for."""
    if world.settings[AUTH_PROVIDER] != LOCAL_AUTH:
        raise ApiError(500, "NoAuthProvider", "No auth provider is configured.")
    username, colon, password = code.partition(":")
    if not colon:
        raise ApiError(403)
    login = find_login(world, username)
    account = _active_account(world, login["accountId"]) if login and login["secretValue"] == password else None
    if account is None:
        raise ApiError(401)
    token = secrets.token_hex(20)
    world.sessions[token] = Session(account.id, world.clock.now() + SESSION_SECONDS)
    return token, account


def _authenticate(world: World, request: Request) -> Row:
    if account := _active_account(world, _proven_account_id(world, request)):
        return account
    if world.is_closed or request.headers.get("x-enforce-authentication", "").lower() == "true":
        raise ApiError(401)
    return world.admin


def _proven_account_id(world: World, request: Request) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        session = world.sessions.get(token)
        return session.account_id if session and world.clock.now() < session.expires else None
    if pair := request.credentials():
        keys = world.store.live("apiKey", publicValue=pair[0], secretValue=pair[1], state="active")
        return keys[0]["accountId"] if keys else None
    return None


def _active_account(world: World, id: str | None) -> Row | None:
    account = find_account(world, id)
    return account if account and account.state == "active" else None
