"""A random password that lives in Pulumi state, so that it is saved before any server is given it."""

import secrets
import string

from .lifecycle.values import GeneratedKind
from .schema.trees import Json
from .sdk.fields import Out, out
from .sdk.resource import StateOnly

_LENGTH = 32
_ALPHABET = string.ascii_letters + string.digits  # Safe to paste anywhere.


class GeneratedPassword(StateOnly, token="local:GeneratedPassword"):
    """A random password, made once."""

    value: Out[str] = out("The password.", wire="value", secret=True)


class _GeneratedPassword(GeneratedKind, resource=GeneratedPassword):
    def obtain(self) -> Json:
        return {"value": "".join(secrets.choice(_ALPHABET) for _ in range(_LENGTH))}
