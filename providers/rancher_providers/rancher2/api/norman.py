"""Management objects, through Rancher's `/v3` API (Norman)."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any, ClassVar

from ...client.http import path
from ...client.sessions import Api
from ...errors import ApiError, NotYet
from ...lifecycle.edits import Edit
from ...lifecycle.marks import ANNOTATION, Mark
from ...lifecycle.object_kind import ObjectKind, Removal
from ...schema.trees import Json, dig, patched
from ...sdk.fields import StrMap, arg
from ...sdk.resource import Adoptable
from .formats import LABELS, NORMAN_ANNOTATIONS
from .provider import OnRancher, RancherKind

_NOT_SET_UP = re.compile(r'(namespaces|projects\.management\.cattle\.io) "[^"]+" not found')


class NormanObject(OnRancher, Adoptable):
    labels: StrMap = arg(LABELS, "Labels; those that others add are kept.", default=None, wire="labels")
    annotations: StrMap = arg(
        NORMAN_ANNOTATIONS, "Annotations; those that others add are kept.", default=None, wire="annotations"
    )


class NormanKind(RancherKind, ObjectKind):
    """A plain kind needs only `collection` and fields with `wire` paths."""

    collection: ClassVar[str]
    identity: ClassVar[tuple[str, ...]] = ("name",)
    """The keys of the request body that make an existing object a namesake."""
    in_every_put: ClassVar[tuple[str, ...]] = ()
    """Keys without which Rancher refuses an update."""

    def url(self, *id_: str) -> str:
        return path("v3", self.collection, *id_)

    def find(self) -> list[Json]:
        body = self.body()
        wanted = {key: body[key] for key in self.identity if key in body}
        return [live for live in self.api.list(self.url(), wanted) if wanted.items() <= live.items()]

    def get(self, id_: str) -> Json | None:
        return self.api.get(self.url(id_))

    def create(self) -> Json:
        return self.post(self.body())

    def post(self, body: Json) -> Json:
        with self.once_its_place_is_set_up():
            return self.api.json("POST", self.url(), patched(body, mark_patch(self.op.mark)))

    def check_place(self) -> None:
        """Raise if the cluster or the project that the object goes in is missing."""

    @contextlib.contextmanager
    def once_its_place_is_set_up(self) -> Iterator[None]:
        """A new cluster or project has no namespace at first, and its objects are kept in that."""
        try:
            yield
        except ApiError as error:
            if not _NOT_SET_UP.search(str(error)):
                raise
            self.check_place()
            raise NotYet(f"Rancher to set up its cluster or project ({error})") from None

    def update(self, live: Json, edit: Edit) -> Json:
        patch = edit.patch()
        return self.put(live, patch) if patch else live

    def delete(self, live: Json) -> Removal | None:
        return Removal.UNDER_WAY if self.api.delete(self.url(live["id"])).get("state") == "removing" else None

    def uid_of(self, live: Json) -> str:
        return str(live.get("uuid") or "")

    def mark_of(self, live: Json) -> Mark | None:
        return Mark.parse(dig(live, "annotations", ANNOTATION))

    def write_mark(self, live: Json, mark: Mark | None) -> Json:
        return self.put(live, mark_patch(mark))

    def put(self, live: Json, patch: Json) -> Json:
        """Apply a merge patch. Fields such as `description` live in annotations, and wipe any not sent with them."""
        body = {key: live.get(key) for key in self.in_every_put} | {"annotations": live.get("annotations") or {}}
        body |= {key: _for_put(live.get(key), change) for key, change in patch.items()}
        return self.api.json("PUT", self.url(live["id"]), body)

    def pending(self, live: Json) -> str | None:
        settled = live.get("state", "active") == "active" and live.get("transitioning", "no") == "no"
        return None if settled else f"it to be active ({progress(live)})"

    def removing(self, live: Json) -> str | None:
        is_going = live.get("removed") or live.get("state") == "removing"
        return progress(live) or "Rancher is cleaning up after it" if is_going else None  # A binding has no state.


def own_user_id(api: Api) -> str:
    def fetch() -> str:
        return next(str(user["id"]) for user in api.list("/v3/users", {"me": "true"}) if user.get("me"))

    return api.remember("own user", fetch)


def mark_patch(mark: Mark | None) -> Json:
    return {"annotations": {ANNOTATION: str(mark) if mark else None}}


def progress(live: Json) -> str:
    return ": ".join(part for part in (live.get("state"), live.get("transitioningMessage")) if part)


def condition(conditions: list[Json] | None, type_: str) -> Json:
    """The condition of that type, or an empty one."""
    return next((each for each in conditions or [] if each.get("type") == type_), {})


def _for_put(live: Any, change: Any) -> Any:
    """A PUT replaces a plain map whole, but merges a struct, where only an explicit null clears a key."""
    if not isinstance(change, dict):
        return change
    if str(dig(live, "type")).startswith("/v3/"):  # Norman labels every struct with its schema.
        return live | {key: _for_put(live.get(key), value) for key, value in change.items()}
    return patched(live, change)
