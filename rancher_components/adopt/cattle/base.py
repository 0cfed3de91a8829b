"""What the readers of a Rancher 1.6 share."""

from collections.abc import Hashable
from typing import ClassVar

from rancher_providers.cattle.scope import EnvironmentApi, rows
from rancher_providers.schema.trees import Json

from ... import cattle
from ..program import Declaration, OutputOf
from ..reader import Candidate, Reader
from ..survey import Skip

_BY_ID = {"environment_id": cattle.Environment, "driver_stack_id": cattle.Stack}


class CattleReader(Reader):
    collection: ClassVar[str]
    found_by: ClassVar[tuple[str, str]] = ("name", "name")
    """The argument by which `up` finds a row, and the row's key for it. Terraform's name is the argument's."""

    def api(self) -> EnvironmentApi:
        return EnvironmentApi(self.survey.server.api(), self.site.id)

    def listing(self) -> list[Json]:
        if self.survey.estate and not self.survey.estate.has_any(self.resource):
            return []
        what = f"{self.collection} of environment {self.site.name}"
        return sorted(self.survey.permitted(what, lambda: rows(self.api(), self.collection)), key=self.name_of)

    def name_of(self, live: Json) -> str:
        return str(live.get(self.found_by[1]) or live["id"])

    def identity(self, live: Json) -> Json:
        return {"environment_id": self.site.id, self.found_by[0]: self.name_of(live)}

    def namesake_key(self, live: Json) -> Hashable:
        return self.name_of(live).lower()

    def refer(self, args: Json, key: str, value: str) -> OutputOf | None:
        return self.survey.references.get((_BY_ID[key], value)) if key in _BY_ID else None

    def take(self, candidate: Candidate) -> Declaration:
        """Ids are counters, so another server has the same ones for other objects."""
        known = candidate.managed[0].attributes.get(self.found_by[0]) if candidate.managed else None
        if (
            known
            and candidate.managed[0].type != "rancher_registry_credential"
            and known != self.name_of(candidate.live)
        ):
            raise Skip(f'its id is that of "{self.name_of(candidate.live)}" here; run `terraform refresh`')
        return super().take(candidate)
