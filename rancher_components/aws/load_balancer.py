"""A network load balancer that passes TCP through to the nodes, where TLS ends."""

import pulumi
import pulumi_aws as aws

from .firewall import Firewall
from .machines import Machines
from .network import Network
from .scope import Scope, digest

_PREFIX = "rnch-"


class LoadBalancer:
    def __init__(self, scope: Scope, network: Network, machines: Machines) -> None:
        self._scope = scope
        self._network = network
        self._machines = machines
        self.firewall = Firewall(scope.child("balancer"), network.vpc_id, "Rancher load balancer")
        self.firewall.let_out(machines.firewall.id)
        self._balancer = aws.lb.LoadBalancer(
            scope.name,
            # AWS adds up to 53 characters to make the DNS name, which must fit a certificate's 64.
            name=self.firewall.id.apply(lambda unique: _PREFIX + digest(unique, 6)),
            load_balancer_type="network",
            subnets=network.subnet_ids,
            security_groups=[self.firewall.id],
            enable_cross_zone_load_balancing=True,  # Its DNS name also leads to zones that have no node.
            tags=scope.tags,
            opts=scope.tagged(),
        )
        self.dns_name = self._balancer.dns_name
        self.forwarding: list[pulumi.Resource] = []

    def forward(self, label: str, port: int, node_port: int) -> None:
        """Pass `port` on to the nodes, for whoever `firewall` admits."""
        self._machines.firewall.admit_group(node_port, "balancer", self.firewall.id)
        scope = self._scope.child(label)
        group = aws.lb.TargetGroup(
            scope.name,
            name_prefix=_PREFIX,
            vpc_id=self._network.vpc_id,
            protocol="TCP",
            port=node_port,
            # With it, a node that is sent its own connection drops it, and the nodes' rules would see every client.
            preserve_client_ip="false",
            deregistration_delay=30,
            health_check={"protocol": "TCP", "interval": 10, "timeout": 5, "healthy_threshold": 2},
            tags=scope.tags,
            opts=scope.tagged(),
        )
        listener = aws.lb.Listener(
            scope.name,
            load_balancer_arn=self._balancer.arn,
            protocol="TCP",
            port=port,
            default_actions=[{"type": "forward", "target_group_arn": group.arn}],
            tags=scope.tags,
            opts=scope.tagged(),
        )
        targets = [
            aws.lb.TargetGroupAttachment(
                f"{scope.name}-{number}", target_group_arn=group.arn, target_id=instance.id, opts=scope.options()
            )
            for number, instance in enumerate(self._machines.instances, start=1)
        ]
        self.forwarding += [listener, *targets]

    def alias(self, zone_id: pulumi.Input[str], hostname: pulumi.Input[str]) -> pulumi.Resource:
        return aws.route53.Record(
            self._scope.name,
            zone_id=zone_id,
            name=hostname,
            type="A",
            aliases=[{"name": self.dns_name, "zone_id": self._balancer.zone_id, "evaluate_target_health": False}],
            opts=self._scope.options(),
        )
