"""Writes the reference pages and the stack schema from the declarations. A test fails when they are stale."""

import ast
import importlib
import inspect
import itertools
import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

import pulumi

from rancher_components.program import json_schema
from rancher_components.program.arguments import parameter_docs
from rancher_providers.schema.fields import Field
from rancher_providers.schema.formats import Format, ListOf, MapOf, Record
from rancher_providers.schema.trees import Sentinel
from rancher_providers.sdk.resource import Resource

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
place unless the notes say that it replaces.
"""


def page(title: str, module_name: str) -> str:
    module = importlib.import_module(module_name)
    exported = [getattr(module, name) for name in module.__all__]
    classes = [each for each in exported if isinstance(each, type) and issubclass(each, pulumi.Resource)]
    contents = ", ".join(f"[{each.__name__}](#{each.__name__.lower()})" for each in classes)
    parts = [f"# Reference: {title}\n", INTRODUCTION.format(module=module_name), f"{contents}\n"]
    return "\n".join([*parts, *(part for each in classes for part in _section(each))])


def _section(cls: type) -> Iterator[str]:
    summary = (inspect.getdoc(cls) or "").partition("\n:param ")[0]
    yield f"## {cls.__name__}\n\n{summary.strip()}\n"
    if issubclass(cls, Resource):
        arguments = [_field_row(field, cls) for name, field in cls.arguments.items() if not name.startswith("_")]
        fields = [field for field in cls.fields.values() if not field.is_argument]
        outputs = [(field.name, field.doc + (" Secret." if field.secret else "")) for field in fields]
    else:
        docs = parameter_docs(cls)
        parameters = list(inspect.signature(cls).parameters.values())[1:]
        arguments = [_parameter_row(each, docs[each.name]) for each in parameters if each.name != "opts"]
        outputs = list(_documented_attributes(cls))
    yield _table(("Argument", "Type", "Default", "Notes"), arguments)
    if outputs := [*outputs, *_properties(cls)]:
        yield _table(("Output", "Notes"), outputs)


def _field_row(field: Field, resource: type[Resource]) -> tuple[str, ...]:
    traits = [
        f"Keys: {keys}." if (keys := _keys(field.format)) else "",
        "Secret." if field.secret else "",
        _on_change(field, resource) if field.replaces else "",
    ]
    default = field.default.value if isinstance(field.default, Sentinel) else _literal(field.default)
    type_ = re.sub(r"\{.*\}", "mapping", field.format.describes)
    return field.name, type_, default, " ".join(part for part in (field.doc, *traits) if part)


def _on_change(field: Field, resource: type[Resource]) -> str:
    if callable(field.replaces):
        return "Some changes are refused." if resource.irreplaceable else "Some changes replace."
    if resource.irreplaceable:
        return "Cannot change."
    return "Replaces, deleting first." if field.delete_first is True else "Replaces."


def _keys(format_: Format) -> str:
    if isinstance(format_, ListOf):
        return _keys(format_.item)
    if isinstance(format_, MapOf):
        return _keys(format_.member(""))
    if not isinstance(format_, Record):
        return ""
    return ", ".join(
        f"`{key}`" + (f" ({inner})" if (inner := _keys(each)) else "") for key, each in format_.members.items()
    )


def _parameter_row(parameter: inspect.Parameter, doc: str) -> tuple[str, ...]:
    """The type as written in the source, without the `Input` that every argument has."""
    annotation = str(parameter.annotation)
    kinds = {
        "Sequence": "list",
        **dict.fromkeys(("Mapping", "S3", "Restore", "ResourceQuota", "ContainerLimits"), "mapping"),
        "bool": "bool",
        "int": "int",
        "str": "str",
    }
    found = re.search(rf"\b({'|'.join(kinds)})\b", annotation)
    default = "required" if parameter.default is parameter.empty else _literal(parameter.default)
    return parameter.name, kinds[found[1]] if found else "", default, doc


def _literal(value: object) -> str:
    return "" if value in (None, ()) else f"`{value if isinstance(value, bool) else json.dumps(value)}`"


def _documented_attributes(cls: type) -> Iterator[tuple[str, str]]:
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(cls))).body
    assert isinstance(definition, ast.ClassDef)
    for statement, following in itertools.pairwise(definition.body):
        if isinstance(statement, ast.AnnAssign):
            doc = ast.literal_eval(following.value) if isinstance(following, ast.Expr) else ""
            yield ast.unparse(statement.target), doc


def _properties(cls: type) -> Iterator[tuple[str, str]]:
    for base in cls.__mro__:
        for name, member in vars(base).items() if base.__module__.startswith("rancher_") else ():
            if type(member).__name__.endswith("property") and not name.startswith("_"):
                yield name, inspect.getdoc(member) or ""


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *((f"`{name}`", *cells) for name, *cells in rows)]
    return "".join(
        "| " + " | ".join(" ".join(cell.replace("|", "\\|").split()) for cell in line) + " |\n" for line in lines
    )


if __name__ == "__main__":
    for file_name, (title, module_name) in PAGES.items():
        (DOCS / file_name).write_text(page(title, module_name))
    SCHEMA.write_text(json_schema.text())
