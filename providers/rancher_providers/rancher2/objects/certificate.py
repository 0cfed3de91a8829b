"""TLS certificates with their keys."""

from typing import Any

from ...errors import InputError
from ...lifecycle.kind import Kind
from ...schema.addresses import Certificates, Trimmed
from ...schema.fields import UNKNOWN
from ...schema.trees import Json
from ...sdk.fields import Str, arg
from .secret import ScopedSecret
from .typed_secret import NamespacedTypedSecret, ProjectTypedSecret

_PAIR = {"certs", "key"}


class _Pem(Trimmed):
    """Rancher trims PEM text and editors rewrap it; neither changes it."""

    describes = "PEM text"

    def parse(self, value: Any) -> str:
        return super().parse(value).replace("\r\n", "\n") + "\n"

    def same(self, left: Any, right: Any) -> bool:
        return "".join(left.split()) == "".join(right.split())


class _Chain(_Pem, Certificates):
    def parse(self, value: Any) -> str:
        return Certificates.parse(self, value)


class Certificate(ScopedSecret, token="rancher:Certificate"):
    """A TLS certificate and its key, for ingresses: project-wide or in one namespace."""

    certs: Str = arg(_Chain(), "The certificate, followed by its intermediates.", goes_with=("key",))
    key: Str = arg(_Pem(), "Its private key, with no passphrase.", secret=True, goes_with=("certs",))

    @classmethod
    def validate(cls, args: Json) -> None:
        super().validate(args)
        if "certs" not in args:
            raise InputError("`certs` is empty; give the certificate as PEM text.")
        if UNKNOWN not in (args["certs"], args["key"]):
            _check_pair(args["certs"], args["key"])


def _check_pair(certs: str, key: str) -> None:
    """Kubernetes stores any text, and an ingress then quietly serves its placeholder certificate."""
    # Imported late: every program loads this module, and few have a certificate.
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    try:
        public_key = load_pem_private_key(key.encode(), None).public_key()
    except (ValueError, TypeError):
        raise InputError("`key` must be a private key as PEM text (not a file name), with no passphrase.") from None
    if x509.load_pem_x509_certificates(certs.encode())[0].public_key() != public_key:
        raise InputError("`key` does not belong to the first certificate in `certs`; put the server's own first.")


class _NamespacedCertificate(NamespacedTypedSecret, resource=Certificate):
    secret_type, content_names = "kubernetes.io/tls", _PAIR

    @classmethod
    def variant(cls, args: Json) -> type[Kind]:
        return cls if args.get("namespace") else _ProjectCertificate

    def data(self, args: Json, current: dict[str, str]) -> dict[str, str]:
        return {"tls.crt": args["certs"], "tls.key": args["key"]}

    def from_data(self, data: dict[str, str]) -> Json:
        return {"certs": data.get("tls.crt"), "key": data.get("tls.key")}


class _ProjectCertificate(ProjectTypedSecret):
    resource = Certificate
    collection, norman_type, content_names = "certificates", "certificate", _PAIR

    def content(self, args: Json) -> Json:
        return {"certs": args["certs"], "key": args["key"]}

    def observe(self, live: Json) -> Json:
        return super().observe(live) | {"certs": live.get("certs")}
