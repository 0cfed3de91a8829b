"""What AWS would answer, for both Pulumi's mocks and the stand-in plugin. Every address is on loopback."""

import itertools
import re
from dataclasses import dataclass, field

ARN = "arn:aws:{}:test-north-1:000000000000:{}"

_ID_PREFIXES = {"Instance": "i", "SecurityGroup": "sg", "FileSystem": "fs"}

# The limits that the SDK's docstrings give.
_LIMITS = {
    "LoadBalancer": {"name": r"[A-Za-z0-9][-A-Za-z0-9]{0,30}[A-Za-z0-9]"},
    "TargetGroup": {"namePrefix": r"[A-Za-z0-9][-A-Za-z0-9]{0,5}"},
    "Role": {"namePrefix": r"[-\w+=,.@]{1,38}"},
    "RolePolicy": {"namePrefix": r"[-\w+=,.@]{1,102}"},
    "InstanceProfile": {"namePrefix": r"[-\w+=,.@]{1,102}"},
    "SecurityGroup": {"namePrefix": r"(?!sg-)[-\w .]{1,229}", "description": r"[-\w .]{1,255}"},
    "Bucket": {"bucketPrefix": r"[a-z0-9][-a-z0-9.]{0,36}"},
    "User": {"name": r"[-\w+=,.@]{1,64}"},
    "FileSystem": {"creationToken": r".{1,64}"},
}


def kind_of(token):
    return token.rpartition(":")[2]


@dataclass
class Account:
    zones: str = "abcd"
    zones_with_instance_type: str = "bcd"
    image: str = "ami-first"
    vpc_dns: bool = True
    balancer_hostname: str = "localhost"
    elastic_ips: list = field(default_factory=lambda: [f"127.0.1.{number}" for number in range(1, 9)])
    calls: list = field(default_factory=list)

    def __post_init__(self):
        self._serial = itertools.count(1)

    def create(self, token, inputs):
        """The id and the computed outputs of a new resource."""
        kind, number = kind_of(token), next(self._serial)
        for name, pattern in _LIMITS.get(kind, {}).items():
            assert re.fullmatch(pattern, inputs[name], re.ASCII), f"AWS refuses {inputs[name]!r} as {kind}.{name}"
        id_ = f"{_ID_PREFIXES.get(kind, kind.lower())}-{number:04}"
        computed = {"arn": ARN.format("test", id_)}
        match kind:
            case "Instance":
                computed |= {"privateIp": f"127.0.2.{number % 250}", "publicIp": f"127.0.3.{number % 250}"}
            case "Eip":
                computed |= {"publicIp": self.elastic_ips.pop(0)}
            case "LoadBalancer":
                computed |= {"dnsName": self.balancer_hostname, "zoneId": "ZBALANCER"}
            case "Role" | "InstanceProfile":
                computed |= {"name": f"{inputs['namePrefix']}{number}"}
            case "FileSystem":
                arn = ARN.format("elasticfilesystem", f"file-system/{id_}")
                computed |= {"arn": arn, "dnsName": f"{id_}.efs.localhost"}
            case "Bucket":
                id_ = f"{inputs['bucketPrefix']}{number}"
                computed |= {"arn": f"arn:aws:s3:::{id_}", "bucket": id_, "region": "test-north-1"}
                computed |= {"bucketRegionalDomainName": f"{id_}.s3.localhost"}
            case "AccessKey":
                computed |= {"secret": f"secret-of-{id_}"}
            case "MountTarget":
                computed |= {"ipAddress": f"127.0.4.{number % 250}"}
        return id_, computed

    def call(self, token, args):
        self.calls.append((kind_of(token), args))
        match kind_of(token):
            case "getAvailabilityZones":
                return {"names": [f"test-north-1{letter}" for letter in self.zones]}
            case "getInstanceTypeOfferings":
                return {"locations": [f"test-north-1{letter}" for letter in reversed(self.zones_with_instance_type)]}
            case "getInstanceType":
                return {"supportedArchitectures": ["arm64" if "g." in args["instanceType"] else "x86_64"]}
            case "getAmi":
                return {"id": self.image}
            case "getVpc":
                return {"id": args["id"], "enableDnsSupport": True, "enableDnsHostnames": self.vpc_dns}
        raise AssertionError(f"unexpected call of {token}")
