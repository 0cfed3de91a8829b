"""The JSON Schema of `Pulumi.<stack>.yaml`, from the declarations that the root program itself reads.

It allows whatever the program accepts. Names, and rules that span several arguments, are the program's to check.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

from rancher_providers.schema.documents import DOCUMENT, Document
from rancher_providers.schema.formats import (
    TEXT,
    TEXT_MAP,
    TEXTS,
    Choice,
    Flag,
    Format,
    Invalid,
    ListOf,
    MapOf,
    Record,
    Scalar,
    Text,
    Whole,
)
from rancher_providers.schema.paths import ANY
from rancher_providers.schema.trees import Json
from rancher_providers.sdk.descriptions import key_rows, summary
from rancher_providers.sdk.resource import Adoptable

from . import rancher1, rancher2
from .arguments import Argument, ListOrMap, literal
from .options import OPTIONS
from .references import Reference, references_in, targets
from .secrecy import Path, stays_plain
from .sections import Generation, Section

PROJECT = "rancher"

_SAMPLES = {"string": "a", "integer": 1, "number": 1.5, "boolean": True, "array": ["a"], "object": {"a": "a"}}
_LONGEST_LINE = 240


def _any_case(*words: str) -> Json:
    """It goes beside an enum, which is what an editor offers."""
    spellings = (
        re.sub(r"[a-z]", lambda c: f"[{c[0]}{c[0].upper()}]", each.lower().replace(".", r"\.")) for each in words
    )
    return {"type": "string", "pattern": f"^({'|'.join(spellings)})$"}


def _ref(name: str) -> Json:
    return {"$ref": f"#/definitions/{name}"}


_SHARED = {
    "secret": {
        "description": "Written by `pulumi config set --secret`.",
        "type": "object",
        "properties": {"secure": {"type": "string"}},
        "required": ["secure"],
        "additionalProperties": False,
    },
    "flag": {"anyOf": [{"type": ["boolean", "null"]}, {"enum": [0, 1]}, _any_case("true", "false", "0", "1")]},
    "name": {"type": ["string", "integer", "boolean", "null"]},
    "json": {"description": "A whole section as JSON text.", "type": "string", "pattern": r"^\s*([\[{]|$)"},
}


def schema() -> Json:
    first, second = rancher1.GENERATION, rancher2.GENERATION
    definitions = dict(_SHARED)
    for generation in (second, first):
        definitions[f"rancher{generation.number}"] = _config(generation)
        for key, section in generation.sections.items():
            definitions[f"rancher{generation.number}.{key}"] = _Entry(generation, section).schema()
    is_implied = [{"required": [name]} for key in sorted(first.keys - second.keys) for name in _spellings(key)]
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Stack config of the rancher-components root program",
        "$comment": "`make reference` writes this file from the source; do not edit it.",
        "type": ["object", "null"],
        "properties": {
            **{key: {"type": "string"} for key in ("secretsprovider", "encryptedkey", "encryptionsalt")},
            "environment": {"description": "Pulumi ESC environments to import.", "type": ["array", "object", "null"]},
            "config": {
                "if": {"type": "object", "anyOf": [_chooses(1), {"anyOf": is_implied, "not": _chooses(2)}]},
                "then": _ref("rancher1"),
                "else": _ref("rancher2"),
            },
        },
        "additionalProperties": False,
        "definitions": definitions,
    }


def text() -> str:
    return _layout(schema(), "") + "\n"


def _layout(node: Any, indent: str) -> str:
    """One line for each argument, where it fits, so that a diff is easy to read."""
    if len(line := json.dumps(node)) <= _LONGEST_LINE or not isinstance(node, dict | list):
        return line
    inner = f"{indent} "
    if isinstance(node, list):
        return "[\n" + ",\n".join(inner + _layout(item, inner) for item in node) + f"\n{indent}]"
    members = (f"{inner}{json.dumps(key)}: {_layout(item, inner)}" for key, item in node.items())
    return "{\n" + ",\n".join(members) + f"\n{indent}}}"


def _spellings(key: str) -> tuple[str, str]:
    return f"{PROJECT}:{key}", key


def _chooses(number: int) -> Json:
    values = {"enum": [number, str(number)]}
    return {"anyOf": [{"required": [key], "properties": {key: values}} for key in _spellings("generation")]}


def _config(generation: Generation) -> Json:
    keys: Json = {
        "generation": {
            "description": "2, or 1 for Rancher 1.6. Left out, 1 if there is a key that only 1.6 has.",
            "enum": [2, 1, "2", "1"],
        }
    }
    for name, argument in generation.server_arguments.items():
        # At the top, Pulumi turns any single value into text.
        is_text = not isinstance(argument.format, Flag | Whole)
        value = {"type": ["string", "number", "boolean"]} if is_text else _single(argument.format)
        keys[name] = _described(argument, {"anyOf": [value, _ref("secret")]})
    for key, section in generation.sections.items():
        entry = _ref(f"rancher{generation.number}.{key}")
        forms = [entry if section.only_entry else {"type": ["object", "null"], "additionalProperties": entry}]
        if "name" in section.arguments:
            forms.append({"type": "array", "items": {"allOf": [entry, {"type": "object", "required": ["name"]}]}})
        first = " ".join(summary(section.cls).partition("\n\n")[0].split())
        keys[key] = {"description": first, "anyOf": [*forms, _ref("secret"), _ref("json")]}
    own = f"rancher{generation.number}/properties/{PROJECT}"
    return {
        "type": ["object", "null"],
        "properties": {f"{PROJECT}:{key}": value for key, value in keys.items()},
        "patternProperties": {
            f"^(?!{PROJECT}:)[^:]+:": {"description": "For another package, such as `aws:region`."},
            **{f"^{key}$": _ref(f"{own}:{key}") for key in keys},
        },
        "additionalProperties": False,
    }


class _Entry:
    def __init__(self, generation: Generation, section: Section) -> None:
        self._generation, self._section = generation, section
        self._references = references_in(generation, section)

    def schema(self) -> Json:
        arguments = {**self._section.arguments, **self._section.more}
        arguments |= {name: option for name, option in OPTIONS.items() if name not in arguments}
        place = f"{self._generation.place}_id"  # It has a default.
        required = [name for name, each in arguments.items() if each.required and name != place]
        formats = {name: each.format for name, each in arguments.items()}
        record = Record(formats, required=tuple(required), wire={name: name for name in formats})
        entry = self._mapping(record, (), arguments)
        return entry | {"type": "object"} if required else entry

    def _mapping(self, record: Record, path: Path, documented: Mapping[str, Argument]) -> Json:
        members, required = record.members, record.required
        properties = {key: self._value(format_, (*path, key)) for key, format_ in members.items()}
        properties |= {key: _described(documented[key], properties[key]) for key in documented}
        spellings = {key: [key] for key in members}
        rules: list[Json] = []
        route = tuple(step for step in path if isinstance(step, str))
        for each in [each for each in self._references if each.route[:-1] == route]:
            if each.key != each.argument:
                properties[each.key] = self._names(each)
                spellings[each.argument].append(each.key)
                rules.append({"not": {"type": "object", "required": [each.key, each.argument]}})
            elif each.is_open:
                doc = properties[each.key].get("description", "")
                properties[each.key]["description"] = f"{doc} It may name an entry of {self._sections(each)}.".strip()
            else:
                properties[each.key] = {
                    "description": documented[each.key].doc,
                    "anyOf": [self._names(each), properties[each.key]],
                }
        mapping: Json = {"type": ["object", "null"], "properties": properties, "additionalProperties": False}
        if others := _other_spellings(record):
            mapping["patternProperties"] = {f"^({'|'.join(others)})$": {}}
            for spelling, key in others.items():
                spellings[key].append(spelling)
        if single := [key for key in required if not spellings[key][1:]]:
            mapping["required"] = single
        rules += [
            {"anyOf": [{"required": [each]} for each in spellings[key]]} for key in required if spellings[key][1:]
        ]
        return mapping | {"allOf": rules} if rules else mapping

    def _names(self, reference: Reference) -> Json:
        doc = f"of {self._sections(reference)}"
        doc += f", in place of `{reference.argument}`." if reference.key != reference.argument else "."
        if not isinstance(reference.format, ListOf):
            return {"description": f"The name of an entry {doc}", **_ref("name")}
        types = ["array", "object", "null"] if isinstance(reference.format, ListOrMap) else ["array", "null"]
        return {"description": f"Names of entries {doc}", "type": types, "items": _ref("name")}

    def _sections(self, reference: Reference) -> str:
        return " or ".join(f"`{each.key}`" for each in targets(self._generation, reference.noun))

    def _value(self, format_: Format, path: Path) -> Json:
        value: Json
        if isinstance(format_, Record):
            value = self._mapping(format_, path, _documented_keys(format_)) | {"type": _types(format_, TEXT_MAP)}
        elif isinstance(format_, Document) and (record := format_.record):
            value = self._mapping(record, path, _documented_keys(record)) | _single(format_)
        elif isinstance(format_, MapOf):
            value = {
                "type": _types(format_, TEXT_MAP),
                "additionalProperties": self._value(format_.member(""), (*path, ANY)),
            }
        elif isinstance(format_, ListOf):
            value = {"type": _types(format_, TEXTS), "items": self._value(format_.item, (*path, 0))}
            if isinstance(format_, ListOrMap):
                value["type"] = ["array", "object", "null"]
        elif path == ("manifest",):  # The resource takes several objects apart before its format sees them.
            value = {"type": ["object", "array", "string"]}
        else:
            value = _single(format_)
        # Only text can be encrypted, and a mapping or a list that is also taken as text.
        can_be_text = not isinstance(format_, Record | MapOf | ListOf) or "string" in value["type"]
        if value and can_be_text and not stays_plain(self._generation, self._section, path):
            return {"anyOf": [value, _ref("secret")]}
        return value


def _documented_keys(record: Record) -> dict[str, Argument]:
    rows = key_rows(record.typed_dict) if record.typed_dict else []
    return {row.name: Argument(record.members[row.name], row.doc, default=literal(row.default)) for row in rows}


def _single(format_: Format) -> Json:
    """A value with no members of a known shape. `pulumi config set` writes some numbers and switches as text."""
    if format_ is Adoptable.adopt.format:
        return {"anyOf": [_ref("flag"), {"enum": ["own"]}, _any_case("own")]}
    if isinstance(format_, Flag):
        return _ref("flag")
    if isinstance(format_, Whole):
        return {
            "type": ["integer", "string", "null"],
            "minimum": format_.minimum,
            "pattern": r"^\s*-?[0-9]+(\.0)?\s*$",
        }
    if isinstance(format_, Choice):
        return {"anyOf": [{"enum": [*format_.options, None]}, _any_case(*format_.options)]}
    if isinstance(format_, Document):
        return {"type": _types(format_, DOCUMENT, "string")}
    if not isinstance(format_, Text):
        return {}
    value: Json = {"type": _types(format_, TEXT)}
    # A subclass may tidy the text before it matches it, and JSON Schema's patterns have no flags.
    if type(format_) in (Text, Scalar) and format_.pattern and not re.match(r"\(\?[a-z]", format_.pattern):
        value |= {"pattern": f"^(?:{format_.pattern})$", "patternErrorMessage": f"It must be {format_.rule}."}
    return value


def _types(format_: Format, base: Format, *also: str) -> list[str]:
    """A subclass takes a type that its base does not, if it does not refuse a sample in its base's words."""

    def refusal(by: Format, sample: Any) -> str | None:
        try:
            by.parse(sample)
        except Invalid as error:
            return str(error)
        return None

    refusals = {name: refusal(base, sample) for name, sample in _SAMPLES.items()}
    taken = [name for name, words in refusals.items() if not words or words != refusal(format_, _SAMPLES[name])]
    return [*dict.fromkeys((*taken, *also)), "null"]


def _other_spellings(record: Record) -> dict[str, str]:
    """Keys pasted from Rancher's YAML, which an editor should allow but not offer."""
    found = {}
    for wire in record.wire.values():
        for spelling in (wire, re.sub(r"(?<=[a-z])(?=[A-Z])", "_", wire).lower()):
            try:
                if spelling not in record.members and (key := record.parse_key(spelling)) in record.members:
                    found[spelling] = key
            except Invalid:
                continue
    return found


def _described(argument: Argument, value: Json) -> Json:
    default = {} if argument.default in (None, ()) else {"default": argument.default}
    return {"description": argument.doc, **default, **value}
