"""Defaults that are fixed when a component is made, so that no later release changes them under it."""

import asyncio

import pulumi

from rancher_providers.fixed_default import FixedDefault
from rancher_providers.nodes.key_pair import KeyPair

from .scope import Scope


def is_from_earlier_release(key: KeyPair) -> pulumi.Output[bool]:
    """Whether the component that has this key was made before defaults and nodes were recorded. Always known."""

    async def ask() -> bool:
        # In a preview a key that is yet to be made has no id, and one from an earlier release lacks the flag.
        return await key.id.is_known() and not await key.defaults_are_recorded.future()

    return pulumi.Output.from_input(asyncio.ensure_future(ask()))


def fixed_default(
    scope: Scope, key: KeyPair, *, today: pulumi.Input[str], formerly: str, is_overridden: bool = False
) -> pulumi.Output[str]:
    """`today` for a new component, and `formerly` for one from an earlier release; then always the same.

    While an argument overrides the default, `today` takes its place for good.
    """
    first: pulumi.Output[str] = is_from_earlier_release(key).apply(
        lambda is_earlier: formerly if is_earlier and not is_overridden else today
    )
    opts = scope.parent.unretained_child(ignore_changes=[] if is_overridden else ["value"])
    return FixedDefault(scope.name, value=pulumi.Output.unsecret(first), opts=opts).value
