"""Image pull secrets."""

import json
from typing import Any

from ...errors import InputError
from ...lifecycle.kind import Kind
from ...schema.addresses import Trimmed
from ...schema.formats import Format, MapOf
from ...schema.trees import Json, dig
from ...sdk.fields import AnyMap, arg
from ..api.exact import ExactRecord
from ..api.formats import BASE64
from .secret import ScopedSecret
from .typed_secret import NamespacedTypedSecret, ProjectTypedSecret

_KEY = ".dockerconfigjson"
_LOGIN = ExactRecord(dict.fromkeys(("username", "password", "email"), Trimmed()), required=("username", "password"))


class _Registries(MapOf):
    """Stored as one JSON text, so it is wholly ours: a registry added by hand is drift."""

    def project(self, live: Any, declared: Any) -> Any:
        return Format.project(self, live, declared)


_REGISTRIES = _Registries(_LOGIN, Trimmed(r"[^\s@]+", "a registry's address, such as `ghcr.io`"))


class RegistrySecret(ScopedSecret, token="rancher:RegistrySecret"):
    """Credentials for pulling images, project-wide or in one namespace."""

    registries: AnyMap = arg(_REGISTRIES, "A login for each registry's address.", secret=True)

    @classmethod
    def validate(cls, args: Json) -> None:
        super().validate(args)
        if "registries" not in args:
            raise InputError(
                '`registries` is empty; give one, as in `{"ghcr.io": {"username": ..., "password": ...}}`.'
            )


class _NamespacedRegistrySecret(NamespacedTypedSecret, resource=RegistrySecret):
    secret_type = "kubernetes.io/dockerconfigjson"

    @classmethod
    def variant(cls, args: Json) -> type[Kind]:
        return cls if args.get("namespace") else _ProjectRegistrySecret

    def data(self) -> dict[str, str]:
        auths = {
            address: login | {"auth": BASE64.to_wire(f"{login['username']}:{login['password']}")}
            for address, login in self.declared["registries"].items()
        }
        return {_KEY: json.dumps({"auths": auths})}

    def from_data(self, data: dict[str, str]) -> Json:
        return {"registries": _REGISTRIES.from_wire(json.loads(data.get(_KEY) or "{}").get("auths") or {})}


class _ProjectRegistrySecret(ProjectTypedSecret):
    resource = RegistrySecret
    collection, norman_type = "dockercredentials", "dockerCredential"
    _passwords_sent = False

    def content(self) -> Json:
        self._passwords_sent = True
        return {"registries": self.declared["registries"]}

    def observe(self, live: Json) -> Json:
        """Rancher never returns a password, so the declared one stands in."""
        registries = {
            address: login | {"password": dig(self.declared["registries"], address, "password")}
            for address, login in (live.get("registries") or {}).items()
        }
        return super().observe(live) | {"registries": _REGISTRIES.from_wire(registries)}

    def broken(self, live: Json) -> bool:
        """A secret that this create takes over may hold other passwords."""
        return not self.stored and not self._passwords_sent
