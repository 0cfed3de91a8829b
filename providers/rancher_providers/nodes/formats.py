"""The formats of a cluster's arguments."""

import ipaddress
import re
from typing import Annotated, Any, Literal, Required, TypeAlias, TypedDict

from pulumi import Input

from ..errors import suggestion
from ..schema.addresses import Trimmed
from ..schema.documents import Document
from ..schema.formats import Choice, Invalid, ListOf, Whole
from ..schema.go_yaml import FlagLoader
from ..schema.node_config import NodeConfig
from ..schema.ports import PORT
from ..schema.trees import Json
from ..schema.typed_dicts import record_of
from ..sdk.fields import Choices, Maybe
from .keys import HOST_KEY, PRIVATE_KEY

_DNS_NAME = r"(?=.{1,253}$)[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*"

# Keys of config.yaml that `config` may not set, and what to do about each.
_RESERVED = {
    "cni": "use `cni=`",
    "ingress-controller": "use `ingress=`",
    "tls-san": "use `tls_san=`",
    "private-registry": "use `registries=`",
    "node-ip": "give each node an `internal_address`",
    **dict.fromkeys(["node-name", "with-node-id"], "give each node a `name`"),
    **dict.fromkeys(["etcd-s3-secret-key", "etcd-s3-access-key"], "use `etcd_snapshots=`, which is kept secret"),
    **dict.fromkeys(
        ["server", "token", "token-file", "agent-token", "agent-token-file"],
        "nodes are joined for you, so leave it out",
    ),
    **dict.fromkeys(["cluster-reset", "cluster-reset-restore-path"], "restore a snapshot by hand, on the server"),
    **dict.fromkeys(
        ["config", "data-dir", "write-kubeconfig", "datastore-endpoint", "disable-etcd", "disable-apiserver"],
        "only RKE2's default works here, so leave it out",
    ),
}


class LowerCase(Trimmed):
    def parse(self, value: Any) -> str:
        return super().parse(value.lower() if isinstance(value, str) else value)


class Address(LowerCase):
    def __init__(self, names: str | None, rule: str) -> None:
        super().__init__()
        self._names = names
        self._problem = f"must be {rule}."

    def parse(self, value: Any) -> str:
        text = super().parse(value)
        if self._names and re.fullmatch(self._names, text) and not re.fullmatch(r"[0-9.]+", text):
            return text
        try:
            return str(ipaddress.ip_address(text.removeprefix("[").removesuffix("]").replace("%", " ")))
        except ValueError:
            raise Invalid(self._problem) from None


class OneOrMore(ListOf):
    def parse(self, value: Any) -> list[Any]:
        return list(dict.fromkeys(super().parse([value] if isinstance(value, str) else value)))


class Roles(OneOrMore):
    def parse(self, value: Any) -> list[Any]:
        roles = super().parse(value)
        return ["server"] if "server" in roles else roles  # A server runs workloads too.


class Version(LowerCase):
    def parse(self, value: Any) -> str:
        return "v" + super().parse(value).removeprefix("v")


class Config(NodeConfig):
    def parse(self, value: Any) -> Json:
        config = {key: item for key, item in super().parse(value).items() if item is not None}
        for key in config:
            if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", key):
                raise Invalid(f"has the key {key!r}; RKE2's keys are in lower case with hyphens, as in `kubelet-arg`.")
            if key in _RESERVED:
                raise Invalid(f"may not set `{key}`: {_RESERVED[key]}.")
        return config

    def holds_credential(self, value: Any) -> bool:
        # Here it is the path of a file on the node. Only Rancher takes the file's text.
        return super().holds_credential({key: item for key, item in value.items() if key != "cloud-provider-config"})


class Registries(Document):
    loader = FlagLoader  # RKE2 reads the password `0123` as those four digits.

    def parse(self, value: Any) -> Json:
        registries = super().parse(value)
        for key in registries.keys() - {"mirrors", "configs"}:
            raise Invalid(f"has the unknown key {key!r}; {suggestion(key, ['mirrors', 'configs'])}")
        return registries


HOST = Address(_DNS_NAME, "a host name or an IP address, with no scheme or port")
SUBJECT_NAMES = OneOrMore(Address(rf"(\*\.)?{_DNS_NAME}", "a host name or an IP address"), ordered=False)
VERSION = Version(r"v?1\.[0-9]{1,3}\.[0-9]{1,3}(-rc[0-9]+)?\+rke2r[0-9]+", "an RKE2 release such as v1.33.4+rke2r1")
CNI = OneOrMore(Choice("canal", "calico", "cilium", "flannel", "multus", "none"))
INGRESS = OneOrMore(Choice("ingress-nginx", "traefik", "none"))
ROLES = Roles(Choice("server", "agent"))
CONFIG = Config()
REGISTRIES = Registries()

_CRON = Trimmed(r"@\w+( \w+)?|\S+( +\S+){4}", "a cron schedule of five fields, such as `0 */6 * * *`")
_Role: TypeAlias = Literal["server", "agent"]
_Line: TypeAlias = Annotated[Maybe[str], Trimmed()]


class KeylessHost(TypedDict, total=False):
    address: Required[Annotated[Input[str], HOST]]
    """The host name or IP address that SSH connects to."""
    port: Annotated[Maybe[int], PORT]
    """The SSH port; 22 if left out."""
    user: Required[Annotated[Input[str], Trimmed(r"[!-~]+", "a user name")]]
    """The account to sign in as."""
    host_key: Annotated[Maybe[str], HOST_KEY]
    """The host's public key. Left out, it is pinned at the first contact."""


class KeylessNode(KeylessHost, total=False):
    internal_address: Annotated[Maybe[str], Address(None, "an IP address")]
    """The IP address by which the other nodes reach it."""
    roles: Required[Annotated[Choices[_Role] | _Role, ROLES]]
    """`["server"]` or `["agent"]`. A server runs workloads too."""
    name: Annotated[Maybe[str], LowerCase(_DNS_NAME, "a host name: letters, digits, hyphens and dots")]
    """Its name in Kubernetes; its host name if left out."""


class Rke2Node(KeylessNode):
    """A machine of an `Rke2Cluster`. Its `user` is root, or may use `sudo` without a password."""

    private_key: Required[Annotated[Input[str], PRIVATE_KEY]]
    """The text of the account's SSH key. Kept secret."""


class Bastion(KeylessHost):
    """The jump host through which an `Rke2Cluster`'s machines are reached."""

    private_key: Required[Annotated[Input[str], PRIVATE_KEY]]
    """The text of the account's SSH key. Kept secret."""


class Rke2SnapshotBucket(TypedDict, total=False):
    """The S3 bucket that an `Rke2Cluster`'s snapshots are copied to."""

    bucket: Required[Annotated[Input[str], Trimmed()]]
    """Its name."""
    folder: _Line
    """A folder in it."""
    region: _Line
    """Its region."""
    endpoint: _Line
    """The host of the service, if that is not Amazon's."""
    access_key: _Line
    """Left out, servers sign in with their IAM role."""
    secret_key: _Line
    """Goes with `access_key`."""


class Rke2Snapshots(TypedDict, total=False):
    """An `Rke2Cluster`'s scheduled etcd snapshots. What is left out is as RKE2 has it."""

    enabled: Maybe[bool]
    """Whether they are taken."""
    schedule: Annotated[Maybe[str], _CRON]
    """When, such as `0 */6 * * *`."""
    retention: Annotated[Maybe[int], Whole(1)]
    """How many are kept."""
    directory: Maybe[str]
    """Where each server keeps them."""
    compress: Maybe[bool]
    """Whether they are compressed."""
    s3: Maybe[Rke2SnapshotBucket]
    """Where to copy them."""


NODE, NODE_WITH_KEY = record_of(KeylessNode), record_of(Rke2Node)
BASTION, BASTION_WITH_KEY = record_of(KeylessHost), record_of(Bastion)
SNAPSHOTS = record_of(Rke2Snapshots)
