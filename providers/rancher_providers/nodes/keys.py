"""SSH keys as people paste them."""

import base64
import functools
import io
import re
from typing import Any

import paramiko
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from ..schema.addresses import Trimmed
from ..schema.formats import Invalid

_KEY_CLASSES: dict[type, type[paramiko.PKey]] = {
    ed25519.Ed25519PrivateKey: paramiko.Ed25519Key,
    ec.EllipticCurvePrivateKey: paramiko.ECDSAKey,
    rsa.RSAPrivateKey: paramiko.RSAKey,
}
_PUBLIC_KEY = re.compile(r"(?<!\S)(?:ssh-ed25519|ssh-rsa|ecdsa-sha2-nistp\d+)[ \t]+[A-Za-z0-9+/=]+")


@functools.lru_cache(maxsize=64)  # Loading an RSA key is slow, and nodes mostly share one.
def load_private_key(text: str) -> paramiko.PKey:
    is_openssh = "BEGIN OPENSSH" in text
    key = (serialization.load_ssh_private_key if is_openssh else serialization.load_pem_private_key)(
        text.encode(), None
    )
    # paramiko does not read PKCS #8, which is what OpenSSL writes.
    openssh = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
    )
    (key_class,) = (ours for theirs, ours in _KEY_CLASSES.items() if isinstance(key, theirs))
    return key_class.from_private_key(io.StringIO(openssh.decode()))


def load_host_key(text: str) -> paramiko.PKey:
    key_type, data = text.split()
    return paramiko.PKey.from_type_string(key_type, base64.b64decode(data))


def host_key_text(key: paramiko.PKey) -> str:
    return f"{key.get_name()} {key.get_base64()}"


class PrivateKey(Trimmed):
    def parse(self, value: Any) -> str:
        text = super().parse(value).replace("\r\n", "\n") + "\n"
        try:
            load_private_key(text)
        except TypeError:
            raise Invalid("has a passphrase; remove it from a copy with `ssh-keygen -p`.") from None
        except (ValueError, UnsupportedAlgorithm):
            raise Invalid("must be an Ed25519, ECDSA or RSA private key (the text, not a file name).") from None
        return text


class HostKey(Trimmed):
    """A line of a `.pub` file, of `known_hosts` or of `ssh-keyscan`, cut down to its type and key."""

    def parse(self, value: Any) -> str:
        try:
            (found,) = _PUBLIC_KEY.findall(super().parse(value))
            return host_key_text(load_host_key(found))
        except (ValueError, paramiko.SSHException):
            raise Invalid("must be one public key, such as the line in /etc/ssh/ssh_host_ed25519_key.pub.") from None


PRIVATE_KEY = PrivateKey()
HOST_KEY = HostKey()
