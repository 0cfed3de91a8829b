"""Reading a Rancher 1.6: its environments, catalogs and stacks."""

from typing import Any

from rancher_providers.cattle import questions, templates
from rancher_providers.cattle.catalog import Catalog, split_login
from rancher_providers.cattle.catalog_id import INFRA
from rancher_providers.cattle.environment import Environment
from rancher_providers.cattle.objects import progress
from rancher_providers.cattle.scope import EnvironmentApi, environments, read_row, rows, url
from rancher_providers.cattle.stack import COMPOSE_FILES, Stack
from rancher_providers.cattle.stack_source import installed_id
from rancher_providers.lifecycle.marks import split_mark
from rancher_providers.schema.formats import Invalid
from rancher_providers.schema.go_yaml import load_yaml
from rancher_providers.schema.trees import Json

from . import secrecy
from .program import Declaration, Reference, Secret, leaves
from .survey import RANCHERS_OWN, Skip, Survey

_BUILT_IN_CATALOGS = ("library", "community")
_MAY_BE_STALE = "The text the stack was made with. Compare it with Export Config before an edit deploys it."


def read(survey: Survey) -> None:
    found = sorted(environments(survey.server.api()), key=lambda each: (each["name"] or "", each["id"]))
    sites = [_Site(survey, each) for each in found if each["state"] == "active"]
    survey.section = "Catalogs of all environments"
    shared = sites[0].read_catalogs("global") if sites else {}
    for site in sites:
        site.read(shared)
    for live in found:
        with survey.considering(f"environment {live['name']} and all that is in it"):
            if live["state"] != "active":
                raise Skip(f"it is {progress(live)}")


class _Site:
    """One active environment."""

    def __init__(self, survey: Survey, live: Json) -> None:
        self._survey = survey
        self._live = live
        self._name: str = live["name"] or live["id"]
        self._reference: Reference | str = live["id"]

    def read(self, shared_catalogs: dict[str, Declaration]) -> None:
        survey, template_id = self._survey, self._live.get("projectTemplateId")
        survey.section = f"Environment {self._name}"
        template = (template_id and read_row(survey.server.api(), "projecttemplates", template_id)) or {}
        with survey.considering(f"environment {self._name}"):
            self._adopt_environment(template)
        catalogs = shared_catalogs | self.read_catalogs(self._live["id"])
        from_template = {each["name"] for each in template.get("stacks") or []}
        with survey.considering(f"the stacks of environment {self._name}"):
            for live in sorted(rows(self._api(), "stacks"), key=lambda each: each["name"]):
                with survey.considering(f"stack {self._name}/{live['name']}"):
                    if live.get("system") and live["name"] in from_template:
                        raise Skip(RANCHERS_OWN)
                    self._adopt_stack(live, catalogs)

    def read_catalogs(self, scope: str) -> dict[str, Declaration]:
        """An environment sees its own catalogs, and those whose scope is `global`."""
        adopted, where = {}, "global" if scope == "global" else self._name
        with self._survey.considering(f"the {where} catalogs"):
            for live in self._api().list(templates.CATALOGS):
                if live.get("environmentId") == scope:
                    with self._survey.considering(f"catalog {where}/{live['name']}"):
                        adopted[live["name"]] = self._adopt_catalog(live, is_global=scope == "global")
        return adopted

    def _api(self) -> EnvironmentApi:
        return EnvironmentApi(self._survey.server.api(), self._live["id"])

    def _description(self, live: Json, *place: str) -> Any:
        return self._survey.free_text(split_mark(live.get("description"))[0], *place, "description")

    def _adopt_environment(self, template: Json) -> None:
        members = {
            f"{each['externalIdType']}:{each['externalId']}".removeprefix("rancher_id:"): each["role"]
            for each in self._survey.server.api().list(url("projects", self._live["id"], "projectmembers"))
        }
        args = {
            "name": self._live["name"],
            "description": self._description(self._live, self._name),
            "template": template.get("name"),
            "members": dict(sorted(members.items())) if len(members) > 1 else None,  # A lone one is its creator.
        }
        self._reference = Reference(self._survey.adopt(Environment, self._name, args), "id", self._live["id"])

    def _adopt_catalog(self, live: Json, *, is_global: bool) -> Declaration:
        name, stored = live["name"], split_login(live["url"])
        if is_global and name in _BUILT_IN_CATALOGS:
            raise Skip(RANCHERS_OWN)
        place = ("global" if is_global else self._name, "catalog", name)
        hide = self._survey.hiding(*place)
        args = {
            "environment_id": None if is_global else self._reference,
            "name": name,
            "url": self._survey.free_text(stored["url"], *place, "url"),
            "branch": live.get("branch") if live.get("branch") != "master" else None,
            # Git hosts take a token in either position.
            **{key: hide((key,), stored[key]) for key in ("username", "password") if stored[key]},
        }
        return self._survey.adopt(Catalog, name if is_global else f"{self._name}-{name}", args)

    def _adopt_stack(self, live: Json, catalogs: dict[str, Declaration]) -> None:
        if live["state"] not in ("active", "activating"):
            raise Skip(f"it is {progress(live)}; settle that in Rancher first")
        answers = {key: str(value) for key, value in (live.get("environment") or {}).items() if value is not None}
        place = (self._name, live["name"])
        from_catalog = installed_id(live)
        args = {
            "environment_id": self._reference,
            "name": live["name"],
            "description": self._description(live, *place),
            **(self._from_catalog if from_catalog else self._from_compose)(live, answers, self._survey.hiding(*place)),
        }
        if bool(live.get("system")) != bool(from_catalog and from_catalog.base == INFRA):
            args["system"] = bool(live.get("system"))
        name = f"{self._name}-{live['name']}"
        if from_catalog:
            self._survey.adopt(Stack, name, args).depends_on = catalogs.get(from_catalog.catalog)
        else:
            self._survey.adopt(Stack, name, args, note=_MAY_BE_STALE)

    def _from_catalog(self, live: Json, answers: dict[str, str], hide: secrecy.Hide) -> Json:
        id_ = installed_id(live)
        revision = id_ and templates.Templates(self._api(), "").revision(id_)
        if not revision:
            raise Skip(f"{id_} is no longer in a catalog; upgrade it in Rancher first")
        defaults = questions.defaults(revision.questions)
        chosen = {
            key: _guarded_answer(question, answers[key], hide)
            for question in revision.questions
            if (key := question["variable"]) in answers and answers[key] != defaults[key]
        }
        for key in sorted(revision.unasked):
            if answers.get(key):
                chosen[key] = _guarded_answer({"variable": key}, answers[key], hide)
        return {"catalog_id": str(id_), "answers": chosen}

    def _from_compose(self, live: Json, answers: dict[str, str], hide: secrecy.Hide) -> Json:
        if not live.get("dockerCompose"):
            raise Skip("it was made with no compose file, and Rancher ignores upgrades of such a stack")
        files = {name: live.get(key) or "" for name, key in COMPOSE_FILES.items()}
        texts = {name: text if _is_plain_compose(text) else hide((name,), text) for name, text in files.items()}
        return {**texts, "answers": secrecy.guarded(answers, hide)}


def _guarded_answer(question: Json, answer: str, hide: secrecy.Hide) -> Any:
    path = (question["variable"],)
    if answer in (question.get("options") or ()):
        return answer
    if answer and question.get("type") in ("password", "multiline"):
        return hide(path, answer)
    is_number = question.get("type") == "int" and answer.isdecimal()
    return answer if secrecy.is_plain(path, int(answer) if is_number else answer) else hide(path, answer)


def _is_plain_compose(text: str) -> bool:
    """One doubtful value, or a comment, which could hold anything, makes the whole file a secret."""
    try:
        document = load_yaml(text)
    except Invalid:
        return False
    marked = secrecy.guarded(document, lambda path, value: Secret("", value))
    return "#" not in text and not any(isinstance(leaf, Secret) for leaf in leaves(marked))
