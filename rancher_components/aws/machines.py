"""The EC2 instances of one cluster, and what they share: image, key, role and security group."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import pulumi
import pulumi_aws as aws

from rancher_providers.nodes.key_pair import KeyPair

from .arguments import AMI, DISK_SIZE, INSTANCE_TYPE, Arguments
from .firewall import KUBERNETES_API, Firewall
from .network import Network
from .scope import TAG_ROUTES, Scope, digest

MACHINE_ROUTES = {
    **TAG_ROUTES,
    "instance": {
        "instance_type": "instanceType",
        "disk_size": "rootBlockDevice.volumeSize",
        "ami": "ami",
        "tags": "volumeTags",
    },
}
"""Neither role may follow `replace_on_changes`, which would swap out every etcd node at once."""

_CANONICAL = "099720109477"
_UBUNTU = "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-*-server-*"

_ONLY_AT_LAUNCH = [
    "ami",  # A newer image would replace the node.
    "subnetId",  # So would one more zone, which deals the nodes out anew.
    "userData",  # A rotated registration token would stop and start it.
    "associatePublicIpAddress",  # It reads as false while the node is stopped, which would replace it.
]

_EC2_MAY_ASSUME = {
    "Version": "2012-10-17",
    "Statement": [{"Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}, "Action": "sts:AssumeRole"}],
}


@dataclass(frozen=True)
class Hardware:
    instance_type: pulumi.Input[str]
    disk_size: pulumi.Input[int]
    ami: pulumi.Input[str] | None

    @classmethod
    def checked(cls, check: Arguments, instance_type: object, disk_size: object, ami: object) -> "Hardware":
        return cls(
            check.input("instance_type", INSTANCE_TYPE, instance_type),
            check.input("disk_size", DISK_SIZE, disk_size),
            check.input("ami", AMI, ami),
        )

    def architectures(self, scope: Scope) -> pulumi.Output[Sequence[str]]:
        invoke = pulumi.InvokeOptions(parent=scope.parent)
        return aws.ec2.get_instance_type_output(instance_type=self.instance_type, opts=invoke).supported_architectures


class Machines:
    """Nodes reach each other and the internet, and `admin_cidrs` reach their SSH and Kubernetes API.

    Nodes that join a `cluster_id` are replaced when that changes, since user data runs only at first boot.
    """

    def __init__(
        self,
        scope: Scope,
        network: Network,
        hardware: Hardware,
        key: KeyPair,
        *,
        architectures: pulumi.Output[Sequence[str]],
        admin_cidrs: Sequence[str],
        ssh_port: int,
        cluster_id: pulumi.Output[str] | None = None,
    ) -> None:
        self._scope = scope
        self._network = network
        self._hardware = hardware
        self._ami = _newest_ubuntu(scope, architectures) if hardware.ami is None else hardware.ami
        self.instances: list[aws.ec2.Instance] = []

        shared = scope.child("nodes")
        self.firewall = Firewall(shared, network.vpc_id, "RKE2 nodes")
        self.firewall.let_out()
        self.firewall.admit_group(None, "nodes", self.firewall.id)
        self.firewall.admit_ranges(ssh_port, admin_cidrs)
        self.firewall.admit_ranges(KUBERNETES_API, admin_cidrs)

        # EC2 cannot change an instance's key name, so this one ties the nodes' lives to their cluster's.
        owner = self.firewall.id if cluster_id is None else cluster_id
        self._key_name = owner.apply(lambda unique: f"rancher-{digest(unique, 16)}")
        self._imported_key = aws.ec2.KeyPair(
            shared.name, key_name=self._key_name, public_key=key.public_key, tags=shared.tags, opts=scope.tagged()
        )
        iam = scope.options("tagged", ignore_changes=["namePrefix"])
        # RKE2 needs nothing from AWS, so the role may do nothing until someone adds a policy.
        self.role = aws.iam.Role(
            shared.name,
            name_prefix=shared.name_prefix,
            assume_role_policy=json.dumps(_EC2_MAY_ASSUME),
            tags=scope.user_tags,
            opts=iam,
        )
        self._profile = aws.iam.InstanceProfile(
            shared.name, name_prefix=shared.name_prefix, role=self.role.name, tags=scope.user_tags, opts=iam
        )

    def launch(self, label: str, number: int, user_data: pulumi.Input[str] | None = None) -> aws.ec2.Instance:
        """The `number`th node of its kind, counting from 1, in the next zone."""
        scope, subnets = self._scope.child(f"{label}-{number}"), self._network.subnet_ids
        instance = aws.ec2.Instance(
            scope.name,
            ami=self._ami,
            instance_type=self._hardware.instance_type,
            subnet_id=subnets[(number - 1) % len(subnets)],
            associate_public_ip_address=True,
            vpc_security_group_ids=[self.firewall.id],
            key_name=self._key_name,
            iam_instance_profile=self._profile.name,
            user_data=user_data,
            # One hop keeps ordinary pods from the node's role and from its user data.
            metadata_options={"http_endpoint": "enabled", "http_tokens": "required", "http_put_response_hop_limit": 1},
            root_block_device={"encrypted": True, "volume_type": "gp3", "volume_size": self._hardware.disk_size},
            volume_tags=scope.tags,
            tags=scope.tags,
            opts=scope.tagged(
                "instance",
                # Each waits for the one before, so that a new instance type does not stop them all at once.
                depends_on=[self._imported_key, *self.firewall.rules, *self.instances[-1:]],
                delete_before_replace=False,  # A node must be running to be drained, and to hand etcd to its successor.
                ignore_changes=[*_ONLY_AT_LAUNCH, *scope.kept_name("volumeTags")],
                additional_secret_outputs=None if user_data is None else ["userData"],
            ),
        )
        self.instances.append(instance)
        return instance


def _newest_ubuntu(scope: Scope, supported: pulumi.Output[Sequence[str]]) -> pulumi.Output[str]:
    invoke = pulumi.InvokeOptions(parent=scope.parent)

    def image_for(architectures: Sequence[str]) -> pulumi.Output[str]:
        return aws.ec2.get_ami_output(
            owners=[_CANONICAL],
            most_recent=True,
            filters=[{"name": "name", "values": [_UBUNTU]}, {"name": "architecture", "values": architectures}],
            opts=invoke,
        ).id

    return supported.apply(image_for)
