"""Sign-in through an external provider."""

import pulumi

from ...client.http import local_part
from ...errors import InputError, NotYet, listing
from ...lifecycle.edits import Edit
from ...lifecycle.waiting import Grace
from ...schema.fields import RESOURCE_NAME, UNKNOWN
from ...schema.formats import Choice, ListOf
from ...schema.key_pairs import algorithm
from ...schema.trees import Json, dig, merge_patch, patched
from ...sdk.fields import Arg, Nested, Str, StrList, arg
from ..api.norman import NormanObject, condition
from ..api.singleton import NormanSingletonKind
from .auth_providers import GROUP_SEARCH, GROUP_SEARCH_SETTINGS, LDAP, PROVIDERS, SECRETS, SETTINGS, Keys
from .auth_secrets import stored_secrets
from .auth_settings import AuthSecrets, AuthSettings, LdapSettings
from .role_binding import PRINCIPAL_ID

_CLEANUP = "management.cattle.io/auth-provider-cleanup"
_LDAP_PASSWORD = "service_account_password"
_MIGRATED = {"okta": "OktaPasswordMigrated", "shibboleth": "SecretsMigrated"}
_MIGRATION_SECONDS = 15


class AuthConfig(NormanObject, token="rancher:AuthConfig"):
    """Enables a sign-in provider. Destroy disables it, which removes its users, so it is protected by default."""

    default_options = pulumi.ResourceOptions(protect=True)

    name: Str = arg(Choice(*PROVIDERS), "The provider.", default=RESOURCE_NAME, delete_first=True)
    settings: Nested[AuthSettings] = arg(SETTINGS, "The provider's settings, such as `client_id`.", default=None)
    secrets: Arg[AuthSecrets, dict[str, str]] = arg(
        SECRETS, "Its secret settings, such as `client_secret`.", default=None, secret=True
    )
    group_search: Nested[LdapSettings] = arg(
        GROUP_SEARCH_SETTINGS,
        "For Okta and Shibboleth, the OpenLDAP settings to search groups with.",
        default=None,
        wire=GROUP_SEARCH,
    )
    access_mode: Str = arg(
        Choice("unrestricted", "restricted", "required"),
        "Who may sign in: anyone; members and allowed principals (at first, if left out); or only the latter.",
        default=None,
        wire="accessMode",
        sticky=True,
    )
    allowed_principal_ids: StrList = arg(
        ListOf(PRINCIPAL_ID, ordered=False),
        "Users and groups who may sign in.",
        default=None,
        wire="allowedPrincipalIds",
    )

    @classmethod
    def validate(cls, args: Json) -> None:
        _check(args, complete=not args.get("adopt"))


def _check(args: Json, *, complete: bool) -> None:
    """An adopted provider already has its settings, so they need not be `complete`."""
    if args["name"] is UNKNOWN:
        return
    provider = PROVIDERS[args["name"]]
    expected = {"settings": provider.settings, "secrets": provider.secrets}
    if args.get("group_search"):
        if not provider.searches_ldap:
            raise InputError("`group_search` is for `okta` and `shibboleth` only; leave it out.")
        expected |= {"group_search": LDAP, "secrets": Keys(provider.secrets.all)}
    elif provider.searches_ldap and dig(args, "secrets", _LDAP_PASSWORD):
        raise InputError(f"the secret {_LDAP_PASSWORD!r} goes with `group_search`; give both.")
    for argument, keys in expected.items():
        if args.get(argument) is not UNKNOWN:
            keys.check(argument, args.get(argument) or {}, complete=complete)
    app_key = dig(args, "secrets", "private_key") if args["name"] == "githubapp" else None
    if app_key and app_key is not UNKNOWN and algorithm(app_key) != "RSA":
        raise InputError("the secret 'private_key' must be the RSA key that GitHub made for the app.")


class _AuthConfig(NormanSingletonKind, resource=AuthConfig):
    """Directories too are enabled with a PUT.

    Their `testAndApply` action would make the test account a second identity of the calling administrator, and leave
    a login token behind.
    """

    collection = "authconfigs"
    _has_enabled = False

    def is_set(self, live: Json) -> bool:
        return bool(live.get("enabled") or self.removing(live))

    def prove(self) -> None:
        _check(self.declared, complete=True)
        if not self.read():
            known = listing(each["id"] for each in self.api.list(self.url()))
            raise InputError(f'This Rancher has no provider "{self.declared["name"]}"; it has: {known}.')

    def set(self, live: Json | None) -> Json:
        self.prove()
        assert live
        if others := [
            each["id"] for each in self.api.list(self.url()) if each.get("enabled") and each["id"] != "local"
        ]:
            self.op.waiter.warn(f"Already enabled: {listing(others)}. Rancher's UI expects one provider at a time.")
        enabling = {"enabled": True, "accessMode": "restricted", "allowedPrincipalIds": []}
        fields = self._provider_fields(live, {}, self.declared)
        self._has_enabled = True
        return self.put(live, enabling | self.marked_body() | fields)

    def finish_create(self, live: Json) -> Json:
        """Once it is enabled, Rancher "migrates" the password of a group search: it saves the secret's name over it."""
        if not (self._has_enabled and self.declared.get("group_search")):
            return live
        migration = Grace(self.op.waiter, _MIGRATION_SECONDS)

        def write_again() -> Json:
            current = self.read() or live
            migrated = condition(dig(current, "status", "conditions"), _MIGRATED[live["id"]])
            if migrated.get("status") != "True" and not migration.over():
                raise NotYet("Rancher to take up the group search")
            return self.put(current, {GROUP_SEARCH: self._provider_fields(current, {}, self.declared)[GROUP_SEARCH]})

        return self.op.waiter.until(write_again)

    def update(self, live: Json, edit: Edit) -> Json:
        patch = {key: value for key, value in edit.patch().items() if key != GROUP_SEARCH}
        return self.put(live, patch | self._provider_fields(live, edit.before, edit.after))

    def reset(self, live: Json) -> None:
        self.api.request("POST", local_part(live["actions"]["disable"]))

    def removing(self, live: Json) -> str | None:
        cleaning = not live.get("enabled") and dig(live, "annotations", _CLEANUP) == "unlocked"
        return "Rancher is removing the provider's users" if cleaning else None

    def clean_up(self) -> None:
        """Left behind, the mark would let a later run take a provider that someone else has enabled since."""
        live = self.read()
        if live and not live.get("enabled") and self.mark_of(live) == self.op.mark:
            self.put(live, self.metadata_removal())

    def put(self, live: Json, patch: Json) -> Json:
        """Only the object's own link takes the provider's fields."""
        annotations = patched(live.get("annotations"), patch.get("annotations", {}))
        body = patch | {"type": live["type"], "annotations": annotations}
        if "labels" in patch:
            body["labels"] = patched(live.get("labels"), patch["labels"])
        return self.api.json("PUT", local_part(live["links"]["self"]), body)

    def observe(self, live: Json) -> Json:
        observed = super().observe(live) | {"name": live["id"], "settings": SETTINGS.from_wire(live)}
        secrets = stored_secrets(self.api, live["id"]) if self.ours.get("secrets") else None
        return observed if secrets is None else observed | {"secrets": secrets}

    def _provider_fields(self, live: Json, before: Json, after: Json) -> Json:
        provider = PROVIDERS[self.declared["name"]]
        settings, search, secrets = (
            merge_patch(before.get(name, {}), after.get(name, {})) for name in ("settings", "group_search", "secrets")
        )
        secrets = {key: value or "" for key, value in secrets.items() if value or key not in provider.secrets.required}
        fields = _filled_out(settings, provider.settings, live)
        if provider.searches_ldap:
            password = {_LDAP_PASSWORD: value} if (value := secrets.pop(_LDAP_PASSWORD, None)) else {}
            if self.declared.get("group_search") and (search or password):
                shown = live.get(GROUP_SEARCH) or {}
                fields[GROUP_SEARCH] = shown | _filled_out(search, LDAP, shown) | SECRETS.to_wire(password)
            elif search:
                fields[GROUP_SEARCH] = None
        return fields | SECRETS.to_wire(secrets)


def _filled_out(patch: Json, keys: Keys, live: Json) -> Json:
    """The changed keys over those that have defaults. A dropped key returns to its default, unless it is required."""
    shown = {key: value for key, value in SETTINGS.from_wire(live).items() if key in keys.defaults}
    dropped = {key: keys.defaults.get(key) for key in patch if key not in keys.required}
    return SETTINGS.to_wire(keys.defaults | shown | dropped | patched({}, patch))
