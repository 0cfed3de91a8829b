"""What a `RancherOnAws` shares with the clusters that it manages."""

from dataclasses import dataclass
from typing import Any

import pulumi

from .firewall import admit
from .network import Network
from .scope import Scope

_ANY_AWS_TYPE = "aws:vpc:SecurityGroupIngressRule"


@dataclass(frozen=True)
class Site:
    owner: pulumi.ComponentResource
    network: Network
    admin_cidrs: list[str]
    gate: pulumi.Output[str]
    """The load balancer's security group."""
    port: int
    is_open: pulumi.Output[bool]
    """Whether anyone may reach Rancher. It is known in every preview, so each lists the rules that follow from it."""

    def admit(self, node: Scope, public_address: pulumi.Output[str]) -> pulumi.Output[list[pulumi.Resource]]:
        """Let a node reach Rancher. It comes by way of the internet, so naming its security group would not do."""
        scope, cidr = node.child("to-rancher"), pulumi.Output.format("{0}/32", public_address)
        # A node that is being replaced keeps its rule until it has left.
        options: dict[str, Any] = {"replace_on_changes": ["cidrIpv4"], "delete_before_replace": False}
        if node.parent.get_provider(_ANY_AWS_TYPE) is not self.owner.get_provider(_ANY_AWS_TYPE):
            # The rule belongs in Rancher's account and region, and only a parent can hand down the default provider.
            options |= {"parent": self.owner, "protect": False, "aliases": [pulumi.Alias(parent=node.parent)]}
        return self.is_open.apply(
            lambda is_open: [] if is_open else [admit(scope, self.gate, self.port, cidr=cidr, **options)]
        )
