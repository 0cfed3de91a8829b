"""Reading a Rancher 1.6's catalogs and stacks."""

from typing import Any

from rancher_providers.cattle import questions, templates
from rancher_providers.cattle.catalog import split_login
from rancher_providers.cattle.catalog_id import INFRA
from rancher_providers.cattle.objects import progress
from rancher_providers.cattle.stack import COMPOSE_FILES
from rancher_providers.cattle.stack_source import installed_id
from rancher_providers.lifecycle.marks import split_mark
from rancher_providers.lifecycle.object_kind import ObjectKind
from rancher_providers.schema.formats import Invalid
from rancher_providers.schema.go_yaml import load_yaml
from rancher_providers.schema.trees import Json, leaves

from ... import cattle
from .. import secrecy
from ..arguments import Spelling
from ..program import ConfigSecret
from ..reader import Candidate, Location
from ..survey import RANCHERS_OWN, Skip, Survey
from .base import CattleReader

_GLOBAL = "global"
_BUILT_IN_CATALOGS = ("library", "community")
_MAY_BE_STALE = "The text the stack was made with. Compare it with Export Config before an edit deploys it."


class EnvironmentCatalogs(CattleReader):
    resource, noun = cattle.Catalog, "catalog"

    def scope(self) -> str:
        return self.site.id

    def listing(self) -> list[Json]:
        """An environment sees its own catalogs, and the global ones. Terraform has no resource for either."""
        what = f"catalogs of environment {self.site.name}"
        listed = [] if self.survey.estate else self.survey.permitted(what, lambda: self.api().list(templates.CATALOGS))
        return [each for each in listed if each.get("environmentId") == self.scope()]

    def id_of(self, live: Json) -> str:
        return f"{self.scope()}/{live['name']}"

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        login = {key: value or None for key, value in split_login(candidate.live["url"]).items()}
        return super().arguments(kind, candidate) | login

    def spelt(self, spelling: Spelling, name: str, value: Any) -> Any:
        """Git hosts take a token in place of the username too."""
        return spelling.hide((name,), value) if name == "username" else super().spelt(spelling, name, value)


class GlobalCatalogs(EnvironmentCatalogs):
    def scope(self) -> str:
        return _GLOBAL

    def identity(self, live: Json) -> Json:
        return {"name": live["name"]}

    def words_for(self, live: Json) -> list[str]:
        return [_GLOBAL, live["name"]]

    def pulumi_name(self, live: Json) -> str:
        return str(live["name"])

    def why_not(self, live: Json) -> str:
        return RANCHERS_OWN if live["name"] in _BUILT_IN_CATALOGS else ""


class Stacks(CattleReader):
    resource, noun, collection = cattle.Stack, "stack", "stacks"
    protects = True

    def __init__(self, survey: Survey, site: Location, template: Json) -> None:
        super().__init__(survey, site)
        self._from_template = {each["name"] for each in template.get("stacks") or []}
        self._questions: dict[str, Json] = {}
        """Those of the stack that is being taken."""

    def config_prefix(self, live: Json) -> list[str]:
        return self.words_for(live)

    def why_not(self, live: Json) -> str:
        return RANCHERS_OWN if live.get("system") and live["name"] in self._from_template else ""

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        live, id_ = candidate.live, installed_id(candidate.live)
        if live["state"] not in ("active", "activating"):
            raise Skip(f"it is {progress(live)}; settle that in Rancher first")
        answers = {key: str(value) for key, value in (live.get("environment") or {}).items() if value is not None}
        args = self._from_catalog(candidate, answers) if id_ else self._from_compose(candidate, answers)
        args["description"] = split_mark(live.get("description"))[0]
        is_usual = bool(live.get("system")) == bool(id_ and id_.base == INFRA)
        return {name: value for name, value in args.items() if value} | {"system": None if is_usual else live["system"]}

    def spelt(self, spelling: Spelling, name: str, value: Any) -> Any:
        if name == "answers":
            return spelling.document(name, value, lambda path, text: _is_plain(self._questions, path[0], text))
        if name in COMPOSE_FILES:
            return (
                value if _is_plain_compose(value) and value not in spelling.sensitive else spelling.hide((name,), value)
            )
        return super().spelt(spelling, name, value)

    def _from_catalog(self, candidate: Candidate, answers: dict[str, str]) -> Json:
        id_ = installed_id(candidate.live)
        if not id_ or not (revision := templates.Templates(self.api(), "").revision(id_)):
            raise Skip(f"{id_} is no longer in a catalog; upgrade it in Rancher first")
        references = self.survey.references
        for scope in (_GLOBAL, self.site.id):
            if catalog := references.get((cattle.Catalog, f"{scope}/{id_.catalog}")):
                candidate.options["depends_on"] = [catalog.target]
        self._questions = {each["variable"]: each for each in revision.questions}
        defaults = questions.defaults(revision.questions)
        chosen = [key for key in self._questions if key in answers and answers[key] != defaults[key]]
        chosen += [key for key in sorted(revision.unasked) if answers.get(key)]
        return {"catalog_id": str(id_), "answers": {key: answers[key] for key in chosen}}

    def _from_compose(self, candidate: Candidate, answers: dict[str, str]) -> Json:
        if not candidate.live.get("dockerCompose"):
            raise Skip("it was made with no compose file, and Rancher ignores upgrades of such a stack")
        candidate.notes.append(_MAY_BE_STALE)
        self._questions = {}
        return {**{name: candidate.live.get(key) for name, key in COMPOSE_FILES.items()}, "answers": answers}


def _is_plain(asked: dict[str, Json], key: str, answer: str) -> bool:
    question = asked.get(key, {})
    if answer in (question.get("options") or ()):
        return True
    if answer and question.get("type") in ("password", "multiline"):
        return False
    return secrecy.is_plain((key,), int(answer) if question.get("type") == "int" and answer.isdecimal() else answer)


def _is_plain_compose(text: str) -> bool:
    """One doubtful value, or a comment, which could hold anything, makes the whole file a secret."""
    try:
        document = load_yaml(text)
    except Invalid:
        return False
    marked = secrecy.guarded(document, lambda path, value: ConfigSecret("", value))
    return "#" not in text and not any(isinstance(leaf, ConfigSecret) for leaf in leaves(marked))
