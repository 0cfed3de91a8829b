"""TLS certificates for load balancers."""

import re
from typing import Any

from ..errors import ApiError, InputError
from ..schema.addresses import Certificates, Trimmed
from ..schema.fields import RESOURCE_NAME
from ..schema.formats import TEXTS
from ..schema.trees import Json
from ..sdk.fields import Out, Str, arg, out
from ..sdk.resource import Resource
from .objects import NAME, DescribedKind, InEnvironment


class _Rewrapped(Certificates):
    def same(self, left: Any, right: Any) -> bool:
        return bool(re.sub(r"\s", "", left) == re.sub(r"\s", "", right))


class _PrivateKey(Trimmed):
    describes = "PEM text"

    def __init__(self) -> None:
        pem = r"(?s)(?!.*ENCRYPTED).*-----BEGIN [A-Z ]*PRIVATE KEY-----.+-----END [A-Z ]*PRIVATE KEY-----"
        super().__init__(pem, "a private key as PEM text (not a file name), with no passphrase")

    def parse(self, value: Any) -> str:
        return super().parse(value).replace("\r\n", "\n") + "\n"


class CertificateFacts(Resource):
    common_name: Out[str] = out("The subject's common name.", wire="CN")
    subject_alternative_names: Out[list[str]] = out("Its other names.", TEXTS, wire="subjectAlternativeNames")
    issuer: Out[str] = out("Who signed it.", wire="issuer")
    expires_at: Out[str] = out("When it lapses, as Rancher words it.", wire="expiresAt")
    fingerprint: Out[str] = out("Its SHA-1 fingerprint.", wire="certFingerprint")


class Certificate(InEnvironment, CertificateFacts, token="cattle:Certificate"):
    """A TLS certificate for load balancers. A renewal updates it in place, so they keep it."""

    name: Str = arg(NAME, "Unique in the environment.", default=RESOURCE_NAME, wire="name")
    cert: Str = arg(_Rewrapped(), "The certificate.", wire="cert")
    key: Str = arg(
        _PrivateKey(), "Its private key, which Rancher never shows again.", wire="key", secret=True, goes_with=("cert",)
    )
    cert_chain: Str = arg(_Rewrapped(), "The intermediate certificates.", default=None, wire="certChain")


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
