"""Stack config as the engine passes it, checked against how it was typed."""

import difflib
import json
import os
import re
from collections.abc import Collection
from typing import Any

import pulumi
from pulumi.runtime import config as engine_config

from rancher_providers.errors import InputError, suggestion
from rancher_providers.schema.formats import Key

from .stack_file import Typed, TypedConfig
from .yaml_numbers import is_respelt

_DATE = r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}([Tt ][0-9]{1,2}:[0-9:.]+(Z|[-+][0-9:]+)?)?"
_SWITCH = r"[yYnN]|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF"
_DOCUMENT = r"(\w+_)?values|config|spec|manifest|(secret_)?body"


class StackConfig:
    def __init__(self, namespace: str) -> None:
        self._prefix = f"{namespace}:"
        keys = {*engine_config.CONFIG.get(), *engine_config.get_config_env()}
        self.given = {key.removeprefix(self._prefix) for key in keys if key.startswith(self._prefix)}
        self._files = TypedConfig(namespace)
        self._others = sorted(key for key in keys if not key.startswith(self._prefix))
        if strays := self._files.outside_config:
            raise InputError(f"Stack config: `{strays[0]}` is not under `config:`, so Pulumi ignores it; indent it.")
        self._typed = [each for each in self._files.scalars() if each.path[0] in self.given]
        for each in self._typed:
            if not each.quoted:
                _refuse_misread(each)

    def refuse_misspelt_project(self, sections: Collection[str]) -> None:
        """Pulumi takes `ranchr:projects` for another package's key, so all in that section would be deleted."""
        for namespace, _, key in (each.partition(":") for each in self._others):
            if key in sections and difflib.get_close_matches(f"{namespace.lower()}:", [self._prefix.lower()]):
                raise InputError(
                    f"Stack config: there is no key `{namespace}:{key}`; did you mean `{self._prefix}{key}`?"
                )

    def text(self, key: str) -> str | None:
        """Pulumi passes it as UTF-8 in the environment, which Python reads by the locale."""
        return os.fsencode(engine_config.get_config(self._prefix + key)).decode() if key in self.given else None

    def values(self, keys: Collection[str]) -> dict[str, Any]:
        texts = {key: self.text(key) for key in keys if key in self.given}
        return {key: pulumi.Output.secret(text) if self._is_secret(key) else text for key, text in texts.items()}

    def secret_paths(self, key: str) -> set[tuple[Key, ...]] | None:
        """Where a section holds secrets, or None if they could be anywhere.

        Pulumi says only that there is one. The stack's file says where, if it is what the section came from.
        """
        if not self._is_secret(key):
            return set()
        return self._files.encrypted_paths(key, self.structure(key)) or None

    def structure(self, key: str) -> Any:
        try:
            # A section with nothing under it arrives as empty text.
            text = self.text(key) or "{}"
            structure = json.loads(text, parse_float=lambda number: self._fraction(key, number))
        except ValueError:
            structure = None
        if not isinstance(structure, dict | list):
            raise InputError(f"Stack config: `{key}` must be a mapping; set it with `pulumi config set --path`.")
        return structure

    def _fraction(self, key: str, text: str) -> float:
        if is_respelt(text):
            raise _respelt(key)
        if not any(each.path[0] == key for each in self._typed):
            raise InputError(
                f"Stack config: `{key}` holds a fraction that may have lost digits, and is not in "
                f"Pulumi.{pulumi.get_stack()}.yaml to be checked; move it there, or put the fraction in quotes."
            )
        return float(text)

    def _is_secret(self, key: str) -> bool:
        name = self._prefix + key
        return engine_config.is_config_secret(name) or name in engine_config.get_config_secret_keys_env()


def _refuse_misread(typed: Typed) -> None:
    """Pulumi's YAML parser has been over the file, and does not read everything as Helm's and RKE2's would."""
    where = ".".join(typed.path)
    if is_respelt(typed.text):
        raise _respelt(where)
    if typed.path[1:] and re.fullmatch(_DATE, typed.text):
        raise InputError(f"Stack config: `{where}` holds a date that would not arrive as typed; put it in quotes.")
    is_in_document = any(re.fullmatch(_DOCUMENT, key) for key in typed.path[1 if typed.path[0] == "aws" else 2 : -1])
    if is_in_document and not typed.is_key and re.fullmatch(_SWITCH, typed.text):
        raise InputError(
            f"Stack config: `{where}` would arrive as text, where a chart takes even `no` for true; "
            "write `true` or `false`, or put it in quotes if it is text."
        )


def _respelt(where: str) -> InputError:
    """The number is not quoted, since it may be a password."""
    return InputError(
        f"Stack config: `{where}` holds a number that would not arrive as typed (12.10 becomes 12.1, and 0755 becomes "
        "493); put it in quotes if it is text, or else write it as a plain decimal with no spare zeros."
    )


def refuse_unknown(subject: str, given: Collection[str], known: Collection[str]) -> None:
    for key in sorted(given):
        if key not in known:
            is_path = subject == "Stack config" and re.split(r"[.\[]", key)[0] in known
            hint = "remove it, and set it again with `--path`." if is_path else suggestion(key, sorted(known))
            raise InputError(f"{subject}: there is no key `{key}`; {hint}")
