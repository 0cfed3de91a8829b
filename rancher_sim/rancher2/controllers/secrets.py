"""Secrets, and the copying of a project's secrets into its namespaces."""

from __future__ import annotations

import base64
import re

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.objects import (
    annotate,
    annotations_of,
    encode,
    id_of,
    is_removing,
    label,
    labels_of,
    mark_lifecycle,
    name_of,
    namespace_of,
    new_object,
)
from rancher_sim.rancher2.store import Store
from rancher_sim.rancher2.validation import check_string_map, undecodable
from rancher_sim.rancher2.world import World, backing_namespace
from rancher_sim.web import Json

COPY_MARK = "secret.user.cattle.io/secret"
_PROJECT_SCOPED = "management.cattle.io/project-scoped-secret"
_MAX_BYTES = 1024 * 1024
_REQUIRED_KEYS = {"kubernetes.io/tls": ("tls.crt", "tls.key"), "kubernetes.io/dockerconfigjson": (".dockerconfigjson",)}


class Secrets(Controller):
    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        data, plain = obj.pop("data", None) or {}, obj.pop("stringData", None) or {}
        check_string_map(self.kind, "data", data)
        check_string_map(self.kind, "stringData", plain)
        data |= {key: encode(value) for key, value in plain.items()}
        if data:
            obj["data"] = data
        obj["type"] = obj.get("type") or "Opaque"
        self._check_data(obj, data)
        if old and obj["type"] != old["type"]:
            raise self.invalid(obj, f'type: Invalid value: "{obj["type"]}": field is immutable')
        if old and old.get("immutable") and (obj.get("data") != old.get("data") or not obj.get("immutable")):
            raise self.invalid(obj, "data: Forbidden: field is immutable when `immutable` is set")

    def settle(self, obj: Json) -> None:
        if not (project := self._owning_project(obj)):
            return
        if not self.world.since(2, 12):
            mark_lifecycle(obj, f"secretsController_{namespace_of(project)}")
        self.world.clock.after(0, lambda: self._spread(project))

    def lingers(self, obj: Json) -> bool:
        return not self.world.since(2, 12) and self._owning_project(obj) is not None

    def finalize(self, obj: Json) -> bool:
        if project := self._owning_project(obj):
            self._spread(project)
        return True

    def _check_data(self, obj: Json, data: dict[str, str]) -> None:
        try:
            size = sum(len(base64.b64decode(value, validate=True)) for value in data.values())
        except ValueError:
            raise undecodable(self.kind, "illegal base64 data") from None
        if size > _MAX_BYTES:
            raise self.invalid(obj, f"data: Too long: may not be more than {_MAX_BYTES} bytes")
        for key in data:
            if not re.fullmatch(r"[-._a-zA-Z0-9]+", key):
                raise self.invalid(obj, f"data[{key}]: Invalid value: only alphanumerics, '-', '_' and '.' are allowed")
        for key in _REQUIRED_KEYS.get(obj["type"], ()):
            if key not in data:
                raise self.invalid(obj, f"data[{key}]: Required value")

    def _owning_project(self, secret: Json) -> Json | None:
        if self.store is not self.world.local or not _is_project_scoped(self.world, secret):
            return None
        return self.world.project_backed_by(namespace_of(secret))

    def _spread(self, project: Json) -> None:
        if store := self.world.store_of(namespace_of(project)):
            for namespace in self.world.namespaces_of(id_of(project)):
                sync_copies(store, name_of(namespace), project)


def sync_copies(store: Store, namespace: str, project: Json | None) -> None:
    """Make the copies in a namespace match the secrets of the project it is in."""
    world = store.world
    if world.since(2, 12):
        if project is None:
            return
        _label_older_secrets(world, project)
    candidates = world.local.select(kinds.SECRET, backing_namespace(project)) if project else []
    originals = {
        name_of(each): each for each in candidates if _is_project_scoped(world, each) and not is_removing(each)
    }
    for copy in store.select(kinds.SECRET, namespace):
        if COPY_MARK not in annotations_of(copy):
            continue
        if original := originals.get(name_of(copy)):
            with store.editing(kinds.SECRET, copy) as draft:
                draft.update(type=original["type"], data=original.get("data", {}))
        else:
            store.discard(kinds.SECRET, [copy])
    for name, original in originals.items():
        copy = new_object(name, namespace, labels=labels_of(original), type=original["type"], data=original.get("data"))
        annotate(copy, annotations_of(original) | {COPY_MARK: "true"})
        if world.since(2, 12):
            annotate(copy, {f"{_PROJECT_SCOPED}-copy": "true"})
        store.ensure(kinds.SECRET, copy)


def _label_older_secrets(world: World, project: Json) -> None:
    """Those that were made through Norman are labelled only now, when a namespace of their project is looked at."""
    for secret in world.local.select(kinds.SECRET, backing_namespace(project)):
        if labels_of(secret).get("cattle.io/creator") == "norman":
            with world.local.editing(kinds.SECRET, secret) as draft:
                del draft["metadata"]["labels"]["cattle.io/creator"]
                label(draft, {_PROJECT_SCOPED: name_of(project), f"{_PROJECT_SCOPED}-cluster": namespace_of(project)})
            world.local.resettle(kinds.SECRET, secret)


def _is_project_scoped(world: World, secret: Json) -> bool:
    """Whether a secret in a project's backing namespace is meant for the whole project."""
    return not world.since(2, 12) or _PROJECT_SCOPED in labels_of(secret)
