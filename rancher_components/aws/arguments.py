"""What the AWS components accept. A mistake is refused in preview, not by AWS twenty minutes into an `up`."""

import ipaddress
from collections.abc import Mapping
from typing import Any

from rancher_providers.errors import InputError, suggestion
from rancher_providers.schema.addresses import Trimmed
from rancher_providers.schema.formats import TEXT_MAP, Format, Invalid, ListOf, Whole
from rancher_providers.schema.typed_dicts import keys_of
from rancher_providers.sdk import inputs
from rancher_providers.sdk.descriptions import RECEIVERS, argument_rows

from ..server.chart import Hostname

ANYWHERE = "0.0.0.0/0"
LONGEST_HOSTNAME = 64
"""The limit on a certificate's common name."""

_RKE2_RANGES = ipaddress.IPv4Network("10.42.0.0/15")  # Pods and services.


class Arguments:
    """Checks the arguments of one component."""

    def __init__(self, component: str, resource_name: str) -> None:
        self.subject = f'{component} "{resource_name}"'

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.subject}: {problem}")

    def input(self, name: str, format_: Format, value: Any) -> Any:
        return inputs.parse_input(self.subject, name, format_, value)

    def plain(self, name: str, format_: Format, value: Any) -> Any:
        if inputs.is_deferred(value):
            raise self.error(f"`{name}` decides which resources exist, so it must be a plain value, not an Output.")
        return inputs.parse(self.subject, name, format_, value)

    def inputs(self, name: str, format_: Format, values: Any) -> list[Any]:
        """A list whose items may be Outputs but whose length is known."""
        if not isinstance(values, list | tuple) or not values:
            raise self.error(f"`{name}` must be a plain list of one or more items, each of which may be an Output.")
        return [self.input(f"{name}[{index}]", format_, value) for index, value in enumerate(values)]

    def passed_on(self, name: str, given: Any, typed_dict: type) -> dict[str, Any]:
        """More keyword arguments for an inner component."""
        if not isinstance(given, Mapping | None):
            raise self.error(f"`{name}` must be a plain mapping, whose values may be Outputs.")
        allowed = keys_of(typed_dict)
        reserved = {row.name for row in argument_rows(RECEIVERS[typed_dict])} - allowed.keys()
        for key in given or {}:
            if key in reserved:
                raise self.error(f"`{name}` must not set `{key}`, which follows from this component's own arguments.")
            if key not in allowed:
                raise self.error(f"`{name}` has the unknown key {key!r}; {suggestion(str(key), allowed)}")
        return {key: value for key, value in (given or {}).items() if value is not None}


class _Cidr(Trimmed):
    def parse(self, value: Any) -> str:
        text = super().parse(value)
        try:
            typed = ipaddress.IPv4Interface(text)
        except ValueError:
            raise Invalid("must be an IPv4 address or range, such as 203.0.113.7 or 203.0.113.0/24.") from None
        if typed.ip != typed.network.network_address:
            raise Invalid(f"has host bits set; write {typed.ip}/32 for one address or {typed.network} for the range.")
        return str(typed.network)


class _VpcCidr(_Cidr):
    def parse(self, value: Any) -> str:
        network = ipaddress.IPv4Network(super().parse(value))
        if not 16 <= network.prefixlen <= 24:
            raise Invalid("must be from /16 to /24 in size.")
        if network.overlaps(_RKE2_RANGES):
            raise Invalid("must not overlap 10.42.0.0/16 or 10.43.0.0/16, which RKE2 uses for pods and services.")
        return str(network)


class _SetOf(ListOf):
    """AWS refuses a repeated rule, and two subnets of a load balancer in one zone."""

    def parse(self, value: Any) -> list[Any]:
        return list(dict.fromkeys(super().parse(value)))


class _CommonName(Hostname):
    def parse(self, value: Any) -> str:
        name = super().parse(value)
        if len(name) > LONGEST_HOSTNAME:
            raise Invalid(f"must be at most {LONGEST_HOSTNAME} characters, the limit on a certificate's common name.")
        return name


class OneOf(Whole):
    def __init__(self, *counts: int) -> None:
        super().__init__()
        self._counts = counts

    def parse(self, value: Any) -> int:
        if (count := super().parse(value)) not in self._counts:
            raise Invalid(f"must be {' or '.join(map(str, self._counts))}, so that etcd has a majority.")
        return count


def _id(prefix: str, what: str) -> Trimmed:
    return Trimmed(rf"{prefix}-\S+", f"the id of {what}, which starts with `{prefix}-`")


AMI = _id("ami", "an image")
CIDRS = _SetOf(_Cidr())
DISK_SIZE = Whole(20, "GiB")
HOSTNAME = _CommonName()
INSTANCE_TYPE = Trimmed(r"[a-z][-a-z0-9]*\.[-a-z0-9]+", "an EC2 instance type, such as t3.large")
SECURITY_GROUP_ID = _id("sg", "a security group")
SUBNET_ID = _id("subnet", "a subnet")
TAGS = TEXT_MAP
VPC_CIDR = _VpcCidr()
VPC_ID = _id("vpc", "a VPC")
ZONE_ID = Trimmed(r"(/hostedzone/)?[A-Z0-9]+", "the id of a Route 53 hosted zone, such as Z0123456789ABC, not its name")
ZONES = _SetOf(Trimmed(r"[a-z]+(-[a-z]+)+-\d+[a-z]", "the name of an availability zone, such as eu-west-1a"))
