"""The provider's side of a kind: what it must supply so that the lifecycle can do the rest."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from ..client.sessions import Session
from ..schema.trees import Json, dig, is_empty, merge_patch, plant
from ..sdk.resource import Resource
from .marks import Mark
from .waiting import Waiter


@dataclass
class Operation:
    """One create, read, update or delete of one resource."""

    declared: Json
    """The declared arguments. In a read or delete, the stored ones."""
    mark: Mark
    waiter: Waiter
    session: Session | None
    """The provider instance's connection; None under the default dynamic provider."""
    stored: Json = field(default_factory=dict)
    """The stored arguments and outputs; empty in a create."""
    memo: Json = field(default_factory=dict)
    """Notes that the kind keeps in state for its later operations. Never secrets."""
    stored_mark: Mark | None = None
    """Differs from `mark` after the resource was renamed."""
    uid: str = ""
    """The stored `uid_of`."""


class Kind:
    """Subclass with `resource=`. An instance serves one operation; a `live` value is the server's object.

    Any method may raise `NotYet`: the lifecycle shows the reason, pauses, and starts again by reading the object.
    """

    resource: ClassVar[type[Resource]]
    serves: ClassVar[str]
    marked: ClassVar[bool] = True
    """False where the object has no room for an owner mark."""
    lapses: ClassVar[bool] = False
    """True where the object expires by itself, so that a failure to delete it is only a warning."""

    def __init_subclass__(cls, resource: type[Resource] | None = None) -> None:
        if resource:
            cls.resource = resource
            cls.serves = resource.type_token

    def __init__(self, op: Operation) -> None:
        self.op = op
        self.declared = op.declared
        self.stored = op.stored
        self._last_seen: tuple[Json, Json] | None = None

    @classmethod
    def variant(cls, args: Json) -> type["Kind"]:
        """For a resource that stands for one of several kinds of object, the class that serves these arguments."""
        return cls

    @classmethod
    def expired(cls, stored: Json) -> bool:
        """Whether the passing of time alone calls for a replacement. Diffs send no requests."""
        return False

    def find(self) -> list[Json]:
        """The objects that a create would duplicate."""
        raise NotImplementedError

    def get(self, id_: str) -> Json | None:
        """None only on proof that the object is gone."""
        raise NotImplementedError

    def create(self) -> Json:
        """Make the object, with `self.op.mark` on it in the same write."""
        raise NotImplementedError

    def update(self, live: Json, changed: set[str]) -> Json:
        """Write the `changed` arguments, keeping whatever others put on the object."""
        raise NotImplementedError

    def delete(self, live: Json) -> None:
        """Ask for removal; the lifecycle waits until `get` gives None."""
        raise NotImplementedError

    def id_of(self, live: Json) -> str:
        return str(live["id"])

    def uid_of(self, live: Json) -> str:
        """What tells the object from a later one with the same id; empty where nothing does."""
        return ""

    def mark_of(self, live: Json) -> Mark | None:
        raise NotImplementedError

    def write_mark(self, live: Json, mark: Mark | None) -> Json:
        """Write or remove the owner mark and nothing else."""
        raise NotImplementedError

    def observe(self, live: Json) -> Json:
        """Arguments and outputs as the server has them. Leave out what it never returns: that cannot drift."""
        wired = {name: (f, dig(live, *f.wire.split("."))) for name, f in self.resource.fields.items() if f.wire}
        return {name: None if value is None else f.format.from_wire(value) for name, (f, value) in wired.items()}

    def pending(self, live: Json) -> str | None:
        """What readiness still waits for, or None. Raise `Failed` if it will never come."""
        return None

    def broken(self, live: Json) -> bool:
        """Whether the object needs an `update` even though no argument differs."""
        return False

    def never_worked(self, live: Json) -> bool:
        """Whether it is certain that the object was never ready, so that nothing can depend on it."""
        return False

    def removing(self, live: Json) -> str | None:
        """If the object is on its way out, what its removal is waiting for."""
        return None

    def clean_up(self) -> None:
        """Remove what `create` made beside the object. Runs once that is gone, or was never made."""

    def leave(self) -> None:
        """Runs in place of a delete, for an unmarked kind whose object is not ours to remove."""

    def seen(self, live: Json) -> Json:
        """`observe`, done once for each reading of the object, since it may cost requests."""
        if self._last_seen is None or self._last_seen[0] is not live:
            self._last_seen = (live, self.op.waiter.until(lambda: self.observe(live)))
        return self._last_seen[1]

    def body(self) -> Json:
        """The declared arguments that have a `wire` path, laid out as the server wants them."""
        body: Json = {}
        for name, declared in self.resource.arguments.items():
            if declared.wire and not is_empty(self.declared.get(name)):
                plant(body, declared.wire.split("."), self._wire_value(self.declared, name))
        return body

    def patch(self, changed: Iterable[str]) -> Json:
        """The same for a change, as a merge patch: null where something once declared has been dropped."""
        patch: Json = {}
        for name in changed:
            if wire := self.resource.arguments[name].wire:
                change = merge_patch(self._wire_value(self.stored, name), self._wire_value(self.declared, name))
                plant(patch, wire.split("."), change)
        return patch

    def _wire_value(self, args: Json, name: str) -> Any:
        value = args.get(name)
        return None if is_empty(value) else self.resource.arguments[name].format.to_wire(value)
