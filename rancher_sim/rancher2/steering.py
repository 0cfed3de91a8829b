"""What every way of steering a simulated Rancher 2 shares: the lock, and finding what a test names."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.objects import name_of
from rancher_sim.rancher2.store import Store
from rancher_sim.rancher2.world import World
from rancher_sim.web import Json


class Steerable:
    _world: World

    def _cluster_id(self, cluster: str) -> str:
        for each in self._world.local.select(kinds.CLUSTER):
            if cluster in (name_of(each), each["spec"]["displayName"]):
                return name_of(each)
        raise LookupError(f"no cluster {cluster!r}")

    def _store(self, cluster: str) -> Store:
        if cluster == "local":
            return self._world.local
        if connected := self._world.clusters.get(self._cluster_id(cluster)):
            return connected.store
        raise LookupError(f"cluster {cluster!r} has never connected")

    def _kind(self, kind: str, cluster: str) -> tuple[Store, kinds.Kind]:
        store = self._store(cluster)
        for each in store.kinds.values():
            if kind in (each.plural, each.resource):
                return store, each
        raise LookupError(f"cluster {cluster!r} serves no {kind!r}")

    def _object(self, kind: str, object_id: str, cluster: str) -> tuple[Store, kinds.Kind, Json]:
        store, found = self._kind(kind, cluster)
        if obj := store.find(found, *name_and_namespace(object_id)):
            return store, found, obj
        raise LookupError(f"no {object_id!r} among the {kind} of cluster {cluster!r}")


Owner = TypeVar("Owner", bound=Steerable)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def steering(
    method: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    @wraps(method)
    def under_lock(self: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with self._world.clock.current():
            return method(self, *args, **kwargs)

    return under_lock


def name_and_namespace(object_id: str) -> tuple[str, str]:
    namespace, _, name = object_id.replace("/", ":").rpartition(":")
    return name, namespace
