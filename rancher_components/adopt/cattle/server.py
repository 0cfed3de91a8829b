"""Reading a Rancher 1.6's settings and environments."""

import re
from typing import Any

from rancher_providers.cattle.scope import read_row, url
from rancher_providers.lifecycle.object_kind import ObjectKind
from rancher_providers.schema.trees import Json

from ... import cattle
from ..arguments import Spelling
from ..reader import Candidate
from ..survey import RANCHERS_OWN, UNTOUCHED
from .base import CattleReader

_NOT_A_PERSONS = re.compile(
    r"api\.(host|security\..*|auth\.(?!jwt\.token\.expiry).*)|catalog\.url|.*\.(key|uid|uuid|version)"
)
"""The bootstrap's, the sign-in page's and the catalogs', and what the server keeps for itself."""


class CattleSettings(CattleReader):
    resource, noun = cattle.Setting, "setting"

    def listing(self) -> list[Json]:
        api = self.survey.server.api()
        return [] if self.survey.estate else self.survey.permitted("settings", lambda: api.list(url("settings")))

    def identity(self, live: Json) -> Json:
        return {"name": self.name_of(live)}

    def why_not(self, live: Json) -> str:
        if not live.get("inDb") or not live.get("value") or self.name_of(live).startswith("pulumi.owner."):
            return UNTOUCHED
        return RANCHERS_OWN if _NOT_A_PERSONS.fullmatch(self.name_of(live)) else ""

    def spelt(self, spelling: Spelling, name: str, value: Any) -> Any:
        return spelling.setting(value)


class Environments(CattleReader):
    resource, noun, lookup = cattle.Environment, "environment", cattle.EnvironmentLookup
    protects = True

    def template_of(self, live: Json) -> Json:
        api, id_ = self.survey.server.api(), live.get("projectTemplateId")
        return (id_ and api.remember(("template", id_), lambda: read_row(api, "projecttemplates", id_))) or {}

    def identity(self, live: Json) -> Json:
        return {"name": self.name_of(live)}

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        members = {
            f"{each['externalIdType']}:{each['externalId']}".removeprefix("rancher_id:"): each["role"]
            for each in self.survey.server.api().list(url("projects", candidate.live["id"], "projectmembers"))
        }
        return super().arguments(kind, candidate) | {
            "template": self.template_of(candidate.live).get("name"),
            "members": dict(sorted(members.items())) if len(members) > 1 else None,  # A lone one is its creator.
        }
