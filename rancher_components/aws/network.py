"""A VPC with a public subnet in each zone, or the user's own."""

import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import itemgetter

import pulumi
import pulumi_aws as aws

from rancher_providers.sdk.mocked import unless_missing
from rancher_providers.settled import Settled

from .arguments import ANYWHERE, SUBNET_ID, VPC_CIDR, VPC_ID, ZONES, Arguments
from .scope import Scope, after

_DEFAULT_CIDR = "10.0.0.0/16"
_ZONE_COUNT = 3
_SUBNET_BITS = 3  # Room for eight subnets.


@dataclass(frozen=True)
class Network:
    vpc_id: pulumi.Output[str]
    subnet_ids: list[pulumi.Output[str]]
    """One for each zone. Whatever uses one is removed before its route to the internet."""


def given_network(check: Arguments, vpc_id: object, subnet_ids: object) -> Network | None:
    if vpc_id is None and subnet_ids is None:
        return None
    if vpc_id is None or subnet_ids is None:
        raise check.error("`vpc_id` and `subnet_ids` go together; give both.")
    subnets = check.inputs("subnet_ids", SUBNET_ID, subnet_ids)
    if len(set(subnets)) < len(subnets):
        raise check.error("`subnet_ids` names a subnet twice; give one for each zone.")
    vpc = pulumi.Output.from_input(check.input("vpc_id", VPC_ID, vpc_id))
    return Network(vpc, [pulumi.Output.from_input(subnet) for subnet in subnets])


def choose_network(
    scope: Scope,
    check: Arguments,
    existing: Network | None,
    *,
    vpc_cidr: str | None,
    zones: Sequence[str] | None,
    instance_type: pulumi.Input[str],
    architectures: pulumi.Output[Sequence[str]],
) -> Network:
    if existing:
        if vpc_cidr is not None or zones is not None:
            raise check.error("`vpc_cidr` and `zones` describe a new VPC, but this uses an existing one; drop them.")
        _settle(scope, architectures, existing.vpc_id)
        return existing
    cidr = check.plain("vpc_cidr", VPC_CIDR, _DEFAULT_CIDR if vpc_cidr is None else vpc_cidr)
    if (named := check.plain("zones", ZONES, zones)) is not None:
        if not named:
            raise check.error("`zones` is empty; name at least one, or leave it out.")
        if len(named) > 2**_SUBNET_BITS:
            raise check.error(f"`zones` must name at most {2**_SUBNET_BITS} zones.")
        return _new_vpc(scope, cidr, named, _settle(scope, architectures, cidr, named), keep_zones=False)
    found = _zones_offering(scope, check, instance_type)
    first = [found.apply(unless_missing(itemgetter(index))) for index in range(_ZONE_COUNT)]
    return _new_vpc(scope, cidr, first, _settle(scope, architectures, cidr), keep_zones=True)


def _settle(
    scope: Scope, architectures: pulumi.Output[Sequence[str]], vpc: pulumi.Input[str], zones: Sequence[str] = ()
) -> Settled:
    """An instance keeps its image and its subnet for life."""
    family = architectures.apply(lambda names: "Arm" if "arm64" in (names or ()) else "x86")
    facts: dict[str, object] = {"the processor of `instance_type`": [family], "`vpc_id` or `vpc_cidr`": [vpc]}
    facts |= {"`zones`": zones} if zones else {}
    return Settled(scope.name, facts=facts, opts=scope.parent.unretained_child())


def _new_vpc(
    scope: Scope, cidr: str, zones: Sequence[pulumi.Input[str]], settled: Settled, *, keep_zones: bool
) -> Network:
    """With `keep_zones`, a later change in what the region offers moves no subnet."""
    child, tagged = scope.options(), scope.tagged()
    # The DNS name of an EFS file system resolves only with both DNS settings on.
    vpc = aws.ec2.Vpc(
        scope.name,
        cidr_block=cidr,
        enable_dns_support=True,
        enable_dns_hostnames=True,
        tags=scope.tags,
        opts=scope.tagged(depends_on=[settled]),
    )
    gateway = aws.ec2.InternetGateway(scope.name, vpc_id=vpc.id, tags=scope.tags, opts=tagged)
    table = aws.ec2.RouteTable(scope.name, vpc_id=vpc.id, tags=scope.tags, opts=tagged)
    route = aws.ec2.Route(
        scope.name, route_table_id=table.id, destination_cidr_block=ANYWHERE, gateway_id=gateway.id, opts=child
    )
    subnet_ids = []
    blocks = ipaddress.IPv4Network(cidr).subnets(_SUBNET_BITS)
    for number, (zone, block) in enumerate(zip(zones, blocks, strict=False), start=1):
        each = scope.child(str(number))
        subnet = aws.ec2.Subnet(
            each.name,
            vpc_id=vpc.id,
            cidr_block=str(block),
            availability_zone=zone,
            tags=each.tags,
            opts=scope.tagged(ignore_changes=["availabilityZone"] if keep_zones else []),
        )
        routed = aws.ec2.RouteTableAssociation(each.name, subnet_id=subnet.id, route_table_id=table.id, opts=child)
        subnet_ids.append(after([route, routed], subnet.id))
    return Network(vpc.id, subnet_ids)


def _zones_offering(scope: Scope, check: Arguments, instance_type: pulumi.Input[str]) -> pulumi.Output[list[str]]:
    """Not simply the first three: some zones lack most instance types, and Local Zones have no load balancers."""
    invoke = pulumi.InvokeOptions(parent=scope.parent)
    ordinary = aws.get_availability_zones_output(
        filters=[{"name": "opt-in-status", "values": ["opt-in-not-required"]}], opts=invoke
    )

    def offering(known: str) -> pulumi.Output[Sequence[str]]:
        return aws.ec2.get_instance_type_offerings_output(
            location_type="availability-zone", filters=[{"name": "instance-type", "values": [known]}], opts=invoke
        ).locations

    def enough(names: Sequence[str], locations: Sequence[str]) -> list[str]:
        usable = sorted(set(names) & set(locations))
        if len(usable) < _ZONE_COUNT:
            raise check.error(
                f"`instance_type` is offered in only {len(usable)} of this region's zones; "
                f"choose another, or name the zones to use, such as `zones={usable or sorted(names)[:2]}`."
            )
        return usable

    offered: pulumi.Output[Sequence[str]] = pulumi.Output.from_input(instance_type).apply(offering)
    return ordinary.names.apply(unless_missing(lambda names: offered.apply(unless_missing(partial(enough, names)))))
