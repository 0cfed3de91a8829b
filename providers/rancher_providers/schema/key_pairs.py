"""A certificate and its private key, each picked out of whatever else its file holds."""

import re
import textwrap
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from .addresses import Certificates, Pem
from .formats import Invalid

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.types import PublicKeyTypes

_KEY = re.compile(r"-----BEGIN ((?:[A-Z]+ )?PRIVATE KEY)-----(.*?)-----END \1-----", re.DOTALL)
_CERTIFICATE = re.compile(r"-----BEGIN (CERTIFICATE)-----([^-]*)-----END \1-----")


class Chain(Certificates):
    """The same file may hold the key, which is left out."""

    def parse(self, value: Any) -> str:
        if isinstance(value, str) and _CERTIFICATE.search(value):
            value = _KEY.sub("", value)
        return super().parse(value)

    def same(self, left: Any, right: Any) -> bool:
        return _have_same_blocks(_CERTIFICATE, left, right)


class TlsKey(Pem):
    """Only the key's own block is kept, because Rancher reads only the first block of what it is given."""

    def parse(self, value: Any) -> str:
        keys = set(_blocks(_KEY, super().parse(value)))
        if len(keys) > 1:
            raise Invalid("holds several private keys; give only the certificate's own.")
        if any("ENCRYPTED" in key.splitlines()[0] or "Proc-Type:" in key for key in keys):
            raise Invalid("must have no passphrase; `openssl pkey -in FILE` prints the key without it.")
        try:
            (key,) = keys
            _public_key(key)
        except ValueError:
            raise Invalid("must be PEM text with a whole TLS private key in it (the text, not a file name).") from None
        return key

    def same(self, left: Any, right: Any) -> bool:
        return _have_same_blocks(_KEY, left, right)


def _public_key(private_key: str) -> "PublicKeyTypes":
    # Imported late: every program loads this module, and few have a certificate.
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    try:
        # The key is never used to sign, and validating an RSA key is slow.
        return load_pem_private_key(private_key.encode(), None, unsafe_skip_rsa_key_validation=True).public_key()
    except UnsupportedAlgorithm as error:
        raise ValueError from error


def algorithm(private_key: str) -> str | None:
    """`RSA` or `ECDSA`, which are all that some parts of Rancher know."""
    from cryptography.hazmat.primitives.asymmetric import ec, rsa

    key = _public_key(private_key)
    return (
        "RSA" if isinstance(key, rsa.RSAPublicKey) else "ECDSA" if isinstance(key, ec.EllipticCurvePublicKey) else None
    )


def check_pair(chain_name: str, chain: str, key_name: str, key: str) -> None:
    """Rancher stores a pair that does not match, and then serves a placeholder certificate or none."""
    from cryptography import x509

    try:
        certified = x509.load_pem_x509_certificate(chain.encode()).public_key()
    except ValueError:
        return  # OpenSSL has read it, and this library is stricter than the servers are.
    if certified != _public_key(key):
        raise InputError(
            f"`{key_name}` does not belong to the first certificate in `{chain_name}`; put the server's own first."
        )


def _blocks(pattern: re.Pattern[str], text: str) -> list[str]:
    """Each as OpenSSL writes it, however it was wrapped or indented."""
    bodies = [(label, "\n".join(textwrap.wrap("".join(body.split()), 64))) for label, body in pattern.findall(text)]
    return [f"-----BEGIN {label}-----\n{body}\n-----END {label}-----\n" for label, body in bodies]


def _have_same_blocks(pattern: re.Pattern[str], left: str, right: str) -> bool:
    """The server and older state may hold the whole file."""
    return (_blocks(pattern, left) or left) == (_blocks(pattern, right) or right)


CHAIN = Chain()
TLS_KEY = TlsKey()
