"""A class's arguments, outputs and nested keys as rows, from which `help()`, the reference and the JSON Schema come."""

import ast
import functools
import inspect
import itertools
import json
import re
import sys
import types
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

import pulumi

from ..schema.addresses import Pem
from ..schema.fields import Field, Schema
from ..schema.formats import Choice, MapOf
from ..schema.trees import Sentinel
from ..schema.typed_dicts import Default, Trait, alternatives, is_later, keys_of, plain_types, typed_dicts_in
from .fields import Out

Decorated = TypeVar("Decorated", bound=type)

RECEIVERS: dict[type, type] = {}
"""For each `TypedDict` of keyword arguments, the class that is called with them."""


@dataclass(frozen=True)
class Row:
    name: str
    annotation: Any
    doc: str
    default: Any = None
    """A value, or a `Sentinel`."""

    @property
    def default_text(self) -> str:
        if isinstance(self.default, Sentinel):
            return str(self.default.value)
        if self.default in (None, ()):
            return ""
        return f"`{self.default if isinstance(self.default, bool) else json.dumps(self.default)}`"


class Docstring:
    """Stands in a class for its `__doc__`, so that the long text is put together only when someone reads it."""

    def __init__(self, written: str | None, complete: Callable[[type], str]) -> None:
        self.written, self._complete = written, complete

    def __get__(self, instance: object, owner: type) -> str:
        return self._complete(owner)


def passed_to(receiver: type) -> Callable[[Decorated], Decorated]:
    """Marks a `TypedDict` whose keys are arguments of `receiver`, and are documented there."""

    def mark(typed_dict: Decorated) -> Decorated:
        RECEIVERS[typed_dict] = receiver
        return typed_dict

    return mark


def summary(cls: type) -> str:
    """The docstring without its arguments or keys."""
    return re.split(r"\n:param |\nKeys:\n", _written(cls))[0].strip()


def parameters(cls: type) -> list[inspect.Parameter]:
    """Those of a constructor that is written out, after `self`."""
    return list(inspect.signature(cls.__init__).parameters.values())[1:]  # type: ignore[misc]


def argument_rows(cls: type) -> list[Row]:
    """All but `resource_name` and `opts`."""
    if issubclass(cls, Schema):
        return [_field_row(field, cls) for name, field in cls.arguments.items() if not name.startswith("_")]
    _, *texts = re.split(r"\n:param ", _written(cls))
    docs = dict(" ".join(text.split()).split(": ", 1) for text in texts)
    return [
        Row(
            each.name,
            each.annotation,
            docs.get(each.name, ""),
            Sentinel.REQUIRED if each.default is each.empty else each.default,
        )
        for each in parameters(cls)
        if each.name not in ("resource_name", "opts")
    ]


def output_rows(cls: type) -> list[Row]:
    """Those that are no arguments."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith(("rancher_components.", "rancher_providers."))]
    if issubclass(cls, Schema):
        rows = [_field_row(field, cls) for field in cls.fields.values() if not field.is_argument]
    else:
        docs = _attribute_docs(ours[0])
        rows = [Row(name, annotation, docs[name]) for name, annotation in inspect.get_annotations(ours[0]).items()]
    for name, member in [pair for base in ours for pair in vars(base).items()]:
        if type(member).__name__.endswith("property") and not name.startswith("_"):
            getter = getattr(member, "fget", None) or member.func
            rows.append(Row(name, getter.__annotations__["return"], inspect.getdoc(member) or ""))
    return rows


def key_rows(typed_dict: type) -> list[Row]:
    keys = keys_of(typed_dict)
    if receiver := RECEIVERS.get(typed_dict):
        theirs = {row.name: row for row in argument_rows(receiver)}
        own = {name: doc for name, doc in _attribute_docs(typed_dict).items() if doc}
        return [
            Row(name, key.type, own[name]) if name in own else replace(theirs[name], annotation=key.type)
            for name, key in keys.items()
        ]
    docs, rows = _attribute_docs(typed_dict), []
    for name, key in keys.items():
        trait, default = key.marker(Trait), key.marker(Default)
        doc = f"{docs[name]} {trait.doc}" if trait else docs[name]
        rows.append(Row(name, key.type, doc, Sentinel.REQUIRED if key.required else default and default.value))
    return rows


def typed_dicts_under(rows: Iterable[Row]) -> list[type]:
    """Those that the rows name, each followed by those inside it."""
    named = [each for row in rows for each in typed_dicts_in(row.annotation)]
    return list(dict.fromkeys(inner for each in named for inner in (each, *typed_dicts_under(key_rows(each)))))


def type_text(annotation: Any, *, with_inputs: bool = False) -> str:
    """Without None. `with_inputs` keeps the outermost `Input`s, inside which anything may be an Output."""
    if with_inputs and any(map(is_later, alternatives(annotation))):
        return f"Input[{type_text(annotation)}]"
    return " | ".join(dict.fromkeys(_single_type_text(each, with_inputs) for each in plain_types(annotation)))


def output_type_text(annotation: Any) -> str:
    """As it is written, without modules."""
    if len(members := alternatives(annotation)) > 1:
        return " | ".join(map(output_type_text, members))
    name = "None" if annotation is types.NoneType else getattr(annotation, "__name__", str(annotation))
    arguments = typing.get_args(annotation)
    return f"{name}[{', '.join(map(output_type_text, arguments))}]" if arguments else name


def _single_type_text(type_: Any, with_inputs: bool) -> str:
    origin, arguments = typing.get_origin(type_), typing.get_args(type_)
    if origin is Literal:
        return f"Literal[{', '.join(map(json.dumps, arguments))}]"
    if origin in (Sequence, list):
        return f"list[{type_text(arguments[0], with_inputs=with_inputs)}]"
    if origin in (Mapping, dict):
        return f"dict[str, {type_text(arguments[1], with_inputs=with_inputs)}]"
    return str(getattr(type_, "__name__", type_))


def _field_row(field: Field, resource: type[Schema]) -> Row:
    assert isinstance(field, Out)
    annotation = typing.get_args(field.annotation)[0]
    if not field.is_argument:
        annotation = types.GenericAlias(pulumi.Output, annotation)
    elif isinstance(field.format, Choice):
        annotation = Literal[field.format.options]
    elif isinstance(field.format, MapOf) and isinstance(choice := field.format.member(""), Choice):
        annotation = types.GenericAlias(Mapping, (str, Literal[choice.options]))
    form = "As PEM text." if isinstance(field.format, Pem) and "PEM" not in field.doc else ""
    notes = (field.doc, form, "Secret." if field.secret else "", _on_change(field, resource) if field.replaces else "")
    return Row(field.name, annotation, " ".join(filter(None, notes)), field.default)


def _on_change(field: Field, resource: type[Schema]) -> str:
    if callable(field.replaces):
        return "Some changes are refused." if resource.irreplaceable else "Some changes replace."
    if resource.irreplaceable:
        return "Cannot change."
    return "Replaces, deleting first." if field.delete_first is True else "Replaces."


def _written(cls: type) -> str:
    docs = (vars(base).get("__doc__") for base in cls.__mro__)
    return inspect.cleandoc(
        next(filter(None, (each.written if isinstance(each, Docstring) else each for each in docs)), "")
    )


@functools.cache
def _attribute_docs(cls: type) -> dict[str, str]:
    """The text under each annotated name. Editors show it, but Python drops it, so it comes from the source."""
    module = sys.modules[cls.__module__]
    definition = _class_definitions(cls.__module__)[cls.__name__]
    # A TypedDict forgets its bases.
    bases = [getattr(module, base.id) for base in definition.bases if isinstance(base, ast.Name)]
    docs = {
        name: doc for base in bases[::-1] if typing.is_typeddict(base) for name, doc in _attribute_docs(base).items()
    }
    for statement, following in itertools.pairwise([*definition.body, ast.Pass()]):
        if isinstance(statement, ast.AnnAssign):
            doc = ast.literal_eval(following.value) if isinstance(following, ast.Expr) else ""
            docs[ast.unparse(statement.target)] = " ".join(doc.split())
    return docs


@functools.cache
def _class_definitions(module: str) -> dict[str, ast.ClassDef]:
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    return {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}
