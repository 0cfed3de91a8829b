"""Clients of Rancher's own OIDC provider, and the secrets that it makes for them."""

from __future__ import annotations

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.objects import annotate, annotations_of, encode, name_of, new_object, random_suffix, section
from rancher_sim.web import Json

OIDC_FEATURE = "oidc-provider"
_NAMESPACE = "cattle-oidc-client-secrets"
_ANOTHER_SECRET = "cattle.io/oidc-client-secret-create"
_LIFETIMES = {"tokenExpirationSeconds": 3600, "refreshTokenExpirationSeconds": 86400}


class OidcClients(Controller):
    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        for key, default in _LIFETIMES.items():
            if section(obj, "spec").setdefault(key, default) < 1:
                raise self.invalid(obj, f"spec.{key}: Invalid value: should be greater than or equal to 1")

    def settle(self, obj: Json) -> None:
        if not self.world.feature(OIDC_FEATURE):
            return
        status = section(obj, "status")
        if "clientID" not in status:
            status["clientID"] = f"client-{random_suffix(10)}"
            secret = new_object(status["clientID"], _NAMESPACE)
            owner = {"apiVersion": obj["apiVersion"], "kind": obj["kind"], "uid": obj["metadata"]["uid"]}
            secret["metadata"]["ownerReferences"] = [owner | {"name": name_of(obj)}]
            self.store.ensure(kinds.NAMESPACE, new_object(_NAMESPACE))
            self.store.create(kinds.SECRET, secret)
            self._add_secret(status)
        if annotations_of(obj).pop(_ANOTHER_SECRET, None):
            self._add_secret(status)

    def finalize(self, obj: Json) -> bool:
        client_id = obj.get("status", {}).get("clientID", "")
        self.store.discard(kinds.SECRET, [self.store.find(kinds.SECRET, client_id, _NAMESPACE)])
        return True

    def _add_secret(self, status: Json) -> None:
        listed, value, now = section(status, "clientSecrets"), random_suffix(56), str(int(self.world.clock.now()))
        key = f"client-secret-{len(listed) + 1}"
        listed[key] = {"createdAt": now, "lastFiveCharacters": value[-5:]}
        with self.store.editing(kinds.SECRET, new_object(status["clientID"], _NAMESPACE)) as secret:
            section(secret, "data")[key] = encode(value)
            annotate(secret, {f"cattle.io/oidc-client-secret-created-at_{key}": now})
