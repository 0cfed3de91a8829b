"""Steering clusters."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.controllers.clusters import Clusters
from rancher_sim.rancher2.controllers.planner import STEPS
from rancher_sim.rancher2.controllers.registration import RegistrationTokens
from rancher_sim.rancher2.forwarding import ApiServer
from rancher_sim.rancher2.objects import clone, merge_patch
from rancher_sim.rancher2.steering import Steerable, steering
from rancher_sim.web import Json


class ClusterSteering(Steerable):
    @steering
    def connect_agent(self, cluster: str) -> None:
        """Open, or mend, a cluster's tunnel. The cluster is active once it has settled."""
        Clusters(self._world.local, kinds.CLUSTER).connect(self._cluster_id(cluster))

    @steering
    def disconnect_agent(self, cluster: str) -> None:
        Clusters(self._world.local, kinds.CLUSTER).disconnect(self._store(cluster).cluster_id)

    @steering
    def break_proxy(self, cluster: str) -> None:
        """Fail every request to the cluster, while it goes on calling itself active."""
        self._world.clusters[self._store(cluster).cluster_id].tunnel_up = False

    @steering
    def join_automatically(self, enabled: bool = True) -> None:
        """From now on, have each new imported or custom cluster connect by itself."""
        self._world.auto_join = enabled

    @steering
    def rotate_registration_token(self, cluster: str) -> None:
        """Do what Rancher 2.15 does by itself every 30 days."""
        local = self._world.local
        for token in local.select(kinds.REGISTRATION_TOKEN, self._cluster_id(cluster)):
            local.apply(kinds.REGISTRATION_TOKEN, token, RegistrationTokens(local, kinds.REGISTRATION_TOKEN).rotate)

    @steering
    def proxy_to(self, cluster: str, url: str, ca_certs: str, token: str) -> None:
        """Connect the cluster and pass its plain Kubernetes requests, bar Rancher's own groups, to a real server."""
        api_server = ApiServer(url, ca_certs, token)
        self.connect_agent(cluster)
        self._world.clusters[self._cluster_id(cluster)].api_server = api_server

    # RKE2 and K3s.

    @steering
    def obstruct(self, cluster: str, step: str, how: Literal["hang", "fail"] = "hang") -> Callable[[], None]:
        """Hold up one of the planner's `STEPS`, or fail it on a node. Returns the function that clears the way.

        Only a custom cluster's Machines show a failure.
        """
        if step not in STEPS:
            raise ValueError(f"unknown step {step!r}; choose from: {', '.join(STEPS)}")
        return self._put_in_the_way((self._cluster_id(cluster), step), how)

    @steering
    def carried_out(self, cluster: str) -> list[str]:
        """What the planner has done, such as `snapshot at v1.33.4+rke2r1`."""
        return list(self._world.carried_out[self._cluster_id(cluster)])

    @steering
    def unlist_release(self, version: str) -> None:
        """Have Rancher know nothing of a Kubernetes release, and so refuse to rotate keys on it."""
        self._world.unlisted_releases.add(version)

    # EKS, AKS and GKE. Here a `name` is the cluster's in the cloud.

    @steering
    def in_cloud(self, name: str) -> Json | None:
        """A hosted cluster as the cloud has it. Any cluster that is registered exists, with one group, `theirs`."""
        found = self._world.cloud.get(name)
        return clone(found) if found else None

    @steering
    def change_in_cloud(self, name: str, patch: Json) -> None:
        """As in the cloud's console. Rancher's refresher then sees it at once."""
        self._world.cloud[name] = clone(merge_patch(self._world.cloud[name], patch))
        local = self._world.local
        for cluster in local.select(kinds.CLUSTER):
            if operator := Clusters(local, kinds.CLUSTER).operator(cluster):
                local.apply(kinds.CLUSTER, cluster, operator.refresh)

    @steering
    def obstruct_cloud(self, name: str, error: str = "") -> Callable[[], None]:
        """Hold up what is asked of the cloud, or fail it with `error`. Returns the function that clears the way."""
        return self._put_in_the_way((name, "cloud"), error)

    def _put_in_the_way(self, key: tuple[str, str], obstacle: str) -> Callable[[], None]:
        world = self._world
        world.obstacles[key] = obstacle

        def clear() -> None:
            with world.clock.current():
                del world.obstacles[key]
                for kind in (kinds.CLUSTER, kinds.PROVISIONING_CLUSTER):
                    for cluster in world.local.select(kind):
                        world.local.resettle(kind, cluster)

        return clear
