"""A Rancher that is installed on a new cluster after the backup operator has restored a file there."""

from __future__ import annotations

import uuid

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.charts.buckets import Archive
from rancher_sim.rancher2.charts.library import BACKUP_CHART, BACKUP_NAMESPACE
from rancher_sim.rancher2.charts.releases import History
from rancher_sim.rancher2.controllers.clusters import CLUSTER_NAMESPACES
from rancher_sim.rancher2.objects import clone, new_object
from rancher_sim.rancher2.store import Store
from rancher_sim.rancher2.world import KUBERNETES_VERSION, Downstream, World
from rancher_sim.web import Json


class _RestoredStore(Store):
    def load(self, objects: dict[kinds.Kind, list[Json]]) -> None:
        """No webhook or controller runs yet. Each object gets a new uid, which the operator puts in its dependants."""
        uids = {obj["metadata"]["uid"]: str(uuid.uuid4()) for some in objects.values() for obj in some}
        for kind, some in objects.items():
            for obj in map(clone, some):
                obj["metadata"]["creationTimestamp"] = self.world.clock.timestamp()
                for each in (obj["metadata"], *obj["metadata"].get("ownerReferences", [])):
                    each["uid"] = uids.get(each.get("uid"), each.get("uid"))
                obj["metadata"].pop("generation", None)
                self._save(kind, obj)


def move_to_new_cluster(world: World, backup: Archive) -> None:
    store = world.local = _RestoredStore(world, "local", backup.objects)
    world.clusters["local"], world.passwords = Downstream(store), dict(backup.passwords)
    store.load(backup.objects)
    for name in CLUSTER_NAMESPACES:
        store.ensure(kinds.NAMESPACE, new_object(name))
    for repo in store.select(kinds.CLUSTER_REPO):
        with store.editing(kinds.CLUSTER_REPO, repo) as draft:
            draft["status"] = {"observedGeneration": 0}
        store.resettle(kinds.CLUSTER_REPO, repo)
    _record_operator(store)


def _record_operator(store: Store) -> None:
    """Helm installed its two charts to do the restore, so Rancher shows them as Apps."""
    world, charts = store.world, store.world.library.snapshot()
    main = next(each for each in charts if each.name == BACKUP_CHART and each.suits(world.version, KUBERNETES_VERSION))
    for chart in (each for each in charts if each.name.startswith(BACKUP_CHART) and each.version == main.version):
        history = History(store, BACKUP_NAMESPACE, chart.name)
        times = dict.fromkeys(("first_deployed", "last_deployed"), world.clock.timestamp())
        release = {"name": chart.name, "namespace": BACKUP_NAMESPACE, "version": 1, "info": times}
        history.record(release | {"chart": {"metadata": chart.metadata(), "values": chart.values}}, "deployed", "")
        history.mirror()
