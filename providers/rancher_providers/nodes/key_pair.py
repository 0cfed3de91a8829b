"""An SSH key pair that lives in Pulumi state, so that it is saved before any machine is given it."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

from ..core.fields import Int, Out, arg, out
from ..core.formats import SECONDS
from ..core.kind import Kind
from ..core.resource import Resource
from ..core.trees import Json


class KeyPair(Resource, token="nodes:KeyPair"):
    """An Ed25519 key pair, made once."""

    timeout: Int = arg(SECONDS, "Unused.", default=300, diff=False)
    public_key: Out[str] = out("One line for `authorized_keys`.", wire="public_key")
    private_key: Out[str] = out("The private key, in OpenSSH's format.", wire="private_key", secret=True)


class _KeyPair(Kind, resource=KeyPair):
    marked = False

    def find(self) -> list[Json]:
        return []

    def create(self) -> Json:
        self.op.mark = self.op.mark.as_adopted()  # There is nothing outside the state to delete.
        key = Ed25519PrivateKey.generate()
        return {
            "id": "generated",
            "public_key": key.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode(),
            "private_key": key.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption()).decode(),
        }

    def get(self, id_: str) -> Json:
        return {"id": id_, "public_key": self.had["public_key"], "private_key": self.had["private_key"]}
