"""Something that always exists and is only set: a setting, a feature flag, a sign-in provider."""

from ..schema.trees import Json
from .object_kind import ObjectKind


class SingletonKind(ObjectKind):
    """Supply `read`, `is_set`, `set`, `update` and `reset`. Its id is its name.

    While it is off its default it counts as an object, so it is owned, adopted and released as those are.
    """

    id_parts = ("name",)

    def read(self) -> Json | None:
        raise NotImplementedError

    def is_set(self, live: Json) -> bool:
        return True

    def set(self, live: Json | None) -> Json:
        """Give it the declared values, with `self.op.mark`."""
        raise NotImplementedError

    def reset(self, live: Json) -> None:
        """Return it to its default."""
        raise NotImplementedError

    def find(self) -> list[Json]:
        live = self.get("")
        return [live] if live else []

    def get(self, id_: str) -> Json | None:
        live = self.read()
        return live if live and self.is_set(live) else None

    def inspect(self, id_: str) -> Json | None:
        return self.read()

    def create(self) -> Json:
        return self.set(self.read())

    def delete(self, live: Json) -> None:
        self.reset(live)

    def id_of(self, live: Json) -> str:
        return self.expected_id()

    def expected_id(self) -> str:
        return str(self.declared["name"])
