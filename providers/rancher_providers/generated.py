"""A random password that lives in Pulumi state, so that it is saved before any server is given it."""

import hashlib
import secrets
import string
from typing import Any

import pulumi

from .lifecycle.values import GeneratedKind
from .schema.formats import TEXT
from .schema.trees import Json
from .sdk.fields import Out
from .sdk.mocked import is_mocked
from .sdk.resource import StateOnly

LENGTH = 32
_ALPHABET = string.ascii_letters + string.digits  # Safe to paste anywhere.
IN_UNIT_TESTS = "a-password-for-unit-tests"


class _Password(Out[str]):
    """Components compute with it, so in a unit test it is there even if the mocks leave it out."""

    def __get__(self, resource: object, owner: type) -> Any:
        value = super().__get__(resource, owner)
        return value if resource is None or not is_mocked() else value.apply(lambda text: text or IN_UNIT_TESTS)


class GeneratedPassword(StateOnly, token="local:GeneratedPassword"):
    """A random password, made once."""

    value: Out[str] = _Password(TEXT, "The password.", secret=True, wire="value")


class _GeneratedPassword(GeneratedKind, resource=GeneratedPassword):
    def obtain(self) -> Json:
        return {"value": "".join(secrets.choice(_ALPHABET) for _ in range(LENGTH))}


def lineage_from(generated: pulumi.Output[str]) -> pulumi.Output[str]:
    """Text that a namesake stack does not share. It says nothing about so long a password, so it is not secret."""
    return pulumi.Output.unsecret(generated.apply(lambda text: hashlib.sha256(text.encode()).hexdigest()[:16]))
