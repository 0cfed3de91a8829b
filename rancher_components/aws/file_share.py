"""An EFS file system and its mount targets."""

import pulumi
import pulumi_aws as aws

from .firewall import Firewall
from .network import Network
from .scope import Scope, after, digest


class FileShare:
    def __init__(
        self,
        scope: Scope,
        network: Network,
        firewall: Firewall,
        *,
        kms_key_id: pulumi.Input[str] | None,
        throughput: pulumi.Input[str],
        protect: bool,
    ) -> None:
        self._scope = scope
        self._network = network
        # It depends on nothing, so `pulumi destroy --exclude-protected` removes everything else.
        self.file_system = aws.efs.FileSystem(
            scope.name,
            # The automatic token fails on a long resource name. A retried create finds the first attempt by this one.
            creation_token=f"rancher-{digest(f'{pulumi.get_project()}/{pulumi.get_stack()}/{scope.name}', 32)}",
            encrypted=True,
            kms_key_id=kms_key_id,
            throughput_mode=throughput,
            tags=scope.tags,
            opts=scope.tagged("file system", protect=True if protect else None, ignore_changes=["creationToken"]),
        )
        self._targets = [
            aws.efs.MountTarget(
                f"{scope.name}-{number}",
                file_system_id=self.file_system.id,
                subnet_id=subnet_id,
                security_groups=[firewall.id],
                opts=scope.options(delete_before_replace=True),  # A zone can have only one.
            )
            for number, subnet_id in enumerate(network.subnet_ids, start=1)
        ]
        self.ways_in: list[pulumi.Resource] = [*self._targets, *firewall.rules]

    def address_if(self, by_address: pulumi.Input[bool] | None) -> pulumi.Output[str]:
        """The address to mount, or "" where the DNS name serves, which leads each client to its own zone."""
        if by_address is None:
            vpc = aws.ec2.get_vpc_output(id=self._network.vpc_id, opts=pulumi.InvokeOptions(parent=self._scope.parent))
            by_address = vpc.apply(lambda found: not (found.enable_dns_support and found.enable_dns_hostnames))
        first, nothing = self._targets[0].ip_address, pulumi.Output.from_input("")
        return pulumi.Output.from_input(by_address).apply(lambda needed: first if needed else nothing)

    def server(self, address: pulumi.Output[str]) -> pulumi.Output[str]:
        return after(
            self.ways_in, pulumi.Output.all(address, self.file_system.dns_name).apply(lambda both: both[0] or both[1])
        )
