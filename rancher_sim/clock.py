"""Simulated time: how long things take, and a clock that tests can wind forward."""

from __future__ import annotations

import heapq
import itertools
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime


@dataclass(frozen=True)
class Timing:
    """Durations in seconds. The defaults are short, but long enough to catch a client that does not wait."""

    startup: float = 1.0
    """From launch until every stage of start-up is over."""
    latency: float = 0.0
    """Added to each request."""
    settle: float = 0.15
    """For a project, namespace, repository or the like to become active."""
    app_install: float = 0.3
    """For a chart or stack to install, upgrade or uninstall."""
    removal: float = 0.15
    """For a deleted object to go."""

    @classmethod
    def instant(cls) -> Timing:
        """Everything is over by the next request."""
        return cls(startup=0, latency=0, settle=0, app_install=0, removal=0)


class Clock:
    """Wall time plus whatever `advance` has skipped, and the transitions scheduled on it.

    No thread runs the transitions: whoever next looks at the simulator applies those that are due. All simulated state
    is guarded by the one lock that `current` takes.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._offset = time.time() - time.monotonic()
        self._scheduled: list[tuple[float, int, Callable[[], object]]] = []
        self._order = itertools.count()
        self._transition_time: float | None = None

    def now(self) -> float:
        """Seconds since the epoch. Inside a transition it is the moment that was due, so chains keep their pace."""
        with self._lock:
            return self._transition_time or time.monotonic() + self._offset

    def timestamp(self, moment: float | None = None) -> str:
        """`moment`, or now, in RFC 3339."""
        return datetime.fromtimestamp(self.now() if moment is None else moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def after(self, seconds: float, transition: Callable[[], object]) -> None:
        """Schedule `transition`. Even with no delay it runs only once the present request has been answered."""
        with self._lock:
            heapq.heappush(self._scheduled, (self.now() + seconds, next(self._order), transition))

    def again_after(self, seconds: float, transition: Callable[[], object]) -> None:
        """`after`, for periodic work: it counts from the true present, so skipping a year costs one round."""
        with self._lock:
            heapq.heappush(self._scheduled, (time.monotonic() + self._offset + seconds, next(self._order), transition))

    def advance(self, seconds: float) -> None:
        """Skip ahead, applying every transition on the way."""
        if seconds < 0:
            raise ValueError("the clock cannot go back")
        with self._lock:
            self._offset += seconds
            self._catch_up()

    @contextmanager
    def current(self) -> Iterator[None]:
        """Hold the lock, with every due transition applied. Requests and steering both run inside this."""
        with self._lock:
            self._catch_up()
            yield

    def _catch_up(self) -> None:
        if self._transition_time is not None:
            return
        while self._scheduled and self._scheduled[0][0] <= self.now():
            self._transition_time, _, transition = heapq.heappop(self._scheduled)
            try:
                transition()
            finally:
                self._transition_time = None
