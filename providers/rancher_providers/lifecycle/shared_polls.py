"""Operations that wait for objects of one collection poll a single list of it, in place of a request each."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from ..errors import Cancelled, RancherError
from ..schema.trees import Json
from . import waiting
from .waiting import Waiter

T = TypeVar("T")

Lister = Callable[[], Mapping[str, Json] | None]
"""One attempt to list the collection, by id. None if it is too long to poll."""

_MOST_SPEED_UP = 3
"""How many times as often as one object the list is polled, given at least that many waiters."""
_LEAST_INTERVAL = 3
"""In multiples of the time that the last list took, so that a slow server is asked less often."""


class SharedList:
    """The latest list of one collection. One that fails, or is too long or too slow, is not asked for again."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiters = 0
        self._crowd = 0
        """The most waiters since there were none. The last of them holds up the run, so it keeps their pace."""
        self._is_usable = True
        self._is_fetching = False
        self._items: Mapping[str, Json] = {}
        self._asked_at = self._took = 0.0

    @property
    def is_shared(self) -> bool:
        return self._is_usable and self._crowd > 1

    @contextlib.contextmanager
    def joined(self) -> Iterator[None]:
        with self._changed:
            self._waiters += 1
            self._crowd = max(self._crowd, self._waiters)
        try:
            yield
        finally:
            with self._changed:
                self._waiters -= 1
                self._crowd = self._crowd if self._waiters else 0

    def newer_than(self, moment: float) -> Mapping[str, Json]:
        """Empty if the latest list was asked for before that."""
        with self._changed:
            return self._items if self._asked_at > moment else {}

    def advance(self, lister: Lister, pause: float, latest: float) -> None:
        """Fetch the list if it is due, or else wait until it is or another waiter has fetched it.

        `pause` is what the caller would wait alone. It does not wait beyond the moment `latest`.
        """
        with self._changed:
            least = max(waiting.shortest_pause(soon=True), self._took * _LEAST_INTERVAL)
            interval = max(least, pause / min(self._crowd, _MOST_SPEED_UP))
            now, due = time.monotonic(), self._asked_at + interval
            if self._is_fetching or now < due:
                self._changed.wait(min(interval if self._is_fetching else due - now, latest - now, pause))
                return
            self._is_fetching = True
        items = None
        try:
            items = lister()
        except Cancelled:
            raise
        except RancherError:
            pass  # Each waiter's own request will retry, or say what is wrong.
        finally:
            with self._changed:
                self._items, self._is_fetching = items or {}, False
                self._asked_at, self._took = now, time.monotonic() - now
                self._is_usable = items is not None and self._took * _LEAST_INTERVAL < waiting.LONGEST_PAUSE
                self._changed.notify_all()


class Poll:
    """One operation's wait for one object.

    A list may lag, and may leave out what the user cannot list. So it never shows that an object is gone: one that it
    lacks is read by its own request, as often as if there were no list.
    """

    def __init__(self, waiter: Waiter, shared: SharedList, lister: Lister, id_: str) -> None:
        self._waiter, self._shared, self._lister, self._id = waiter, shared, lister, id_

    def until(
        self,
        judge: Callable[[Json | None], T],
        read: Callable[[], Json | None],
        *,
        is_over: Callable[[Json], bool],
        first: Json | None = None,
        slow: bool = False,
    ) -> T:
        """Give `judge` readings of the object until it stops raising `NotYet`. A listed one counts once it `is_over`.

        `first` stands in for the first reading.
        """
        in_hand = [first] if first else []

        def pause(seconds: float) -> None:
            if listed := self._await_listed(is_over, seconds):
                in_hand.append(listed)

        with self._shared.joined():
            if not in_hand and self._shared.is_shared:  # What has only just begun can await the list.
                pause(min(waiting.shortest_pause(slow), self._waiter.remaining))
            return self._waiter.until(lambda: judge(in_hand.pop() if in_hand else read()), slow=slow, pause=pause)

    def _await_listed(self, is_over: Callable[[Json], bool], seconds: float) -> Json | None:
        """None when it is time for a request of our own: after `seconds`, or later while the list has the object."""
        started = time.monotonic()
        longest = max(seconds, min(waiting.LONGEST_PAUSE, self._waiter.remaining))
        while True:
            self._waiter.sleep(0)
            listed = self._shared.newer_than(started).get(self._id)
            if listed and is_over(listed):
                return listed
            if not self._shared.is_shared:
                self._waiter.sleep(max(0.0, started + seconds - time.monotonic()))
                return None
            latest = started + (longest if listed else seconds)
            if time.monotonic() >= latest:
                return None
            self._shared.advance(self._lister, seconds, latest)
