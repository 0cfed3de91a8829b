"""Every failure this package expects. Each message is written for the operator who will read it."""

import difflib
from collections.abc import Iterable

import pulumi


class RancherError(pulumi.RunError):
    """The root of the tree. Pulumi prints a `RunError` without a traceback."""


class InputError(RancherError):
    """An argument cannot work; the message names it and the remedy."""


class UnknownSdk(RancherError):
    """The Pulumi SDK is not built as we expect, so previews could not be trusted."""

    def __init__(self, difference: str) -> None:
        super().__init__(
            f"This Pulumi SDK is not one that rancher-components knows ({difference}); "
            "run `pip check` and install the version of `pulumi` that it asks for."
        )


class WouldWrite(RancherError):
    """An operation that may only read was stopped before it sent a write."""


class Failed(RancherError):
    """The server tried and gave up, so waiting longer will not help."""


class ApiError(Failed):
    """The server refused a request."""

    def __init__(self, message: str, *, status: int, code: str = "", body: object = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.body = body


class NotFound(ApiError):
    """The API itself, not a proxy in front of it, said that the object does not exist."""


class Unauthorized(ApiError):
    """The server accepted none of the credentials we have."""


class TimedOut(RancherError):
    """A wait outlasted `timeout=`. The work may still finish, so nothing is undone."""


class Cancelled(RancherError):
    """The user pressed Ctrl-C."""


class NotYet(RancherError):
    """Try again shortly. The message completes "waiting for ..." on the status line."""

    def __init__(self, waiting_for: str, *, retry_after: float = 0.0) -> None:
        super().__init__(waiting_for)
        self.retry_after = retry_after


class Unavailable(NotYet):
    """A request failed for a passing reason. `status` is 0 when no reply came."""

    def __init__(self, waiting_for: str, *, status: int = 0, retry_after: float = 0.0) -> None:
        super().__init__(waiting_for, retry_after=retry_after)
        self.status = status


class LookAgain(NotYet):
    """A write may or may not have happened, or lost a race: read the object before trying again."""


class NameTaken(LookAgain):
    """The API refused a create because an object has that name."""


def listing(names: Iterable[str], limit: int = 20) -> str:
    """Names for a message, cut to a readable length."""
    shown = list(names)
    more = f" and {len(shown) - limit} more" if len(shown) > limit else ""
    return ", ".join(shown[:limit]) + more if shown else "none"


def suggestion(typed: str, known: Iterable[str]) -> str:
    """The end of a sentence about a misspelt name: the nearest known one, or else all of them."""
    by_lower = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(typed.lower(), by_lower, n=1)
    return f"did you mean `{by_lower[nearest[0]]}`?" if nearest else f"choose from: {listing(by_lower.values(), 40)}."
