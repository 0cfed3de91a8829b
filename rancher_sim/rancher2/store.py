"""One cluster's objects, kept as a Kubernetes API server would. Norman, Steve and the plain API are views of this."""

from __future__ import annotations

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rancher_sim.faults import WEBHOOK_DOWN
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.errors import ApiError, not_found
from rancher_sim.rancher2.kinds import NAMESPACE, Kind
from rancher_sim.rancher2.objects import clone, is_removing, name_of, namespace_of, random_suffix, section
from rancher_sim.rancher2.validation import check_metadata, check_structure
from rancher_sim.web import Json

if TYPE_CHECKING:
    from rancher_sim.rancher2.world import World

_SERVER_METADATA = (
    *("uid", "resourceVersion", "generation", "managedFields"),
    *("creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"),
)
_STALE = "the object has been modified; please apply your changes to the latest version and try again"


class Store:
    """Objects handed out are the stored ones and must not be changed: every write stores a new copy."""

    def __init__(self, world: World, cluster_id: str, kinds: Iterable[Kind]) -> None:
        self.world, self.cluster_id = world, cluster_id
        self.kinds = {kind.resource: kind for kind in kinds}
        self.revision = 0
        self._objects: defaultdict[str, dict[tuple[str, str], Json]] = defaultdict(dict)

    def find(self, kind: Kind, name: str, namespace: str = "") -> Json | None:
        return self._objects[kind.resource].get((namespace, name))

    def get(self, kind: Kind, name: str, namespace: str = "") -> Json:
        if obj := self.find(kind, name, namespace):
            return obj
        raise not_found(kind.resource, name)

    def select(self, kind: Kind, namespace: str | None = None) -> list[Json]:
        """In order of namespace and name."""
        stored = self._objects[kind.resource]
        return [stored[key] for key in sorted(key for key in stored if namespace in (None, key[0]))]

    def create(self, kind: Kind, body: Json, user: str | None = None, *, dry_run: bool = False) -> Json:
        obj = self._draft(kind, body, old=None, user=user)
        metadata = obj["metadata"]
        if kind.namespaced and is_removing(self.get(NAMESPACE, namespace_of(obj))):
            problem = f"unable to create new content in namespace {namespace_of(obj)} because it is being terminated"
            raise ApiError(403, "Forbidden", f'{kind.resource} "{name_of(obj)}" is forbidden: {problem}')
        metadata.update(uid=str(uuid.uuid4()), creationTimestamp=self.world.clock.timestamp())
        controller = self._controller(kind)
        if dry_run:
            controller.admit_dry_run(obj, user)
        controller.admit(obj, None, user)
        if not name_of(obj) and metadata.get("generateName"):
            metadata["name"] = f"{metadata['generateName']}{random_suffix()}"
        check_metadata(kind, obj)
        if twin := self.find(kind, name_of(obj), namespace_of(obj)):
            prefix = "object is being deleted: " if is_removing(twin) else ""
            raise ApiError(409, "AlreadyExists", f'{prefix}{kind.resource} "{name_of(obj)}" already exists')
        writer = {"manager": "rancher", "operation": "Update", "time": metadata["creationTimestamp"]}
        owned = {"fieldsType": "FieldsV1", "fieldsV1": {f"f:{key}": {} for key in body}}
        metadata["managedFields"] = [{**writer, "apiVersion": kind.api_version, **owned}]
        if dry_run:
            metadata["generation"] = 1
        else:
            self._save(kind, obj)
            self.later(0, kind, obj, controller.react)
            self.resettle(kind, obj)
        return obj

    def ensure(self, kind: Kind, body: Json) -> None:
        """Create an object as Rancher itself, unless it exists or its namespace is gone or going."""
        namespace = self.find(NAMESPACE, namespace_of(body))
        has_home = not kind.namespaced or (namespace is not None and not is_removing(namespace))
        if has_home and not self.find(kind, name_of(body), namespace_of(body)):
            self.create(kind, body)

    def update(self, kind: Kind, body: Json, user: str | None = None, *, dry_run: bool = False) -> Json:
        """Replace an object. Its status stays, and a `resourceVersion` in `body` must be the current one."""
        old = self.get(kind, name_of(body), namespace_of(body))
        for key in ("resourceVersion", "uid"):
            if body["metadata"].get(key) not in (None, "", old["metadata"][key]):
                message = f'Operation cannot be fulfilled on {kind.resource} "{name_of(old)}": {_STALE}'
                raise ApiError(409, "Conflict", message)
        obj = self._draft(kind, body, old, user)
        self._controller(kind).admit(obj, old, user)
        check_metadata(kind, obj)
        if not dry_run and self._save(kind, obj):
            self.resettle(kind, obj)
        return obj

    def delete(self, kind: Kind, name: str, namespace: str = "", user: str | None = None) -> Json | None:
        """Returns the object if its removal takes time, and `None` if it has gone."""
        obj = clone(self.get(kind, name, namespace))
        self._require_webhook(kind, user)
        if is_removing(obj):
            return obj
        controller = self._controller(kind)
        controller.admit_removal(obj, user)
        obj["metadata"].update(deletionTimestamp=self.world.clock.timestamp(), deletionGracePeriodSeconds=0)
        if not obj["metadata"].get("finalizers") and not controller.lingers(obj):
            self._drop(kind, obj)
            controller.finalize(obj)
            return None
        self._save(kind, obj)
        self.world.clock.after(self.world.timing.removal, lambda: self._finish_removal(kind, obj))
        return obj

    def discard(self, kind: Kind, objects: Iterable[Json | None]) -> None:
        """Delete, as Rancher itself, those of `objects` that are still there."""
        for obj in filter(None, objects):
            if self._current(kind, obj):
                self.delete(kind, name_of(obj), namespace_of(obj))

    @contextmanager
    def editing(self, kind: Kind, obj: Json) -> Iterator[Json]:
        """A draft that is saved as it stands, status included, as a controller would."""
        draft = clone(self.get(kind, name_of(obj), namespace_of(obj)))
        yield draft
        if self._current(kind, draft):
            self._save(kind, draft)

    def later(self, seconds: float, kind: Kind, obj: Json, step: Callable[[Json], None]) -> None:
        """Apply `step` to a draft of `obj` after a delay, unless it has been deleted by then."""
        self.world.clock.after(seconds, lambda: self.apply(kind, obj, step))

    def apply(self, kind: Kind, obj: Json, step: Callable[[Json], None]) -> None:
        if (current := self._current(kind, obj)) and not is_removing(current):
            with self.editing(kind, obj) as draft:
                step(draft)

    def resettle(self, kind: Kind, obj: Json) -> None:
        """Have the kind's controller look at `obj` again."""
        controller = self._controller(kind)

        def settle(draft: Json) -> None:
            if controller.finalizer and controller.finalizer not in draft["metadata"].get("finalizers", []):
                draft["metadata"].setdefault("finalizers", []).append(controller.finalizer)
            controller.settle(draft)

        self.later(self.world.settle_time, kind, obj, settle)

    def _controller(self, kind: Kind) -> Controller:
        controllers = self.world.controllers
        return controllers.get(kind, controllers.get(kind.group, Controller))(self, kind)

    def _current(self, kind: Kind, obj: Json) -> Json | None:
        """What is now stored for `obj`, unless it is another object of the same name."""
        current = self.find(kind, name_of(obj), namespace_of(obj))
        return current if current and current["metadata"]["uid"] == obj["metadata"]["uid"] else None

    def _draft(self, kind: Kind, body: Json, old: Json | None, user: str | None) -> Json:
        """A copy of `body` in which everything the server owns is as the server has it."""
        check_structure(kind, body)
        self._require_webhook(kind, user)
        obj: Json = clone(body) | {"apiVersion": kind.api_version, "kind": kind.name}
        obj["metadata"] = {
            key: value for key, value in section(obj, "metadata").items() if value and key not in _SERVER_METADATA
        }
        if not kind.namespaced:
            obj["metadata"].pop("namespace", None)
        if (user or old) and not kind.open_status:
            obj.pop("status", None)
        if old:
            kept = clone(old)
            obj["metadata"] |= {key: value for key, value in kept["metadata"].items() if key in _SERVER_METADATA}
            obj |= {"status": kept["status"]} if "status" in kept and not kind.open_status else {}
        return obj

    def _require_webhook(self, kind: Kind, user: str | None) -> None:
        if user and kind.guarded and not self.world.started:
            raise ApiError(500, "InternalError", WEBHOOK_DOWN)

    def _save(self, kind: Kind, obj: Json) -> bool:
        """Store `obj` if it differs from what is there, and say whether it did."""
        metadata = obj["metadata"]
        for key in ("labels", "annotations", "finalizers"):
            if not metadata.get(key):
                metadata.pop(key, None)
        old = self.find(kind, name_of(obj), namespace_of(obj))
        if obj == old:
            return False
        if kind.custom and (old is None or _content(obj) != _content(old)):
            metadata["generation"] = metadata.get("generation", 0) + 1
        self.revision += 1
        metadata["resourceVersion"] = str(self.revision)
        self._objects[kind.resource][namespace_of(obj), name_of(obj)] = obj
        if old and is_removing(old) and old["metadata"].get("finalizers") != metadata.get("finalizers"):
            self.world.clock.after(0, lambda: self._finish_removal(kind, obj))
        return True

    def _finish_removal(self, kind: Kind, obj: Json) -> None:
        controller = self._controller(kind)
        current = self._current(kind, obj)
        if current is None or not controller.finalize(current):
            return
        if others := [name for name in current["metadata"].get("finalizers", []) if name != controller.finalizer]:
            with self.editing(kind, current) as draft:
                draft["metadata"]["finalizers"] = others
        else:
            self._drop(kind, current)

    def _drop(self, kind: Kind, obj: Json) -> None:
        self.revision += 1
        del self._objects[kind.resource][namespace_of(obj), name_of(obj)]
        if (namespace := self.find(NAMESPACE, namespace_of(obj))) and is_removing(namespace):
            self.world.clock.after(0, lambda: self._finish_removal(NAMESPACE, namespace))


def _content(obj: Json) -> Json:
    return {key: value for key, value in obj.items() if key not in ("metadata", "status")}
