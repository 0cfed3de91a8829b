"""An SSH key pair that lives in Pulumi state, so that it is saved before any machine is given it."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

from ..lifecycle.values import GeneratedKind
from ..schema.formats import FLAG
from ..schema.trees import Json
from ..sdk.fields import Out, out
from ..sdk.resource import StateOnly


class KeyPair(StateOnly, token="nodes:KeyPair"):
    """An Ed25519 key pair, made once."""

    public_key: Out[str] = out("One line for `authorized_keys`.", wire="public_key")
    private_key: Out[str] = out("The private key, in OpenSSH's format.", wire="private_key", secret=True)
    defaults_are_recorded: Out[bool] = out(
        "Whether the release that made it recorded its component's defaults.", FLAG, wire="defaults_are_recorded"
    )


class _KeyPair(GeneratedKind, resource=KeyPair):
    def obtain(self) -> Json:
        return new_key_pair()


def new_key_pair() -> Json:
    key = Ed25519PrivateKey.generate()
    return {
        "public_key": key.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode(),
        "private_key": key.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption()).decode(),
        "defaults_are_recorded": True,
    }
