"""Environments (`project` on the wire) and their members."""

from typing import Any

from ..errors import ApiError, Failed, InputError, NotYet, listing, suggestion
from ..lifecycle import ownership
from ..lifecycle.edits import Edit
from ..lifecycle.waiting import Grace
from ..schema.fields import RESOURCE_NAME
from ..schema.formats import Choice, MapOf, Text
from ..schema.trees import Json
from ..sdk.fields import Out, Str, StrMap, arg, out
from . import startup
from .objects import NAME, Described, DescribedKind, act
from .scope import EnvironmentApi, environments, read_environment, read_row, rows, url

SYSTEM_STACKS_SECONDS = 30
"""How long a new environment may take to list the stacks of its template."""

_LOCAL = "rancher_id"


class Identity(Text):
    """`<type>:<id>` as Rancher writes it; a local account is just its id."""

    def __init__(self) -> None:
        super().__init__(r"1a[0-9]+|[a-z_]+:\S.*", "an account's id (`1a7`) or an identity (`github_user:1234`)")

    def parse(self, value: Any) -> str:
        return super().parse(value).removeprefix(f"{_LOCAL}:")


class TemplateName(Text):
    def same(self, left: Any, right: Any) -> bool:
        return bool(left.lower() == right.lower())


MEMBERS = MapOf(Choice("owner", "member", "restricted", "readonly"), key=Identity())


class Environment(Described, token="cattle:Environment"):
    """An environment. Its id is what `environment_id` takes elsewhere. Destroy removes everything in it."""

    irreplaceable = True

    name: Str = arg(NAME, "The display name.", default=RESOURCE_NAME, wire="name")
    template: Str = arg(
        TemplateName(),
        "The environment template's name; left out, the server's default (`Cattle`).",
        default=None,
        delete_first=True,
        sticky=True,
    )
    members: StrMap = arg(
        MEMBERS,
        "Roles by account id (`1a7`) or identity (`github_team:42`). Other members stay, as does its creator.",
        default=None,
    )
    orchestration: Out[str] = out("Such as `cattle` or `kubernetes`.", wire="orchestration")


class _Environment(DescribedKind, resource=Environment):
    collection = "projects"
    _is_deleted = False
    _has_system_stacks = False

    def find(self) -> list[Json]:
        return [
            each for each in environments(self.api) if (each["name"] or "").lower() == self.declared["name"].lower()
        ]

    def read(self, id_: str) -> Json | None:
        # Deleting it ends our membership, and with that our right to see it.
        return super().read(id_) if self._is_deleted else read_environment(self.api, id_)

    def prove(self) -> None:
        startup.require_environment_templates(self.api)
        if self.declared.get("template"):
            self._template_id()

    def create(self) -> Json:
        startup.require_environment_templates(self.api)
        template = {"projectTemplateId": self._template_id()} if self.declared.get("template") else {}
        live = self.post(self.body() | template)
        self._await_system_stacks(live)
        if self.declared.get("members"):
            self.op.waiter.until(lambda: self._set_members(live, self._members(live) | self.declared["members"]))
        return self.api.json("GET", self.url(live["id"]))

    def update(self, live: Json, edit: Edit) -> Json:
        if "members" in edit.names:
            self._set_members(live, edit.after.get("members", {}))
        return dict(super().update(live, edit))  # A copy, so that the members are read again.

    def delete(self, live: Json) -> None:
        ownership.refuse_while_needed(self.op, lambda args: args.get("environment_id") == live["id"])
        self._is_deleted = True
        super().delete(live)

    def observe(self, live: Json) -> Json:
        observed = super().observe(live)
        if template := self._template_of(live):
            observed["template"] = template["name"]
        if self.wants("members") or ((mark := self.mark_of(live)) and mark.note):  # A lost update may have added some.
            observed["members"] = self._members(live)
        return observed

    def pending(self, live: Json) -> str | None:
        if live["state"] == "inactive":
            raise InputError("The environment is deactivated; activate it in Rancher.")
        if self.op.is_new and self.is_ours(live) and not self._has_system_stacks and not self.declared["adopt"]:
            self._await_system_stacks(live)  # The attempt that made it may not have seen this wait through.
        return super().pending(live)

    def _template_id(self) -> str:
        templates, name = rows(self.api, "projecttemplates"), self.declared["template"]
        matches = [each["id"] for each in templates if (each["name"] or "").lower() == name.lower()]
        if not matches:
            known = suggestion(name, (each["name"] for each in templates if each["name"]))
            raise InputError(f'There is no environment `template` "{name}"; {known}')
        if len(matches) > 1:
            raise InputError(f'Several environment templates are named "{name}" ({listing(matches)}); rename one.')
        return str(matches[0])

    def _template_of(self, live: Json) -> Json | None:
        template_id = live.get("projectTemplateId")
        return read_row(self.api, "projecttemplates", template_id) if template_id else None

    def _await_system_stacks(self, live: Json) -> None:
        grace = Grace(self.op.waiter, SYSTEM_STACKS_SECONDS)
        self.op.waiter.until(lambda: self._require_system_stacks(live, grace))
        self._has_system_stacks = True

    def _require_system_stacks(self, live: Json, grace: Grace) -> None:
        """Until they are listed, a `Stack` that means to adopt one would make its own."""
        present = {stack["name"] for stack in rows(EnvironmentApi(self.api, live["id"]), "stacks")}
        missing = sorted({each["name"] for each in (self._template_of(live) or {}).get("stacks") or []} - present)
        if missing and not grace.over():
            raise NotYet(f"its system stacks: {listing(missing)}")
        if missing:
            self.op.waiter.warn(f"Rancher has not yet added these stacks of its template: {listing(missing)}.")

    def _members(self, live: Json) -> dict[str, str]:
        return {
            f"{each['externalIdType']}:{each['externalId']}".removeprefix(f"{_LOCAL}:"): each["role"]
            for each in self.api.list(url("projects", live["id"], "projectmembers"))
        }

    def _set_members(self, live: Json, roles: Json) -> None:
        """Rancher takes only the whole list."""
        if "owner" not in roles.values():
            raise Failed("`members` would leave the environment with no owner; give someone that role.")
        members = []
        for identity, role in roles.items():
            type_, id_ = identity.split(":", 1) if ":" in identity else (_LOCAL, identity)
            members.append({"externalIdType": type_, "externalId": id_, "role": role})
        try:
            act(self.api, self.collection, live, "setmembers", {"members": members})
        except ApiError as error:
            if error.code not in ("identityNotFound", "invalidIdentityType"):
                raise
            raise Failed(f"`members` names someone whom Rancher does not know ({error}).") from None
