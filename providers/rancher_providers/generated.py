"""A random password that lives in Pulumi state, so that it is saved before any server is given it."""

import secrets
import string

from .core.fields import Int, Out, arg, out
from .core.formats import SECONDS
from .core.kind import Kind
from .core.resource import Resource
from .core.trees import Json

_LENGTH = 32
_ALPHABET = string.ascii_letters + string.digits  # Safe to paste anywhere.


class GeneratedPassword(Resource, token="local:GeneratedPassword"):
    """A random password, made once."""

    timeout: Int = arg(SECONDS, "Unused.", default=300, diff=False)
    value: Out[str] = out("The password.", wire="value", secret=True)


class _GeneratedPassword(Kind, resource=GeneratedPassword):
    marked = False

    def find(self) -> list[Json]:
        return []

    def create(self) -> Json:
        self.op.mark = self.op.mark.as_adopted()  # There is nothing outside the state to delete.
        return {"id": "generated", "value": "".join(secrets.choice(_ALPHABET) for _ in range(_LENGTH))}

    def get(self, id_: str) -> Json:
        return {"id": id_, "value": self.had["value"]}
