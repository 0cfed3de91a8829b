"""The arguments of a resource or a component in one form, taken from its declaration."""

import functools
import inspect
import re
import types
import typing
from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pulumi

import rancher_components
from rancher_providers.schema.documents import DOCUMENT
from rancher_providers.schema.formats import FLAG, SCALAR, Choice, Format, ListOf, MapOf, Record, Whole
from rancher_providers.schema.trees import Sentinel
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

    def __init__(self, arguments: Mapping[str, Argument]) -> None:
        super().__init__({name: each.format for name, each in arguments.items()}, wire={key: key for key in arguments})
        self.arguments = arguments


@functools.cache
def arguments_of(cls: type) -> dict[str, Argument]:
    if issubclass(cls, Resource):
        return {
            name: Argument(field.format, field.doc, field.required, _literal(field.default))
            for name, field in cls.arguments.items()
            if not name.startswith("_")
        }
    docs, closer = parameter_docs(cls), _closer_formats(cls.__name__)
    return {
        name: Argument(
            closer.get(name) or _format_of(each.annotation),
            docs[name],
            required=each.default is each.empty,
            default=_literal(each.default),
            is_plain=_is_plain(each.annotation),
        )
        for name, each in inspect.signature(cls).parameters.items()
        if name not in ("resource_name", "opts") and not _takes_component(each.annotation)
    }


def parameter_docs(cls: type) -> dict[str, str]:
    _, *params = re.split(r"\n:param ", inspect.getdoc(cls) or "")
    return dict(" ".join(param.split()).split(": ", 1) for param in params)


def _literal(default: Any) -> Any:
    return None if isinstance(default, Sentinel) or default is inspect.Parameter.empty else default


def _closer_formats(component: str) -> dict[str, Format]:
    """What an annotation does not tell. Each import is one that the component has made already."""

    def formats_in(cls: type) -> dict[str, Format]:
        return {name: each.format for name, each in arguments_of(cls).items()}

    formats: dict[str, Format] = {}
    if component == "Team":
        formats = formats_in(rancher_components.Project)
    elif component == "Rke2Cluster":
        from rancher_providers.nodes.cluster import Rke2Nodes
        from rancher_providers.nodes.formats import BASTION_WITH_KEY, NODE_WITH_KEY

        formats = formats_in(Rke2Nodes) | {"nodes": ListOf(NODE_WITH_KEY), "bastion": BASTION_WITH_KEY}
    elif component == "NfsStorage":
        formats = {"on_remove": Choice("retain", "purge")}
    elif component in ("RancherOnAws", "WorkloadCluster", "EfsStorage"):
        from ..cattle import NfsStorage

        formats = {
            "rke2_args": PassedOn(arguments_of(rancher_components.Rke2Cluster)),
            "server_args": PassedOn(arguments_of(rancher_components.RancherServer)),
            "backup_args": PassedOn(arguments_of(rancher_components.RancherBackup)),
            "cluster_args": PassedOn(arguments_of(rancher_components.Cluster)),
            "nfs_args": PassedOn(arguments_of(NfsStorage)),
        }
    return formats | {"adopt": Adoptable.adopt.format}


def _choices(annotation: Any) -> list[Any]:
    """The members of a union, without None."""
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    return [each for each in (typing.get_args(annotation) if is_union else [annotation]) if each is not type(None)]


def _format_of(annotation: Any) -> Format:
    by_type = {typing.get_origin(each) or each: typing.get_args(each) for each in _choices(annotation)}
    for deferred in [each for each in by_type if each in (Awaitable, pulumi.Output) or not isinstance(each, type)]:
        del by_type[deferred]
    if by_type.keys() == {Mapping, Sequence}:
        return ListOrMap(_format_of(by_type[Sequence][0]))
    if by_type.keys() == {Mapping, str}:
        return DOCUMENT
    if len(by_type) != 1:
        return Format()
    ((type_, inner),) = by_type.items()
    if typing.is_typeddict(type_):
        members = {key: _format_of(_unqualified(each)) for key, each in type_.__annotations__.items()}
        return Record(members, required=tuple(sorted(type_.__required_keys__)))
    if type_ in (Sequence, list):
        return ListOf(_format_of(inner[0]))
    if type_ is Mapping:
        return MapOf(_format_of(inner[1]))
    return {bool: FLAG, int: Whole(), str: SCALAR}.get(type_, Format())


def _unqualified(annotation: Any) -> Any:
    is_qualified = typing.get_origin(annotation) in (typing.Required, typing.NotRequired)
    return typing.get_args(annotation)[0] if is_qualified else annotation


def _is_plain(annotation: Any) -> bool:
    return all(each in (bool, int, str, Sequence[str]) for each in _choices(annotation))


def _takes_component(annotation: Any) -> bool:
    """Config cannot hold one. The program fills it in."""
    return any(isinstance(each, type) and issubclass(each, pulumi.Resource) for each in _choices(annotation))
