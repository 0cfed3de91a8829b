"""A nested argument is declared once, as a `TypedDict`. This reads its format from that declaration.

    class Bucket(TypedDict, total=False):
        name: Required[Annotated[Input[str], DNS_LABEL, Wire("bucketName")]]
        insecure: Maybe[bool]

A key's format is the `Format` in its `Annotated`. If there is none, it follows from the key's type.
"""

import types
import typing
from collections.abc import Awaitable, Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, Required, TypeVar

from .formats import FLAG, TEXT, Choice, Format, ListOf, MapOf, Record, Whole

AnyRecord = TypeVar("AnyRecord", bound=Record)
Marker = TypeVar("Marker")

_SINGLE: dict[object, Format] = {str: TEXT, bool: FLAG, int: Whole()}


class Wire:
    """In a key's `Annotated`: its name on the wire, where that is not its own name in camelCase."""

    def __init__(self, name: str) -> None:
        self.name = name


class Default:
    """In a key's `Annotated`: what is sent if the key is left out."""

    def __init__(self, value: object) -> None:
        self.value = value


class Trait:
    """In a key's `Annotated`: a property that the key's record acts on, and the sentence that documents it."""

    def __init__(self, doc: str) -> None:
        self.doc = doc


class DeclaredKey:
    """One key of a `TypedDict`."""

    def __init__(self, annotation: Any) -> None:
        self.required = typing.get_origin(annotation) is Required
        annotation = typing.get_args(annotation)[0] if self.required else annotation
        is_annotated = typing.get_origin(annotation) is Annotated
        self.type, *self._markers = typing.get_args(annotation) if is_annotated else (annotation,)

    def marker(self, sort: type[Marker]) -> Marker | None:
        return next((each for each in self._markers if isinstance(each, sort)), None)


def keys_of(typed_dict: type) -> dict[str, DeclaredKey]:
    return {name: DeclaredKey(annotation) for name, annotation in typed_dict.__annotations__.items()}


def keys_with(typed_dict: type, trait: Trait) -> tuple[str, ...]:
    return tuple(name for name, key in keys_of(typed_dict).items() if key.marker(Trait) is trait)


def defaults_of(typed_dict: type) -> dict[str, Any]:
    return {name: default.value for name, key in keys_of(typed_dict).items() if (default := key.marker(Default))}


@typing.overload
def record_of(typed_dict: type) -> Record: ...
@typing.overload
def record_of(typed_dict: type, sort: type[AnyRecord], *, inner: type[Record] = ...) -> AnyRecord: ...
def record_of(typed_dict: type, sort: type[Record] = Record, *, inner: type[Record] = Record) -> Record:
    """`inner` is the class of the records inside it whose keys name no format."""
    keys = keys_of(typed_dict)
    return sort(
        {name: key.marker(Format) or format_of(key.type, inner) for name, key in keys.items()},
        required=tuple(name for name, key in keys.items() if key.required),
        wire={name: wire.name for name, key in keys.items() if (wire := key.marker(Wire))},
        typed_dict=typed_dict,
    )


def format_of(annotation: Any, inner: type[Record] = Record) -> Format:
    (type_,) = plain_types(annotation)
    origin, arguments = typing.get_origin(type_), typing.get_args(type_)
    if typing.is_typeddict(type_):
        return record_of(type_, inner, inner=inner)
    if origin is Literal:
        return Choice(*arguments)
    if origin is Sequence:
        return ListOf(format_of(arguments[0], inner))
    if origin is Mapping:
        return MapOf(format_of(arguments[1], inner))
    return _SINGLE[type_]


def alternatives(annotation: Any) -> tuple[Any, ...]:
    """The members of a union, or else the type itself."""
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    return typing.get_args(annotation) if is_union else (annotation,)


def plain_types(annotation: Any) -> list[Any]:
    """The alternatives, without None and without those that only deliver a value later."""
    return [each for each in alternatives(annotation) if each is not types.NoneType and not is_later(each)]


def is_later(type_: Any) -> bool:
    """Whether it is one of the members that `Input` adds. There, Pulumi names its `Output` in quotes."""
    origin = typing.get_origin(type_)
    return isinstance(type_, typing.ForwardRef) or origin is Awaitable or getattr(origin, "__name__", "") == "Output"


def typed_dicts_in(annotation: Any) -> Iterator[type]:
    """Those that the type names, directly or as the items of a list or a mapping."""
    for each in plain_types(annotation):
        if typing.is_typeddict(each):
            yield each
        elif typing.get_origin(each) in (Sequence, Mapping):
            yield from typed_dicts_in(typing.get_args(each)[-1])
