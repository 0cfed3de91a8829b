"""What Cattle's rows have in common: states, actions, and a description to carry the owner mark."""

import contextlib
from collections.abc import Callable
from typing import ClassVar

from ..client.sessions import Api
from ..errors import ApiError, Failed, InputError, LookAgain, NotYet, TimedOut
from ..lifecycle.caching import cached
from ..lifecycle.edits import Edit
from ..lifecycle.marks import Mark, split_mark, with_mark
from ..lifecycle.object_kind import NoSuchObject, ObjectKind
from ..lifecycle.operation import Operation
from ..lifecycle.waiting import Grace
from ..schema.formats import Text
from ..schema.trees import Json, patched
from ..sdk.fields import Str, arg
from ..sdk.resource import Adoptable
from .blockers import SEE_PROCESSES, SLOW_SECONDS
from .provider import CattleKind, OnCattle
from .scope import EnvironmentApi, EnvironmentGone, environments, read_row, rows, url

ENVIRONMENT_ID = Text(r"1a[0-9]+", "an environment's id, such as `1a5`; `EnvironmentLookup` finds one by name")
NAME = Text(r"\S(.{0,253}\S)?", "1 to 255 characters on one line, with no space at either end")
DESCRIPTION = Text(r"(?s).{0,880}", "at most 880 characters")  # Rancher stores 1024, and the mark needs the rest.


class Described(OnCattle, Adoptable):
    description: Str = arg(DESCRIPTION, "Free text. The owner mark is added to its end.", default=None)


class InEnvironment(Described):
    environment_id: Str = arg(ENVIRONMENT_ID, "The environment it belongs to.", replaces=True)


class RowKind(CattleKind):
    """Reads one row by its id."""

    collection: ClassVar[str]

    def url(self, *id_: str) -> str:
        return url(self.collection, *id_)

    def read(self, id_: str) -> Json | None:
        return read_row(self.api, self.collection, id_)

    def get(self, id_: str) -> Json | None:
        try:
            live = self.read(id_)
        except EnvironmentGone:
            return None
        # Ids are counters, so a reinstalled server gives ours to something else.
        known_id, known_uuid = self.op.memo.get("identity", (None, None))
        return None if live and live["id"] == known_id and live["uuid"] != known_uuid else live

    def observe(self, live: Json) -> Json:
        self.note_identity(live)
        return super().observe(live)

    def note_identity(self, live: Json) -> None:
        self.op.memo["identity"] = [live["id"], live["uuid"]]


class DescribedKind(RowKind, ObjectKind):
    """A row whose description carries the mark. A plain kind needs only `collection` and fields with `wire` paths."""

    at_rest: ClassVar[tuple[str, ...]] = ("active",)

    @classmethod
    def arguments_for(cls, op: Operation, id_: str) -> Json:
        """A member sees a row only through its environment."""
        if "environment_id" not in cls.resource.arguments:
            return {}
        server = CattleKind(op).server
        for each in environments(server):
            if each["state"] == "active" and read_row(EnvironmentApi(server, each["id"]), cls.collection, id_):
                return {"environment_id": each["id"]}
        raise NoSuchObject

    def find(self) -> list[Json]:
        return rows(self.api, self.collection, name=self.declared["name"])

    def create(self) -> Json:
        return self.post(self.body())

    def post(self, body: Json) -> Json:
        """Make the row exactly once, so that a create can go on to further steps even if a reply is lost."""

        def attempt() -> Json:
            if made := [existing for existing in self.find() if self.op.claims(self.mark_of(existing))]:
                return made[0]
            self.make_way()
            return self.api.json("POST", self.url(), {**body, "description": self.description(self.declared)})

        return self.op.waiter.until(attempt)

    def make_way(self) -> None:
        """Raise `NotYet` for as long as a new row would not work."""

    def update(self, live: Json, edit: Edit) -> Json:
        patch = edit.patch()
        if "description" in edit.names:
            patch["description"] = self.description(edit.after)
        return self.put(live, patch) if patch else live

    def put(self, live: Json, patch: Json) -> Json:
        """Apply a merge patch. A PUT leaves other fields alone but replaces a map whole."""
        body = {key: patched(live.get(key), change) for key, change in patch.items()}
        return live | self.api.json("PUT", self.url(live["id"]), body)

    def delete(self, live: Json) -> None:
        try:
            self.api.delete(self.url(live["id"]))
        except ApiError as error:
            if error.status == 405 and error.code != "InvalidAction":
                self.look_again_if_moved(live)
            raise

    def look_again_if_moved(self, live: Json) -> None:
        """A 405 means the wrong role or the wrong state, such as the one that our own unanswered DELETE began."""
        current = self.get(live["id"])
        if current is None or current["state"] != live["state"] or current.get("transitioning") == "yes":
            raise LookAgain(f"it to be removable ({progress(current or live)})")

    def mark_of(self, live: Json) -> Mark | None:
        return split_mark(live.get("description"))[1]

    def is_ours(self, existing: Json) -> bool:
        """Whether this resource made it, in this attempt or an earlier one."""
        mark = self.mark_of(existing)
        return mark is not None and self.op.recognises(mark) and not mark.adopted

    def write_mark(self, live: Json, mark: Mark | None) -> Json:
        return self.put(live, {"description": with_mark(split_mark(live.get("description"))[0], mark)})

    def observe(self, live: Json) -> Json:
        return {**super().observe(live), "description": split_mark(live.get("description"))[0]}

    def pending(self, live: Json) -> str | None:
        if live.get("transitioning") == "error":
            raise Failed(f"Rancher gave up on it ({progress(live)}).")
        return None if live["state"] in self.at_rest else f"it to be ready ({progress(live)})"

    def removing(self, live: Json) -> str | None:
        if live["state"] != "removing":
            return None
        return self.explained(progress(live), lambda: self.blockers(live))

    def blockers(self, live: Json) -> str:
        """What holds up its removal, and the way out."""
        return SEE_PROCESSES

    def explained(self, wait: str, explain: Callable[[], str]) -> str:
        """`wait`, and once it has gone on for long or the time is up, why."""
        if self._slow_removal.over():
            with contextlib.suppress(TimedOut, Failed, InputError):  # The wait is still the thing to report.
                return f"{wait}; {explain()}"
        return wait

    @cached
    def _slow_removal(self) -> Grace:
        return Grace(self.op.waiter, SLOW_SECONDS)

    def description(self, args: Json) -> str:
        return with_mark(args.get("description"), self.op.mark)


def progress(row: Json) -> str:
    return ": ".join(part for part in (row.get("state"), row.get("transitioningMessage")) if part)


def act(api: Api, collection: str, row: Json, action: str, body: Json | None = None) -> Json:
    try:
        return api.json("POST", url(collection, row["id"]), body or {}, params={"action": action})
    except ApiError as error:
        if error.code != "ActionNotAvailable":
            raise
        current = read_row(api, collection, row["id"])
        if current and current["state"] == row["state"]:
            raise Failed(f"This API key may not {action} {row['id']} while it is {row['state']}.") from None
        raise LookAgain(f"{row['id']} to be ready to {action}") from None


def retire(api: Api, collection: str, id_: str) -> None:
    """Start the removal of a host, registry or credential, which cannot begin while it is active."""

    def step() -> None:
        row = read_row(api, collection, id_)
        if row is None or row["state"] == "removing":
            return
        if row["state"] == "inactive":
            act(api, collection, row, "remove")
            return
        if row["state"] == "active":
            act(api, collection, row, "deactivate")
        raise NotYet(f"{id_} to be deactivated")

    api.waiter.until(step)
