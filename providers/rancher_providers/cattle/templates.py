"""The client of the catalog service: from a catalog id to the files and questions of one revision."""

import re
from dataclasses import dataclass, replace
from urllib.parse import unquote

from ..client.http import path
from ..client.sessions import Api
from ..errors import ApiError, InputError, NotYet, listing, suggestion
from ..schema.trees import Json
from . import variables
from .catalog_id import INFRA, CatalogId

TEMPLATES = "/v1-catalog/templates"
CATALOGS = "/v1-catalog/catalogs"

_OVERRIDE = "or pass `ignore_version_range=True`"


@dataclass(frozen=True)
class Revision:
    """One version of a template, as the catalog service gives it."""

    raw: Json

    @property
    def id(self) -> CatalogId:
        id_ = CatalogId.parse(self.raw["id"])
        assert id_, f"the catalog gave the id {self.raw['id']}"
        return id_

    @property
    def version(self) -> str:
        return str(self.raw["version"])

    @property
    def questions(self) -> list[Json]:
        return self.raw.get("questions") or []

    @property
    def unasked(self) -> set[str]:
        """The variables that its files use and that no question is about."""
        used = variables.used_in(self.file("docker-compose")) | variables.used_in(self.file("rancher-compose"))
        return used - {each["variable"] for each in self.questions}

    def file(self, stem: str) -> str:
        """Unrendered: Rancher's executor runs the Go template. Like the UI, prefer the templated file."""
        files = self.raw.get("files") or {}
        names = (f"{stem}.{extension}" for extension in ("yml.tpl", "yaml.tpl", "yml", "yaml"))
        return next((str(files[name]) for name in names if files.get(name)), "")


class Templates:
    """The templates that one environment sees, on a server of one version."""

    def __init__(self, api: Api, rancher_version: str) -> None:
        self._api = api
        self._rancher_version = rancher_version

    def revision(self, id_: CatalogId) -> Revision | None:
        raw = self._api.get(TEMPLATES + path(str(id_))) if id_.version else None
        return Revision(raw) if raw else None

    def choose(self, wanted: CatalogId, *, prefer_infra: bool = False, any_version: bool = False) -> Revision:
        """The revision that `wanted` names; with no version, the one that Rancher itself would pick."""
        found = self._look(wanted, prefer_infra)
        if found[1] is None:  # The index may be five minutes old, or not loaded yet.
            refresh(self._api)
            found = self._look(wanted, prefer_infra)
        template, revision = found
        if template is None:
            raise self._no_such_template(wanted)
        fitting = _revisions(template)
        those_that_fit = listing(f"{id_} ({version})" for version, id_ in fitting.items())
        remedy = f"those that fit Rancher {self._rancher_version} are: {those_that_fit}"
        if revision is None:
            raise InputError(f'`catalog_id`: {template["id"]} has no version "{wanted.version}"; {remedy}.')
        if revision.version not in fitting and not any_version:
            lowest, highest = revision.raw["minimumRancherVersion"], revision.raw["maximumRancherVersion"]
            range_ = f"{f' from {lowest}' if lowest else ''}{f' up to {highest}' if highest else ''}"
            raise InputError(
                f"`catalog_id`: {revision.id} ({revision.version}) is for Rancher{range_}; {remedy}. "
                f"Choose another, {_OVERRIDE}."
            )
        return revision

    def _look(self, wanted: CatalogId, prefer_infra: bool) -> tuple[Json | None, Revision | None]:
        bases = [wanted.base] if wanted.base is not None else [INFRA, ""] if prefer_infra else ["", INFRA]
        trimmed = {"rancherVersion": self._rancher_version} if self._rancher_version else None
        for base in bases:
            id_ = replace(wanted, base=base)
            if template := self._api.get(TEMPLATES + path(str(id_.template)), params=trimmed):
                return template, self.revision(replace(id_, version=id_.version or _best_version(template)))
        return None, None

    def _no_such_template(self, wanted: CatalogId) -> Exception:
        catalogs = [each["name"] for each in self._api.list(CATALOGS)]
        if catalogs and wanted.catalog not in catalogs:
            return InputError(
                f'`catalog_id`: there is no catalog "{wanted.catalog}" in this environment; '
                + suggestion(wanted.catalog, catalogs)
            )
        known = [each["id"] for each in self._api.list(TEMPLATES, {"catalogId": wanted.catalog})]
        has_just_come = any((id_ := CatalogId.parse(each)) and wanted.template.admits(id_, "") for each in known)
        if not known or has_just_come:
            return NotYet(f'the catalog "{wanted.catalog}" to load', retry_after=1)
        namesakes = [id_ for id_ in known if re.split("[:*]", id_)[-1].lower() == wanted.folder.lower()]
        hint = f"did you mean `{namesakes[0]}`?" if namesakes else suggestion(str(wanted.template), known)
        return InputError(f"`catalog_id`: there is no template {wanted.template}; {hint}")


def refresh(api: Api) -> str | None:
    """Clone every catalog in sight again. Gives the complaint about those that would not."""
    try:
        api.request("POST", TEMPLATES, params={"action": "refresh"})
    except ApiError as error:
        if error.status != 500:
            raise
        return str(error)
    return None


def require_upgrade_path(installed: Revision, target: Revision) -> None:
    """Rancher itself would run any upgrade."""
    if target.raw.get("upgradeFrom") and target.version not in (installed.raw.get("upgradeVersionLinks") or {}):
        raise InputError(
            f"`catalog_id`: version {target.version} upgrades only from {target.raw['upgradeFrom']}, and "
            f"{installed.version} is installed; upgrade in steps, {_OVERRIDE}."
        )


def _revisions(template: Json) -> dict[str, str]:
    """Ids by version string. The service has left out those that do not fit the server."""
    links = template.get("versionLinks") or {}
    return {version: unquote(link.partition("?")[0].rpartition("/")[2]) for version, link in links.items()}


def _best_version(template: Json) -> str:
    """The default if it fits, else the highest revision that does; with none, the default, to be refused later."""
    fitting = {version: id_.rpartition(":")[2] for version, id_ in _revisions(template).items()}
    highest = max(fitting.values(), key=lambda each: int(each) if each.isdecimal() else -1, default="")
    return fitting.get(template["defaultVersion"]) or highest or str(template["defaultVersion"])
