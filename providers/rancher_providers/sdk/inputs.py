"""Checks a program's arguments as early as each can be known."""

import asyncio
import inspect
from collections.abc import Mapping
from typing import Any, TypeVar

import pulumi

from ..errors import InputError
from ..schema.documents import MAX_DEPTH, MAX_ITEMS
from ..schema.formats import Format, Invalid
from ..schema.logins import logins_in

T = TypeVar("T")


def parse(subject: str, name: str, format_: Format, value: Any) -> Any:
    """`subject` is how the error names the resource, such as `Project "web"`."""
    try:
        return None if value is None else format_.parse(value)
    except Invalid as error:
        raise InputError(f"{subject}: `{name}{error.path}` {error}") from None


def parse_input(subject: str, name: str, format_: Format, value: Any) -> Any:
    """Parse a plain value now, and one that holds Outputs when they resolve."""
    if is_deferred(value):
        return pulumi.Output.from_input(value).apply(lambda known: parse_input(subject, name, format_, known))
    return hiding_logins(parse(subject, name, format_, value))


def hiding_logins(value: Any) -> Any:
    """The value, as a secret if it holds a URL with a login in it."""
    if isinstance(value, pulumi.Output):
        return value.apply(hiding_logins)
    return pulumi.Output.secret(value) if any(logins_in(value)) else value


def is_deferred(value: Any) -> bool:
    """Whether there is an Output anywhere inside. The search is bounded; parsing refuses anything larger."""
    pending = [(value, 0)]
    for _ in range(MAX_ITEMS):
        if not pending:
            break
        node, depth = pending.pop()
        if isinstance(node, pulumi.Output) or inspect.isawaitable(node):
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


def after(resource: pulumi.CustomResource, value: pulumi.Input[T]) -> pulumi.Output[T]:
    """`value`, once `resource` is done. Unlike the resource's outputs, it stays known while that updates."""
    return resource.id.apply(lambda _: value)
