"""How the flat fields of a Norman object map onto its Kubernetes form."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rancher_sim.rancher2.errors import ApiError, missing
from rancher_sim.rancher2.objects import CREATOR, annotate, annotations_of, dig, section
from rancher_sim.web import Json

FIELD_PREFIX = "field.cattle.io/"

# The two ways in which a schema says that a field is never returned.
WRITE_ONLY: Json = {"type": "string", "create": True, "update": True, "writeOnly": True}
PASSWORD: Json = {"type": "password", "create": True, "update": True}


@dataclass(frozen=True)
class Struct:
    """A nested type. Unlike a plain map it merges on update, drops unknown keys, and shows a `type` of its own."""

    name: str
    members: Mapping[str, Struct | None]

    def merge(self, old: Any, new: Any) -> Json:
        if not isinstance(new, dict):
            raise ApiError(422, "InvalidFormat", f"{self.name} must be an object")
        merged = dict(old or {})
        for key in filter(self.members.__contains__, new):
            if new[key] in (None, ""):
                merged.pop(key, None)
            else:
                member = self.members[key]
                merged[key] = member.merge(merged.get(key), new[key]) if member else new[key]
        return merged

    def show(self, value: Json) -> Json:
        shown = {key: member.show(item) if (member := self.members.get(key)) else item for key, item in value.items()}
        return {**shown, "type": f"/v3/schemas/{self.name}"}


@dataclass(frozen=True)
class Field:
    name: str
    path: str = ""
    """Dotted, in the stored object; the field's own name by default. `@` means a `field.cattle.io/` annotation."""
    type: type | Struct = str
    default: Any = None
    required: bool = False
    fixed: bool = False
    """Silently ignored by an update."""
    computed: bool = False
    """Silently ignored by any write."""
    reference: bool = False
    """Shown as `null` when unset."""

    @property
    def annotation(self) -> str | None:
        return FIELD_PREFIX + self.name if self.path == "@" else None

    def show(self, obj: Json) -> Json:
        value = self.read(obj)
        if value is None:
            return {self.name: self.default} if self.reference or self.default is not None else {}
        return {self.name: self.type.show(value) if isinstance(self.type, Struct) else value}

    def read(self, obj: Json) -> Any:
        if self.annotation is None:
            return dig(obj, *(self.path or self.name).split("."))
        text = annotations_of(obj).get(self.annotation)
        if text is None or self.type is str:
            return text
        try:
            parsed = json.loads(text)
        except ValueError:
            return None
        return parsed if isinstance(parsed, dict | list) else None

    def initialise(self, obj: Json, body: Json) -> None:
        value = self.default if body.get(self.name) in (None, "") else body[self.name]
        if value is not None:
            self.write(obj, value)
        elif self.required:
            raise missing(self.name)

    def write(self, obj: Json, value: Any, *, replace: bool = False) -> None:
        if value is not None:
            value = self._convert(value, None if replace else self.read(obj))
        if self.annotation:
            annotate(obj, {self.annotation: (value or "") if self.type is str else json.dumps(value)})
            return
        *parents, key = (self.path or self.name).split(".")
        if value is None:
            section(obj, *parents).pop(key, None)
        else:
            section(obj, *parents)[key] = value

    def _convert(self, value: Any, old: Any) -> Any:
        if isinstance(self.type, Struct):
            return self.type.merge(old, value)
        if self.type is str and not isinstance(value, dict | list):
            return value if isinstance(value, str) else json.dumps(value)
        if not isinstance(value, self.type):
            raise ApiError(422, "InvalidFormat", f"expected {self.type.__name__}", self.name)
        return value


def trimmed(sent: Any) -> Any:
    """Norman strips the white space around every string of a create or an update, at any depth."""
    if isinstance(sent, dict):
        return {key: trimmed(value) for key, value in sent.items()}
    if isinstance(sent, list):
        return [trimmed(value) for value in sent]
    return sent.strip() if isinstance(sent, str) else sent


def string_map(body: Json, key: str) -> dict[str, str]:
    given = body.get(key) or {}
    if not isinstance(given, dict):
        raise ApiError(422, "InvalidFormat", "expected a map", key)
    return {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in given.items()
        if value is not None
    }


def merge_metadata(old: dict[str, str], sent: dict[str, str]) -> dict[str, str]:
    """Labels or annotations after an update: ordinary keys are replaced as a set, Rancher's are out of reach."""
    kept = {key: value for key, value in old.items() if "cattle.io/" in key}
    return kept | {key: value for key, value in sent.items() if _is_writable(key)}


def _is_writable(key: str) -> bool:
    return "cattle.io/" not in key or (key.startswith(FIELD_PREFIX) and key != CREATOR)
