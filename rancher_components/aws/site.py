"""What a `RancherOnAws` shares with the clusters that it manages."""

from dataclasses import dataclass

import pulumi

from .firewall import admit
from .network import Network
from .scope import Scope


@dataclass(frozen=True)
class Site:
    network: Network
    admin_cidrs: list[str]
    gate: pulumi.Output[str] | None
    """The load balancer's security group, unless Rancher is open to anyone."""
    port: int

    def admit(self, node: Scope, public_address: pulumi.Output[str]) -> list[pulumi.Resource]:
        """Let a node reach Rancher. It comes by way of the internet, so naming its security group would not do."""
        if self.gate is None:
            return []
        return [admit(node.child("to-rancher"), self.gate, self.port, cidr=pulumi.Output.concat(public_address, "/32"))]
