"""Checks of several arguments together, any of which may be an Output."""

from collections.abc import Callable
from typing import Any

import pulumi

from rancher_providers.sdk.inputs import is_deferred


def when_known(check: Callable[..., None], *arguments: Any) -> None:
    """Now if the arguments are plain values, else as soon as they are known. For stack config that is the preview."""
    if is_deferred(arguments):
        pulumi.Output.all(*arguments).apply(lambda known: check(*known))
    else:
        check(*arguments)
