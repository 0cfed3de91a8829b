"""Lookups of the ids that a RoleBinding takes."""

from ...client.http import path
from ...schema.fields import RESOURCE_NAME
from ...schema.formats import Choice
from ...schema.trees import Json
from ...sdk.fields import Str, arg
from ...sdk.resource import Lookup
from ..api.formats import DISPLAY_NAME
from ..api.provider import OnRancher
from ..objects.lookups import NormanLookupKind


class UserLookup(OnRancher, Lookup, token="rancher:UserLookup"):
    """Finds a user; `.id` is what `user_id` takes."""

    name: Str = arg(
        DISPLAY_NAME, "The username, or an external user's display name.", default=RESOURCE_NAME, replaces=True
    )


class _UserLookup(NormanLookupKind, resource=UserLookup):
    collection = "users"

    def candidates(self) -> list[Json]:
        users = super().candidates()
        # An external user chooses their own display name, so it never competes with a username.
        exact = [user for user in users if user.get("username") == self.declared["name"]]
        return [user | {"name": user.get("username") or user.get("name")} for user in exact or users]


class RoleLookup(OnRancher, Lookup, token="rancher:RoleLookup"):
    """Finds a global role or a role template; `.id` is what `role` takes."""

    name: Str = arg(DISPLAY_NAME, "The display name, such as `Project Member`.", default=RESOURCE_NAME, replaces=True)
    context: Str = arg(
        Choice("global", "cluster", "project"), "Look only among these roles.", default=None, replaces=True
    )


class _RoleLookup(NormanLookupKind, resource=RoleLookup):
    def candidates(self) -> list[Json]:
        roles = [role | {"context": "global"} for role in self.api.list("/v3/globalroles")]
        roles += self.api.list("/v3/roletemplates")
        return [role for role in roles if self.declared.get("context") in (None, role.get("context"))]

    def get(self, id_: str) -> Json | None:
        return self.api.get(path("v3", "roletemplates", id_)) or self.api.get(path("v3", "globalroles", id_))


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
