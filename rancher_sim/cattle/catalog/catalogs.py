"""Which catalogs exist, for whom, and which templates each has loaded."""

import hashlib
import json
from dataclasses import dataclass

from rancher_sim.cattle.catalog.library import LIBRARY
from rancher_sim.cattle.catalog.samples import ANY_REPOSITORY, COMMUNITY
from rancher_sim.cattle.catalog.templates import Template

GLOBAL = "global"
_KNOWN_REPOSITORIES = {"rancher-catalog": LIBRARY, "community-catalog": COMMUNITY}


@dataclass(eq=False)
class Catalog:
    environment_id: str
    name: str
    url: str
    branch: str = ""
    kind: str = ""
    commit: str = ""
    templates: tuple[Template, ...] = ()


class Catalogs:
    def __init__(self) -> None:
        self.is_serving = False
        self.unreachable_urls: set[str] = set()
        self.all: list[Catalog] = []

    def seen_from(self, environment_id: str) -> list[Catalog]:
        return [catalog for catalog in self.all if catalog.environment_id in (GLOBAL, environment_id)]

    def find(self, environment_id: str, name: str) -> Catalog | None:
        return next((catalog for catalog in self.seen_from(environment_id) if catalog.name == name), None)

    def find_template(self, environment_id: str, id: str) -> tuple[Catalog, Template, str] | None:
        """The catalog and template that `catalog:[base*]folder[:selector]` names, and the selector."""
        catalog_name, _, rest = id.partition(":")
        folder, _, selector = rest.partition(":")
        if catalog := self.find(environment_id, catalog_name):
            for template in catalog.templates:
                if template.id_in(catalog.name) == f"{catalog_name}:{folder}":
                    return catalog, template, selector
        return None

    def refresh(self, catalogs: list[Catalog]) -> list[Catalog]:
        """Load each catalog's templates. Returns those that would not clone."""
        failed = [catalog for catalog in catalogs if catalog.url in self.unreachable_urls]
        for catalog in catalogs:
            if catalog not in failed:
                repository = catalog.url.rstrip("/").rpartition("/")[2].removesuffix(".git")
                catalog.templates = _KNOWN_REPOSITORIES.get(repository, ANY_REPOSITORY)
                catalog.commit = hashlib.sha256(f"{catalog.url}#{catalog.branch}".encode()).hexdigest()[:40]
        return failed

    def configure_global(self, setting: str) -> None:
        """Replace all global catalogs with those of the setting `catalog.url`, unless it is unreadable."""
        try:
            wanted = _parse_setting(setting)
        except (ValueError, AttributeError, KeyError, TypeError):
            return
        self.all = [*wanted, *(catalog for catalog in self.all if catalog.environment_id != GLOBAL)]
        self.refresh(wanted)


def _parse_setting(setting: str) -> list[Catalog]:
    if setting.lstrip().startswith("{"):
        entries = json.loads(setting)["catalogs"]
    else:
        entries = {name: {"url": url} for name, url in (pair.split("=", 1) for pair in setting.split(",") if pair)}
    return [
        Catalog(
            GLOBAL, name, str(entry["url"]), (entry.get("branch") or "master").replace("${RELEASE}", "v1.6-release")
        )
        for name, entry in entries.items()
    ]
