"""What a catalog repository holds: templates, their revisions and their questions."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml


def version_key(version: str) -> tuple[tuple[int, ...], bool, str]:
    """Order versions such as `v1.6.15-rc1`; a pre-release comes before its release."""
    release, _, pre_release = version.partition("-")
    return tuple(int(part) for part in re.findall(r"\d+", release)), not pre_release, pre_release


@dataclass(frozen=True)
class Question:
    variable: str
    type: str = "string"
    default: str = ""
    required: bool = False
    options: tuple[str, ...] = ()
    min: int = 0
    max: int = 0
    min_length: int = 0
    max_length: int = 0
    valid_chars: str = ""
    invalid_chars: str = ""

    def to_json(self) -> dict[str, Any]:
        label = self.variable.replace("_", " ").capitalize()
        return {
            "variable": self.variable,
            "label": label,
            "description": f"Sets {self.variable}.",
            "type": self.type,
            "required": self.required,
            "default": self.default,
            "options": list(self.options) or None,
            "group": "",
            "min": self.min,
            "max": self.max,
            "minLength": self.min_length,
            "maxLength": self.max_length,
            "validChars": self.valid_chars,
            "invalidChars": self.invalid_chars,
        }


@dataclass(frozen=True)
class Revision:
    """One folder of a template. `number` is None for a folder that is named as a version."""

    number: int | None
    version: str
    docker_compose: str
    service_settings: Mapping[str, Any] = field(default_factory=dict)
    questions: tuple[Question, ...] = ()
    rancher_from: str = ""
    rancher_up_to: str = ""
    upgrade_from: str = ""
    readme: str = ""

    @property
    def folder(self) -> str:
        return self.version if self.number is None else str(self.number)

    @property
    def rancher_compose(self) -> str:
        questions = [{key: value for key, value in each.to_json().items() if value} for each in self.questions]
        header = {"version": self.version, "questions": questions}
        return yaml.safe_dump({".catalog": header, **self.service_settings}, sort_keys=False)

    @property
    def files(self) -> dict[str, str]:
        compose_name = "docker-compose.yml.tpl" if "{{" in self.docker_compose else "docker-compose.yml"
        readme = {"README.md": self.readme} if self.readme else {}
        return {**readme, compose_name: self.docker_compose, "rancher-compose.yml": self.rancher_compose}

    def fits(self, rancher_version: str) -> bool:
        """Whether the version is inside this revision's inclusive range. No version fits everything."""
        if not rancher_version:
            return True
        server = version_key(rancher_version)
        too_old = self.rancher_from and server < version_key(self.rancher_from)
        too_new = self.rancher_up_to and server > version_key(self.rancher_up_to)
        return not (too_old or too_new)

    def upgrades(self, older: "Revision") -> bool:
        """Whether this is a greater version whose `upgrade_from` (`>=version`, or empty) admits `older`."""
        floor = version_key(self.upgrade_from.removeprefix(">=")) if self.upgrade_from else version_key("0")
        return floor <= version_key(older.version) < version_key(self.version)


@dataclass(frozen=True)
class Template:
    """A template whose last revision is the default one."""

    folder: str
    name: str
    revisions: tuple[Revision, ...]
    base: str = ""
    categories: tuple[str, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)

    @property
    def default(self) -> Revision:
        return self.revisions[-1]

    def id_in(self, catalog: str) -> str:
        return f"{catalog}:{self.base}*{self.folder}" if self.base else f"{catalog}:{self.folder}"

    def revision(self, selector: str) -> Revision | None:
        """An all-digit selector is a revision number; anything else must equal a version string."""
        if selector.isdecimal():
            return next((each for each in self.revisions if each.number == int(selector)), None)
        return next((each for each in self.revisions if each.version == selector), None)

    def best_for(self, rancher_version: str) -> Revision | None:
        """Cattle's own pick: the default if it fits the server, else the highest revision that does."""
        return next((each for each in reversed(self.revisions) if each.fits(rancher_version)), None)
