"""Throwaway certificates that come out the same in every process."""

from datetime import datetime

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PEM = serialization.Encoding.PEM


def certificate(host, serial=1):
    """The arguments `cert` and `key`."""
    key = ec.derive_private_key(serial, ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, host)])
    builder = x509.CertificateBuilder(name, name, key.public_key(), serial, datetime(2020, 1, 1), datetime(2049, 1, 1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False)
    signed = builder.sign(key, hashes.SHA256(), ecdsa_deterministic=True)
    key_text = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return {"cert": signed.public_bytes(PEM).decode(), "key": key_text.decode()}
