"""What the Rancher chart accepts and which values we give it. Plain functions of plain values."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from rancher_providers.errors import InputError
from rancher_providers.rancher2.api.formats import DNS_NAME
from rancher_providers.schema.addresses import Certificates, Trimmed
from rancher_providers.schema.documents import Document
from rancher_providers.schema.formats import SCALAR, Format, Invalid, ListOf, Whole, parse_part
from rancher_providers.schema.key_pairs import TLS_KEY, Chain, TlsKey, check_pair
from rancher_providers.schema.trees import Json, dig

CertificateSource = Literal["rancher", "letsEncrypt", "secret"]

NAMESPACE = "cattle-system"
CERTIFICATE_SECRET = "tls-rancher-provided"
"""Not the chart's usual name, which cert-manager already holds when a server moves to a certificate of its own."""

# The first Kubernetes minor version that each chart series refuses: `kubeVersion` in its Chart.yaml.
_FIRST_REFUSED_KUBERNETES = {
    (2, 9): (1, 31),
    (2, 10): (1, 32),
    (2, 11): (1, 33),
    (2, 12): (1, 34),
    (2, 13): (1, 35),
    (2, 14): (1, 36),
    (2, 15): (1, 37),
}

# Chart values that the component itself relies on, and what to use in their place.
_RESERVED_VALUES = {
    "hostname": "hostname=",
    "replicas": "replicas=",
    "bootstrapPassword": "password=",
    "privateCA": "ca_certs=",
    "ingress.tls.source": "lets_encrypt_email= or certificate=",
    "ingress.tls.secretName": "certificate=",
}


class Hostname(Trimmed):
    def parse(self, value: Any) -> str:
        name = super().parse(value).lower().removesuffix(".")
        if "/" in name or ":" in name:
            raise Invalid("must be a DNS name with no scheme or port, such as rancher.example.com.")
        if re.fullmatch(r"[0-9.]+", name):
            raise Invalid("must be a DNS name, because an Ingress takes no IP address; point one at that address.")
        return DNS_NAME.parse(name)


class _SomeCertificates(Certificates):
    def parse(self, value: Any) -> str:
        if not (chain := super().parse(value)):
            raise Invalid("is empty; give PEM text, or leave it out.")
        return chain


class _OwnChain(_SomeCertificates, Chain):
    """The server's certificate, whose file may hold its key too."""


class _IngressKey(TlsKey):
    """An ingress finds the key among other blocks. Such text stays as it is, since any change replaces the Secret."""

    def parse(self, value: Any) -> str:
        key, text = super().parse(value), Trimmed().parse(value)
        return text if re.search(r"(?m)^-----BEGIN .*PRIVATE KEY-----\s*\n[^-]+^-----END ", text) else key


class _Variable(Format):
    """Kubernetes takes only text as the value, and `pulumi config set --path` makes a number of `8`."""

    def parse(self, value: Any) -> Json:
        if not isinstance(value, dict) or not isinstance(value.get("name"), str):
            raise Invalid("must be a mapping with a `name` and a `value`.")
        return value if value.get("value") is None else value | {"value": parse_part(SCALAR, value["value"], "value")}


class _RancherValues(Document):
    def parse(self, value: Any) -> Json:
        values = super().parse(value)
        for path, argument in _RESERVED_VALUES.items():
            if dig(values, *path.split(".")) is not None:
                raise Invalid(f"must not set {path}; use {argument} instead.")
        if entries := values.get("extraEnv"):
            return values | {"extraEnv": parse_part(ListOf(_Variable()), entries, "extraEnv")}
        return values


CA_CERTS = _SomeCertificates()
CHAIN = _OwnChain()
EMAIL = Trimmed(r"[^@\s]+@[^@\s]+", "an e-mail address")
HOSTNAME = Hostname()
KUBERNETES_VERSION = Trimmed(r"v?\d+\.\d+\S*", "a version such as v1.34.3+rke2r1")
PRIVATE_KEY = _IngressKey()
REPLICAS = Whole(1)
REPOSITORY = Trimmed(r"(https?|oci)://\S+", "a URL that starts with https://, http:// or oci://")
VALUES = _RancherValues()
# A range would let the server upgrade itself on any `up`.
VERSION = Trimmed(r"v?\d+\.\d+\.\d+(-[\w.-]+)?", "one exact chart version, such as 2.15.0")


def certificate_source(
    subject: str, *, lets_encrypt_email: object, certificate: object, private_key: object, ca_certs: object
) -> CertificateSource:
    """Choose by which arguments are given, which is known even while their values are not."""
    if (certificate is None) != (private_key is None):
        raise InputError(f"{subject}: `certificate` and `private_key` go together; give both or neither.")
    if certificate is not None and lets_encrypt_email is not None:
        raise InputError(f"{subject}: `lets_encrypt_email` and `certificate` each supply the certificate; give one.")
    if certificate is None and ca_certs is not None:
        raise InputError(f"{subject}: `ca_certs` is the CA that signed `certificate`; give that too, or neither.")
    if certificate is not None:
        return "secret"
    return "rancher" if lets_encrypt_email is None else "letsEncrypt"


def check_certificate(subject: str, certificate: str | None, private_key: str | None) -> None:
    try:
        if certificate and private_key:
            check_pair("certificate", certificate, "private_key", TLS_KEY.parse(private_key))
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None


def check_kubernetes_version(version: str, kubernetes_version: str) -> None:
    """Refuse what Helm would refuse once the cluster exists. A chart series that we do not know is left to Helm."""
    kubernetes, refused = minor_version(kubernetes_version), _FIRST_REFUSED_KUBERNETES.get(minor_version(version))
    if refused is None or kubernetes < refused:
        return
    remedy = f"use Kubernetes {refused[0]}.{refused[1] - 1} or older"
    if newer := next((known for known, limit in _FIRST_REFUSED_KUBERNETES.items() if kubernetes < limit), None):
        remedy += f", or set version to {newer[0]}.{newer[1]}.0 or newer"
    raise InputError(f"The Rancher {version} chart refuses kubernetes_version {kubernetes_version}: {remedy}.")


def server_url(hostname: str, port: int) -> str:
    return f"https://{hostname}" if port == 443 else f"https://{hostname}:{port}"


def rancher_values(
    *,
    hostname: str,
    replicas: int,
    source: CertificateSource,
    private_ca: bool,
    lets_encrypt_email: str | None,
    ingress_class: str | None,
) -> dict[str, Any]:
    ingress: dict[str, Any] = {"tls": {"source": source}}
    values = {
        "hostname": hostname,
        "replicas": replicas,
        "ingress": ingress,
        # A strict agent trusts only the server's `cacerts` setting, which is empty under a public CA.
        "agentTLSMode": "strict" if source == "rancher" or private_ca else "system-store",
        # Otherwise the uninstall fails if its hook cannot remove some release. From 2.15 the hook finds Rancher's own
        # among them, and before 2.12.4 it may not delete Fleet's CronJob.
        "postDelete": {"ignoreTimeoutError": True},
    }
    if ingress_class:
        ingress["ingressClassName"] = ingress_class
    if source == "letsEncrypt":
        solver = {"ingress": {"class": ingress_class}} if ingress_class else {}
        values["letsEncrypt"] = {"email": lets_encrypt_email, **solver}
    if source == "secret":
        ingress["tls"]["secretName"] = CERTIFICATE_SECRET
        values["privateCA"] = private_ca
    return values


def merge_values(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Merge as Helm does: mappings key by key, anything else whole. Unlike a merge patch, it keeps a null."""
    merged = dict(base)
    for key, value in overrides.items():
        both_mappings = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = merge_values(base[key], value) if both_mappings else value
    return merged


def minor_version(version: str) -> tuple[int, int]:
    major, minor, *_ = re.findall(r"\d+", version)
    return int(major), int(minor)
