"""The nodes of custom clusters, as Cluster API's Machines: joining, draining, and leaving etcd."""

from __future__ import annotations

from collections.abc import Collection

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.controllers.clusters import Clusters
from rancher_sim.rancher2.objects import (
    annotate,
    annotations_of,
    condition_status,
    dig,
    is_removing,
    labels_of,
    name_of,
    namespace_of,
    new_object,
    random_suffix,
)
from rancher_sim.rancher2.world import World
from rancher_sim.web import Json

ADDRESS = "example.test/address"
"""What the node will report once it has joined. A real Machine does not know it until then."""
STOPPED = "example.test/stopped"
BLOCKED_DRAIN = "example.test/blocked-drain"

_ROLE_LABELS = {
    "etcd": "rke.cattle.io/etcd-role",
    "controlplane": "rke.cattle.io/control-plane-role",
    "worker": "rke.cattle.io/worker-role",
}
_FINALIZER = "machine.cluster.x-k8s.io"
_SKIP_DRAIN = "machine.cluster.x-k8s.io/exclude-node-draining"
_ETCD_HOOK = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/rke-bootstrap-cleanup"


def machine_kind(world: World) -> kinds.Kind:
    kind = kinds.MACHINE if world.since(2, 14) else kinds.MACHINE_BEFORE_2_14
    world.local.kinds[kind.resource] = kind
    return kind


def new_machine(cluster: Json, roles: Collection[str], labels: dict[str, str]) -> Json:
    """What Rancher makes when a node runs the registration command. The command's labels become the Machine's."""
    name = f"custom-{random_suffix(8)}"
    ours = {"cluster.x-k8s.io/cluster-name": name_of(cluster), "rke.cattle.io/cluster-name": name_of(cluster)}
    ours |= {_ROLE_LABELS[role]: "true" for role in roles}
    spec = {"clusterName": name_of(cluster), "infrastructureRef": {"kind": "CustomMachine", "name": name}}
    machine = new_object(name, namespace_of(cluster), labels=labels | ours, spec=spec, status={"phase": "Provisioning"})
    machine["metadata"]["finalizers"] = [_FINALIZER]
    return machine


class CustomNodes(Controller):
    """Each step takes `Timing.settle`, and a step that was held up is tried again when any node has changed."""

    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        self.wake(obj)

    def admit_removal(self, obj: Json, user: str | None) -> None:
        obj["status"]["phase"] = "Deleting"
        self.wake(obj)

    def wake(self, machine: Json) -> None:
        self.world.clock.after(self.world.settle_time, lambda: self._reconcile(machine))

    def _reconcile(self, any_machine: Json) -> None:
        revision = self.store.revision
        cluster = self.store.find(
            kinds.PROVISIONING_CLUSTER, any_machine["spec"]["clusterName"], namespace_of(any_machine)
        )
        for machine in self._peers(any_machine):
            with self.store.editing(self.kind, machine) as draft:
                if is_removing(draft):
                    self._leave(draft, cluster)
                elif not _has_joined(draft):
                    self._join(draft)
                if _has_joined(draft):
                    health = ("NodeHealthy", "NodeReady") if self.kind is kinds.MACHINE else ("NodeHealthy",)
                    self.set_conditions(draft, "True" if _is_running(draft) else "Unknown", *health)
        if cluster and not is_removing(cluster):
            self._follow_quorum(cluster["status"]["clusterName"], any_machine)
        if self.store.revision != revision:
            self.wake(any_machine)

    def _join(self, machine: Json) -> None:
        """etcd takes no new member while one is down."""
        members = self._members(machine)
        has_way_in = all(map(_is_running, members)) if _is_etcd(machine) else _has_majority(members)
        if _is_running(machine) and has_way_in:
            address = annotations_of(machine)[ADDRESS]
            machine["status"].update(
                phase="Running",
                nodeRef={"name": f"ip-{address.replace('.', '-')}"},
                addresses=[{"type": "InternalIP", "address": address}],
            )
            if _is_etcd(machine):
                annotate(machine, {_ETCD_HOOK: "rke-bootstrap-controller"})

    def _leave(self, machine: Json, cluster: Json | None) -> None:
        """Nothing is awaited from a cluster that is going, nor from the last etcd node, which takes the data along."""
        stay = [each for each in self._peers(machine) if _is_etcd(each) and not is_removing(each)]
        is_careful = cluster and not is_removing(cluster) and _has_joined(machine) and stay
        if is_careful and not (self._drain(machine) and self._leave_etcd(machine)):
            return
        annotations_of(machine).pop(_ETCD_HOOK, None)
        machine["metadata"]["finalizers"] = [each for each in machine["metadata"]["finalizers"] if each != _FINALIZER]

    def _drain(self, machine: Json) -> bool:
        if _SKIP_DRAIN in annotations_of(machine):
            return True
        blocker = annotations_of(machine).get(BLOCKED_DRAIN) if _is_running(machine) else None
        if not _has_majority(self._members(machine)):
            blocker = "Error draining Node, please check controller logs for errors"
        if blocker:
            self._report(machine, "DrainingSucceeded", blocker)
        return not blocker

    def _leave_etcd(self, machine: Json) -> bool:
        """etcd refuses a removal that would cost it its majority."""
        members = self._members(machine)
        others = [each for each in members if name_of(each) != name_of(machine)]
        if _ETCD_HOOK not in annotations_of(machine) or (_has_majority(members) and _has_majority(others)):
            return True
        message = f"Waiting for pre-terminate hooks to succeed (hooks: {_ETCD_HOOK})"
        self._report(machine, "PreTerminateDeleteHookSucceeded", message)
        return False

    def _report(self, machine: Json, old_condition: str, message: str) -> None:
        if self.kind is kinds.MACHINE:
            self.set_conditions(machine, "True", "Deleting", message=message)
        else:
            self.set_conditions(machine, "False", old_condition, message=message)

    def _follow_quorum(self, cluster_id: str, any_machine: Json) -> None:
        """Without etcd there is no API server for Rancher's agent to use."""
        if (downstream := self.world.clusters.get(cluster_id)) is None:
            return
        clusters, has_quorum = Clusters(self.store, kinds.CLUSTER), _has_majority(self._members(any_machine))
        is_connected = condition_status(self.store.get(kinds.CLUSTER, cluster_id), "Connected") == "True"
        if is_connected and not has_quorum:
            clusters.disconnect(cluster_id)
        elif has_quorum and not downstream.tunnel_up:
            clusters.connect(cluster_id)

    def _peers(self, machine: Json) -> list[Json]:
        found = machines_of(self.world, machine["spec"]["clusterName"], namespace_of(machine))
        return [each for each in found if _FINALIZER in each["metadata"].get("finalizers", [])]

    def _members(self, machine: Json) -> list[Json]:
        return [each for each in self._peers(machine) if _ETCD_HOOK in annotations_of(each)]


def machines_of(world: World, cluster_name: str, workspace: str) -> list[Json]:
    return [
        each for each in world.local.select(kinds.MACHINE, workspace) if each["spec"]["clusterName"] == cluster_name
    ]


def _is_etcd(machine: Json) -> bool:
    return _ROLE_LABELS["etcd"] in labels_of(machine)


def _has_joined(machine: Json) -> bool:
    return bool(dig(machine, "status", "nodeRef"))


def _is_running(machine: Json) -> bool:
    return STOPPED not in annotations_of(machine)


def _has_majority(members: list[Json]) -> bool:
    return 2 * sum(map(_is_running, members)) > len(members)
