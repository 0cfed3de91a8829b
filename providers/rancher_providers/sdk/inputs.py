"""Checks a program's arguments as early as each can be known."""

import asyncio
import functools
import inspect
import itertools
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

import pulumi
from pulumi.output import Unknown, contains_unknowns
from pulumi.runtime.sync_await import _sync_await

from ..errors import InputError
from ..schema.formats import Format, Invalid
from ..schema.go_yaml import MAX_DEPTH, MAX_ITEMS
from ..schema.logins import logins_in
from ..schema.trees import UNKNOWN, key_text
from .mocked import sparing_mocks

T = TypeVar("T")

_TURNS = 200
"""Turns of the event loop that are ample for a chain of `apply`s. None of them waits."""


def parse(subject: str, name: str, format_: Format, value: Any) -> Any:
    """`subject` is how the error names the resource, such as `Project "web"`."""
    try:
        return value if value is None or value is UNKNOWN else format_.parse(value)
    except Invalid as error:
        raise InputError(f"{subject}: `{name}{error.path}` {error}") from None


def parse_input(subject: str, name: str, format_: Format, value: Any) -> Any:
    """Parse a plain value now. One that holds Outputs gives an Output, and what is plain in it is checked now."""
    parser = functools.partial(parse, subject, name, format_)
    parsed = parser(known_part(value))
    return hiding_logins(once_resolved(value, parser) if is_deferred(value) else parsed)


def once_resolved(value: Any, parser: Callable[[Any], Any]) -> pulumi.Output[Any]:
    """Parse a value that holds Outputs. In a preview, those that are known are checked even if others are not."""

    def parsed(resolved: Any) -> Any:
        if not contains_unknowns(resolved):
            return sparing_mocks(parser)(resolved)
        parser(known_part(resolved))
        return pulumi.UNKNOWN

    return as_output(value).apply(parsed, run_with_unknowns=True)


def as_output(value: Any) -> pulumi.Output[Any]:
    """`Output.from_input` for a user's value. That alone takes no mapping but a `dict`, and no key but text."""

    async def awaited(pending: Awaitable[Any]) -> Any:
        return plain(await pending)

    def plain(node: Any) -> Any:
        if isinstance(node, pulumi.Output):
            return node.apply(plain)
        if isinstance(node, Mapping):
            return {key if _is_pending(key) else key_text(key): plain(item) for key, item in node.items()}
        if isinstance(node, list | tuple):
            return [plain(item) for item in node]
        return awaited(node) if inspect.isawaitable(node) else node

    return pulumi.Output.from_input(plain(value))


def known_part(value: Any) -> Any:
    """The value with `UNKNOWN` for each Output in it. The search is bounded; parsing refuses anything larger."""
    visits = itertools.count()

    def known(node: Any, depth: int) -> Any:
        if _is_pending(node):
            return UNKNOWN
        if depth > MAX_DEPTH or next(visits) > MAX_ITEMS:
            return node
        if isinstance(node, Mapping):
            return {key: known(item, depth + 1) for key, item in node.items()}
        return [known(item, depth + 1) for item in node] if isinstance(node, list | tuple) else node

    return known(value, 0)


def _is_pending(node: Any) -> bool:
    """A mapping counts if one of its keys is an Output."""
    parts = node if isinstance(node, Mapping) else [node]
    return any(isinstance(part, pulumi.Output | Unknown) or inspect.isawaitable(part) for part in parts)


def hiding_logins(value: Any) -> Any:
    """The value, as a secret if it holds a URL with a login in it."""
    if isinstance(value, pulumi.Output):
        return value.apply(hiding_logins)
    return pulumi.Output.secret(value) if any(logins_in(value)) else value


def never_secret(subject: str, name: str, value: pulumi.Input[T]) -> pulumi.Input[T]:
    """For a value that Pulumi stores as plain text."""
    if not isinstance(output := value, pulumi.Output):
        return value

    async def checked(known: T) -> T:
        if await output.is_secret():
            raise InputError(f"{subject}: `{name}` is stored as plain text; pass it through `Output.unsecret`.")
        return known

    return output.apply(checked)


def is_deferred(value: Any) -> bool:
    """Whether there is an Output anywhere inside. The search is bounded; parsing refuses anything larger."""
    pending = [(value, 0)]
    for _ in range(MAX_ITEMS):
        if not pending:
            break
        node, depth = pending.pop()
        if _is_pending(node):
            return True
        if isinstance(node, Mapping | list | tuple) and depth <= MAX_DEPTH:
            pending.extend((item, depth + 1) for item in (node.values() if isinstance(node, Mapping) else node))
    return False


def secret_names(values: Mapping[str, Any]) -> pulumi.Input[list[str]]:
    """Which of these Pulumi holds secret. The provider is not told, yet has to mask them in errors."""
    outputs = {name: value for name, value in values.items() if isinstance(value, pulumi.Output)}

    async def ask() -> list[str]:
        return [name for name, output in outputs.items() if await output.is_secret()]

    return asyncio.ensure_future(ask()) if outputs else []


def known_or(value: pulumi.Input[T], stand_in: T, *, once_known: pulumi.Output[Any]) -> pulumi.Input[T]:
    """In a preview where `once_known` is known and `value` is not, `stand_in`. Otherwise `value`."""
    if not pulumi.runtime.is_dry_run():
        return value
    output = pulumi.Output.from_input(value)

    async def choose() -> Any:
        return stand_in if await once_known.is_known() and not await output.is_known() else output

    return pulumi.Output.from_input(asyncio.ensure_future(choose()))


def at_hand(value: Any) -> tuple[Any, bool]:
    """The value of an Output that comes from no resource, such as a secret in config, and whether it is secret.

    Anything else is given back as it is.
    """
    if not isinstance(value, pulumi.Output):
        return value, False

    async def settle() -> None:
        for _ in range(_TURNS):
            if not value._data.done():
                await asyncio.sleep(0)

    _sync_await(settle())
    data = value._data.result() if value._data.done() else None
    return (data.value, data.is_secret) if data and data.is_known and not data.resources else (value, False)


def after(resource: pulumi.CustomResource, value: pulumi.Input[T]) -> pulumi.Output[T]:
    """`value`, once `resource` is done. Unlike the resource's outputs, it stays known while that updates."""
    return resource.id.apply(lambda _: value)
