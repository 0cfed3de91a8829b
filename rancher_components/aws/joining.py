"""How the instances of a `WorkloadCluster` join it, and are recorded so that they leave it before they go."""

from dataclasses import dataclass

import pulumi

from rancher_providers.rancher2.clusters.cluster import Cluster
from rancher_providers.rancher2.clusters.custom_node import CustomNode, LaunchedServer
from rancher_providers.rancher2.clusters.registration import Registration
from rancher_providers.sdk.mocked import unless_missing

from . import user_data
from .machines import Machines
from .scope import Scope, flattened
from .site import Site

_ROLES = {"server": user_data.SERVER, "worker": user_data.WORKER}


@dataclass(frozen=True)
class Joining:
    scope: Scope
    machines: Machines
    cluster: Cluster
    provider: pulumi.ProviderResource | None
    site: Site | None
    ca_certs: pulumi.Input[str | None]
    is_old_stack: pulumi.Output[bool]

    def launch(self, *, servers: int, workers: int) -> list[pulumi.Resource]:
        """The nodes' records. Each is made after its instance and its way to Rancher, and removed before them."""
        nodes: list[pulumi.Resource] = []
        launched: list[LaunchedServer] = []
        for role, count in (("server", servers), ("worker", workers)):
            for number in range(1, count + 1):
                node = self.scope.child(f"{role}-{number}")
                instance = self.machines.launch(role, number, self._user_data(node, role))
                ways_to_rancher = [self.site.admit(node, instance.public_ip)] if self.site else []
                needed = flattened([*nodes[:servers], *ways_to_rancher])  # So the last server leaves first.
                options = node.options(provider=self.provider, depends_on=needed, delete_before_replace=False)
                record = CustomNode(
                    node.name,
                    cluster_id=self.cluster.id,
                    cluster_name=self.cluster.name,
                    instance_id=instance.id,
                    address=instance.private_ip,
                    role=role,
                    number=number,
                    servers=servers,
                    earlier_servers=launched[:servers],
                    is_old_stack=self.is_old_stack,
                    opts=options,
                )
                nodes.append(record)
                launched.append({"instance_id": instance.id, "address": instance.private_ip})
        return nodes

    def _user_data(self, node: Scope, role: str) -> pulumi.Output[str]:
        # The cluster's own copy of the command may hold a token that has since been rotated.
        lookup = node.parent.unretained_child(provider=self.provider, protect=False)
        command = Registration(node.name, cluster_id=self.cluster.id, live=True, opts=lookup).node_command
        parts = pulumi.Output.all(command, _ROLES[role], self.ca_certs)
        script = parts.apply(lambda known: unless_missing(user_data.join_cluster)(*known))
        return pulumi.Output.secret(script)
