"""Reading users, roles, and who has which role: globally, in a cluster, and in a project."""

import functools
from collections.abc import Hashable, Iterator
from typing import ClassVar

import rancher_components as rancher
from rancher_providers.lifecycle.object_kind import ObjectKind
from rancher_providers.schema.trees import Json

from ..program import Declaration
from ..reader import Candidate
from ..survey import RANCHERS_OWN, UNTOUCHED, Skip
from .base import NormanReader

_FIRST_ADMIN = "authz.management.cattle.io/bootstrapping"
_RANCHERS_LABELS = {_FIRST_ADMIN, "authz.management.cattle.io/grb-owner"}


class Users(NormanReader):
    resource, noun, collection, lookup = rancher.User, "user", "users", rancher.UserLookup
    needs_admin = True

    def name_of(self, live: Json) -> str:
        return _name_of(live)

    def namesake_key(self, live: Json) -> Hashable:
        return live.get("username") or (live.get("name"),)

    def lookup_arguments(self, live: Json) -> Json | None:
        """An external user can change their display name, so they go by their principal or their id."""
        return self.identity(live) if live.get("username") else None

    def why_not(self, live: Json) -> str:
        if not live.get("username"):
            return UNTOUCHED  # A system account, or someone who signs in elsewhere.
        if _FIRST_ADMIN in (live.get("labels") or {}):
            return RANCHERS_OWN
        return "the program signs in as this user, and must not be able to delete it" if live.get("me") else ""

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        args = super().arguments(kind, candidate)
        if candidate.live.get("me") or _FIRST_ADMIN in (candidate.live.get("labels") or {}):
            self.protect(candidate)
        return args | {"password": candidate.attribute("password") or None}


class _Roles(NormanReader):
    lookup, needs_admin = rancher.RoleLookup, True

    def why_not(self, live: Json) -> str:
        return UNTOUCHED if live.get("builtin") else ""

    def lookup_arguments(self, live: Json) -> Json | None:
        """A built-in role has the same id everywhere."""
        context = live.get("context", "global")
        return {"name": self.name_of(live), "context": context} if context and not live.get("builtin") else None


class GlobalRoles(_Roles):
    resource, noun, collection = rancher.GlobalRole, "role", "globalroles"


class RoleTemplates(_Roles):
    resource, noun, collection = rancher.RoleTemplate, "role", "roletemplates"

    def listing(self) -> list[Json]:
        """Each after those that it includes."""
        unplaced = {each["id"]: each for each in super().listing()}

        def placed(id_: str) -> Iterator[Json]:
            if live := unplaced.pop(id_, None):
                yield from (each for included in live.get("roleTemplateIds") or [] for each in placed(included))
                yield live

        return [each for id_ in list(unplaced) for each in placed(id_)]

    def identity(self, live: Json) -> Json:
        return {"name": self.name_of(live), "context": live.get("context") or ""}


class _Bindings(NormanReader):
    resource, noun = rancher.RoleBinding, "binding"
    context: ClassVar[str]
    role_key: ClassVar[str] = "roleTemplateId"

    def place(self, live: Json) -> Json:
        return {}

    def id_of(self, live: Json) -> str:
        return f"{self.context}/{live['id']}"

    def name_of(self, live: Json) -> str:
        user = self._user(live)
        who = _group_of(live) or (_name_of(user) if user else live.get("userPrincipalId"))
        role = self.refer({}, "role", live[self.role_key])
        return f"{who or live.get('userId') or live['id']}/{role.target.name if role else live[self.role_key]}"

    def pulumi_name(self, live: Json) -> str:
        return "-".join(self.words_for(live))

    def identity(self, live: Json) -> Json:
        """A principal outlasts the user that Rancher makes for it."""
        principal = live.get("userPrincipalId") or ""
        group = _group_of(live)
        user = principal if principal and not principal.startswith("local://") else live.get("userId")
        subject = {"group_id": group} if group else {"user_id": user}
        return {**self.place(live), "role": live[self.role_key], **subject}

    def namesake_key(self, live: Json) -> Hashable:
        subject = _group_of(live) or live.get("userId") or live.get("userPrincipalId") or live["id"]
        return *self.place(live).values(), live[self.role_key], subject

    def why_not(self, live: Json) -> str:
        """A creator's, the first admin's, one that follows from a global role, or a system or service account's."""
        principals = [*(self._user(live).get("principalIds") or []), live.get("userPrincipalId") or ""]
        is_ranchers = (
            live["id"].rpartition(":")[2].startswith("creator-")
            or not _RANCHERS_LABELS.isdisjoint(live.get("labels") or {})
            or any(each.startswith("system://") for each in principals)
            or not all(self.identity(live).values())
        )
        return RANCHERS_OWN if is_ranchers else ""

    def take(self, candidate: Candidate) -> Declaration:
        if not all(self.identity(candidate.live).values()):
            raise Skip("it names no user or group yet")
        if self._user(candidate.live).get("me"):  # The program's own access.
            self.protect(candidate)
        return super().take(candidate)

    def _user(self, live: Json) -> Json:
        return self.survey.by_id("users").get(live.get("userId") or "", {})


class GlobalBindings(_Bindings):
    collection, context, role_key = "globalrolebindings", "global", "globalRoleId"
    needs_admin = True

    def words_for(self, live: Json) -> list[str]:
        return ["global", *self.name_of(live).rsplit("/", 1)]

    def identity(self, live: Json) -> Json:
        return super().identity(live | {"userPrincipalId": None})

    def why_not(self, live: Json) -> str:
        is_from_first_sign_in = live[self.role_key] in self._for_new_users and not live.get("creatorId")
        return RANCHERS_OWN if is_from_first_sign_in else super().why_not(live)

    @functools.cached_property
    def _for_new_users(self) -> set[str]:
        return {each["id"] for each in self.survey.listing("globalroles") if each.get("newUserDefault")}


class ClusterBindings(_Bindings):
    collection, context = "clusterroletemplatebindings", "cluster"

    @staticmethod
    def cluster_of(live: Json) -> str:
        return str(live.get("clusterId"))

    def place(self, live: Json) -> Json:
        return {"cluster_id": live["clusterId"]}

    def words_for(self, live: Json) -> list[str]:
        return [self.site.name, *self.name_of(live).rsplit("/", 1)]


class ProjectBindings(_Bindings):
    collection, context = "projectroletemplatebindings", "project"

    @staticmethod
    def cluster_of(live: Json) -> str:
        return str(live.get("projectId")).partition(":")[0]

    def place(self, live: Json) -> Json:
        return {"project_id": live["projectId"]}

    def words_for(self, live: Json) -> list[str]:
        project = self.survey.by_id("projects").get(live["projectId"], {}).get("name") or live["projectId"]
        return [*[self.site.name] * (self.site.id != "local"), project, *self.name_of(live).rsplit("/", 1)]


def _group_of(binding: Json) -> str | None:
    return binding.get("groupPrincipalId") or binding.get("groupId")


def _name_of(user: Json) -> str:
    return str(user.get("username") or user.get("name") or user["id"])
