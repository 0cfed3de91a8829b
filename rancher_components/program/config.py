"""Stack config, read strictly and with its secrets kept secret."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

import pulumi
from pulumi.runtime import config as engine_config

from rancher_providers.errors import InputError, suggestion

from .stack_file import Typed, typed_config
from .yaml_numbers import is_respelt

# Pulumi says only that a section holds a secret somewhere, so all of it but these is then treated as secret.
_NEVER_SECRET = {
    *("name", "cluster_id", "namespace", "namespaces", "catalog", "chart", "version", "environment", "catalog_id"),
    *("system", "adopt", "wait", "timeout"),
    *(
        "nodes",
        "admin_cidrs",
        "web_cidrs",
        "vpc_cidr",
        "zones",
        "subnet_ids",
        "ssh_port",
        "port",
        "install_cert_manager",
    ),
}

_DATE = r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}([Tt ][0-9]{1,2}:[0-9:.]+(Z|[-+][0-9:]+)?)?"
_SWITCH = r"[yYnN]|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF"
_DOCUMENT = r"(\w+_)?values|config"


class StackConfig:
    def __init__(self, namespace: str) -> None:
        self._prefix = f"{namespace}:"
        keys = {*engine_config.CONFIG.get(), *engine_config.get_config_env()}
        self.given = {key.removeprefix(self._prefix) for key in keys if key.startswith(self._prefix)}
        self._typed = [each for each in typed_config(namespace) if each.path[0] in self.given]
        for each in self._typed:
            if not each.quoted:
                _refuse_misread(each)

    def allow_only(self, known: Collection[str]) -> None:
        _refuse_unknown("Stack config", self.given, known)

    def value(self, key: str) -> Any:
        text = engine_config.get_config(self._prefix + key)
        return pulumi.Output.secret(text) if self._is_secret(key) else text

    def values(self, keys: Collection[str]) -> dict[str, Any]:
        return {key: self.value(key) for key in keys if key in self.given}

    def mapping(self, key: str, known: Collection[str]) -> dict[str, Any]:
        self._refuse_unkept_secrets(key, depth=1)
        return self._arguments(key, key, self._structure(key), known)

    def entries(self, key: str, known: Collection[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        """A section that names several things: a mapping by name, or a list of mappings that each have a `name`."""
        self._refuse_unkept_secrets(key, depth=2)
        section = self._structure(key)
        if isinstance(section, list):
            if not all(isinstance(entry, dict) and entry.get("name") not in (None, "") for entry in section):
                raise InputError(f"Stack config: each item in the list `{key}` needs a `name`.")
            named = [(str(entry["name"]), entry) for entry in section]
        else:
            named = list(section.items())
        names = [name for name, _ in named]
        for name, entry in named:
            if names.count(name) > 1:
                raise InputError(f'Stack config: `{key}` lists "{name}" twice; make it a mapping with two keys.')
            yield name, self._arguments(key, f"{key}.{name}", {} if entry is None else entry, known)

    def _structure(self, key: str) -> Any:
        try:
            # A section with nothing under it arrives as empty text.
            text = engine_config.get_config(self._prefix + key) or "{}"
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

    def _refuse_unkept_secrets(self, key: str, *, depth: int) -> None:
        """`depth` is the number of steps from the top of the config to a mapping of arguments."""
        for path in (each.path[:-1] for each in self._typed if each.path[0] == key and each.encrypted):
            argument = next((name for name in path[depth:] if not name.endswith("_args")), None)
            if argument in _NEVER_SECRET:
                raise InputError(
                    f"Stack config: `{'.'.join(path)}` cannot be kept secret, since names, ids and switches are "
                    "stored as plain text; set it again without `--secret`."
                )

    def _arguments(self, key: str, where: str, entry: Any, known: Collection[str]) -> dict[str, Any]:
        if not isinstance(entry, dict):
            raise InputError(f"Stack config: `{where}` must be a mapping of arguments.")
        _refuse_unknown(f"Stack config `{where}`", entry, known)
        declared = {name: value for name, value in entry.items() if value is not None}
        return _hidden(declared) if self._is_secret(key) else declared

    def _is_secret(self, key: str) -> bool:
        name = self._prefix + key
        return engine_config.is_config_secret(name) or name in engine_config.get_config_secret_keys_env()


def _hidden(arguments: dict[str, Any]) -> dict[str, Any]:
    def hide(name: str, value: Any) -> Any:
        if name.endswith("_args") and isinstance(value, dict):  # The arguments of an inner component.
            return _hidden(value)
        return value if value is None or name in _NEVER_SECRET else pulumi.Output.secret(value)

    return {name: hide(name, value) for name, value in arguments.items()}


def _refuse_misread(typed: Typed) -> None:
    """Pulumi's YAML parser has been over the file, and does not read everything as Helm's and RKE2's would."""
    where = ".".join(typed.path)
    if is_respelt(typed.text):
        raise _respelt(where)
    if typed.path[1:] and re.fullmatch(_DATE, typed.text):
        raise InputError(f"Stack config: `{where}` holds a date that would not arrive as typed; put it in quotes.")
    is_in_document = any(re.fullmatch(_DOCUMENT, key) for key in typed.path[1:-1])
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


def _refuse_unknown(subject: str, given: Collection[str], known: Collection[str]) -> None:
    for key in sorted(given):
        if key not in known:
            raise InputError(f"{subject}: there is no key `{key}`; {suggestion(key, sorted(known))}")
