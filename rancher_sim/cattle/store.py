"""Rows, and the timed processes that move them from state to state."""

import re
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rancher_sim.clock import Clock, Timing
from rancher_sim.web import Json

Step = Callable[[], object]

REMOVED_ROWS_STAY_FOR = 48 * 3600
ID_LETTERS = {
    "account": "a",
    "apiKey": "c",
    "certificate": "c",
    "container": "i",
    "externalHandler": "eh",
    "host": "h",
    "password": "c",
    "project": "a",
    "projectMember": "pm",
    "projectTemplate": "pt",
    "registrationToken": "c",
    "registry": "sp",
    "registryCredential": "c",
    "secret": "se",
    "service": "s",
    "stack": "st",
    "storageDriver": "sd",
    "volume": "v",
}


@dataclass(eq=False)
class Row:
    type: str
    fields: Json
    private: Json = field(default_factory=dict)
    """What the server knows about the row and never shows."""
    process: int = 0
    """Counts the processes started on this row, so that a step of a superseded one does nothing."""

    def __getitem__(self, name: str) -> Any:
        return self.fields.get(name)

    @property
    def id(self) -> str:
        return str(self["id"])

    @property
    def state(self) -> str:
        return str(self["state"])

    @property
    def is_live(self) -> bool:
        """True until the very end of `removing`."""
        return self["removed"] is None

    @property
    def is_leaving(self) -> bool:
        return self.state == "removing" or not self.is_live

    def enter(self, state: str, message: str | None = None) -> None:
        in_progress = state.partition("-")[0].endswith("ing") and state != "running"
        self.fields.update(
            state=state,
            transitioning="error" if state == "error" else "yes" if in_progress else "no",
            transitioningMessage=message or ("In Progress" if in_progress else None),
        )


class Store:
    def __init__(self, clock: Clock, timing: Timing) -> None:
        self.held: set[str] = set()
        """Ids and names of rows whose removal does not finish."""
        self._clock = clock
        self._timing = timing
        self._tables: defaultdict[str, dict[int, Row]] = defaultdict(dict)
        self._last_number: Counter[str] = Counter()
        self._waiting: list[tuple[Step, Step]] = []

    def add(self, type: str, account_id: str | None, state: str, values: Json) -> Row:
        letters = ID_LETTERS[type]
        self._last_number[letters] += 1
        number = self._last_number[letters]
        common = {
            "id": f"1{letters}{number}",
            "kind": type,
            "uuid": str(uuid.uuid4()),
            "accountId": account_id,
            "name": None,
            "description": None,
            "created": self._clock.timestamp(),
            "removed": None,
            "transitioningProgress": None,
        }
        row = self._tables[type][number] = Row(type, common | values)
        row.enter(state)
        return row

    def register(self, type: str, account_id: str | None, values: Json, then: Step | None = None) -> Row:
        """Add a row that turns `active` a moment later."""
        row = self.add(type, account_id, "registering", values)
        self.move(row, "registering", "active", then=then)
        return row

    def get(self, type: str, id: str | None) -> Row | None:
        """The row, removed or not. As in Cattle, the letters of an id are ignored."""
        number = re.fullmatch(r"(?:1[a-z]+)?([0-9]{1,18})", id or "")
        return self._tables[type].get(int(number[1])) if number else None

    def require(self, type: str, id: str) -> Row:
        if (row := self.get(type, id)) is None:
            raise LookupError(f"there is no {type} {id}")
        return row

    def all(self, type: str) -> list[Row]:
        return list(self._tables[type].values())

    def live(self, type: str, **wanted: object) -> list[Row]:
        return [row for row in self._tables[type].values() if wanted.items() <= row.fields.items() and row.is_live]

    def begin(self, row: Row, state: str) -> None:
        """Start a process on the row, abandoning the one before."""
        row.process += 1
        row.enter(state)

    def later(self, row: Row, seconds: float, step: Step, *, once: Step = lambda: True) -> None:
        """Take the next step of the row's process after `seconds`, and no sooner than `once()` is true."""
        process = row.process

        def is_due() -> object:
            return row.process != process or once()

        def take_step() -> None:
            if row.process == process:
                step()

        self._clock.after(seconds, lambda: self.when(is_due, take_step))

    def move(self, row: Row, via: str, to: str, *, seconds: float | None = None, then: Step | None = None) -> None:
        def arrive() -> None:
            row.enter(to)
            if then:
                then()

        self.begin(row, via)
        self.later(row, self._timing.settle if seconds is None else seconds, arrive)

    def remove(self, row: Row, *, seconds: float | None = None, then: Step | None = None) -> None:
        def finish() -> None:
            self.drop(row)
            if then:
                then()

        def is_released() -> bool:
            return self.held.isdisjoint((row.id, row["name"]))

        self.begin(row, "removing")
        self.later(row, self._timing.removal if seconds is None else seconds, finish, once=is_released)

    def drop(self, row: Row) -> None:
        """Stamp the row as removed. It can still be read by id until it is cleaned up."""
        self.begin(row, "removed")
        row.fields["removed"] = self._clock.timestamp()
        if row.type not in ("stack", "service"):
            self.later(row, self._timing.removal, lambda: self.move(row, "purging", "purged"))
        number = int(row.id.removeprefix(f"1{ID_LETTERS[row.type]}"))
        self._clock.after(REMOVED_ROWS_STAY_FOR, lambda: self._tables[row.type].pop(number, None))

    def when(self, condition: Step, step: Step) -> None:
        """Take `step` as soon as `condition()` is true, which may be now."""
        self._waiting.append((condition, step))
        self.wake()

    def wake(self) -> None:
        """Take every waiting step whose condition has come true."""
        while due := next((each for each in self._waiting if each[0]()), None):
            self._waiting.remove(due)
            due[1]()
