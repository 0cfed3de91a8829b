"""Lookups of users, roles, principals and their bindings."""

from typing import Any

from ...client.http import path
from ...schema.fields import RESOURCE_NAME
from ...schema.formats import FLAG, Choice
from ...schema.trees import Json
from ...sdk.fields import Out, Str, arg, out, shown
from ...sdk.resource import Lookup
from ..api.formats import CLUSTER_ID, DISPLAY_NAME, PROJECT_ID
from ..api.lookup import NormanLookupKind, ObjectLookup, ResourceLookupKind
from ..api.provider import OnRancher
from .role_binding import BindingKind, RoleBinding, check_one_place
from .roles import GlobalRole, RoleTemplate
from .user import User


class UserLookup(ObjectLookup, token="rancher:UserLookup"):
    """Finds a user; `.id` is what `user_id` takes."""

    name: Str = arg(
        DISPLAY_NAME, "The username, or an external user's display name.", default=RESOURCE_NAME, replaces=True
    )
    username: Out[str] = shown(User.name, "Empty for an external user.")
    display_name: Out[str] = shown(User.display_name)
    description: Out[str] = shown(User.description)
    enabled: Out[bool] = shown(User.enabled, "Whether the user may sign in.")
    must_change_password: Out[bool] = shown(User.must_change_password, "Whether the UI will ask for a new password.")
    principal_ids: Out[list[str]] = shown(User.principal_ids)


class _UserLookup(NormanLookupKind, resource=UserLookup):
    collection = "users"

    def candidates(self) -> list[Json]:
        users = super().candidates()
        # An external user chooses their own display name, so it never competes with a username.
        exact = [user for user in users if user.get("username") == self.declared["name"]]
        return exact or users

    def name_of(self, candidate: Json) -> str | None:
        return candidate.get("username") or candidate.get("name")

    def details(self, live: Json) -> Json:
        return {"enabled": live.get("enabled") is not False}


class RoleLookup(ObjectLookup, token="rancher:RoleLookup"):
    """Finds a global role or a role template; `.id` is what `role` takes."""

    name: Str = arg(DISPLAY_NAME, "The display name, such as `Project Member`.", default=RESOURCE_NAME, replaces=True)
    context: Str = arg(
        Choice("global", "cluster", "project"), "Where it can be bound.", default=None, replaces=True, sticky=True
    )
    description: Out[str] = shown(GlobalRole.description)
    builtin: Out[bool] = shown(GlobalRole.builtin, "Whether it is one of Rancher's own.")
    uuid: Out[str] = shown(GlobalRole.uuid)
    rules: Out[list[dict[str, Any]]] = shown(GlobalRole.rules)
    new_user_default: Out[bool] = shown(GlobalRole.new_user_default, "Whether each new external user gets it.")
    inherited_cluster_roles: Out[list[str]] = shown(GlobalRole.inherited_cluster_roles)
    namespaced_rules: Out[dict[str, Any]] = shown(GlobalRole.namespaced_rules)
    inherited_namespaced_rules: Out[dict[str, Any]] = shown(GlobalRole.inherited_namespaced_rules)
    inherits: Out[list[str]] = shown(RoleTemplate.inherits)
    locked: Out[bool] = shown(RoleTemplate.locked, "Whether new bindings are refused.")
    hidden: Out[bool] = shown(RoleTemplate.hidden, "Whether the UI leaves it out.")
    administrative: Out[bool] = shown(out("A flag that Rancher has deprecated.", FLAG, wire="administrative"))
    external: Out[bool] = shown(RoleTemplate.external, "Whether a ClusterRole holds its rules.")
    external_rules: Out[list[dict[str, Any]]] = shown(RoleTemplate.external_rules)
    cluster_creator_default: Out[bool] = shown(
        RoleTemplate.cluster_creator_default, "Whether a cluster's maker gets it."
    )
    project_creator_default: Out[bool] = shown(
        RoleTemplate.project_creator_default, "Whether a project's maker gets it."
    )


class _RoleLookup(NormanLookupKind, resource=RoleLookup):
    def candidates(self) -> list[Json]:
        roles = [role | {"context": "global"} for role in self.api.list("/v3/globalroles")]
        roles += self.api.list("/v3/roletemplates")
        return [role for role in roles if self.declared.get("context") in (None, role.get("context"))]

    def get(self, id_: str) -> Json | None:
        return self.api.get(path("v3", "roletemplates", id_)) or self.api.get(path("v3", "globalroles", id_))

    def details(self, live: Json) -> Json:
        return {"context": "global" if live["type"] == "globalRole" else live.get("context")}


class RoleBindingLookup(ObjectLookup, token="rancher:RoleBindingLookup"):
    """Finds the one binding that has all that is given: in a project, in a cluster, or with neither, a global one."""

    project_id: Str = arg(PROJECT_ID, "The project, for a project role.", default=None, replaces=True)
    cluster_id: Str = arg(CLUSTER_ID, "The cluster, for a cluster role.", default=None, replaces=True)
    name: Str = arg(
        DISPLAY_NAME, "Its name, such as `creator-project-owner`.", default=None, replaces=True, sticky=True
    )
    role: Str = arg(RoleBinding.role.format, "The role's id.", default=None, replaces=True, sticky=True)
    user_id: Str = arg(
        RoleBinding.user_id.format, "The user's id, or a user principal's.", default=None, replaces=True, sticky=True
    )
    group_id: Str = arg(
        RoleBinding.group_id.format, "The group principal's id.", default=None, replaces=True, sticky=True
    )
    user_principal_id: Out[str] = out("The user's principal, if the binding names one.", wire="userPrincipalId")

    @classmethod
    def validate(cls, args: Json) -> None:
        check_one_place(args)


class _RoleBindingLookup(ResourceLookupKind, resource=RoleBindingLookup):
    finds = RoleBinding

    def candidates(self) -> list[Json]:
        assert isinstance(self.finder, BindingKind)
        self.finder.check_place()
        place = self.finder.place()
        return [each for each in self.api.list(self.finder.url(), place) if place.items() <= each.items()]

    def matches(self, candidate: Json) -> bool:
        found = self.details(candidate)
        if self.declared.get("user_id") in (candidate.get("userPrincipalId"), f"local://{found['user_id']}"):
            found["user_id"] = self.declared.get("user_id")
        asked = self.declared.keys() & {"name", "role", "user_id", "group_id"}
        return super().matches(candidate) and all(found[name] == self.declared[name] for name in asked)

    def details(self, live: Json) -> Json:
        subject = {"user_id": live.get("userId"), "group_id": live.get("groupPrincipalId") or live.get("groupId")}
        return super().details(live) | subject | {"name": live["id"].rpartition(":")[2]}


class PrincipalLookup(OnRancher, Lookup, token="rancher:PrincipalLookup"):
    """Finds a user or group in the directory that the provider's own user signed in through, or among local users."""

    name: Str = arg(DISPLAY_NAME, "The whole login name or group name.", default=RESOURCE_NAME, replaces=True)
    type: Str = arg(Choice("user", "group"), "What to look for.", default="user", replaces=True)


class _PrincipalLookup(NormanLookupKind, resource=PrincipalLookup):
    def candidates(self) -> list[Json]:
        query = {"name": self.declared["name"], "principalType": self.declared["type"]}
        return self.api.json("POST", "/v3/principals?action=search", query).get("data") or []

    def matches(self, candidate: Json) -> bool:
        """Rancher matches any part of a name. A user's display name is theirs to choose, so it never counts."""
        names = (candidate.get("loginName"), candidate.get("name") if self.declared["type"] == "group" else None)
        return any(name and name.casefold() == self.declared["name"].casefold() for name in names)

    def get(self, id_: str) -> Json:
        return {"id": id_}  # A directory that is down or out of our reach is no proof that someone has left it.
