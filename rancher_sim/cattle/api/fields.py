"""Field declarations, and the validation that silently drops whatever they do not allow."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from rancher_sim.cattle.compose import as_text
from rancher_sim.cattle.errors import invalid
from rancher_sim.web import Json

Operation = Literal["c", "u"]


@dataclass(frozen=True)
class Field:
    access: str = "cru"
    """As in Cattle's schemas: `c`reate, `r`ead, `u`pdate, and `o` for shown only in the answer to create."""
    type: str = "string"
    required: bool = False
    nullable: bool = True
    default: object = None
    only_role: str | None = None
    """The one role that may write the field."""
    options: tuple[str, ...] = ()

    def allows(self, operation: Operation, role: str) -> bool:
        return operation in self.access and self.only_role in (None, role)

    def describe(self, role: str) -> Json:
        return {
            "type": self.type,
            "create": self.allows("c", role),
            "update": self.allows("u", role),
            "required": self.required,
            "nullable": self.nullable and not self.required,
            "default": self.default,
        }


def accept(fields: Mapping[str, Field], body: Json, operation: Operation, role: str) -> Json:
    """The values of `body` that this role may write; on create, with defaults for the rest."""
    values: Json = {}
    for name, field in fields.items():
        if name in body and field.allows(operation, role):
            values[name] = _convert(name, field, body[name])
        elif operation == "c" and field.required:
            raise invalid("MissingRequired", name)
        elif operation == "c" and field.default is not None:
            values[name] = field.default
    return values


def _convert(name: str, field: Field, value: Any) -> Any:
    if value is None:
        if field.required or not field.nullable:
            raise invalid("NotNullable", name)
        return None
    if field.type == "boolean":
        return as_text(value).lower() == "true"
    if field.type.startswith("map"):
        if not isinstance(value, dict):
            raise invalid("InvalidFormat", name)
        return {key: _string(item) for key, item in value.items()} if field.type == "map[string]" else value
    if field.type.startswith("array"):
        if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
            raise invalid("InvalidFormat", name)
        return value
    if field.options and value not in field.options:
        raise invalid("InvalidOption", name)
    return _string(value)


def _string(value: object) -> str:
    return json.dumps(value) if isinstance(value, dict | list) else as_text(value)
