"""Readings that many operations of a run need at about the same moment."""

import threading
import time
from collections.abc import Callable

from ..schema.trees import Json

SECONDS = 1.0
"""How old a reading may be."""


class RecentReadings:
    """By path. None is served that was asked for before this run's last write to that path."""

    def __init__(self) -> None:
        self._readings: dict[str, tuple[float, Json]] = {}
        self._written_at: dict[str, float] = {}
        self._turns: dict[str, threading.Lock] = {}

    def get(self, target: str, fetch: Callable[[], Json | None]) -> Json | None:
        """A missing object is never remembered."""
        turn = self._turns.setdefault(target, threading.Lock())
        has_turn = turn.acquire(timeout=SECONDS)  # A fetch that takes longer would be too old to share.
        try:
            now = time.monotonic()
            asked_at, reading = self._readings.get(target, (0.0, {}))
            if reading and asked_at > max(now - SECONDS, self._written_at.get(target, 0.0)):
                return reading
            if fetched := fetch():
                self._readings[target] = (now, fetched)
            return fetched
        finally:
            if has_turn:
                turn.release()

    def note_write(self, target: str) -> None:
        """Call it once the write has ended, whatever its outcome."""
        if target in self._turns:
            self._written_at[target] = time.monotonic()
