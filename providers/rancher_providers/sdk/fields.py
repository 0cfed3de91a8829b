"""Field declarations. One line gives a keyword argument, a typed output, its checks, its diff and its docs."""

from collections.abc import Mapping, Sequence
from typing import Any, Generic, Literal, Self, TypeAlias, TypeVar, overload

import pulumi

from ..errors import InputError
from ..schema.fields import Field, Rule
from ..schema.formats import TEXT, Format
from ..schema.masking import whole_of
from ..schema.trees import Sentinel
from .mocked import is_mocked

Given = TypeVar("Given")
Got = TypeVar("Got")


class Out(Field, Generic[Got]):
    """An output."""

    annotation: Any
    """As it was declared, such as `Str`."""

    def __set_name__(self, owner: type, name: str) -> None:
        super().__set_name__(owner, name)
        self.annotation = owner.__annotations__[name]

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
        return stored.apply(lambda value: None if value is None else self.format.from_state(whole_of(value)))

    def __set__(self, resource: object, value: Any) -> None:
        vars(resource)[self.name] = value


class Arg(Out[Got], Generic[Given, Got]):
    """An argument, which is also an output."""

    def __set__(self, resource: object, value: pulumi.Input[Given | None] | pulumi.Output[Got]) -> None:
        super().__set__(resource, value)  # Type checkers take the keyword argument's type from this signature.


class _Shown(Out[Got]):
    """A lookup's output. It is always there, unless the state is from before the lookup had it."""

    def __get__(self, resource: object, owner: type) -> Any:
        return self if resource is None else super().__get__(resource, owner).apply(self._present)

    def _present(self, value: Any) -> Any:
        if value is None and not is_mocked():
            raise InputError(
                f"An earlier release made this lookup, which has no `{self.name}` yet; run `pulumi refresh`."
            )
        return value


def arg(
    format_: Format,
    doc: str,
    *,
    default: Any = Sentinel.REQUIRED,
    wire: str | None = None,
    secret: bool = False,
    replaces: Rule = False,
    delete_first: Rule = False,
    sticky: bool = False,
    diff: bool = True,
    goes_with: tuple[str, ...] = (),
    fires: bool = False,
    readable: bool = False,
) -> Any:
    replaces = replaces or delete_first
    return Arg(
        format_, doc, secret, wire, True, default, replaces, delete_first, sticky, diff, goes_with, fires, readable
    )


def out(
    doc: str, format_: Format = TEXT, *, wire: str | None = None, secret: bool = False, init: Literal[False] = False
) -> Any:
    """`init` only tells type checkers that this is no argument."""
    return Out(format_, doc, secret, wire)


def shown(
    like: Field, doc: str = "", *, wire: str | None = None, secret: bool = False, init: Literal[False] = False
) -> Any:
    """A lookup's output, with the format, the `wire` path and the secrecy of a resource's field."""
    return _Shown(like.format, doc or like.doc, secret or like.secret, wire or like.wire)


# For the keys of a TypedDict. None means "not declared".
Maybe: TypeAlias = pulumi.Input[Given | None]
MaybeList: TypeAlias = Maybe[Sequence[pulumi.Input[Given]]]
MaybeMap: TypeAlias = Maybe[Mapping[str, Maybe[Given]]]
MaybeDoc: TypeAlias = Maybe[Mapping[str, Any] | str]
# For a `Literal`. An Output of it is typed as any text.
ChoiceInput: TypeAlias = pulumi.Input[Given] | pulumi.Output[str]
MaybeChoice: TypeAlias = Maybe[Given] | pulumi.Output[str]
Choices: TypeAlias = pulumi.Input[Sequence[ChoiceInput[Given]]] | pulumi.Output[Sequence[str]]

# For a component's argument that is a TypedDict, which like a resource's may be another resource's output.
NestedInput: TypeAlias = pulumi.Input[Given] | pulumi.Output[dict[str, Any]]

# For fields.
Str: TypeAlias = Arg[str, str]
Bool: TypeAlias = Arg[bool, bool]
Int: TypeAlias = Arg[int, int]
StrList: TypeAlias = Arg[Sequence[pulumi.Input[str]], list[str]]
StrMap: TypeAlias = Arg[Mapping[str, Maybe[str]], dict[str, str]]
Nested: TypeAlias = Arg[Given, dict[str, Any]]
NestedList: TypeAlias = Arg[Sequence[pulumi.Input[Given]], list[dict[str, Any]]]
NestedMap: TypeAlias = Arg[Mapping[str, Maybe[Given]], dict[str, Any]]
Doc: TypeAlias = Arg[Mapping[str, Any] | str, dict[str, Any]]
