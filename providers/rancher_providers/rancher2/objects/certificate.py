"""TLS certificates with their keys."""

from ...errors import InputError
from ...lifecycle.kind import Kind
from ...schema.fields import UNKNOWN
from ...schema.key_pairs import CHAIN, TLS_KEY, algorithm, check_pair
from ...schema.trees import Json
from ...sdk.fields import Str, arg
from ..api.kept_secrets import kept_secret
from .secret import ScopedSecret
from .typed_secret import NamespacedTypedSecret, ProjectTypedSecret

_PAIR = {"certs", "key"}


class Certificate(ScopedSecret, token="rancher:Certificate"):
    """A TLS certificate and its key, for ingresses: project-wide or in one namespace."""

    certs: Str = arg(CHAIN, "The certificate, followed by its intermediates.", goes_with=("key",))
    key: Str = arg(TLS_KEY, "Its private key, with no passphrase.", secret=True, goes_with=("certs",))

    @classmethod
    def validate(cls, args: Json) -> None:
        super().validate(args)
        if "certs" not in args:
            raise InputError("`certs` is empty; give the certificate as PEM text.")
        if UNKNOWN not in (args["certs"], args["key"]):
            check_pair("certs", args["certs"], "key", args["key"])
        if args["key"] is not UNKNOWN and "namespace" not in args and not algorithm(args["key"]):
            raise InputError("`key` must be RSA or ECDSA for a whole project; use such a key, or give `namespace`.")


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

    def concealed(self, live: Json) -> Json:
        kept = kept_secret(self.api, live["id"])
        return {"key": kept.get("tls.key", "")} if kept else {}
