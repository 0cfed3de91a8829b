"""Steering the nodes of custom clusters."""

from __future__ import annotations

from collections.abc import Iterable

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.controllers import nodes
from rancher_sim.rancher2.controllers.clusters import provisioning_cluster_of
from rancher_sim.rancher2.controllers.provisioning import NODE_ROLES
from rancher_sim.rancher2.objects import annotate, id_of, merge_patch
from rancher_sim.rancher2.steering import Steerable, steering


class NodeSteering(Steerable):
    """In these methods a `node` is what `register_node` returned: the id of its Machine."""

    @steering
    def register_node(
        self,
        cluster: str,
        roles: Iterable[str] = tuple(NODE_ROLES),
        *,
        address: str = "127.0.0.1",
        labels: dict[str, str] | None = None,
    ) -> str:
        """A custom cluster comes up once its nodes cover `etcd`, `controlplane` and `worker`."""
        cluster_id, wanted, local = self._cluster_id(cluster), set(roles), self._world.local
        if unknown := wanted - NODE_ROLES.keys():
            raise ValueError(f"unknown node role: {', '.join(sorted(unknown))}")
        if (provisioning := provisioning_cluster_of(self._world, cluster_id)) is None:
            raise LookupError(f"cluster {cluster!r} takes no nodes yet")
        machine = nodes.new_machine(provisioning, wanted, labels or {})
        annotate(machine, {nodes.ADDRESS: address})
        local.create(nodes.machine_kind(self._world), machine)
        self._world.node_roles[cluster_id] |= wanted
        local.resettle(kinds.PROVISIONING_CLUSTER, provisioning)
        return id_of(machine)

    @steering
    def stop_node(self, node: str) -> None:
        """As when it loses power. One that has not joined yet does not. Without etcd's majority the cluster is down."""
        self._note(node, nodes.STOPPED, "true")

    @steering
    def start_node(self, node: str) -> None:
        self._note(node, nodes.STOPPED, None)

    @steering
    def block_drain(
        self, node: str, reason: str | None = "Cannot evict pod as it would violate the pod's disruption budget."
    ) -> None:
        """A `reason` of `None` lets the drain go on."""
        self._note(node, nodes.BLOCKED_DRAIN, reason)

    def _note(self, node: str, key: str, value: str | None) -> None:
        store, kind, machine = self._object(kinds.MACHINE.resource, node, "local")
        store.update(kind, merge_patch(machine, {"metadata": {"annotations": {key: value}}}))
