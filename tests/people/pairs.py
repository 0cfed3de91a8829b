"""Certificates with their keys, the same in every process, so that no key is kept in the repository."""

from datetime import datetime

import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def pair(number):
    """The `certs` and `key` of a self-signed certificate. The key is trivial to guess."""
    key = ec.derive_private_key(1000 + number, ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, f"site{number}.test")])
    builder = x509.CertificateBuilder(name, name, key.public_key(), number, datetime(2020, 1, 1), datetime(2040, 1, 1))
    certificate = builder.sign(key, hashes.SHA256(), ecdsa_deterministic=True)
    pem = serialization.Encoding.PEM
    return {
        "certs": certificate.public_bytes(pem).decode(),
        "key": key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode(),
    }


def saml_pair():
    """The `sp_cert` and `sp_key` of a SAML provider, which takes only RSA. They differ from call to call."""
    issued = trustme.CA(key_type=trustme.KeyType.RSA)
    return {"sp_cert": issued.cert_pem.bytes().decode(), "sp_key": issued.private_key_pem.bytes().decode()}
