"""Settings and catalogs have no room for an owner mark, so theirs is kept beside them, in a setting of its own."""

from ..errors import ApiError, NotYet
from ..lifecycle.edits import Edit
from ..lifecycle.marks import Mark
from ..lifecycle.singletons import SingletonKind
from ..schema.trees import Json
from .provider import CattleKind
from .scope import url


class SideMarked(CattleKind, SingletonKind):
    """Supply `mark_key`, `read`, `write` and `reset`. Each is an entry under a name, which one write sets whole."""

    _has_written = False

    def mark_key(self) -> str:
        raise NotImplementedError

    def write(self, args: Json) -> None:
        """Make it as these arguments say, whether or not it exists."""
        raise NotImplementedError

    def set(self, live: Json | None) -> Json:
        self._store_mark(self.op.mark)  # First, so that no interruption leaves the object unmarked.
        self._has_written = True
        self.write(self.declared)
        return self.op.waiter.until(self._written)

    def update(self, live: Json, edit: Edit) -> Json:
        self.write(edit.after)
        return self.op.waiter.until(self._written)

    def mark_of(self, live: Json) -> Mark | None:
        return self.op.mark if self._has_written else self._stored_mark()

    def write_mark(self, live: Json, mark: Mark | None) -> Json:
        self._store_mark(mark)
        return live

    def clean_up(self) -> None:
        if self.op.claims(self._stored_mark()):
            self._store_mark(None)

    def _written(self) -> Json:
        if live := self.get(""):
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
