"""What the kinds of all four lifecycles share: how the server's object, `live`, maps to the resource's fields."""

import contextlib
from typing import Any, ClassVar

from ..schema.comparing import merged, present
from ..schema.fields import Schema
from ..schema.trees import Json, dig
from .caching import cached
from .operation import Operation
from .shared_polls import Poll


class Kind:
    """Subclass with `resource=`. An instance serves one operation.

    Any method may raise `NotYet`: the lifecycle shows the reason, pauses, and starts again by reading the object.
    """

    resource: ClassVar[type[Schema]]
    serves: ClassVar[str]

    def __init_subclass__(cls, resource: type[Schema] | None = None) -> None:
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

    def get(self, id_: str) -> Json | None:
        """None only on proof that it is gone."""
        raise NotImplementedError

    def id_of(self, live: Json) -> str:
        return str(live["id"])

    def observe(self, live: Json) -> Json:
        """Arguments and outputs as the server has them. Leave out what it never returns: that cannot drift."""
        wired = {name: (f, dig(live, *f.wire.split("."))) for name, f in self.resource.fields.items() if f.wire}
        return {name: None if value is None else f.format.from_wire(value) for name, (f, value) in wired.items()}

    def pending(self, live: Json) -> str | None:
        """What readiness still waits for, or None. Raise `Failed` if it will never come."""
        return None

    def poll(self, live: Json) -> Poll | None:
        """The wait for readiness, if a list shows the object as `get` does and never lags."""
        return None

    def fault(self, live: Json) -> str | None:
        """What an update should repair although no argument differs."""
        return None

    @classmethod
    def may_hide_fault(cls, op: Operation) -> bool:
        """Whether the state is from before `fault` was checked, so that a preview has to read the object."""
        return False

    @classmethod
    def is_spent(cls, op: Operation) -> bool:
        """Whether the state alone shows that a replacement is due."""
        return False

    def prove(self) -> None:
        """Raise if a create would fail. It runs before the old object of a replacement is deleted."""

    def connected(self) -> contextlib.AbstractContextManager[object]:
        """Around the whole operation, for a kind that signs in by itself."""
        return contextlib.nullcontext()

    # Not for overriding.

    def seen(self, live: Json) -> Json:
        """`observe`, done once for each reading of the object, since it may cost requests."""
        if self._last_seen is None or self._last_seen[0] is not live:
            self._last_seen = (live, self.op.waiter.until(lambda: self.observe(live)))
        return self._last_seen[1]

    def wants(self, name: str) -> bool:
        """Whether to observe an argument that would otherwise be left out, since it costs a request or is not ours."""
        return self.op.only_reads or name in self.ours

    @cached
    def ours(self) -> Any:
        """Every value that is ours to manage: the declared ones, and those that are stored but no longer declared."""
        return present(
            {
                name: merged(field.format, None, self.declared.get(name), self.stored.get(name))
                for name, field in self.resource.arguments.items()
            }
        )
