"""What the lookups of Rancher 2 share. Declare the arguments that find the object, and its outputs with `shown`."""

from dataclasses import replace
from typing import ClassVar

from ... import kinds
from ...client.http import path
from ...errors import listing
from ...lifecycle.caching import cached
from ...lifecycle.marks import unmarked
from ...lifecycle.object_kind import ObjectKind
from ...lifecycle.values import LookupKind
from ...schema.fields import Schema
from ...schema.trees import Json
from ...sdk.fields import Out, shown
from ...sdk.resource import Lookup
from .norman import NormanObject
from .provider import OnRancher, RancherKind


class ObjectLookup(OnRancher, Lookup):
    labels: Out[dict[str, str]] = shown(NormanObject.labels, "All its labels.")
    annotations: Out[dict[str, str]] = shown(NormanObject.annotations, "All its annotations but the owner mark.")


class _ObjectLookupKind(LookupKind, RancherKind):
    def observe(self, live: Json) -> Json:
        about = live.get("metadata", live)
        annotations = unmarked(about.get("annotations") or {})
        observed = super().observe(live) | self.details(live)
        observed |= {"labels": about.get("labels"), "annotations": annotations}
        return {name: value for name, value in observed.items() if name not in self.declared}

    def details(self, live: Json) -> Json:
        """The outputs that no `wire` path gives."""
        return {}


class NormanLookupKind(_ObjectLookupKind):
    """Looks through a collection of `/v3`."""

    collection: str

    def candidates(self) -> list[Json]:
        return self.api.list(path("v3", self.collection))

    def get(self, id_: str) -> Json | None:
        return self.api.get(path("v3", self.collection, id_))


class ResourceLookupKind(_ObjectLookupKind):
    """Has the kind of the resource that it `finds` do the work, so the two agree on ids and values."""

    finds: ClassVar[type[Schema]]

    @cached
    def finder(self) -> ObjectKind:
        args = self.finds.with_defaults(self.declared | {"adopt": True})
        kind = kinds.kind_of(self.finds.type_token).variant(args)(replace(self.op, declared=args, stored={}))
        assert isinstance(kind, ObjectKind)
        return kind

    def candidates(self) -> list[Json]:
        return self.finder.find()

    def matches(self, candidate: Json) -> bool:
        return not self.finder.removing(candidate)

    def sought(self) -> str:
        return listing(f'`{name}` "{value}"' for name, value in self.declared.items() if name != "timeout")

    def get(self, id_: str) -> Json | None:
        return self.finder.get(id_)

    def id_of(self, live: Json) -> str:
        return self.finder.id_of(live)

    def details(self, live: Json) -> Json:
        return self.finder.observe(live)
