"""What the Rancher chart accepts and which values we give it. Plain functions of plain values."""

import ipaddress
import re
from collections.abc import Mapping
from typing import Any, Literal

from rancher_providers.errors import InputError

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

_DNS_LABEL = r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"


def certificate_source(
    *, lets_encrypt_email: object, certificate: object, private_key: object, ca_certs: object
) -> CertificateSource:
    """Choose by which arguments are given, which is known even while their values are not."""
    if (certificate is None) != (private_key is None):
        raise InputError("certificate and private_key go together: give both or neither.")
    if certificate is not None and lets_encrypt_email is not None:
        raise InputError("lets_encrypt_email and certificate each choose where the certificate comes from: give one.")
    if certificate is None and ca_certs is not None:
        raise InputError("ca_certs is the CA that signed certificate: give certificate too, or leave ca_certs out.")
    if certificate is not None:
        return "secret"
    return "rancher" if lets_encrypt_email is None else "letsEncrypt"


def check_hostname(hostname: str) -> None:
    if _is_ip_address(hostname):
        raise InputError(
            f"hostname must be a DNS name, because an Ingress takes no IP address: point one at {hostname}."
        )
    if not re.fullmatch(rf"{_DNS_LABEL}(\.{_DNS_LABEL})*", hostname):
        raise InputError(f"hostname must be a lower-case DNS name with no scheme or port, not {hostname!r}.")


def check_port(port: int) -> None:
    if not 1 <= port <= 65535:
        raise InputError(f"port must be from 1 to 65535, not {port}.")


def check_replicas(replicas: int) -> None:
    if replicas < 1:
        raise InputError(f"replicas must be at least 1, not {replicas}.")


def check_email(email: str) -> None:
    if not re.fullmatch(r"[^@\s]+@[^@\s]+", email):
        raise InputError(f"lets_encrypt_email must be an e-mail address, not {email!r}.")


def check_pem(argument: str, label: str, text: str) -> None:
    if not re.search(rf"-----BEGIN [A-Z ]*{label}-----", text):
        raise InputError(f"{argument} must be PEM text with a {label} block: pass the file's contents, not its path.")


def check_repository(argument: str, url: str) -> None:
    if not url.startswith(("https://", "http://", "oci://")):
        raise InputError(f"{argument} must be a URL that starts with https://, http:// or oci://.")


def check_version(version: str) -> None:
    # A range would let the server upgrade itself on any `up`.
    if not re.fullmatch(r"v?\d+\.\d+\.\d+(-[\w.-]+)?", str(version)):
        raise InputError(f"version must be one exact chart version, like 2.15.0, not {version!r}.")


def check_kubernetes_version(version: str, kubernetes_version: str) -> None:
    """Refuse what Helm would refuse once the cluster exists. A chart series that we do not know is left to Helm."""
    series, kubernetes = _minor_version(version), _minor_version(kubernetes_version)
    if kubernetes is None:
        raise InputError(f"kubernetes_version must be text like 'v1.34.3+rke2r1', not {kubernetes_version!r}.")
    refused = _FIRST_REFUSED_KUBERNETES.get(series) if series else None
    if refused is None or kubernetes < refused:
        return
    remedy = f"use Kubernetes {refused[0]}.{refused[1] - 1} or older"
    if newer := next((known for known, limit in _FIRST_REFUSED_KUBERNETES.items() if kubernetes < limit), None):
        remedy += f", or set version to {newer[0]}.{newer[1]}.0 or newer"
    raise InputError(f"The Rancher {version} chart refuses kubernetes_version {kubernetes_version}: {remedy}.")


def check_mapping(argument: str, values: object) -> None:
    if not isinstance(values, Mapping):
        raise InputError(f"{argument} must be a mapping of chart values, not {type(values).__name__}.")


def check_values(values: object) -> None:
    check_mapping("values", values)
    for path, argument in _RESERVED_VALUES.items():
        if _has_path(values, path.split(".")):
            raise InputError(f"values must not set {path}: use {argument} instead.")


def server_url(hostname: str, port: int) -> str:
    return f"https://{hostname}" if port == 443 else f"https://{hostname}:{int(port)}"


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
    """Merge as Helm does: mappings key by key, anything else whole."""
    merged = dict(base)
    for key, value in overrides.items():
        both_mappings = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = merge_values(base[key], value) if both_mappings else value
    return merged


def _minor_version(version: str) -> tuple[int, int] | None:
    # Text only: YAML reads an unquoted 1.30 as the number 1.3.
    match = re.match(r"v?(\d+)\.(\d+)", version) if isinstance(version, str) else None
    return (int(match[1]), int(match[2])) if match else None


def _has_path(values: object, path: list[str]) -> bool:
    return not path or (isinstance(values, Mapping) and path[0] in values and _has_path(values[path[0]], path[1:]))


def _is_ip_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True
