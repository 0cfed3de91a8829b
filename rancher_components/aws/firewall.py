"""A security group whose rules are resources of their own, so that other components can add theirs."""

from collections.abc import Iterable
from typing import Any

import pulumi
import pulumi_aws as aws

from .arguments import ANYWHERE
from .scope import Scope

SSH, HTTP, HTTPS, NFS, KUBERNETES_API = 22, 80, 443, 2049, 6443


class Firewall:
    """It starts closed in both directions. `description` cannot change without replacing the group."""

    def __init__(self, scope: Scope, vpc_id: pulumi.Input[str], description: str) -> None:
        self._scope = scope
        self.id = aws.ec2.SecurityGroup(
            scope.name,
            name_prefix=scope.name_prefix,
            description=description,
            vpc_id=vpc_id,
            tags=scope.tags,
            opts=scope.tagged(ignore_changes=["namePrefix"]),
        ).id
        self.rules: list[pulumi.Resource] = []

    def admit_ranges(self, port: int, cidrs: Iterable[str]) -> list[pulumi.Resource]:
        # Named by content: AWS refuses a duplicate, which renumbering the rules would make for a moment.
        rules = [
            admit(self._scope.child(f"{port}-from-{each}"), self.id, port, cidr=each) for each in dict.fromkeys(cidrs)
        ]
        self.rules += rules
        return rules

    def admit_group(self, port: int | None, label: str, group_id: pulumi.Input[str]) -> None:
        self.rules.append(admit(self._scope.child(f"{port or 'all'}-from-{label}"), self.id, port, group=group_id))

    def let_out(self, to_group: pulumi.Input[str] | None = None) -> None:
        scope = self._scope.child("out")
        rule = aws.vpc.SecurityGroupEgressRule(
            scope.name,
            security_group_id=self.id,
            ip_protocol="-1",
            cidr_ipv4=ANYWHERE if to_group is None else None,
            referenced_security_group_id=to_group,
            tags=scope.tags,
            opts=scope.tagged(),
        )
        self.rules.append(rule)


def admit(
    scope: Scope,
    into: pulumi.Input[str],
    port: int | None,
    *,
    cidr: pulumi.Input[str] | None = None,
    group: pulumi.Input[str] | None = None,
    **options: Any,
) -> pulumi.Resource:
    """One TCP port, or with `port=None` everything."""
    return aws.vpc.SecurityGroupIngressRule(
        scope.name,
        security_group_id=into,
        ip_protocol="tcp" if port else "-1",
        from_port=port,
        to_port=port,
        cidr_ipv4=cidr,
        referenced_security_group_id=group,
        tags=scope.tags,
        opts=scope.tagged(**options),
    )
