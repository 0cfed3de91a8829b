"""TLS certificates for load balancers."""

from ..errors import ApiError, InputError
from ..schema.fields import RESOURCE_NAME, UNKNOWN
from ..schema.formats import TEXTS
from ..schema.key_pairs import CHAIN, TLS_KEY, check_pair
from ..schema.trees import Json
from ..sdk.fields import Out, Str, arg, out
from ..sdk.resource import Resource
from .objects import NAME, DescribedKind, InEnvironment


class CertificateFacts(Resource):
    common_name: Out[str] = out("The subject's common name.", wire="CN")
    subject_alternative_names: Out[list[str]] = out("Its other names.", TEXTS, wire="subjectAlternativeNames")
    issuer: Out[str] = out("Who signed it.", wire="issuer")
    expires_at: Out[str] = out("When it lapses, as Rancher words it.", wire="expiresAt")
    fingerprint: Out[str] = out("Its SHA-1 fingerprint.", wire="certFingerprint")


class Certificate(InEnvironment, CertificateFacts, token="cattle:Certificate"):
    """A TLS certificate for load balancers. A renewal updates it in place, so they keep it."""

    name: Str = arg(NAME, "Unique in the environment.", default=RESOURCE_NAME, wire="name")
    cert: Str = arg(CHAIN, "The certificate.", wire="cert")
    key: Str = arg(
        TLS_KEY, "Its private key, which Rancher never shows again.", wire="key", secret=True, goes_with=("cert",)
    )
    cert_chain: Str = arg(CHAIN, "The intermediate certificates.", default=None, wire="certChain")

    @classmethod
    def validate(cls, args: Json) -> None:
        if "cert" not in args:
            raise InputError("`cert` is empty; give the certificate as PEM text.")
        if UNKNOWN not in (args["cert"], args["key"]):
            check_pair("cert", args["cert"], "key", args["key"])


class _Certificate(DescribedKind, resource=Certificate):
    collection = "certificates"

    def put(self, live: Json, patch: Json) -> Json:
        return super().put(live, {"cert": live["cert"], **patch})  # Rancher parses it in every PUT.

    def delete(self, live: Json) -> None:
        try:
            super().delete(live)
        except ApiError as error:
            if error.code != "InvalidAction":
                raise
            raise InputError(f"A load balancer still uses it ({error}).") from None

    def observe(self, live: Json) -> Json:
        return {name: value for name, value in super().observe(live).items() if name != "key"}
