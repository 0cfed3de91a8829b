"""Lookups are resources that only read, because a dynamic provider has no functions to invoke."""

from ..errors import InputError, NotYet, listing
from ..schema.formats import SECONDS
from ..schema.trees import Json
from ..sdk.fields import Int, arg
from ..sdk.resource import Resource
from .kind import Kind, Operation
from .waiting import Grace

APPEAR_SECONDS = 10
"""How long a lookup allows for something that the server is only just making."""


class Lookup(Resource):
    """Declare every argument with `replaces=True`: a lookup never updates, so its outputs stay known."""

    timeout: Int = arg(SECONDS, "Seconds to wait for the server.", default=300, diff=False)


class LookupKind(Kind):
    """Supply `get`, and either `candidates` or a whole `search`."""

    marked = False

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._grace = Grace(op.waiter, APPEAR_SECONDS)

    def candidates(self) -> list[Json]:
        raise NotImplementedError

    def matches(self, candidate: Json) -> bool:
        return bool(candidate.get("name") == self.declared["name"])

    def sought(self) -> str:
        return f'the name "{self.declared["name"]}"'

    def label(self, candidate: Json) -> str:
        name, id_ = candidate.get("name"), self.id_of(candidate)
        return f"{name} ({id_})" if name and name != id_ else id_

    def find(self) -> list[Json]:
        return []

    def create(self) -> Json:
        self.op.mark = self.op.mark.as_adopted()  # So that destroy leaves the object alone.
        return self.search()

    def search(self) -> Json:
        candidates = self.candidates()
        matches = [candidate for candidate in candidates if self.matches(candidate)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(
                f"Several match {self.sought()}: {listing(map(self.label, matches))}; use one's id instead."
            )
        if not self._grace.over():
            raise NotYet(f"something to match {self.sought()}")
        raise InputError(f"Nothing matches {self.sought()}; there are: {listing(map(self.label, candidates))}.")

    def observe(self, live: Json) -> Json:
        # Were an argument to drift, the next `up` would replace the lookup and upset its dependants.
        return {name: value for name, value in super().observe(live).items() if name not in self.declared}
