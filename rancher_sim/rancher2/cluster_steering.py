"""Steering clusters."""

from __future__ import annotations

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.controllers.clusters import Clusters
from rancher_sim.rancher2.controllers.registration import RegistrationTokens
from rancher_sim.rancher2.forwarding import ApiServer
from rancher_sim.rancher2.steering import Steerable, steering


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
        local = self._world.local
        for token in local.select(kinds.REGISTRATION_TOKEN, self._cluster_id(cluster)):
            local.apply(kinds.REGISTRATION_TOKEN, token, RegistrationTokens(local, kinds.REGISTRATION_TOKEN).rotate)

    @steering
    def proxy_to(self, cluster: str, url: str, ca_certs: str, token: str) -> None:
        """Connect the cluster and pass its plain Kubernetes requests, bar Rancher's own groups, to a real server."""
        api_server = ApiServer(url, ca_certs, token)
        self.connect_agent(cluster)
        self._world.clusters[self._cluster_id(cluster)].api_server = api_server
