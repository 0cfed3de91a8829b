"""Certificates and secrets."""

import re
from typing import ClassVar

from cryptography import x509
from cryptography.hazmat.primitives import hashes

from rancher_sim.cattle.api.fields import Field
from rancher_sim.cattle.api.kind import NAMED, WORKLOAD_ROLES, Call, Kind
from rancher_sim.cattle.errors import ApiError, invalid
from rancher_sim.cattle.store import Row
from rancher_sim.web import Json


class Certificates(Kind):
    type = "certificate"
    plural = "certificates"
    fields = NAMED | {
        "name": Field(required=True),
        "cert": Field(required=True),
        "key": Field("curo", required=True),
        "certChain": Field(),
    }
    writers = WORKLOAD_ROLES
    actions: ClassVar = {"remove": ("registering", "active")}

    def create(self, call: Call, values: Json) -> Row:
        self.refuse_twin("name", values["name"], accountId=call.account_id)
        return super().create(call, values | _read_certificate(values["cert"]))

    def update(self, call: Call, row: Row, values: Json) -> None:
        """`cert` is parsed whether or not it was sent, so every update has to repeat it."""
        self.refuse_twin("name", values.get("name"), itself=row, accountId=call.account_id)
        super().update(call, row, values | _read_certificate(values.get("cert", "")))

    def delete(self, call: Call, row: Row) -> None:
        services = self.store.live("service", accountId=row["accountId"])
        if users := [each["name"] for each in services if row["name"] in (each.private["spec"].certificates or ())]:
            raise ApiError(405, "InvalidAction", f"Load balancers use the certificate: {','.join(users)}")
        super().delete(call, row)


class Secrets(Kind):
    type = "secret"
    plural = "secrets"
    fields = NAMED | {"name": Field("cr", required=True), "value": Field("cro")}
    writers = WORKLOAD_ROLES
    actions: ClassVar = {"remove": ("registering", "active")}

    def create(self, call: Call, values: Json) -> Row:
        if values.get("value") is None:
            raise invalid("EmptySecret", "value", "The secret is empty.")
        # Only the alphabet is checked, so plain text without punctuation passes.
        if not re.fullmatch(r"[\w+/=\s-]*", values["value"], re.ASCII):
            raise invalid("InvalidBase64", "value", "The value is not base64.")
        self.refuse_twin("name", values["name"], accountId=call.account_id)
        return super().create(call, values)


def _read_certificate(pem: str) -> Json:
    try:
        certificate = x509.load_pem_x509_certificate(pem.encode())
    except ValueError as error:
        raise ApiError(422, "InvalidFormat", "The certificate is not valid PEM.") from error
    common_names = certificate.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
    extensions = (extension.value for extension in certificate.extensions)
    alternatives = [name for each in extensions if isinstance(each, x509.SubjectAlternativeName) for name in each]
    java_date = "%a %b %d %H:%M:%S UTC %Y"
    return {
        "CN": common_names[0].value if common_names else None,
        "issuer": certificate.issuer.rfc4514_string(),
        "issuedAt": certificate.not_valid_before_utc.strftime(java_date),
        "expiresAt": certificate.not_valid_after_utc.strftime(java_date),
        "serialNumber": str(certificate.serial_number),
        "certFingerprint": certificate.fingerprint(hashes.SHA1()).hex(":"),
        "subjectAlternativeNames": [str(name.value) for name in alternatives],
    }
