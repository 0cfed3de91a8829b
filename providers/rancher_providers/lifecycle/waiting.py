"""One deadline, one back-off and one status line for everything an operation waits for."""

import copy
import random
import threading
import time
from collections.abc import Callable
from concurrent import futures
from typing import TYPE_CHECKING, TypeVar

from ..errors import Cancelled, NotYet, TimedOut
from .redaction import Redactor

if TYPE_CHECKING:
    from tenacity import RetryCallState

T = TypeVar("T")

SHORTEST_PAUSE = 0.25
LONGEST_PAUSE = 5.0
SLOW_STAGE = 1800
"""Seconds that a cluster which is being made may show no progress, unless the resource has a `timeout` of its own."""
LONGEST_HOLD = 7200
_STATUS_WIDTH = 200
_CANCEL_SECONDS = 2  # Long enough for a healthy server to answer, so that Ctrl-C seldom loses a reply.


class Console:
    """The operator's terminal. This one shows nothing; the host supplies Pulumi's."""

    def __init__(self) -> None:
        self.cancelled = threading.Event()
        """Set when the user presses Ctrl-C."""

    def status(self, urn: str, text: str) -> None:
        """Put a passing line on the resource's row."""

    def inform(self, urn: str, text: str) -> None:
        """Print a message that stays."""

    def warn(self, urn: str, text: str) -> None:
        """Print a warning."""


class Waiter:
    def __init__(self, seconds: float, urn: str = "", console: Console | None = None) -> None:
        self.seconds = seconds
        self.urn = urn
        self.redact = Redactor()
        self.may_write = True
        self.may_wait = True
        """False in a preview, which asks the server once and goes on without an answer."""
        self.slow_stage = seconds
        self._console = console or Console()
        self._allowed, self._deadline = seconds, time.monotonic() + seconds
        self._holds_end = time.monotonic() + LONGEST_HOLD
        self._stages: set[object] = set()
        self._saved: float | None = None
        """During a hold, what was left of our own time."""
        self._status = ""

    @property
    def remaining(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    def fresh(self, seconds: float) -> "Waiter":
        """A new deadline for the same resource, for what must still be done after this one has passed."""
        waiter = copy.copy(self)
        waiter.seconds, waiter._holds_end, waiter._saved = seconds, 0, None
        waiter._allowed, waiter._deadline = seconds, time.monotonic() + seconds
        return waiter

    def hold(self, stage: object, *, is_slow: bool) -> None:
        """Stop our own clock while what we depend on comes up. Each `stage` not seen before has a clock of its own."""
        if stage not in self._stages and time.monotonic() < self._holds_end:
            self._stages.add(stage)
            self._saved = self.remaining if self._saved is None else self._saved
            self._allowed = self.slow_stage if is_slow else self.seconds
            self._deadline = time.monotonic() + self._allowed

    def resume(self) -> None:
        if self._saved is not None:
            self._allowed, self._deadline, self._saved = self.seconds, time.monotonic() + self._saved, None

    def sleep(self, seconds: float) -> None:
        """Ctrl-C ends it, so `sleep(0)` is the way to start nothing more after that."""
        if self._console.cancelled.wait(seconds):
            raise Cancelled("Cancelled; the next run picks up from here.")

    def interruptibly(self, call: Callable[[], T]) -> T:
        """Make a call that blocks on the network. After Ctrl-C, one that hangs is left behind."""
        outcome: futures.Future[T] = futures.Future()

        def run() -> None:
            try:
                outcome.set_result(call())
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()  # An executor's threads would hold up the exit.
        while not futures.wait([outcome], _CANCEL_SECONDS).done:
            self.sleep(0)
        return outcome.result()

    def until(
        self,
        attempt: Callable[[], T],
        *,
        again_on: type[NotYet] = NotYet,
        slow: bool = False,
        soon: bool = False,
        pause: Callable[[float], None] | None = None,
    ) -> T:
        """Call `attempt` until it stops raising `NotYet`. `pause` takes the place of `sleep` between two attempts.

        At first, what is `slow` is polled half as often, and what is due `soon` twice as often.
        """
        import tenacity  # Imported late, because a program and most previews never wait.

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(again_on),
            wait=lambda state: self._pause(state, shortest_pause(slow, soon)),
            sleep=pause or self.sleep,
            stop=lambda _: self.remaining == 0 or not self.may_wait,
            before_sleep=lambda state: self.status(f"waiting for {_reason(state)}"),
            retry_error_callback=self._give_up,
        )
        return retrying(attempt)

    def status(self, text: str) -> None:
        if text != self._status:
            self._status = text
            self._console.status(self.urn, " ".join(self.redact(text).split())[:_STATUS_WIDTH])

    def finish(self) -> None:
        """Otherwise the finished row keeps its last wait."""
        if self._status:
            self.status("done")

    def inform(self, text: str) -> None:
        self._console.inform(self.urn, self.redact(text))

    def warn(self, text: str) -> None:
        self._console.warn(self.urn, self.redact(text))

    def _pause(self, state: "RetryCallState", shortest: float) -> float:
        """A fifth of the time waited so far: quick things are seen quickly, slow ones are polled rarely."""
        pause = min(LONGEST_PAUSE, max(shortest, (state.seconds_since_start or 0) / 5))
        return min(self.remaining, max(pause * random.uniform(0.8, 1.2), _reason(state).retry_after))

    def _give_up(self, state: "RetryCallState") -> None:
        gave_up = f"Gave up after {self._allowed:g} s" if self.may_wait else "It is still"
        raise TimedOut(f"{gave_up} waiting for {str(_reason(state)).rstrip('.')}.")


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

    def outlasted_by(self, problem: object) -> bool:
        """For a problem that comes and goes: the clock starts anew after each time that there is none."""
        self._ends = self._ends if problem else None
        return bool(problem) and self.over()


def shortest_pause(slow: bool = False, soon: bool = False) -> float:
    return SHORTEST_PAUSE * (2 if slow else 0.5 if soon else 1)


def _reason(state: "RetryCallState") -> NotYet:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, NotYet)
    return error
