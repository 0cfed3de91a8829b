"""The life of a value that is looked up, generated or set once. A delete removes it from the state and nowhere else."""

from ..errors import InputError, NotYet, listing
from ..schema.trees import Json
from . import edits, reading
from .edits import Edit
from .kind import Kind
from .operation import Operation, Outcome
from .waiting import Grace

APPEAR_SECONDS = 10
"""How long a lookup allows for something that the server is only just making."""


class ValueKind(Kind):
    """Supply `obtain` and `get`."""

    def obtain(self) -> Json:
        raise NotImplementedError

    def update(self, live: Json, edit: Edit) -> Json:
        return live

    def forget(self) -> None:
        """Say what the operator should know when the value leaves the state."""


def create(kind: ValueKind) -> Outcome:
    return reading.written(kind, kind.op.waiter.until(kind.obtain))


def read(kind: ValueKind, id_: str) -> Outcome | None:
    live = kind.op.waiter.until(lambda: kind.get(id_))
    return None if live is None else reading.found(kind, live)


def update(kind: ValueKind, id_: str) -> Outcome:
    def write() -> Json:
        if (live := kind.get(id_)) is None:
            raise InputError("What it found is gone; run `pulumi up --refresh` to look again.")
        edit = edits.edit_for(kind, live, kind.stored, repair=bool(kind.op.state.repair))
        return kind.update(live, edit) if edit.names or edit.repair else live

    return reading.written(kind, kind.op.waiter.until(write))


def delete(kind: ValueKind, id_: str) -> None:
    kind.forget()


class GeneratedKind(ValueKind):
    """A value that lives only in the state. Each output needs a `wire` path that is its own name."""

    def get(self, id_: str) -> Json:
        return {**self.stored, "id": id_}

    def id_of(self, live: Json) -> str:
        return str(live.get("id", "generated"))


class LookupKind(ValueKind):
    """Supply `get`, and either `candidates` or a whole `obtain`."""

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._grace = Grace(op.waiter, APPEAR_SECONDS)

    def candidates(self) -> list[Json]:
        raise NotImplementedError

    def matches(self, candidate: Json) -> bool:
        return bool(self.name_of(candidate) == self.declared["name"])

    def name_of(self, candidate: Json) -> str | None:
        return candidate.get("name")

    def sought(self) -> str:
        return f'the name "{self.declared["name"]}"'

    def obtain(self) -> Json:
        candidates, sought = self.candidates(), self.sought()
        matches = [candidate for candidate in candidates if self.matches(candidate)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(f"Several match {sought}: {listing(map(self._label, matches))}; use one's id instead.")
        if not self._grace.over():
            raise NotYet(f"something to match {sought}")
        others = f"there are: {listing(map(self._label, candidates))}" if candidates else "check its name and place"
        raise InputError(f"Nothing matches {sought}; {others}.")

    def observe(self, live: Json) -> Json:
        # If an argument could drift, the next `up` would replace the lookup and upset its dependants.
        return {name: value for name, value in super().observe(live).items() if name not in self.declared}

    def _label(self, candidate: Json) -> str:
        name, id_ = self.name_of(candidate), self.id_of(candidate)
        return f"{name} ({id_})" if name and name != id_ else id_
