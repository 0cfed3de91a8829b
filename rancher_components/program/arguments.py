"""The arguments of a resource or a component in one form, taken from its declaration."""

import functools
import types
import typing
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pulumi

import rancher_components
from rancher_providers.schema.documents import DOCUMENT
from rancher_providers.schema.formats import FLAG, SCALAR, Choice, Format, ListOf, MapOf, Record, Whole
from rancher_providers.schema.trees import Sentinel
from rancher_providers.schema.typed_dicts import alternatives, keys_of, plain_types, record_of
from rancher_providers.sdk.descriptions import RECEIVERS, argument_rows
from rancher_providers.sdk.resource import Adoptable, Resource


@dataclass(frozen=True)
class Argument:
    format: Format
    """Its shape. A component checks its own values, so there this may be looser than what it accepts."""
    doc: str
    required: bool = False
    default: Any = None
    is_plain: bool = False
    """Whether it decides which resources exist, and so cannot be an Output or a secret."""


class ListOrMap(ListOf):
    """A list, or a mapping of labels to the same items."""


class PassedOn(Record):
    """More arguments for an inner component."""

    def __init__(self, typed_dict: type) -> None:
        self.arguments = arguments_of(RECEIVERS[typed_dict])
        formats = {name: key.marker(Format) or self.arguments[name].format for name, key in keys_of(typed_dict).items()}
        super().__init__(formats, wire={name: name for name in formats}, typed_dict=typed_dict)


@functools.cache
def arguments_of(cls: type) -> dict[str, Argument]:
    if issubclass(cls, Resource):
        return {
            name: Argument(field.format, field.doc, field.required, literal(field.default))
            for name, field in cls.arguments.items()
            if not name.startswith("_")
        }
    closer = _closer_formats(cls.__name__)
    return {
        row.name: Argument(
            closer.get(row.name) or _format_of(row.annotation),
            row.doc,
            required=row.default is Sentinel.REQUIRED,
            default=literal(row.default),
            is_plain=_is_plain(row.annotation),
        )
        for row in argument_rows(cls)
        if not _takes_component(row.annotation)
    }


def literal(default: Any) -> Any:
    return None if isinstance(default, Sentinel) else default


def _closer_formats(component: str) -> dict[str, Format]:
    """What an annotation does not tell. Each import is one that the component has made already."""
    formats: dict[str, Format] = {}
    if component == "Team":
        formats = _formats_in(rancher_components.Project)
    elif component == "Rke2Cluster":
        from rancher_providers.nodes.cluster import Rke2Nodes

        # Its own `nodes` and `bastion` hold the keys too.
        formats = {name: each for name, each in _formats_in(Rke2Nodes).items() if name not in ("nodes", "bastion")}
    elif component == "NfsStorage":
        formats = {"on_remove": Choice("retain", "purge")}
    return formats | {"adopt": Adoptable.adopt.format}


def _formats_in(cls: type) -> dict[str, Format]:
    return {name: each.format for name, each in arguments_of(cls).items()}


def _format_of(annotation: Any) -> Format:
    by_type = {typing.get_origin(each) or each: typing.get_args(each) for each in plain_types(annotation)}
    if by_type.keys() == {Mapping, Sequence}:
        return ListOrMap(_format_of(by_type[Sequence][0]))
    if by_type.keys() == {Mapping, str}:
        return DOCUMENT
    if len(by_type) != 1:
        return Format()
    ((type_, inner),) = by_type.items()
    if typing.is_typeddict(type_):
        return PassedOn(type_) if type_ in RECEIVERS else record_of(type_)
    if type_ in (Sequence, list):
        return ListOf(_format_of(inner[0]))
    if type_ is Mapping:
        return MapOf(_format_of(inner[1]))
    return {bool: FLAG, int: Whole(), str: SCALAR}.get(type_, Format())


def _is_plain(annotation: Any) -> bool:
    return all(each in (bool, int, str, Sequence[str], types.NoneType) for each in alternatives(annotation))


def _takes_component(annotation: Any) -> bool:
    """Config cannot hold one. The program fills it in."""
    return any(isinstance(each, type) and issubclass(each, pulumi.Resource) for each in alternatives(annotation))
