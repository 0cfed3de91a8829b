"""From what a kind observes to what a person would declare."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from rancher_providers.lifecycle.marks import ANNOTATION
from rancher_providers.rancher2.api.exact import ExactRecord
from rancher_providers.schema import suspicion
from rancher_providers.schema.fields import Schema
from rancher_providers.schema.formats import Choice, Format, Invalid, ListOf, MapOf, Record, Size
from rancher_providers.schema.trees import Json, is_empty
from rancher_providers.sdk.resource import Resource

from . import secrecy
from .program import OutputOf

_SERVERS_KEY = re.compile(
    rf"([^/]*\.)?cattle\.io(/.*)?|(kubectl\.)?kubernetes\.io/(metadata\.name|last-applied-configuration)"
    rf"|storageclass\.kubernetes\.io/is-default-class|ownerBindingsCreated"
    rf"|meta\.helm\.sh/.*|app\.kubernetes\.io/managed-by|{ANNOTATION.partition('/')[0]}/.*"
)
_IDENTIFIER = re.compile(r"(.*_)?(ids?|name|checksum|version)")
"""Arguments whose values are random enough to look like secrets."""
_BESIDE_A_PASSWORD = ("username", "email")


def worth_declaring(resource: type[Schema], observed: Json) -> Json:
    """The observed arguments without defaults, blanks, and the labels and annotations that no person put there."""
    args = {}
    for name in observed.keys() & resource.arguments:
        field, value = resource.arguments[name], observed[name]
        if name in ("labels", "annotations"):
            value = peoples_keys(value)
        value = pruned(field.format, value)
        is_default = _says_nothing(field.format, value) if field.default is None else value == field.default
        if name == "enabled" and field.default is None:
            is_default = value is not False
        if value is not None and (field.required or not (is_default or is_empty(value))):
            args[name] = value
    return args


def peoples_keys(labels: Json | None) -> Json:
    return {key: text for key, text in sorted((labels or {}).items()) if not _SERVERS_KEY.fullmatch(key)}


def pruned(format_: Format, value: Any) -> Any:
    """Without the members of records that Rancher fills with zeros, unless the record needs one that is false."""
    if isinstance(format_, ListOf) and isinstance(value, list):
        return [pruned(format_.item, item) for item in value]
    if not isinstance(format_, Record | MapOf) or isinstance(format_, ExactRecord) or not isinstance(value, dict):
        return value
    members = {key: pruned(format_.member(key), item) for key, item in value.items()}
    if not isinstance(format_, Record):
        return members
    chosen = {key: item for key, item in members.items() if not _says_nothing(format_.member(key), item)}
    if not any(chosen.values()):
        return {}
    flags = {key: item for key, item in members.items() if item is False or key in chosen}
    return flags if problem_with(format_, chosen) and not problem_with(format_, flags) else chosen


def without_zeros(document: Json) -> Json:
    members = {key: without_zeros(item) if isinstance(item, dict) else item for key, item in document.items()}
    return {key: item for key, item in members.items() if item}


def _says_nothing(format_: Format, value: Any) -> bool:
    if isinstance(format_, Size):  # A pool of no machines is a choice.
        return not value and bool(problem_with(format_, value))
    return is_empty(value) or value == format_.empty


def problem_with(format_: Format, value: Any) -> str:
    try:
        format_.parse(value)
    except Invalid as error:
        return f"{error.path}` {error}"
    return ""


def declarable(resource: type[Resource], args: Json) -> tuple[Json, dict[str, str]]:
    """Without the optional ones that `up` would refuse, and why. What is not declared is left alone."""
    given = {name: value for name, value in args.items() if value is not None}
    optional = {
        name: each.format for name, each in resource.arguments.items() if name in given and each.default is None
    }
    problems = {
        name: f"`{name}{problem}" for name in optional if (problem := problem_with(optional[name], given[name]))
    }
    return {name: value for name, value in given.items() if name not in problems}, problems


def in_reading_order(resource: type[Resource], args: Json) -> Json:
    """Where it is, what it is called, and then the rest as the reference lists it."""
    first = ("environment_id", "cluster_id", "project_id", "workspace", "namespace", "name")
    order = [*first, *(name for name in resource.arguments if name not in ("labels", "annotations", "adopt"))]
    return {name: args[name] for name in [*order, *args] if name in args}


@dataclass(frozen=True)
class Spelling:
    """Puts references in place of ids, and config in place of secrets."""

    resource: type[Resource]
    live: Json
    refer: Callable[[str, str], OutputOf | None]
    """Given the key of an argument or of a record's member, and its value."""
    hide: secrecy.Hide
    sensitive: Collection[str]
    """Texts that are known to be secret."""

    def of(self, name: str, value: Any) -> Any:
        field = self.resource.arguments[name]
        if field.secret:
            return self._secret(field.format, value, (name,))
        return self._spelt(field.format, value, (name,), name)

    def document(self, name: str, value: Any, is_safe: Callable[[secrecy.Path, Any], bool] = secrecy.is_plain) -> Any:
        def is_public(path: secrecy.Path, scalar: Any) -> bool:
            return not self._is_known_secret(scalar) and is_safe(path, scalar)

        return secrecy.guarded(value, lambda path, part: self.hide((name, *path), part), is_public)

    def setting(self, value: str) -> Any:
        """Many that are named after tokens and passwords hold only a number or a switch."""
        is_bare = value.isdecimal() or value in ("true", "false")
        return self.document(
            "value", value, lambda _, text: is_bare or suspicion.is_harmless((self.live["name"],), text)
        )

    def _spelt(self, format_: Format, value: Any, path: secrecy.Path, key: str) -> Any:
        if isinstance(format_, Record):
            return {each: self._spelt(format_.member(each), value[each], (*path, each), each) for each in value}
        if isinstance(format_, ListOf):
            return [self._spelt(format_.item, item, (*path, str(index)), key) for index, item in enumerate(value)]
        if isinstance(format_, MapOf) and any(isinstance(item, dict | list) for item in value.values()):
            return {each: self._spelt(format_.member(each), value[each], (*path, each), "") for each in value}
        if isinstance(value, dict | list):
            return self.document("_".join(path), value, suspicion.is_harmless)
        if not isinstance(value, str):
            return value
        if isinstance(format_, Choice) and not problem_with(format_, value):
            value = format_.parse(value)  # A cloud may answer in another case than the one that type checkers know.
        is_public = not self._is_known_secret(value) and (
            _IDENTIFIER.fullmatch(key) or suspicion.is_harmless((), value)
        )
        is_public = is_public and not suspicion.SCRIPT_KEY.fullmatch(key)
        return self.refer(key, value) or (value if is_public else self.hide(path, value))

    def _secret(self, format_: Format, value: Any, path: secrecy.Path) -> Any:
        if not isinstance(value, dict):
            return self.hide(path, value) if value else value
        shown = _BESIDE_A_PASSWORD if isinstance(format_, Record) else ()
        return {
            key: self._spelt(format_.member(key), item, (*path, key), key)
            if key in shown
            else self._secret(format_.member(key), item, (*path, key))
            for key, item in value.items()
        }

    def _is_known_secret(self, value: Any) -> bool:
        """Terraform marks a whole YAML or JSON text for one sensitive value in it."""
        if isinstance(value, bool) or is_empty(value):
            return False
        documents = (text for text in self.sensitive if "\n" in text or text.startswith("{"))
        return value in self.sensitive or any(str(value) in text for text in documents)
