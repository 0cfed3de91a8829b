"""Machine configs."""

from __future__ import annotations

from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.objects import CREATOR, annotate
from rancher_sim.web import Json

_EC2_DEFAULTS: Json = {
    "region": "us-east-1",
    "zone": "a",
    "instanceType": "t2.micro",
    "rootSize": "16",
    "volumeType": "gp2",
    "sshUser": "ubuntu",
    "spotPrice": "0.50",
    "retries": "5",
    "blockDurationMinutes": "0",
    "httpProtocolIpv6": "disabled",
    "ipv6AddressCount": "0",
    "securityGroup": ["rancher-nodes"],
    **dict.fromkeys(("ami", "vpcId", "subnetId", "iamInstanceProfile", "userdata", "tags", "httpTokens", "kmsKey"), ""),
    **dict.fromkeys(("accessKey", "secretKey", "sessionToken", "sshKeyContents", "keypairName"), ""),
    **dict.fromkeys(("deviceName", "endpoint", "httpEndpoint"), ""),
    **dict.fromkeys(("encryptEbsVolume", "privateAddressOnly", "requestSpotInstance", "usePrivateAddress"), False),
    **dict.fromkeys(("enablePrimaryIpv6", "insecureTransport", "ipv6AddressOnly", "monitoring"), False),
    **dict.fromkeys(("securityGroupReadonly", "useEbsOptimizedInstance"), False),
}


class MachineConfigs(Controller):
    """Fields sit at the top level, and the drivers' numbers are strings."""

    def admit_dry_run(self, obj: Json, user: str | None) -> None:
        self.require_creator(obj, user)

    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        defaults = _EC2_DEFAULTS if self.kind.name == "Amazonec2Config" else {}
        for key, default in defaults.items():
            if obj.get(key) is None:
                obj[key] = default
        for key, value in obj.items():
            if type(value) in (int, float) or (key in defaults and type(value) is not type(defaults[key])):
                raise self.invalid(obj, f"{key}: Invalid value: {value!r}: wrong type")
        if user and old is None:
            annotate(obj, {CREATOR: user})
