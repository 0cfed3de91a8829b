"""Environments (`project` on the wire), their members and their templates."""

from typing import ClassVar

from rancher_sim.cattle import identity
from rancher_sim.cattle.api import listing
from rancher_sim.cattle.api.fields import Field, accept
from rancher_sim.cattle.api.kind import COLUMNS, NAMED, Call, Kind, ReadOnlyKind
from rancher_sim.cattle.errors import ApiError, invalid
from rancher_sim.cattle.processes import environments
from rancher_sim.cattle.store import Row
from rancher_sim.web import Json, Response

_MEMBERS = Field("c", "array[projectMember]")
_TEMPLATE_STACK_FIELDS = {
    "name": Field(required=True),
    "templateId": Field(),
    "templateVersionId": Field(),
    "answers": Field(type="map[string]"),
}


class Projects(Kind):
    type = "project"
    plural = "projects"
    base_type = "account"
    fields = NAMED | {"projectTemplateId": Field("cr"), "members": _MEMBERS}
    links: ClassVar = {"projectMembers": ("projectMember", "projectId")}
    writers = ("admin", "user", "owner")
    actions: ClassVar = {
        **Kind.actions,
        "remove": ("registering", "active", "inactive"),
        "setmembers": ("registering", "active", "inactive"),
    }

    def can_see(self, call: Call, row: Row) -> bool:
        role = identity.role_in(self.world, call.caller.user, row)
        return role == "owner" or (role is not None and row.state == "active")

    def collection(self, call: Call, rows: list[Row] | None = None) -> Json:
        """Obeys `name`, `uuid` and `all` only, and has no pages."""
        query, user = call.request.query, call.caller.user
        rows = [row for row in self.store.live(self.type) if self.can_see(call, row)]
        if query.get("uuid"):
            rows = [row for row in rows if row["uuid"] == query["uuid"]]
        elif query.get("all") != "true":
            rows = [row for row in rows if row is user or identity.memberships(self.world, user, row)]
        if name := query.get("name"):
            rows = [row for row in rows if (row["name"] or "").lower() == name.lower()]
        return listing.collection(call.request, self.type, [self.show(call, row) for row in rows])

    def create(self, call: Call, values: Json) -> Row:
        if call.caller.scope.type == "project":
            raise ApiError(403)
        if template_id := values.get("projectTemplateId"):
            self.referenced(call, "projectTemplate", "projectTemplateId", template_id)
        members = self._checked_members(call, values.pop("members", None))
        return environments.create(self.world, values, members)

    def update(self, call: Call, row: Row, values: Json) -> None:
        self._require_owner(call, row)
        super().update(call, row, values)

    def delete(self, call: Call, row: Row) -> None:
        if row.is_leaving:
            raise ApiError(404)
        self._require_owner(call, row)
        environments.remove(self.world, row)

    def act(self, call: Call, row: Row, action: str) -> Response | None:
        self._require_owner(call, row)
        if action != "setmembers":
            return super().act(call, row, action)
        members = self._checked_members(call, call.accept({"members": _MEMBERS}).get("members"))
        environments.set_members(self.world, row, members)
        return Response.json(ProjectMembers(self.world).of(call, row))

    def snapshot(self, row: Row) -> Json:
        return {**super().snapshot(row), "orchestration": "cattle"}

    def _require_owner(self, call: Call, row: Row) -> None:
        if identity.role_in(self.world, call.caller.user, row) != "owner":
            raise ApiError(403)

    def _checked_members(self, call: Call, members: list[Json] | None) -> list[Json]:
        """With no members given, the caller becomes the only owner."""
        members = members or [{"externalId": call.caller.user.id, "externalIdType": "rancher_id", "role": "owner"}]
        checked = [self._checked_member(member) for member in members]
        if not any(member["role"] == "owner" for member in checked):
            raise ApiError(400, "InvalidFormat", "The members include no owner.")
        return checked

    def _checked_member(self, member: Json) -> Json:
        if not all(member.get(key) for key in ("externalId", "externalIdType", "role")):
            raise ApiError(400, "InvalidFormat", "A member needs externalId, externalIdType and role.")
        if member["role"] not in identity.MEMBER_ROLES:
            raise invalid("InvalidOption", "role")
        if member["externalIdType"] != "rancher_id":
            raise ApiError(400, "invalidIdentityType", "No auth provider knows this externalIdType.")
        if not (account := self.store.get("account", str(member["externalId"]))):
            raise ApiError(404, "identityNotFound", f"There is no account {member['externalId']}.")
        return {
            "externalId": account.id,
            "externalIdType": "rancher_id",
            "role": member["role"],
            "name": account["name"],
        }


class ProjectMembers(ReadOnlyKind):
    type = "projectMember"
    plural = "projectmembers"
    columns = (*COLUMNS, "projectId", "externalId", "externalIdType", "role")

    def of(self, call: Call, project: Row) -> Json:
        return self.collection(call, self.store.live(self.type, projectId=project.id))


class ProjectTemplates(Kind):
    type = "projectTemplate"
    plural = "projecttemplates"
    fields = NAMED | {
        "isPublic": Field(type="boolean", default=False, only_role="admin"),
        "stacks": Field(type="array[catalogTemplate]"),
    }
    columns = (*COLUMNS, "isPublic")
    writers = ("admin", "user")
    actions: ClassVar = {"remove": ("registering", "active")}

    def can_see(self, call: Call, row: Row) -> bool:
        return bool(row["isPublic"]) or super().can_see(call, row)

    def create(self, call: Call, values: Json) -> Row:
        self.refuse_twin("name", values.get("name"), accountId=call.account_id)
        return super().create(call, self._with_checked_stacks(call, values))

    def update(self, call: Call, row: Row, values: Json) -> None:
        super().update(call, row, self._with_checked_stacks(call, values))

    def _with_checked_stacks(self, call: Call, values: Json) -> Json:
        stacks = [accept(_TEMPLATE_STACK_FIELDS, entry, "c", call.role) for entry in values.get("stacks") or ()]
        return {**values, "stacks": stacks} if stacks else values
