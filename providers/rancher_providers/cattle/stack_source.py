"""What a stack should run: the files and answers that its arguments come to, from a catalog or given as text."""

from dataclasses import dataclass

from ..client.sessions import Api
from ..errors import InputError
from ..lifecycle.caching import cached
from ..schema.trees import Json
from . import drivers, questions
from .catalog_id import INFRA, CatalogId
from .scope import url
from .templates import Revision, Templates, require_upgrade_path


@dataclass(frozen=True)
class Release:
    docker_compose: str
    rancher_compose: str
    answers: dict[str, str]
    revision: Revision | None = None

    @cached
    def driver_names(self) -> set[str]:
        return drivers.declared_in(self.docker_compose, self.rancher_compose)

    def body(self) -> Json:
        """For a create or an upgrade. `externalId` is only a label: Rancher fetches nothing."""
        return {
            "dockerCompose": self.docker_compose,
            "rancherCompose": self.rancher_compose,
            "environment": self.answers,
            "externalId": f"catalog://{self.revision.id}" if self.revision else "",
        }

    def is_running_in(self, stack: Json) -> bool:
        """Says nothing about compose text, which Rancher keeps as it was when the stack was made."""
        asked = self.revision.questions if self.revision else []
        in_force = {each["variable"]: each.get("default") for each in asked} | (stack.get("environment") or {})
        same_answers = all((in_force.get(key) or "") == answer for key, answer in self.answers.items())
        return same_answers and (self.revision is None or self.revision.id == installed_id(stack))

    def made(self, stack: Json) -> bool:
        """Whether the stack was created from these very files and answers."""
        return all((stack.get(key) or None) == (value or None) for key, value in self.body().items())


def installed_id(stack: Json) -> CatalogId | None:
    external_id = stack.get("externalId") or ""
    return CatalogId.parse(external_id) if "catalog://" in external_id else None


class Source:
    def __init__(self, api: Api, server: Api, declared: Json, stored: Json) -> None:
        self._api = api
        self._server = server
        self._declared = declared
        self._stored = stored
        self._wanted_id = CatalogId.parse(declared.get("catalog_id"))

    @cached
    def templates(self) -> Templates:
        setting = url("settings", "rancher.server.version")
        version = self._server.remember(setting, lambda: self._server.json("GET", setting).get("value"))
        return Templates(self._api, version or "")

    def release(self, stack: Json | None = None) -> Release:
        """What to install; or, given the stack, what to upgrade it to."""
        declared = self._declared.get("answers", {})
        # Rancher never forgets a variable, so a dropped one that has no default is emptied.
        emptied = dict.fromkeys(self._stored.get("answers", {}), "")
        if self._wanted_id is None:
            answers = emptied | declared
            return Release(self._declared["docker_compose"], self._declared.get("rancher_compose", ""), answers)
        installed = self.installed(stack) if stack else None
        revision = self._revision(self._wanted_id, stack, installed)
        if not revision.file("docker-compose"):
            raise InputError(f"`catalog_id`: {revision.id} has no docker-compose.yml, so it is no Cattle stack.")
        unasked, kept = revision.unasked, self._answers_of_others(stack or {}, installed)
        answers = {key: "" for key in emptied if key in unasked}
        answers |= questions.complete(revision.questions, unasked, declared, kept)
        return Release(revision.file("docker-compose"), revision.file("rancher-compose"), answers, revision)

    def installed(self, stack: Json) -> Revision | None:
        id_ = installed_id(stack)
        return self.templates.revision(id_) if id_ else None

    def _revision(self, wanted: CatalogId, stack: Json | None, installed: Revision | None) -> Revision:
        if installed and wanted.admits(installed.id, installed.version):
            return installed
        current = installed_id(stack) if stack else None
        if current and wanted.admits(current, "") and not wanted.version:
            raise InputError(f"The catalog no longer has the installed {current}; put a version in `catalog_id`.")
        any_version = self._declared["ignore_version_range"]
        prefer_infra = current.base == INFRA if current else bool(self._declared.get("system"))
        revision = self.templates.choose(wanted, prefer_infra=prefer_infra, any_version=any_version)
        if installed and installed.version != revision.version and not any_version:
            require_upgrade_path(installed, revision)
        return revision

    def _answers_of_others(self, stack: Json, installed: Revision | None) -> dict[str, str]:
        """Those given in the UI, or before adoption. Old defaults and answers we have dropped are not among them."""
        old_defaults = questions.defaults(installed.questions) if installed else {}
        return {
            key: str(answer)
            for key, answer in (stack.get("environment") or {}).items()
            if answer is not None and answer != old_defaults.get(key) and key not in self._stored.get("answers", {})
        }
