"""What all Norman types do alike."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar, Literal, TypeAlias

from rancher_sim.rancher2.call import Call
from rancher_sim.rancher2.errors import ApiError, not_found, server_error
from rancher_sim.rancher2.kinds import PROJECT, Kind
from rancher_sim.rancher2.norman.fields import Field, merge_metadata, string_map
from rancher_sim.rancher2.objects import (
    CREATOR,
    annotate,
    annotations_of,
    clone,
    epoch,
    id_of,
    label,
    labels_of,
    name_of,
    namespace_of,
    random_suffix,
)
from rancher_sim.rancher2.store import Store
from rancher_sim.rancher2.summary import Summary, summarize
from rancher_sim.rancher2.validation import is_dns_label
from rancher_sim.web import Json, Response

Scope: TypeAlias = Literal["management", "cluster", "project"]
Actions: TypeAlias = dict[str, Callable[[Json], Response]]
"""By name; each takes the request's body."""

NAME = Field("name", "metadata.name", fixed=True)


class Resource:
    """One type, for the length of one call. `scope_id` is the cluster or project named in the URL, if any."""

    type: ClassVar[str]
    kind: ClassVar[Kind]
    scope: ClassVar[Scope] = "management"
    base_type: ClassVar[str | None] = None
    prefix: ClassVar[str] = ""
    """Of generated names."""
    fields: ClassVar[tuple[Field, ...]] = ()
    hidden_fields: ClassVar[Json] = {}
    """The schema's entries for the fields that the type takes in its own way and never shows."""
    extra_filters: ClassVar[tuple[str, ...]] = ()
    stateful: ClassVar[bool] = False
    """Whether it shows `state` and `transitioning`."""
    collection_methods: ClassVar[tuple[str, ...]] = ("GET", "POST")
    resource_methods: ClassVar[tuple[str, ...]] = ("GET", "PUT", "DELETE")

    def __init__(self, call: Call, scope_id: str = "") -> None:
        self.call, self.world, self.caller, self.scope_id = call, call.world, call.caller, scope_id

    # What a type may override.

    @property
    def store(self) -> Store:
        return self.world.local

    def includes(self, obj: Json) -> bool:
        """Whether a stored object of the kind belongs to this collection."""
        return True

    def prepare(self, obj: Json, body: Json, old: Json | None) -> None:
        """Check or complete an object about to be written, after the fields have been mapped."""

    def present(self, obj: Json, shown: Json) -> None:
        """Adjust an object about to be shown."""

    def summary(self, obj: Json) -> Summary:
        return summarize(obj, self.world.clock.now())

    def actions(self, obj: Json) -> Actions:
        return {}

    def collection_actions(self) -> Actions:
        return {}

    # The operations.

    def select(self) -> list[Json]:
        objects = filter(self.includes, self.store.select(self.kind))
        return [self.show(obj) for obj in self.caller.visible(self.store, self.kind, objects)]

    def load(self, object_id: str, verb: str = "get") -> Json:
        namespace, _, name = object_id.rpartition(":")
        if bool(namespace) != self.kind.namespaced:
            raise ApiError(404, "NotFound", "failed to find resource by id")
        self.caller.require(verb, self.store, self.kind, name, namespace)
        if not self.includes(obj := self.store.get(self.kind, name, namespace)):
            raise not_found(self.kind.resource, name)
        return obj

    def read(self, object_id: str) -> Json:
        return self.show(self.load(object_id))

    def create(self, body: Json) -> Json:
        obj: Json = {"metadata": {}}
        label(obj, string_map(body, "labels") | {"cattle.io/creator": "norman"})
        annotate(obj, string_map(body, "annotations") | {CREATOR: self.caller.id})
        for field in self.fields:
            if not field.computed:
                field.initialise(obj, body)
        if not name_of(obj):
            self.name(obj)
        self.prepare(obj, body, None)
        self.caller.require("create", self.store, self.kind, namespace=namespace_of(obj))
        return self.show(self.store.create(self.kind, obj, self.caller.id))

    def name(self, obj: Json) -> None:
        obj["metadata"]["name"] = self.prefix + random_suffix()

    def update(self, object_id: str, body: Json) -> Json:
        """A merge. With `?_replace=true`, what the body leaves out is cleared."""
        old = self.load(object_id, "update")
        obj, replace = clone(old), self.call.request.query.get("_replace") == "true"
        writable = [field for field in self.fields if not (field.fixed or field.computed)]
        sent = [field for field in writable if field.name in body or (replace and not field.annotation)]
        if body.get("labels") is not None:
            obj["metadata"]["labels"] = merge_metadata(labels_of(old), string_map(body, "labels"))
        # A field kept in an annotation counts as sending the annotations, and so wipes those not sent along.
        if body.get("annotations") is not None or any(field.annotation for field in sent):
            obj["metadata"]["annotations"] = merge_metadata(annotations_of(old), string_map(body, "annotations"))
        for field in sent:
            field.write(obj, body.get(field.name), replace=replace)
        self.prepare(obj, body, old)
        return self.show(self.store.update(self.kind, obj, self.caller.id))

    def delete(self, object_id: str) -> Json | None:
        obj = self.load(object_id, "delete")
        self.check_removal(obj)
        remaining = self.store.delete(self.kind, name_of(obj), namespace_of(obj), self.caller.id)
        return self.show(remaining) if remaining else None

    def check_removal(self, obj: Json) -> None:
        """Refuse a delete."""

    # Showing.

    @classmethod
    def plural(cls) -> str:
        return f"{cls.type}s"

    @property
    def collection_url(self) -> str:
        scope = "" if self.scope == "management" else f"/{self.scope}/{self.scope_id}"
        return f"{self.call.request.base_url}/v3{scope}/{self.plural().lower()}"

    def show(self, obj: Json) -> Json:
        metadata, url = obj["metadata"], f"{self.collection_url}/{id_of(obj)}"
        lifted = {CREATOR, *(field.annotation for field in self.fields)}
        shown = {
            "id": id_of(obj),
            "type": self.type,
            "baseType": self.base_type or self.type,
            "uuid": metadata["uid"],
            **_moment("created", metadata["creationTimestamp"]),
            "creatorId": annotations_of(obj).get(CREATOR),
            "links": {link: url for link, method in _LINK_METHODS.items() if method in self.resource_methods},
        }
        if "labels" in metadata:
            shown["labels"] = labels_of(obj)
        if "annotations" in metadata:
            shown["annotations"] = {key: value for key, value in annotations_of(obj).items() if key not in lifted}
        if "ownerReferences" in metadata:
            shown["ownerReferences"] = [
                {**owner, "type": "/v3/schemas/ownerReference"} for owner in metadata["ownerReferences"]
            ]
        if "deletionTimestamp" in metadata:
            shown |= _moment("removed", metadata["deletionTimestamp"])
        if self.stateful:
            summary = self.summary(obj)
            transitioning = "error" if summary.error else "yes" if summary.transitioning else "no"
            shown.update(state=summary.state, transitioning=transitioning, transitioningMessage=summary.message)
        if actions := self.actions(obj):
            shown["actions"] = {name: f"{url}?action={name}" for name in actions}
        for field in self.fields:
            shown |= field.show(obj)
        self.present(obj, shown)
        return shown


class InCluster(Resource):
    """A type whose objects live in the cluster that the URL names."""

    @property
    def store(self) -> Store:
        if store := self.world.store_of(self.scope_id.partition(":")[0]):
            return store
        raise cluster_unavailable()


def cluster_unavailable() -> ApiError:
    return ApiError(503, "ClusterUnavailable", "ClusterUnavailable 503: cluster not found")


def no_such_project(project_id: str) -> ApiError:
    """A miss in Rancher's cache, which it does not report as 404."""
    return server_error(not_found(PROJECT.resource, project_id.replace(":", "/")).message)


def check_dns_label(name: str) -> None:
    if not is_dns_label(name):
        raise ApiError(422, "InvalidFormat", f"invalid value {name}: must be a DNS-1123 label", "name")


_LINK_METHODS = {"self": "GET", "update": "PUT", "remove": "DELETE"}


def _moment(name: str, timestamp: str) -> Json:
    return {name: timestamp, f"{name}TS": int(epoch(timestamp)) * 1000}
