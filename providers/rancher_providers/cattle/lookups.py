"""Lookups of what already exists. They wait for their provider, so they work in the bootstrap run."""

from ..errors import InputError, suggestion
from ..lifecycle.values import LookupKind
from ..schema.fields import RESOURCE_NAME
from ..schema.trees import Json
from ..sdk.fields import Out, Str, arg, out
from ..sdk.resource import Lookup
from .certificate import CertificateFacts
from .objects import ENVIRONMENT_ID, NAME, RowKind
from .provider import CattleKind, OnCattle
from .scope import environments, read_environment, rows, url
from .setting import SETTING_NAME
from .stack import scope_name
from .stack_source import installed_id


class RowLookupKind(LookupKind, RowKind):
    def rows(self) -> list[Json]:
        return rows(self.api, self.collection)

    def candidates(self) -> list[Json]:
        return [each for each in self.rows() if each["state"] != "removing"]

    def matches(self, candidate: Json) -> bool:
        return bool((candidate["name"] or "").lower() == self.declared["name"].lower())  # As Rancher compares.


class EnvironmentLookup(OnCattle, Lookup, token="cattle:EnvironmentLookup"):
    """Finds an environment by name; `.id` is its id."""

    name: Str = arg(NAME, "Such as `Default`.", default=RESOURCE_NAME, replaces=True)
    orchestration: Out[str] = out("Such as `cattle` or `kubernetes`.", wire="orchestration")


class _EnvironmentLookup(RowLookupKind, resource=EnvironmentLookup):
    collection = "projects"

    def rows(self) -> list[Json]:
        return environments(self.api)

    def read(self, id_: str) -> Json | None:
        return read_environment(self.api, id_)


class StackLookup(OnCattle, Lookup, token="cattle:StackLookup"):
    """Finds a user or system stack by name; `.id` is its id."""

    environment_id: Str = arg(ENVIRONMENT_ID, "The environment it is in.", replaces=True)
    name: Str = arg(NAME, "The stack's name.", default=RESOURCE_NAME, replaces=True)
    installed_id: Out[str] = out("The catalog revision it runs; empty for compose text.")
    scope: Out[str] = out("`system` or `user`.")


class _StackLookup(RowLookupKind, resource=StackLookup):
    collection = "stacks"

    def observe(self, live: Json) -> Json:
        facts = {"installed_id": str(installed_id(live) or ""), "scope": scope_name(live.get("system"))}
        return super().observe(live) | facts


class CertificateLookup(OnCattle, Lookup, CertificateFacts, token="cattle:CertificateLookup"):
    """Finds a certificate by name; `.id` is its id."""

    environment_id: Str = arg(ENVIRONMENT_ID, "The environment it is in.", replaces=True)
    name: Str = arg(NAME, "The certificate's name.", default=RESOURCE_NAME, replaces=True)


class _CertificateLookup(RowLookupKind, resource=CertificateLookup):
    collection = "certificates"


class SettingLookup(OnCattle, Lookup, token="cattle:SettingLookup"):
    """Reads a setting. `pulumi refresh` reads it again."""

    name: Str = arg(SETTING_NAME, "Such as `rancher.server.version`.", default=RESOURCE_NAME, replaces=True)
    value: Out[str] = out("The value in force.", wire="activeValue")


class _CattleSettingLookup(LookupKind, CattleKind, resource=SettingLookup):
    def obtain(self) -> Json:
        if live := self.get(self.declared["name"]):
            return live
        known = suggestion(self.declared["name"], (each["name"] for each in self.server.list(url("settings"))))
        raise InputError(f'The setting "{self.declared["name"]}" has no value that this API key may read; {known}')

    def get(self, id_: str) -> Json | None:
        """Rancher answers for any name, with a null value if it knows none."""
        live = self.server.get(url("settings", id_))
        return live if live and live.get("activeValue") is not None else None

    def id_of(self, live: Json) -> str:
        return str(live["name"])
