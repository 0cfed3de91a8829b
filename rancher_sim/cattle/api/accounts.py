"""Accounts and their credentials."""

from typing import ClassVar

from rancher_sim.cattle import identity
from rancher_sim.cattle.api.fields import Field
from rancher_sim.cattle.api.kind import COLUMNS, INFRASTRUCTURE_ROLES, NAMED, Call, Kind, ReadOnlyKind
from rancher_sim.cattle.errors import ApiError, invalid
from rancher_sim.cattle.store import Row
from rancher_sim.web import Json, Response


class Accounts(Kind):
    type = "account"
    plural = "accounts"
    fields = NAMED | {"kind": Field(default="user", nullable=False, options=("admin", "user"))}
    writers = ("admin",)

    def can_see(self, call: Call, row: Row) -> bool:
        return call.role == "admin" or row is call.caller.scope


class Credentials(Kind):
    base_type = "credential"
    columns = (*COLUMNS, "publicValue")

    def create(self, call: Call, values: Json) -> Row:
        owner = identity.find_account(self.world, values.pop("accountId", None) or call.account_id)
        if owner is None:
            raise invalid("InvalidReference", "accountId")
        self.refuse_twin("publicValue", values["publicValue"])
        return self.store.register(self.type, owner.id, values)


class ApiKeys(Credentials):
    type = "apiKey"
    plural = "apikeys"
    fields = NAMED | {
        "accountId": Field("cr", only_role="admin"),
        "publicValue": Field("cr", only_role="admin"),
        "secretValue": Field("cro", only_role="admin"),
    }
    writers = ("admin", "user", *INFRASTRUCTURE_ROLES)

    def create(self, call: Call, values: Json) -> Row:
        return super().create(call, values if values.get("publicValue") else values | identity.new_key_pair())


class Passwords(Credentials):
    type = "password"
    plural = "passwords"
    fields = NAMED | {
        "accountId": Field("cr", only_role="admin"),
        "publicValue": Field("cr", required=True),
        "secretValue": Field("cro", required=True),
    }
    writers = ("admin", "user")
    actions: ClassVar = {**Kind.actions, "changesecret": ("active",)}

    def act(self, call: Call, row: Row, action: str) -> Response | None:
        if action != "changesecret":
            return super().act(call, row, action)
        change = call.accept({"oldSecret": Field(required=True), "newSecret": Field(required=True)})
        if call.role != "admin" and change["oldSecret"] != row["secretValue"]:
            raise ApiError(400, "InvalidOldPassword")
        row.fields["secretValue"] = change["newSecret"]
        return Response.json(self.show(call, row))


class ExternalHandlers(ReadOnlyKind):
    type = "externalHandler"
    plural = "externalhandlers"
    readers = ("admin",)
