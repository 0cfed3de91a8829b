"""Writes the reference pages and the stack schema from the declarations. A test fails when they are stale."""

import importlib
import json
import typing
from collections.abc import Iterator, Sequence
from pathlib import Path

import pulumi

from rancher_components.program import json_schema
from rancher_providers.schema.typed_dicts import plain_types, typed_dicts_in
from rancher_providers.sdk.descriptions import (
    Row,
    argument_rows,
    key_rows,
    output_rows,
    output_type_text,
    summary,
    type_text,
)

DOCS = Path(__file__).resolve().parents[1] / "docs"
SCHEMA = DOCS.parent / "stack.schema.json"
PAGES = {
    "reference.md": ("Rancher 2", "rancher_components"),
    "reference-1.6.md": ("Rancher 1.6", "rancher_components.cattle"),
    "reference-aws.md": ("AWS", "rancher_components.aws"),
}
INTRODUCTION = """\
Everything in `{module}`. `make reference` writes this page from the source; do not edit it.

Each class takes the Pulumi name first, then keyword arguments, then `opts`. Any argument may be an Output, unless it
decides which resources a component has. A resource's arguments are also its outputs, beside `id`. A change updates in
place unless the notes say that it replaces. Where the type is `dict[str, Any]` or `str`, the argument is a free-form
document, as a mapping or as YAML text.
"""
NESTED = """\
## Nested arguments

Write each as a plain `dict`. The names are `TypedDict`s in `{module}`, for annotating a variable that holds one.
A value may be an Output, and an optional key may be `None`.
"""


def page(title: str, module_name: str) -> str:
    module = importlib.import_module(module_name)
    exported = [getattr(module, name) for name in module.__all__]
    classes = [each for each in exported if issubclass(each, pulumi.Resource)]
    typed_dicts = [each for each in exported if typing.is_typeddict(each)]
    parts = [f"# Reference: {title}\n", INTRODUCTION.format(module=module_name), f"{_contents(classes)}\n"]
    parts += [part for each in classes for part in _class_section(each, typed_dicts)]
    if typed_dicts:
        parts += [NESTED.format(module=module_name), f"{_contents(typed_dicts)}\n"]
        parts += [part for each in typed_dicts for part in _keys_section(each, typed_dicts)]
    return "\n".join(parts)


def _contents(classes: Sequence[type]) -> str:
    return ", ".join(f"[{each.__name__}](#{each.__name__.lower()})" for each in classes)


def _class_section(cls: type, on_page: Sequence[type]) -> Iterator[str]:
    yield f"## {cls.__name__}\n\n{summary(cls)}\n"
    yield _table(("Argument", "Type", "Default", "Notes"), [_cells(row, on_page) for row in argument_rows(cls)])
    if outputs := [(row.name, f"`{output_type_text(row.annotation)}`", row.doc) for row in output_rows(cls)]:
        yield _table(("Output", "Type", "Notes"), outputs)


def _keys_section(typed_dict: type, on_page: Sequence[type]) -> Iterator[str]:
    yield f"### {typed_dict.__name__}\n\n{summary(typed_dict)}\n"
    yield _table(("Key", "Type", "Default", "Notes"), [_cells(row, on_page) for row in key_rows(typed_dict)])


def _cells(row: Row, on_page: Sequence[type]) -> tuple[str, ...]:
    types = dict.fromkeys(_linked(each, on_page) for each in plain_types(row.annotation))
    return row.name, " or ".join(types), row.default_text, row.doc


def _linked(type_: object, on_page: Sequence[type]) -> str:
    """A nested type that is not on this page is on the one for Rancher 2."""
    if typing.get_origin(type_) is typing.Literal:
        return " or ".join(f"`{json.dumps(each)}`" for each in typing.get_args(type_))
    text = f"`{type_text(type_)}`"
    if typed_dict := next(typed_dicts_in(type_), None):
        return f"[{text}]({'' if typed_dict in on_page else 'reference.md'}#{typed_dict.__name__.lower()})"
    return text


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *((f"`{name}`", *cells) for name, *cells in rows)]
    return "".join(
        "| " + " | ".join(" ".join(cell.replace("|", "\\|").split()) for cell in line) + " |\n" for line in lines
    )


if __name__ == "__main__":
    for file_name, (title, module_name) in PAGES.items():
        (DOCS / file_name).write_text(page(title, module_name))
    SCHEMA.write_text(json_schema.text())
