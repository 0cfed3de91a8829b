"""Stack config, read strictly and with its secrets kept secret."""

import json
from collections.abc import Collection, Iterator
from typing import Any

import pulumi
from pulumi.runtime import config as engine_config

from rancher_providers.errors import InputError, suggestion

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


class StackConfig:
    def __init__(self, namespace: str) -> None:
        self._prefix = f"{namespace}:"
        keys = {*engine_config.CONFIG.get(), *engine_config.get_config_env()}
        self.given = {key.removeprefix(self._prefix) for key in keys if key.startswith(self._prefix)}

    def allow_only(self, known: Collection[str]) -> None:
        _refuse_unknown("Stack config", self.given, known)

    def value(self, key: str) -> Any:
        text = engine_config.get_config(self._prefix + key)
        return pulumi.Output.secret(text) if self._is_secret(key) else text

    def values(self, keys: Collection[str]) -> dict[str, Any]:
        return {key: self.value(key) for key in keys if key in self.given}

    def mapping(self, key: str, known: Collection[str]) -> dict[str, Any]:
        return self._arguments(key, key, self._structure(key), known)

    def entries(self, key: str, known: Collection[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        """A section that names several things: a mapping by name, or a list of mappings that each have a `name`."""
        section = self._structure(key)
        if isinstance(section, list):
            if not all(isinstance(entry, dict) and entry.get("name") for entry in section):
                raise InputError(f"Stack config: each item in the list `{key}` needs a `name`.")
            named = [(str(entry["name"]), entry) for entry in section]
        else:
            named = list(section.items())
        names = [name for name, _ in named]
        for name, entry in named:
            if names.count(name) > 1:
                raise InputError(f'Stack config: `{key}` lists "{name}" twice; make it a mapping with two keys.')
            yield name, self._arguments(key, f"{key}.{name}", entry or {}, known)

    def _structure(self, key: str) -> Any:
        try:
            structure = json.loads(engine_config.get_config(self._prefix + key) or "{}")
        except ValueError:
            structure = None
        if not isinstance(structure, dict | list):
            raise InputError(f"Stack config: `{key}` must be a mapping; set it with `pulumi config set --path`.")
        return structure

    def _arguments(self, key: str, where: str, entry: Any, known: Collection[str]) -> dict[str, Any]:
        if not isinstance(entry, dict):
            raise InputError(f"Stack config: `{where}` must be a mapping of arguments.")
        _refuse_unknown(f"Stack config `{where}`", entry, known)
        return _hidden(entry) if self._is_secret(key) else entry

    def _is_secret(self, key: str) -> bool:
        name = self._prefix + key
        return engine_config.is_config_secret(name) or name in engine_config.get_config_secret_keys_env()


def _hidden(arguments: dict[str, Any]) -> dict[str, Any]:
    def hide(name: str, value: Any) -> Any:
        if name.endswith("_args") and isinstance(value, dict):  # The arguments of an inner component.
            return _hidden(value)
        return value if name in _NEVER_SECRET else pulumi.Output.secret(value)

    return {name: hide(name, value) for name, value in arguments.items()}


def _refuse_unknown(subject: str, given: Collection[str], known: Collection[str]) -> None:
    for key in sorted(given):
        if key not in known:
            raise InputError(f"{subject}: there is no key `{key}`; {suggestion(key, sorted(known))}")
