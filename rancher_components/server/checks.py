"""Checks of several arguments together, any of which may be an Output."""

import asyncio
from collections.abc import Callable
from typing import Any

import pulumi

from rancher_providers.sdk.inputs import as_output, is_deferred


class Checks:
    def __init__(self) -> None:
        self._waiting: list[pulumi.Output[None]] = []

    def when_known(self, check: Callable[..., None], *arguments: Any) -> None:
        """Now if the arguments are plain values, else as soon as they are known. For config that is the preview."""
        if is_deferred(arguments):
            self._waiting.append(as_output(arguments).apply(lambda known: check(*known)))
        else:
            check(*arguments)

    def holding_back(self, opts: pulumi.ResourceOptions | None) -> pulumi.ResourceOptions | None:
        """Options under which a component makes nothing until the checks have passed.

        Otherwise Pulumi reports a failed check only after it has made all the rest.
        """
        if not self._waiting:
            return opts
        # Not the Outputs themselves, which would store a dependency on the resources that they come from.
        return pulumi.ResourceOptions.merge(
            opts, pulumi.ResourceOptions(depends_on=asyncio.ensure_future(self._passed([])))
        )

    def ahead_of(self, argument: Any) -> Any:
        """For an inner component that checks the argument too. The user hears from the one that they declared."""
        return as_output(argument).apply(self._passed) if is_deferred(argument) else argument

    async def _passed(self, result: Any) -> Any:
        for each in self._waiting:
            await each.future()
        return result
