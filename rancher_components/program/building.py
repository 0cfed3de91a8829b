"""Constructs the entries, each after those that it names."""

import asyncio
import contextlib
import graphlib
from collections.abc import Iterable, Iterator
from typing import Any

import pulumi

from rancher_providers.errors import InputError

from .entries import ConfigEntry, Link
from .references import references_in
from .sections import Generation


def in_order(generation: Generation, entries: Iterable[ConfigEntry]) -> list[ConfigEntry]:
    """It also refuses what is missing, now that every name has become an argument."""
    graph = {entry: [*entry.needs, *entry.after] for entry in entries}
    for entry in graph:
        _check_required(generation, entry)
    try:
        return list(graphlib.TopologicalSorter(graph).static_order())
    except graphlib.CycleError as error:
        circle = " needs ".join(f"`{entry}`" for entry in reversed(error.args[1]))
        raise InputError(f"Stack config: {circle}, so none can come first; remove one of those links.") from None


def _check_required(generation: Generation, entry: ConfigEntry) -> None:
    for name, argument in entry.section.arguments.items():
        if argument.required and name not in entry.arguments:
            references = references_in(generation, entry.section)
            keys = [each.key for each in references if each.argument == name != each.key and not each.route[1:]]
            wanted = " or ".join(f"`{key}`" for key in (*keys, name))
            raise InputError(f"Stack config `{entry}`: {wanted} is required. {argument.doc}")


@contextlib.contextmanager
def all_or_nothing() -> Iterator[pulumi.ResourceOptions]:
    """Options that hold a resource back until the block has ended well.

    Pulumi would otherwise make all that was constructed before a constructor refused its arguments.
    """
    ended: asyncio.Future[list[pulumi.Resource]] = asyncio.get_event_loop().create_future()
    try:
        yield pulumi.ResourceOptions(depends_on=ended)
    except Exception as error:
        ended.set_exception(error)
        ended.exception()  # Or asyncio would print it, if nothing was constructed.
        raise
    ended.set_result([])


def build(entry: ConfigEntry, provider: pulumi.ProviderResource | None, held: pulumi.ResourceOptions) -> None:
    ours = pulumi.ResourceOptions(
        provider=provider if entry.takes_provider else None,
        depends_on=[each.made for each in dict.fromkeys(entry.after)],
    )
    opts = pulumi.ResourceOptions.merge(entry.opts, ours)
    if entry.section.is_component:  # A resource is held back by its provider.
        opts = pulumi.ResourceOptions.merge(opts, held)
    entry.made = entry.section.cls(entry.name, **_linked(entry.arguments), opts=opts)


def _linked(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _linked(item) for key, item in node.items()}
    if isinstance(node, list):
        return [_linked(item) for item in node]
    return _linked(node.value()) if isinstance(node, Link) else node
