"""Machine configs: what each machine of a pool is made from."""

import re
from typing import Any

from ...errors import InputError, NotYet
from ...lifecycle.edits import Edit
from ...lifecycle.object_kind import split_id
from ...lifecycle.operation import Operation
from ...lifecycle.waiting import Grace
from ...schema.documents import PartialDocument
from ...schema.fields import RESOURCE_NAME
from ...schema.formats import (
    FLAG,
    SCALAR,
    TEXT,
    TEXT_SET,
    Choice,
    Invalid,
    ListOf,
    MapOf,
    Scalar,
    Size,
    Text,
    parse_part,
)
from ...schema.go_yaml import FlagLoader
from ...schema.trees import Json, merge_patch, patched
from ...sdk.fields import Bool, Doc, Int, Str, StrList, StrMap, arg
from ..api.discovery import locate
from ..api.formats import DNS_NAME
from ..api.kube import ClusterApi, KubeKind, KubeObject, kube_path
from .pools import ConfigId, machine_config_kind
from .workspaces import WORKSPACE_NAME, Workspace, changes_workspace, workspace_of

MACHINE_CONFIG_API = "rke-machine-config.cattle.io/v1"
EC2 = "amazonec2"
DRIVER = Text(r"[a-z0-9]+", "a driver's name in lower case, such as `amazonec2`, `azure` or `vmwarevsphere`")
DRIVER_FIELD = Text(r"(?!(apiVersion|kind|metadata)$)[a-z][A-Za-z0-9]*", "a driver's field, in camelCase")

_CREDENTIAL = re.compile(
    r"(?i)(password|rootpass|secret|secretkey|token|apikey|keycontents|privatekeyfile|encodedjson)$"
)

DRIVER_SECONDS = 30
"""How long to allow for a driver that is only just being activated."""


def machine_config_url(config: ConfigId) -> str:
    return kube_path(MACHINE_CONFIG_API, f"{config.driver}configs", config.workspace, config.name)


def is_driver_active(local: ClusterApi, driver: str) -> bool:
    return locate(local, MACHINE_CONFIG_API, machine_config_kind(driver)) is not None


class _Gigabytes(Size):
    def to_wire(self, value: Any) -> str:
        return str(value)

    def from_wire(self, value: Any) -> Any:
        return int(value) if value.isdigit() else 0


class _Tags(MapOf):
    """`key,value,key,value` on the wire, so a tag that is added by hand is drift."""

    def __init__(self) -> None:
        super().__init__(Scalar(r"[^,]*", "free of commas"), Text(r"[^,]+", "free of commas"), partial=False)

    def to_wire(self, value: Any) -> Any:
        return ",".join(part for pair in value.items() for part in pair)

    def from_wire(self, value: Any) -> Json:
        parts = value.split(",")
        return dict(zip(parts[::2], parts[1::2], strict=False))


class _DriverFields(PartialDocument):
    """Drivers take flags, text and lists of text; their numbers are text too."""

    loader = FlagLoader

    def parse(self, value: Any) -> Json:
        fields = {key: item for key, item in super().parse(value).items() if item is not None}
        for key, item in fields.items():
            try:
                DRIVER_FIELD.parse(key)
            except Invalid as error:
                raise Invalid(f"has the key {key!r}, which {error}") from None
            if not isinstance(item, bool):
                fields[key] = parse_part(ListOf(SCALAR) if isinstance(item, list) else SCALAR, item, key)
        return fields

    def holds_credential(self, value: Any) -> bool:
        return any(map(_CREDENTIAL.search, value))


class MachineConfig(KubeObject, token="rancher:MachineConfig"):
    """A machine template for the pools of one cluster. An edit makes Rancher replace their machines."""

    name: Str = arg(DNS_NAME, "The config's name.", default=RESOURCE_NAME, replaces=True)
    driver: Str = arg(DRIVER, "The node driver, which must be active.", default=EC2, replaces=True)
    fleet_workspace: Str = arg(
        WORKSPACE_NAME, "That of its cluster; `fleet-default` if left out.", default=None, replaces=changes_workspace
    )
    config: Doc = arg(
        _DriverFields(), "Any driver's fields, spelt as in Rancher's YAML. Secret if one is a credential.", default=None
    )
    region: Str = arg(TEXT, "EC2: the region.", default=None, wire="region")
    zone: Str = arg(Text("[a-z]", "one letter, such as `a`"), "EC2: the zone's letter.", default=None, wire="zone")
    instance_type: Str = arg(TEXT, "EC2: such as `t3.large`.", default=None, wire="instanceType")
    ami: Str = arg(TEXT, "EC2: the image.", default=None, wire="ami")
    ssh_user: Str = arg(TEXT, "EC2: the image's user.", default=None, wire="sshUser")
    vpc_id: Str = arg(TEXT, "EC2: the VPC.", default=None, wire="vpcId")
    subnet_id: Str = arg(TEXT, "EC2: a subnet in the zone.", default=None, wire="subnetId")
    security_groups: StrList = arg(TEXT_SET, "EC2: names, not ids.", default=None, wire="securityGroup")
    security_groups_readonly: Bool = arg(
        FLAG, "EC2: keep Rancher from adding rules to them.", default=None, wire="securityGroupReadonly"
    )
    private_address_only: Bool = arg(FLAG, "EC2: give no public address.", default=None, wire="privateAddressOnly")
    iam_instance_profile: Str = arg(TEXT, "EC2: the profile's name.", default=None, wire="iamInstanceProfile")
    http_tokens: Str = arg(
        Choice("required", "optional"), "EC2: `required` means IMDSv2 only.", default=None, wire="httpTokens"
    )
    root_size: Int = arg(_Gigabytes(1, "gigabytes"), "EC2: the disk, in gigabytes.", default=None, wire="rootSize")
    volume_type: Str = arg(TEXT, "EC2: such as `gp3`.", default=None, wire="volumeType")
    encrypt_volume: Bool = arg(FLAG, "EC2: encrypt the disk.", default=None, wire="encryptEbsVolume")
    kms_key: Str = arg(TEXT, "EC2: the key for that.", default=None, wire="kmsKey")
    spot: Bool = arg(FLAG, "EC2: ask for spot instances.", default=None, wire="requestSpotInstance")
    spot_price: Str = arg(TEXT, "EC2: the most to pay, in dollars an hour.", default=None, wire="spotPrice")
    user_data: Str = arg(TEXT, "EC2: cloud-init text.", default=None, wire="userdata")
    tags: StrMap = arg(_Tags(), "EC2: tags for the instances.", default=None, wire="tags")

    @classmethod
    def validate(cls, args: Json) -> None:
        driver, config = args["driver"], args.get("config")
        for name in args:
            wire = cls.arguments[name].wire
            if not wire or wire.startswith("metadata."):
                continue
            if isinstance(driver, str) and driver != EC2:
                raise InputError(f"`{name}` is for EC2; give the fields of the driver {driver} in `config`.")
            if isinstance(config, dict) and wire in config:
                raise InputError(f"`{name}` and `config[{wire!r}]` are the same field; give one.")


class _MachineConfig(KubeKind, resource=MachineConfig):
    api_version, kind = MACHINE_CONFIG_API, ""

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._driver: str = self.declared["driver"]
        self._activation = Grace(op.waiter, DRIVER_SECONDS)
        self._workspace = Workspace(self.api, workspace_of(self.declared))

    def cluster_id(self) -> str:
        return "local"

    def namespace(self) -> str:
        return self._workspace.name

    def url(self, *name: str) -> str:
        return kube_path(MACHINE_CONFIG_API, f"{self._driver}configs", self.namespace(), *name)

    @classmethod
    def arguments_for(cls, op: Operation, id_: str) -> Json:
        is_in_default = id_.count("/") < 2
        return split_id(id_, ("driver", "name") if is_in_default else ("fleet_workspace", "driver", "name"))

    def id_of(self, live: Json) -> str:
        return str(ConfigId(self.namespace(), self._driver, live["metadata"]["name"]))

    def get(self, id_: str) -> Json | None:
        return super().get(id_) if is_driver_active(self.kube, self._driver) else None

    def create(self) -> Json:
        if is_driver_active(self.kube, self._driver):
            with self._workspace.once_it_exists():
                return super().create()
        if self._activation.over():
            raise InputError(f"Rancher has no active node driver {self._driver}; check `driver`, or activate it.")
        raise NotYet(f"the node driver {self._driver} to be active")

    def manifest(self) -> Json:
        manifest: Json = patched(
            super().manifest(), {**self.declared.get("config", {}), "kind": machine_config_kind(self._driver)}
        )
        return manifest

    def update(self, live: Json, edit: Edit) -> Json:
        free, typed = merge_patch(edit.before["config"], edit.after["config"]), edit.patch()
        # A field may move between `config` and its own argument; then it keeps its value.
        kept = self.body().keys() | self.declared.get("config", {}).keys()
        patch = {
            key: value for each in (free, typed) for key, value in each.items() if value is not None or key not in kept
        }
        return self.merge(live, patch) if patch else live

    def observe(self, live: Json) -> Json:
        # Other drivers use some of EC2's field names, with other types.
        return super().observe(live if self._driver == EC2 else {"metadata": live["metadata"]}) | {"config": live}
