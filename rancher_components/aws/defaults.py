"""Defaults that are fixed when a component is made, so that no later release changes them under it."""

import asyncio
from typing import Any

import pulumi

from rancher_providers.fixed_default import FixedDefault
from rancher_providers.nodes.key_pair import KeyPair

from .scope import Scope


def fixed_default(
    scope: Scope, key: KeyPair, *, today: pulumi.Input[str], formerly: str, is_overridden: bool = False
) -> pulumi.Output[str]:
    """`today` for a new component, and `formerly` for one from before defaults were recorded; then always the same.

    While an argument overrides the default, `today` takes its place for good.
    """

    async def first() -> Any:
        # In a preview a key that is yet to be made has no id, and one from an earlier release lacks the flag.
        is_recent = not await key.id.is_known() or await key.defaults_are_recorded.future()
        return today if is_recent or is_overridden else formerly

    value: pulumi.Output[str] = pulumi.Output.unsecret(pulumi.Output.from_input(asyncio.ensure_future(first())))
    opts = scope.parent.unretained_child(ignore_changes=[] if is_overridden else ["value"])
    return FixedDefault(scope.name, value=value, opts=opts).value
