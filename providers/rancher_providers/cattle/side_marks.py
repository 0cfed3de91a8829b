"""Settings and catalogs have no room for an owner mark, so theirs is kept beside them, in a setting of its own."""

from ..lifecycle.edits import Edit
from ..errors import ApiError, NotYet
from ..lifecycle.marks import Mark
from ..schema.trees import Json
from .provider import CattleKind
from .scope import url


class SideMarked(CattleKind):
    """Supply `mark_key`, `read`, `write` and `delete`. The object's id is its name."""

    _has_written = False

    def mark_key(self) -> str:
        raise NotImplementedError

    def read(self) -> Json | None:
        raise NotImplementedError

    def write(self) -> None:
        """Make the object as declared, whether or not it exists."""
        raise NotImplementedError

    def find(self) -> list[Json]:
        live = self.read()
        return [live] if live else []

    def get(self, id_: str) -> Json | None:
        return self.read()

    def create(self) -> Json:
        self._store_mark(self.op.mark)  # First, so that no interruption leaves the object unmarked.
        self._has_written = True
        return self.update({}, set())

    def update(self, live: Json, edit: Edit) -> Json:
        self.write()
        return self.op.waiter.until(self._written)

    def id_of(self, live: Json) -> str:
        return str(live["name"])

    def mark_of(self, live: Json) -> Mark | None:
        return self.op.mark if self._has_written else self._stored_mark()

    def write_mark(self, live: Json, mark: Mark | None) -> Json:
        self._store_mark(mark)
        return live

    def clean_up(self) -> None:
        if self._stored_mark() == self.op.mark:
            self._store_mark(None)

    def _written(self) -> Json:
        if live := self.read():
            return live
        raise NotYet("Rancher to show it")

    def _mark_url(self) -> str:
        return url("settings", f"pulumi.owner.{self.mark_key()}")

    def _stored_mark(self) -> Mark | None:
        return Mark.parse((self.server.get(self._mark_url()) or {}).get("value"))

    def _store_mark(self, mark: Mark | None) -> None:
        try:
            if mark:
                self.server.request("PUT", self._mark_url(), {"value": str(mark)})
            else:
                self.server.delete(self._mark_url())
        except ApiError as error:
            if error.status != 405:  # Only an admin may write settings; the objects of others go unmarked.
                raise
