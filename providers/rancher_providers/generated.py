"""A random password that lives in Pulumi state, so that it is saved before any server is given it."""

import hashlib
import secrets
import string

import pulumi

from .lifecycle.values import GeneratedKind
from .schema.trees import Json
from .sdk.fields import Out, out
from .sdk.resource import StateOnly

LENGTH = 32
_ALPHABET = string.ascii_letters + string.digits  # Safe to paste anywhere.


class GeneratedPassword(StateOnly, token="local:GeneratedPassword"):
    """A random password, made once."""

    value: Out[str] = out("The password.", wire="value", secret=True)


class _GeneratedPassword(GeneratedKind, resource=GeneratedPassword):
    def obtain(self) -> Json:
        return {"value": "".join(secrets.choice(_ALPHABET) for _ in range(LENGTH))}


def lineage_from(generated: pulumi.Output[str]) -> pulumi.Output[str]:
    """Text that a namesake stack does not share. It says nothing about so long a password, so it is not secret."""
    return pulumi.Output.unsecret(generated.apply(lambda text: hashlib.sha256(text.encode()).hexdigest()[:16]))
