"""One deadline, one back-off and one status line for everything an operation waits for."""

import random
import threading
import time
from collections.abc import Callable
from concurrent import futures
from typing import TypeVar

import tenacity

from ..errors import Cancelled, NotYet, TimedOut
from ..sdk import host
from .redaction import Redactor

T = TypeVar("T")

SHORTEST_PAUSE = 0.25
LONGEST_PAUSE = 5.0
_STATUS_WIDTH = 200
_CANCEL_SECONDS = 2  # Long enough for a healthy server to answer, so that Ctrl-C seldom loses a reply.


def sleep(seconds: float) -> None:
    """Ctrl-C ends it, so `sleep(0)` is the way to start nothing more after that."""
    if host.cancelled.wait(seconds):
        raise Cancelled("Cancelled; the next run picks up from here.")


def interruptibly(call: Callable[[], T]) -> T:
    """Make a call that blocks on the network. After Ctrl-C, one that hangs is left behind."""
    outcome: futures.Future[T] = futures.Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()  # An executor's threads would hold up the exit.
    while not futures.wait([outcome], _CANCEL_SECONDS).done:
        sleep(0)
    return outcome.result()


class Waiter:
    def __init__(self, seconds: float, urn: str = "", redact: Redactor | None = None) -> None:
        self.seconds = seconds
        self.urn = urn
        self.redact = redact or Redactor()
        self._deadline = time.monotonic() + seconds
        self._status = ""

    @property
    def remaining(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    def fresh(self, seconds: float) -> "Waiter":
        """A new deadline for the same resource, for tidying up after this one has passed."""
        return Waiter(seconds, self.urn, self.redact)

    def until(self, attempt: Callable[[], T], *, again_on: type[NotYet] = NotYet, slow: bool = False) -> T:
        """Call `attempt` until it stops raising `NotYet`. What is `slow` is polled half as often at first."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(again_on),
            wait=lambda state: self._pause(state, SHORTEST_PAUSE * (2 if slow else 1)),
            sleep=sleep,
            stop=lambda _: self.remaining == 0,
            before_sleep=lambda state: self.status(f"waiting for {_reason(state)}"),
            retry_error_callback=self._give_up,
        )
        return retrying(attempt)

    def status(self, text: str) -> None:
        if text != self._status:
            self._status = text
            host.show_status(self.urn, " ".join(self.redact(text).split())[:_STATUS_WIDTH])

    def finish(self) -> None:
        """Otherwise the finished row keeps its last wait."""
        if self._status:
            self.status("done")

    def warn(self, text: str) -> None:
        host.warn(self.urn, self.redact(text))

    def _pause(self, state: tenacity.RetryCallState, shortest: float) -> float:
        """A fifth of the time waited so far: quick things are seen quickly, slow ones are polled rarely."""
        pause = min(LONGEST_PAUSE, max(shortest, (state.seconds_since_start or 0) / 5))
        return min(self.remaining, max(pause * random.uniform(0.8, 1.2), _reason(state).retry_after))

    def _give_up(self, state: tenacity.RetryCallState) -> None:
        raise TimedOut(f"Gave up after {self.seconds:g} s waiting for {str(_reason(state)).rstrip('.')}.")


class Grace:
    """How long to put up with an answer that is normal at first and a mistake if it lasts."""

    def __init__(self, waiter: Waiter, seconds: float) -> None:
        self._waiter = waiter
        self._seconds = seconds
        self._ends: float | None = None

    def over(self) -> bool:
        """The clock starts at the first call."""
        self._ends = self._ends or time.monotonic() + self._seconds
        return time.monotonic() >= self._ends or self._waiter.remaining == 0


def _reason(state: tenacity.RetryCallState) -> NotYet:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, NotYet)
    return error
