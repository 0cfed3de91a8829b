"""Users, their tokens, and principals."""

from __future__ import annotations

from typing import ClassVar

from rancher_sim.rancher2 import accounts, kinds
from rancher_sim.rancher2.errors import ApiError, bad_body, not_found, server_error
from rancher_sim.rancher2.norman import collection
from rancher_sim.rancher2.norman.fields import WRITE_ONLY, Field
from rancher_sim.rancher2.norman.resource import NAME, Actions, Resource
from rancher_sim.rancher2.objects import name_of
from rancher_sim.web import Json, Response


class User(Resource):
    type, kind, prefix, stateful = "user", kinds.USER, "u-", True
    fields = (
        Field("name", "displayName"),
        Field("username"),
        Field("description", default=""),
        Field("enabled", type=bool, default=True),
        Field("mustChangePassword", type=bool, default=False),
        Field("principalIds", type=list),
        Field("conditions", "status.conditions", computed=True, reference=True),
    )
    hidden_fields: ClassVar[Json] = {"password": WRITE_ONLY | {"update": False}}
    extra_filters = ("me",)

    def create(self, body: Json) -> Json:
        username, password = body.get("username") or "", body.get("password")
        if not isinstance(password, str):
            raise server_error("password not a string")
        if username and accounts.find_user(self.world, username):
            raise ApiError(422, "NotUnique", "Username is already in use.", "username")
        accounts.check_password_rules(self.world, username, password)
        shown = super().create(body)
        self.world.passwords[shown["id"]] = password
        return shown

    def prepare(self, obj: Json, body: Json, old: Json | None) -> None:
        if name_of(obj) == self.caller.id and obj.get("enabled") is False:
            raise ApiError(422, "InvalidAction", "You cannot deactivate yourself")

    def check_removal(self, obj: Json) -> None:
        if name_of(obj) == self.caller.id:
            raise ApiError(422, "InvalidAction", "You cannot delete yourself")

    def present(self, obj: Json, shown: Json) -> None:
        shown["me"] = name_of(obj) == self.caller.id

    def actions(self, obj: Json) -> Actions:
        return {"setpassword": lambda body: self._set_password(obj, body.get("newPassword"))}

    def collection_actions(self) -> Actions:
        return {"changepassword": self._change_password}

    def _set_password(self, user: Json, password: object) -> Response:
        self.caller.require("update", self.store, self.kind, name_of(user))
        if not (password and isinstance(password, str)):
            raise server_error("Invalid password")
        if not user.get("username"):
            raise server_error("can't set the password of a non-local user")
        accounts.check_password_rules(self.world, user["username"], password)
        accounts.set_password(self.world, user, password)
        return Response.json(self.read(name_of(user)))

    def _change_password(self, body: Json) -> Response:
        user, current, new = self.load(self.caller.id), body.get("currentPassword"), body.get("newPassword")
        if not current:
            raise bad_body("must specify current password")
        if not (new and isinstance(new, str)):
            raise bad_body("invalid new password")
        accounts.check_password_rules(self.world, user["username"], new)
        if new == current:
            raise bad_body("the new password must not be the same as the current password")
        if current != self.world.passwords.get(self.caller.id):
            raise bad_body("invalid current password")
        accounts.set_password(self.world, user, new)
        return Response()


class Token(Resource):
    """Everyone, an admin too, sees only their own."""

    type, kind = "token", kinds.TOKEN
    fields = (
        NAME,
        *(Field(name) for name in ("description", "userId", "authProvider", "expiresAt", "lastUsedAt")),
        Field("ttl", type=int),
        Field("isDerived", type=bool),
        Field("enabled", type=bool),
        Field("clusterId", "clusterName", reference=True),
    )

    def select(self) -> list[Json]:
        return [self.show(token) for token in self.store.select(self.kind) if self.includes(token)]

    def includes(self, obj: Json) -> bool:
        return obj["userId"] == self.caller.id and "isExt" not in obj

    def load(self, object_id: str, verb: str = "get") -> Json:
        if verb == "update":
            raise ApiError(404, "NotFound", "no store found")
        if not self.includes(token := self.store.get(self.kind, object_id)):
            raise not_found(self.kind.resource, object_id)
        return token

    def create(self, body: Json) -> Json:
        ttl, description = body.get("ttl") or 0, body.get("description") or ""
        if type(ttl) is not int or ttl < 0:
            raise ApiError(422, "InvalidFormat", "ttl must be a whole number of milliseconds")
        return self.reveal(
            accounts.issue_api_token(self.world, self.caller.id, description, ttl, body.get("clusterId"))
        )

    def reveal(self, token: Json) -> Json:
        """With its secret, which is shown just this once."""
        return self.show(token) | {"token": accounts.bearer(token), "current": False}

    def check_removal(self, obj: Json) -> None:
        if self._is_current(obj):
            raise ApiError(400, "ServerError", "Cannot delete token for current session. Use logout instead")

    def present(self, obj: Json, shown: Json) -> None:
        shown.update(current=self._is_current(obj), expired=accounts.is_expired(self.world, obj))
        shown.update(userPrincipal=f"local://{obj['userId']}", groupPrincipals=None, lastUpdateTime="")

    def collection_actions(self) -> Actions:
        return {"logout": lambda body: self.log_out()}

    def log_out(self) -> Response:
        self.store.discard(self.kind, [self.caller.token])
        return Response()

    def _is_current(self, token: Json) -> bool:
        return name_of(token) == name_of(self.caller.token) and not token["isDerived"]


class Principal(Resource):
    """Local users, and whoever a test has put in the directory of an enabled provider."""

    type, kind = "principal", kinds.USER
    collection_methods = resource_methods = ("GET",)

    def select(self) -> list[Json]:
        return [principal for principal in self._known() if principal["me"]]

    def read(self, object_id: str) -> Json:
        for principal in self._known():
            if principal["id"] == object_id:
                return principal
        raise not_found(self.kind.resource, object_id.rpartition("/")[2])

    def collection_actions(self) -> Actions:
        return {"search": self._search}

    def _search(self, body: Json) -> Response:
        """Matches on any part of a name, so one name can find several principals."""
        text = str(body.get("name") or "").lower()
        found = [
            principal
            for principal in self._known()
            if body.get("principalType") in (None, "", principal["principalType"])
            and (text in principal["loginName"].lower() or text in principal["name"].lower())
        ]
        return Response.json(collection.page(self.call.request, self.type, found))

    def _known(self) -> list[Json]:
        known = [
            self._principal(f"local://{name_of(user)}", "local", "user", user["username"], user.get("displayName"))
            for user in self.store.select(kinds.USER)
            if user.get("username")
        ]
        for provider, principal_type, name in self.world.directory:
            if self.store.get(kinds.AUTH_CONFIG, provider).get("enabled"):
                known.append(self._principal(f"{provider}_{principal_type}://{name}", provider, principal_type, name))
        return known

    def _principal(self, principal_id: str, provider: str, kind: str, login: str, name: str | None = None) -> Json:
        return {
            "id": principal_id,
            "type": self.type,
            "baseType": self.type,
            "links": {"self": f"{self.collection_url}/{principal_id.replace('/', '%2F')}"},
            "name": name or login,
            "loginName": login,
            "principalType": kind,
            "provider": provider,
            "me": principal_id == f"local://{self.caller.id}",
            "memberOf": False,
            "created": None,
            "creatorId": None,
        }
