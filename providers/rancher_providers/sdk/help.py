"""What `help()`, `inspect.signature` and notebooks show. None of it is worked out until it is asked for."""

import inspect
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from ..schema.fields import Schema
from ..schema.trees import Sentinel
from . import descriptions
from .descriptions import Docstring, Row, type_text

_WIDTH = 116


class _Signature:
    def __get__(self, instance: object, owner: type) -> inspect.Signature:
        parameters = _declared_parameters(owner) if issubclass(owner, Schema) else _written_parameters(owner)
        return inspect.Signature(parameters)


def document(cls: type) -> None:
    """For a resource, a component or a provider."""
    cls.__doc__ = Docstring(vars(cls).get("__doc__"), _class_help)  # type: ignore[assignment]
    cls.__signature__ = _Signature()  # type: ignore[attr-defined]


def document_keys(typed_dict: type) -> None:
    """Its metaclass keeps `help()` from using a `Docstring`, so the text is added at once."""
    keys = _section("Keys", descriptions.key_rows(typed_dict), type_text)
    typed_dict.__doc__ = f"{descriptions.summary(typed_dict)}\n\n{keys}"


def _class_help(cls: type) -> str:
    arguments = descriptions.argument_rows(cls)
    parts = [
        descriptions.summary(cls),
        _section("Arguments", arguments, type_text),
        _section("Outputs", descriptions.output_rows(cls), descriptions.output_type_text),
        *(
            _section(f"Keys of {each.__name__}", descriptions.key_rows(each), type_text)
            for each in descriptions.typed_dicts_under(arguments)
        ),
    ]
    return "\n\n".join(filter(None, parts))


def _section(title: str, rows: Sequence[Row], spelling: Callable[[Any], str]) -> str:
    lines = []
    for row in rows:
        default = row.default_text if row.default is Sentinel.REQUIRED else f"default: {row.default_text}"
        lines.append(f"    {row.name}: {spelling(row.annotation)}" + (f" ({default})" if row.default_text else ""))
        lines += textwrap.wrap(row.doc, _WIDTH, initial_indent=" " * 8, subsequent_indent=" " * 8)
    return "\n".join([f"{title}:", *lines]) if lines else ""


def _declared_parameters(cls: type) -> list[inspect.Parameter]:
    """In place of `**given`."""

    def keyword(name: str, type_: str, default: Any) -> inspect.Parameter:
        if isinstance(default, Sentinel):
            default = inspect.Parameter.empty if default is Sentinel.REQUIRED else None
        annotation = f"{type_} | None" if default is None else type_
        return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)

    return [
        inspect.Parameter("resource_name", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation="str"),
        *(
            keyword(row.name, f"Input[{type_text(row.annotation)}]", row.default)
            for row in descriptions.argument_rows(cls)
        ),
        keyword("opts", "ResourceOptions", None),
    ]


def _written_parameters(cls: type) -> list[inspect.Parameter]:
    """Python would print each `Input` as the union that it stands for."""

    def shortened(each: inspect.Parameter) -> inspect.Parameter:
        type_ = type_text(each.annotation, with_inputs=True)
        return each.replace(annotation=f"{type_} | None" if each.default is None else type_)

    return [each if each.annotation is each.empty else shortened(each) for each in descriptions.parameters(cls)]
