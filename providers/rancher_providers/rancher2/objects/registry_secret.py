"""Image pull secrets."""

import json
from typing import Annotated, Required, TypedDict

from pulumi import Input

from ...errors import InputError
from ...lifecycle.edits import changed_outside
from ...lifecycle.kind import Kind
from ...schema.addresses import Trimmed
from ...schema.formats import MapOf
from ...schema.trees import Json, dig, patched
from ...schema.typed_dicts import record_of
from ...sdk.fields import Maybe, NestedMap, arg
from ..api.exact import ExactRecord
from ..api.formats import BASE64
from ..api.kept_secrets import kept_secret
from .secret import ScopedSecret
from .typed_secret import NamespacedTypedSecret, ProjectTypedSecret

_KEY = ".dockerconfigjson"


class RegistryLogin(TypedDict, total=False):
    """An account at an image registry."""

    username: Required[Annotated[Input[str], Trimmed()]]
    """The account's name."""
    password: Required[Annotated[Input[str], Trimmed()]]
    """Its password or access token."""
    email: Annotated[Maybe[str], Trimmed()]
    """Its email address, which few registries ask for."""


_LOGIN = record_of(RegistryLogin, ExactRecord)
# Stored as one JSON text, so it is wholly ours: a registry added by hand is drift.
_REGISTRIES = MapOf(_LOGIN, Trimmed(r"[^\s@]+", "a registry's address, such as `ghcr.io`"), partial=False)


class RegistrySecret(ScopedSecret, token="rancher:RegistrySecret"):
    """Credentials for pulling images, project-wide or in one namespace."""

    registries: NestedMap[RegistryLogin] = arg(_REGISTRIES, "A login for each registry's address.", secret=True)

    @classmethod
    def validate(cls, args: Json) -> None:
        super().validate(args)
        if "registries" not in args:
            raise InputError(
                '`registries` is empty; give one, as in `{"ghcr.io": {"username": ..., "password": ...}}`.'
            )


class _NamespacedRegistrySecret(NamespacedTypedSecret, resource=RegistrySecret):
    secret_type, content_names = "kubernetes.io/dockerconfigjson", {"registries"}

    @classmethod
    def variant(cls, args: Json) -> type[Kind]:
        return cls if args.get("namespace") else _ProjectRegistrySecret

    def data(self, args: Json, current: dict[str, str]) -> dict[str, str]:
        config, before = json.loads(current.get(_KEY) or "{}"), self.from_data(current)["registries"]
        auths = {
            address: config["auths"][address] if login == before.get(address) else _with_auth(login)
            for address, login in args["registries"].items()
        }
        return {_KEY: json.dumps(config | {"auths": auths})}

    def from_data(self, data: dict[str, str]) -> Json:
        return {"registries": _REGISTRIES.from_wire(json.loads(data.get(_KEY) or "{}").get("auths") or {})}


def _with_auth(login: Json) -> Json:
    return login | {"auth": BASE64.to_wire(f"{login.get('username')}:{login.get('password')}")}


class _ProjectRegistrySecret(ProjectTypedSecret):
    resource = RegistrySecret
    collection, norman_type, content_names = "dockercredentials", "dockerCredential", {"registries"}

    def content(self, args: Json) -> Json:
        if args["registries"] != self.declared["registries"]:  # We lack the passwords that go with that change.
            raise changed_outside("registries")
        return {"registries": args["registries"]}

    def observe(self, live: Json) -> Json:
        """Rancher never returns a password, so `registries` is write-only until the rest of it differs."""
        shown = _without_passwords(live)
        if self.op.only_reads:
            return super().observe(live) | {"registries": shown}
        if shown in (_without_passwords(self.stored), _without_passwords(self.declared)):
            return super().observe(live)
        known = {address: {"password": dig(self.stored, "registries", address, "password")} for address in shown}
        return super().observe(live) | {"registries": _REGISTRIES.from_wire(patched(shown, known))}

    def concealed(self, live: Json) -> Json:
        kept = kept_secret(self.api, live["id"])
        return _NamespacedRegistrySecret(self.op).from_data(kept) if kept else {}


def _without_passwords(args: Json) -> Json:
    logins = args.get("registries") or {}
    return _REGISTRIES.from_wire({address: login | {"password": None} for address, login in logins.items()})
