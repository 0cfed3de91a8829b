"""Auth configs. Each is listed under `/v3/authconfigs`, but is written only at its own `links.self`."""

from __future__ import annotations

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.auth_providers import AUTH_PROVIDERS, DIRECTORY_SECRETS
from rancher_sim.rancher2.errors import ApiError, bad_body, missing, server_error
from rancher_sim.rancher2.norman.clusters import GLOBAL_DATA
from rancher_sim.rancher2.norman.fields import PASSWORD, Field
from rancher_sim.rancher2.norman.resource import NAME, Actions, Resource
from rancher_sim.rancher2.objects import annotate, clone, name_of, new_object
from rancher_sim.web import Json, Response

CLEANUP = "management.cattle.io/auth-provider-cleanup"
_STORED_ENVELOPE = ("apiVersion", "kind", "metadata", "type")
_SHOWN_ENVELOPE = ("id", "baseType", "uuid", "created", "createdTS", "creatorId", "links", "actions")
_GROUP_SEARCH = "openLdapConfig"
"""The directory config that some SAML providers embed."""
_MIGRATED = {"okta": "OktaPasswordMigrated", "shibboleth": "SecretsMigrated"}


class AuthConfig(Resource):
    type, kind, base_type = "authConfig", kinds.AUTH_CONFIG, "authConfig"
    collection_methods, resource_methods = ("GET",), ("GET", "PUT")
    fields = (
        NAME,
        Field("enabled", type=bool, default=False),
        Field("accessMode"),
        Field("allowedPrincipalIds", type=list),
    )

    def includes(self, obj: Json) -> bool:
        return self.type in (self.base_type, obj["type"])

    def prepare(self, obj: Json, body: Json, old: Json | None) -> None:
        if "type" not in body or self.type == self.base_type:
            raise server_error("invalid data for auth store update")
        if obj.get("accessMode") not in (None, "unrestricted", "restricted", "required"):
            raise ApiError(422, "InvalidOption", field="accessMode")
        self._take_provider_fields(obj, body)
        if obj.get("enabled"):
            annotate(obj, {CLEANUP: "unlocked"})
        elif old and old.get("enabled"):
            self._clean_up(obj)

    def update(self, object_id: str, body: Json) -> Json:
        shown = super().update(object_id, body)
        if object_id in _MIGRATED:
            self.store.apply(self.kind, self.load(object_id), self._migrate)
        return shown

    def present(self, obj: Json, shown: Json) -> None:
        provider = AUTH_PROVIDERS[name_of(obj)]
        own = {key: value for key, value in obj.items() if key not in (*_STORED_ENVELOPE, *provider.secrets)}
        if embedded := own.get(_GROUP_SEARCH):
            own[_GROUP_SEARCH] = {key: value for key, value in embedded.items() if key not in DIRECTORY_SECRETS}
        url = f"{self.call.request.base_url}/v3/{provider.type}s/{provider.id}"
        shown.update(provider.defaults | own, type=provider.type, links={"self": url, "update": url})
        if actions := self._own_actions(obj):
            shown["actions"] = {name: f"{url}?action={name}" for name in actions}

    def actions(self, obj: Json) -> Actions:
        return {} if self.type == self.base_type else self._own_actions(obj)

    def _own_actions(self, obj: Json) -> Actions:
        actions: Actions = {}
        if obj.get("enabled") and name_of(obj) != "local":
            actions["disable"] = lambda body: self._apply(obj, {"enabled": False})
        if key := AUTH_PROVIDERS[name_of(obj)].directory_input:
            actions["testAndApply"] = lambda body: self._test_and_apply(obj, key, body)
        return actions

    def _test_and_apply(self, obj: Json, key: str, body: Json) -> Response:
        """No directory is contacted: any server and any test user will do."""
        config = body.get(key) or {}
        if not body.get("password"):
            raise missing("password")
        if not config.get("servers"):
            raise bad_body("must supply a server")
        # Active Directory takes the switch from beside the config, the other directories from within it.
        enabled = body.get("enabled") if name_of(obj) == "activedirectory" else config.get("enabled")
        return self._apply(obj, config | {"enabled": bool(enabled)})

    def _apply(self, obj: Json, config: Json) -> Response:
        SUBTYPES[obj["type"]](self.call).update(name_of(obj), config | {"type": obj["type"]})
        return Response()

    def _take_provider_fields(self, obj: Json, body: Json) -> None:
        skipped = (*_STORED_ENVELOPE, *_SHOWN_ENVELOPE, "labels", "annotations", *(each.name for each in self.fields))
        for key, value in clone(body).items():
            if key in AUTH_PROVIDERS[name_of(obj)].secrets:
                obj[key] = self._keep_secret(obj, key, value)
            elif key in skipped:
                continue
            elif value in (None, ""):
                obj.pop(key, None)
            elif key == _GROUP_SEARCH:
                kept = {each: self._keep_secret(obj, each, value[each]) for each in DIRECTORY_SECRETS if each in value}
                obj[key] = obj.get(key, {}) | value | kept
            else:
                obj[key] = value

    def _keep_secret(self, obj: Json, field: str, given: object) -> str:
        """What the config holds in its place. A blank leaves the old secret, with nothing pointing at it."""
        if not (value := str(given or "").strip()):
            return ""
        name = f"{obj['type']}-{field}".lower()
        self.store.discard(kinds.SECRET, [self.store.find(kinds.SECRET, name, GLOBAL_DATA)])
        self.store.create(kinds.SECRET, new_object(name, GLOBAL_DATA, stringData={field.lower(): value}))
        return f"{GLOBAL_DATA}:{name}"

    def _migrate(self, obj: Json) -> None:
        """Once for each enabling. It takes what the config holds for the password, though that is a secret's name."""
        if not obj.get("enabled"):
            obj.pop("status", None)
        elif "status" not in obj:
            for field in DIRECTORY_SECRETS:
                self._keep_secret(obj, field, obj.get(_GROUP_SEARCH, {}).get(field))
            obj["status"] = {"conditions": [{"type": _MIGRATED[name_of(obj)], "status": "True"}]}

    def _clean_up(self, obj: Json) -> None:
        """Disabling a provider resets its config and removes whoever it brought in."""
        prefix = f"{name_of(obj)}_"
        for key in obj.keys() - {*_STORED_ENVELOPE, "enabled"}:
            del obj[key]
        annotate(obj, {CLEANUP: "rancher-locked"})
        secrets = self.store.select(kinds.SECRET, GLOBAL_DATA)
        self.store.discard(
            kinds.SECRET, [each for each in secrets if name_of(each).startswith(f"{obj['type'].lower()}-")]
        )
        for kind in (*kinds.BINDINGS, kinds.USER):
            self.store.discard(kind, [each for each in self.store.select(kind) if _came_from(prefix, each)])


def _came_from(prefix: str, obj: Json) -> bool:
    principals = (obj.get("userPrincipalName"), obj.get("groupPrincipalName"), *obj.get("principalIds", ()))
    return not obj.get("username") and any(principal and principal.startswith(prefix) for principal in principals)


SUBTYPES: dict[str, type[AuthConfig]] = {
    provider.type: type(
        provider.type,
        (AuthConfig,),
        {"type": provider.type, "hidden_fields": dict.fromkeys(provider.secrets, PASSWORD)},
    )
    for provider in AUTH_PROVIDERS.values()
}
