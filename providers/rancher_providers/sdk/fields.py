"""Field declarations. One line gives a keyword argument, a typed output, its checks, its diff and its docs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, Generic, Literal, Self, TypeAlias, TypeVar, overload

import pulumi

from ..schema.formats import TEXT, Format
from ..schema.trees import Json, is_empty

Given = TypeVar("Given")
Got = TypeVar("Got")


class Sentinel(Enum):
    REQUIRED = "required"
    RESOURCE_NAME = "the Pulumi name"
    UNKNOWN = "unknown"


RESOURCE_NAME = Sentinel.RESOURCE_NAME
"""As a default: the resource's Pulumi name."""
UNKNOWN = Sentinel.UNKNOWN
"""An argument that is given but whose value is not known yet."""


@dataclass
class Out(Generic[Got]):
    """An output."""

    format: Format
    doc: str
    secret: bool = False
    wire: str | None = None
    """The dotted path of the value in the server's object, for the kinds that map it mechanically."""
    name: str = ""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, resource: None, owner: type) -> Self: ...
    @overload
    def __get__(self, resource: object, owner: type) -> pulumi.Output[Got]: ...
    def __get__(self, resource: object, owner: type) -> Any:
        if resource is None:
            return self
        stored: pulumi.Output[Any] | None = vars(resource).get(self.name)
        if stored is None:  # An argument that was left out. Pulumi would call it unknown in every preview.
            return pulumi.Output.from_input(None)
        return stored.apply(lambda value: None if value is None else self.format.from_state(value))

    def __set__(self, resource: object, value: Any) -> None:
        vars(resource)[self.name] = value


@dataclass
class Arg(Out[Got], Generic[Given, Got]):
    """An argument, which is also an output."""

    default: Any = Sentinel.REQUIRED
    replaces: bool | Callable[[Json, Json], bool] = False
    """Whether a change makes a new object; or a function of the old and new arguments that says so."""
    delete_first: bool = False
    """The replacement would collide with the old object, so that must go first."""
    sticky: bool = False
    """Left out, the server's choice stands and is reported as the output."""
    diff: bool = True
    """False for an argument whose change alone is no reason to update."""

    def __set__(self, resource: object, value: pulumi.Input[Given] | pulumi.Output[Given | None] | None) -> None:
        super().__set__(resource, value)  # Type checkers take the keyword argument's type from this signature.

    @property
    def required(self) -> bool:
        return self.default is Sentinel.REQUIRED

    def same(self, left: Any, right: Any) -> bool:
        if is_empty(left) or is_empty(right):
            return is_empty(left) and is_empty(right)
        return self.format.same(left, right)


def arg(
    format_: Format,
    doc: str,
    *,
    default: Any = Sentinel.REQUIRED,
    wire: str | None = None,
    secret: bool = False,
    replaces: bool | Callable[[Json, Json], bool] = False,
    delete_first: bool = False,
    sticky: bool = False,
    diff: bool = True,
) -> Any:
    return Arg(format_, doc, secret, wire, "", default, replaces or delete_first, delete_first, sticky, diff)


def out(
    doc: str, format_: Format = TEXT, *, wire: str | None = None, secret: bool = False, init: Literal[False] = False
) -> Any:
    """`init` only tells type checkers that this is no argument."""
    return Out(format_, doc, secret, wire)


Str: TypeAlias = Arg[str, str]
Bool: TypeAlias = Arg[bool, bool]
Int: TypeAlias = Arg[int, int]
StrList: TypeAlias = Arg[Sequence[pulumi.Input[str]], list[str]]
StrMap: TypeAlias = Arg[Mapping[str, pulumi.Input[str]], dict[str, str]]
AnyMap: TypeAlias = Arg[Mapping[str, Any], dict[str, Any]]
AnyMapList: TypeAlias = Arg[Sequence[pulumi.Input[Mapping[str, Any]]], list[dict[str, Any]]]
Doc: TypeAlias = Arg[Mapping[str, Any] | str, dict[str, Any]]
