"""The version of a chart: pinned, or the default when its release is made and from then on whatever that has."""

import asyncio
from dataclasses import dataclass
from typing import Any, Self

import pulumi

from rancher_providers.errors import InputError
from rancher_providers.sdk.inputs import is_deferred


@dataclass(frozen=True)
class ChartVersion:
    declared: pulumi.Input[str]
    """What a new release gets."""
    is_pinned: bool

    @classmethod
    def of(cls, subject: str, argument: str, given: pulumi.Input[str] | None, default: str) -> Self:
        def require(known: str | None) -> str:
            if known is None:  # Helm would take the newest, on every `up`.
                raise InputError(f"{subject}: `{argument}` is an Output that holds None; pass None itself instead.")
            return known

        if given is None:
            return cls(default, is_pinned=False)
        return cls(pulumi.Output.from_input(given).apply(require) if is_deferred(given) else given, is_pinned=True)

    @property
    def ignore_changes(self) -> list[str]:
        """For the release's options."""
        return [] if self.is_pinned else ["version"]

    def installed(self, release_id: pulumi.Output[str], version: pulumi.Output[str | None]) -> pulumi.Output[str]:
        """The release's `version`, which a preview does not know while the release has yet to be made."""

        async def choose() -> Any:
            return version if await release_id.is_known() else self.declared

        return pulumi.Output.from_input(asyncio.ensure_future(choose()))
