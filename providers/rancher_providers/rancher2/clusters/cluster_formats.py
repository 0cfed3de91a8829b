"""The structured arguments of an RKE2 or K3s `Cluster`."""

import re
from typing import Annotated, Any, TypeAlias, TypedDict

from ...schema.addresses import CERTIFICATES, Certificates
from ...schema.formats import (
    Scalar,
    Size,
    Text,
    Whole,
)
from ...schema.typed_dicts import Wire, record_of
from ...schema.versions import SemanticVersion
from ...sdk.fields import Maybe, MaybeList, MaybeMap
from ..api.formats import DNS_NAME, Base64
from .drains import DrainOptions

VERSION = SemanticVersion(r"v1\.[0-9]+\.[0-9]+(-\w+)?\+(rke2r|k3s)[0-9]+", "a whole release, such as `v1.33.4+rke2r1`")
CNI = Text(r"(multus,)?(calico|canal|cilium|flannel|none)", "calico, canal, cilium, flannel or none, or `multus,<one>`")
CREDENTIAL_ID = Text(r"(cattle-global-data:)?[-.a-z0-9]+", "a CloudCredential's `.id`")


class Duration(Whole):
    """Seconds in a program. Rancher rewrites `600s` as `10m0s`."""

    def to_wire(self, value: Any) -> str:
        return f"{value}s"

    def from_wire(self, value: Any) -> int:
        units = {"h": 3600, "m": 60, "s": 1, "ms": 0}
        return int(sum(float(number) * units[unit] for number, unit in re.findall(r"([0-9.]+)(ms|[hms])", value)))


class Share(Scalar):
    """A count or a percentage. Some fields want a count as a number, others as text."""

    def __init__(self, *, numeric: bool = False) -> None:
        super().__init__(r"[0-9]{1,9}%?", "a count or a percentage, such as 1 or `10%`")
        self._numeric = numeric

    def to_wire(self, value: Any) -> Any:
        return int(value) if self._numeric and value.isdigit() else value

    def from_wire(self, value: Any) -> str:
        return str(value)


class _CaBundle(Base64, Certificates):
    """PEM text in a program, base64 on the wire."""


CA_BUNDLE = _CaBundle()

_Concurrency: TypeAlias = Annotated[Maybe[int | str], Share()]
_Directory: TypeAlias = Annotated[Maybe[str], Text("/.+", "a full path")]


class EtcdBucket(TypedDict, total=False):
    """The S3 bucket that etcd snapshots are copied to. What is left out comes from the cloud credential."""

    bucket: Maybe[str]
    """Its name."""
    folder: Maybe[str]
    """A folder in it."""
    region: Maybe[str]
    """Its region."""
    endpoint: Maybe[str]
    """The host of the service, if that is not Amazon's."""
    ca_certs: Annotated[Maybe[str], CERTIFICATES, Wire("endpointCA")]
    """The endpoint's private CA, as PEM text."""
    insecure: Annotated[Maybe[bool], Wire("skipSSLVerify")]
    """Skip TLS verification."""
    retention: Annotated[Maybe[int], Size(0)]
    """How many snapshots the bucket keeps."""
    cloud_credential_id: Annotated[Maybe[str], CREDENTIAL_ID, Wire("cloudCredentialName")]
    """The `.id` of a `CloudCredential` with the driver `s3`."""


class Etcd(TypedDict, total=False):
    """A cluster's scheduled etcd snapshots."""

    disable_snapshots: Maybe[bool]
    """Take none."""
    snapshot_schedule_cron: Maybe[str]
    """When to take one, such as `0 */5 * * *`."""
    snapshot_retention: Annotated[Maybe[int], Size(1)]
    """How many each node keeps."""
    s3: Maybe[EtcdBucket]
    """Where to copy them."""


class RegistryMirror(TypedDict, total=False):
    """Where nodes pull a registry's images from."""

    endpoints: Annotated[MaybeList[str], Wire("endpoint")]
    """The mirrors' URLs, in the order in which they are tried."""
    rewrites: Annotated[MaybeMap[str], Wire("rewrite")]
    """For each regular expression, what replaces it in an image's name."""


class RegistryAccess(TypedDict, total=False):
    """How nodes connect to a registry or a mirror. Its secrets are in the cluster's Fleet workspace."""

    auth_secret: Annotated[Maybe[str], DNS_NAME, Wire("authConfigSecretName")]
    """The name of the secret that holds the login."""
    tls_secret: Annotated[Maybe[str], DNS_NAME, Wire("tlsSecretName")]
    """The name of the secret that holds a client certificate."""
    ca_certs: Annotated[Maybe[str], CA_BUNDLE, Wire("caBundle")]
    """The registry's private CA, as PEM text."""
    insecure: Annotated[Maybe[bool], Wire("insecureSkipVerify")]
    """Skip TLS verification."""


class ClusterRegistries(TypedDict, total=False):
    """A cluster's mirrors and private registries."""

    mirrors: MaybeMap[RegistryMirror]
    """By the host in an image's name, such as `docker.io`."""
    configs: MaybeMap[RegistryAccess]
    """By the host that nodes connect to."""


class UpgradeStrategy(TypedDict, total=False):
    """How a cluster's nodes take a new version or a new config."""

    control_plane_concurrency: _Concurrency
    """How many control plane nodes at a time: a count, or a percentage such as `10%`."""
    worker_concurrency: _Concurrency
    """How many workers at a time: a count or a percentage."""
    control_plane_drain_options: Maybe[DrainOptions]
    """How control plane nodes are drained."""
    worker_drain_options: Maybe[DrainOptions]
    """How workers are drained."""


class AuthorizedEndpoint(TypedDict, total=False):
    """Access to a cluster's own API server with Rancher's tokens, which works while Rancher is down."""

    enabled: Maybe[bool]
    """Whether kubeconfigs get a context for it."""
    fqdn: Maybe[str]
    """A load balancer in front of the control plane. Left out, each of its nodes gets a context."""
    ca_certs: Annotated[Maybe[str], CERTIFICATES]
    """That load balancer's private CA, as PEM text."""


class DataDirectories(TypedDict, total=False):
    """Where a cluster's nodes keep their data, as full paths."""

    system_agent: _Directory
    """For Rancher's system agent."""
    provisioning: _Directory
    """For the files that Rancher provisions with."""
    k8s_distro: _Directory
    """For RKE2 or K3s."""


ETCD = record_of(Etcd)
REGISTRIES = record_of(ClusterRegistries)
UPGRADE_STRATEGY = record_of(UpgradeStrategy)
AUTHORIZED_ENDPOINT = record_of(AuthorizedEndpoint)
DATA_DIRECTORIES = record_of(DataDirectories)
