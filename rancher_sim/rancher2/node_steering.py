"""Steering the nodes of custom clusters."""

from __future__ import annotations

from collections.abc import Iterable

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.controllers.clusters import provisioning_cluster_of
from rancher_sim.rancher2.controllers.provisioning import NODE_ROLES
from rancher_sim.rancher2.steering import Steerable, steering


class NodeSteering(Steerable):
    @steering
    def register_node(self, cluster: str, roles: Iterable[str] = tuple(NODE_ROLES)) -> None:
        """A custom cluster comes up once its nodes cover `etcd`, `controlplane` and `worker`."""
        cluster_id, wanted = self._cluster_id(cluster), set(roles)
        if unknown := wanted - NODE_ROLES.keys():
            raise ValueError(f"unknown node role: {', '.join(sorted(unknown))}")
        self._world.node_roles[cluster_id] |= wanted
        if provisioning := provisioning_cluster_of(self._world, cluster_id):
            self._world.local.resettle(kinds.PROVISIONING_CLUSTER, provisioning)
