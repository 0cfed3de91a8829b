"""What one create, read, update or delete of one resource is given, and what it gives back."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from ..errors import RancherError
from ..schema.formats import Key
from ..schema.trees import Json
from .marks import Mark
from .state import State
from .waiting import Waiter

UNKNOWN_ID = "unfinished"
"""The id of what a failed create may have made, where only the server could have told the real one."""


class Connection(Protocol):
    """What the lifecycles need to know of a provider instance."""

    @property
    def url(self) -> str: ...

    def install_id(self, waiter: Waiter) -> str: ...


@dataclass(frozen=True)
class Predecessor:
    """The resource that a create is replacing."""

    stored: Json
    owners: frozenset[str]
    unsure: tuple[str, ...] = ()


@dataclass
class Operation:
    declared: Json
    """The program's arguments. In a read or a delete, those of the last `up`, which no refresh changes."""
    mark: Mark
    """The owner mark that the object should have."""
    waiter: Waiter
    session: Connection | None
    """None under the default dynamic provider."""
    owner: str = ""
    """The owner in the mark that a create of this resource would write today."""
    lineage: str = ""
    """Random text that only this stack's state holds."""
    stored: Json = field(default_factory=dict)
    """The arguments and outputs as they were last seen; empty in a create."""
    state: State = field(default_factory=State)
    ignored: list[list[Key]] = field(default_factory=list)
    """The paths in `ignore_changes`."""
    import_id: str = ""
    predecessor: Predecessor | None = None
    program: Mapping[str, Json] = field(default_factory=dict)
    """The arguments of each resource that this run has declared so far, by URN. A destroy declares none."""
    earlier: Mapping[str, Predecessor] = field(default_factory=dict)
    """What the state had for each of those when the run began."""
    keepers: Mapping[tuple[Hashable, str], Mark] = field(default_factory=dict)
    """The marks of those that keep the object they had, by its `object_key` and id."""
    giver: str = ""
    """The owner from which this create is taking the object over. See `handover`."""
    only_reads: bool = False
    """Whether this is a `get`, which wants the whole object and declares only what leads to it."""

    @property
    def memo(self) -> Json:
        return self.state.memo

    @property
    def is_new(self) -> bool:
        """Whether no create of this resource has succeeded yet."""
        return not self.stored or self.state.unfinished == "create"

    def claims(self, mark: Mark | None) -> bool:
        """Whether this very resource wrote that mark, under whatever name."""
        return mark is not None and mark.claim == self.mark.claim

    def recognises(self, mark: Mark | None) -> bool:
        """Whether this resource wrote it, or another attempt at it, its predecessor or its successor."""
        owners = {self.owner, self.mark.owner, self.giver, *(self.predecessor.owners if self.predecessor else ())}
        return mark is not None and (self.claims(mark) or mark.owner in owners)

    def as_predecessor(self) -> Predecessor:
        owners = frozenset(mark.owner for mark in (self.mark, Mark.parse(self.state.mark)) if mark)
        return Predecessor(self.stored, owners, tuple(self.state.unsure))

    def name_of(self, holder: Mark) -> str:
        """For a message about a mark that is not ours."""
        return holder.label + (" (in another backend, or before a destroy)" if holder.label == self.mark.label else "")


@dataclass(frozen=True)
class Outcome:
    id: str
    outputs: Json


class Unfinished(RancherError):
    """A create or an update failed, and left something that the state must record. The cause is the failure."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__("")
        self.outcome = outcome
