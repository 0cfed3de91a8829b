"""The structured arguments of an RKE2 or K3s `Cluster`."""

import re
from typing import Any

from ...schema.addresses import CERTIFICATES, Certificates
from ...schema.formats import (
    FLAG,
    TEXT,
    TEXTS,
    MapOf,
    Record,
    Scalar,
    Size,
    Text,
    Whole,
)
from ...schema.versions import SemanticVersion
from ..api.formats import DNS_NAME, Base64
from .drains import DRAIN_OPTIONS, DRAINS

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


_S3 = Record(
    {
        **dict.fromkeys(("bucket", "folder", "region", "endpoint"), TEXT),
        "ca_certs": CERTIFICATES,
        "insecure": FLAG,
        "retention": Size(0),
        "cloud_credential_id": CREDENTIAL_ID,
    },
    wire={"ca_certs": "endpointCA", "insecure": "skipSSLVerify", "cloud_credential_id": "cloudCredentialName"},
)
_MIRROR = Record({"endpoints": TEXTS, "rewrites": MapOf(TEXT)}, wire={"endpoints": "endpoint", "rewrites": "rewrite"})
_REGISTRY = Record(
    {"auth_secret": DNS_NAME, "tls_secret": DNS_NAME, "ca_certs": CA_BUNDLE, "insecure": FLAG},
    wire={
        "auth_secret": "authConfigSecretName",
        "tls_secret": "tlsSecretName",
        "ca_certs": "caBundle",
        "insecure": "insecureSkipVerify",
    },
)
ETCD = Record({"disable_snapshots": FLAG, "snapshot_schedule_cron": TEXT, "snapshot_retention": Size(1), "s3": _S3})
REGISTRIES = Record({"mirrors": MapOf(_MIRROR), "configs": MapOf(_REGISTRY)})
UPGRADE_STRATEGY = Record(
    {
        **dict.fromkeys(("control_plane_concurrency", "worker_concurrency"), Share()),
        **dict.fromkeys(DRAINS, DRAIN_OPTIONS),
    }
)
AUTHORIZED_ENDPOINT = Record({"enabled": FLAG, "fqdn": TEXT, "ca_certs": CERTIFICATES})
DATA_DIRECTORIES = Record(dict.fromkeys(("system_agent", "provisioning", "k8s_distro"), Text("/.+", "a full path")))
