"""What happens to an object of some kind, beyond being stored."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar

from rancher_sim.rancher2.errors import ApiError, denied, invalid
from rancher_sim.rancher2.kinds import Kind
from rancher_sim.rancher2.objects import CREATOR, annotations_of, name_of, section
from rancher_sim.web import Json

if TYPE_CHECKING:
    from rancher_sim.rancher2.store import Store


class Controller:
    """Stands for a kind's validation, webhook and controllers together. This base class does nothing.

    `admit`, `react`, `settle` and any step passed to `later` are given a draft: what they change in it is saved.
    """

    finalizer: ClassVar[str | None] = None
    """Added when the object settles, so that its removal takes time."""

    def __init__(self, store: Store, kind: Kind) -> None:
        self.store, self.kind, self.world = store, kind, store.world

    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        """Fill in defaults or refuse, before a create or update. `user` is `None` when Rancher itself writes."""

    def admit_dry_run(self, obj: Json, user: str | None) -> None:
        """Refuse what only a dry run gets wrong."""

    def react(self, obj: Json) -> None:
        """The first response to a new object, just after the client has had its answer."""

    def settle(self, obj: Json) -> None:
        """The rest of the response, `Timing.settle` after each create or update."""

    def admit_removal(self, obj: Json, user: str | None) -> None:
        """Refuse a delete, or note in the object that it has begun."""

    def lingers(self, obj: Json) -> bool:
        """Whether removal takes time even when the object has no finalizer."""
        return False

    def finalize(self, obj: Json) -> bool:
        """Clean up after a deleted object, and say whether it may now go."""
        return True

    def later(self, seconds: float, obj: Json, step: Callable[[Json], None]) -> None:
        self.store.later(seconds, self.kind, obj, step)

    def set_conditions(self, obj: Json, status: str, *names: str, message: str = "") -> None:
        conditions = section(obj, "status").setdefault("conditions", [])
        for name in names:
            condition = next((each for each in conditions if each["type"] == name), None)
            if condition is None:
                conditions.append(condition := {"type": name})
            if (condition.get("status"), condition.get("message", "")) != (status, message):
                condition.clear()
                condition.update(type=name, status=status, lastUpdateTime=self.world.clock.timestamp())
                if message:
                    condition["message"] = message

    def require_creator(self, obj: Json, user: str | None) -> None:
        """The webhook that would write the annotation skips dry runs, and the one that checks it does not."""
        if annotations_of(obj).get(CREATOR) != user:
            raise denied("creatorID annotation does not match user", 422, "Invalid")

    def invalid(self, obj: Json, problem: str) -> ApiError:
        return invalid(self.kind.name, name_of(obj), problem)
