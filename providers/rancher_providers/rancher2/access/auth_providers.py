"""Which settings and secrets each sign-in provider takes."""

from dataclasses import dataclass, field, replace
from typing import Self

from ...errors import InputError, listing, suggestion
from ...schema.formats import Format, Record
from ...schema.trees import Json, is_empty
from ...schema.typed_dicts import defaults_of, keys_of, keys_with, record_of
from . import auth_settings as declared

GROUP_SEARCH = "openLdapConfig"
"""Where Okta and Shibboleth keep the settings of the directory that they search."""


@dataclass(frozen=True)
class Keys:
    """The keys of one mapping. Rancher shows its defaults on a read but never stores them, so we send them."""

    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    defaults: Json = field(default_factory=dict)

    @classmethod
    def of(cls, settings: type) -> Self:
        required, defaults = keys_with(settings, declared.NEEDED), defaults_of(settings)
        return cls(required, tuple(key for key in keys_of(settings) if key not in (*required, *defaults)), defaults)

    @property
    def all(self) -> tuple[str, ...]:
        return (*self.required, *self.optional, *self.defaults)

    def check(self, argument: str, given: Json, *, complete: bool) -> None:
        for key in given:
            if key in self.all:
                continue
            if SECRETS.parse_key(key) in SECRETS.members and argument != "secrets":
                raise InputError(f"`{argument}` holds {key!r}; move it to `secrets`, which is encrypted.")
            raise InputError(
                f"`{argument}` has the key {key!r}, which this provider lacks; {suggestion(key, self.all)}"
            )
        if complete and (missing := [key for key in self.required if is_empty(given.get(key))]):
            raise InputError(f"`{argument}` needs {listing(map(repr, missing))} for this provider.")


@dataclass(frozen=True)
class AuthProvider:
    settings: Keys
    secrets: Keys
    searches_ldap: bool = False


_DIRECTORY_PASSWORD = Keys(("service_account_password",))

LDAP = Keys.of(declared.LdapSettings)
_OIDC = AuthProvider(Keys.of(declared.OidcSettings), Keys(("client_secret",), ("private_key",)))
_SAML = AuthProvider(Keys.of(declared.SamlSettings), Keys(("sp_key",)))
_SAML_WITH_LDAP = replace(_SAML, secrets=Keys(("sp_key",), _DIRECTORY_PASSWORD.required), searches_ldap=True)

PROVIDERS = {
    "github": AuthProvider(Keys.of(declared.GithubSettings), Keys(("client_secret",))),
    "githubapp": AuthProvider(Keys.of(declared.GithubAppSettings), Keys(("client_secret", "private_key"))),
    "cognito": _OIDC,
    "genericoidc": _OIDC,
    "keycloakoidc": _OIDC,
    "azuread": AuthProvider(Keys.of(declared.AzureAdSettings), Keys(("application_secret",))),
    "openldap": AuthProvider(LDAP, _DIRECTORY_PASSWORD),
    "freeipa": AuthProvider(LDAP, _DIRECTORY_PASSWORD),
    "activedirectory": AuthProvider(Keys.of(declared.ActiveDirectorySettings), _DIRECTORY_PASSWORD),
    "adfs": _SAML,
    "keycloak": _SAML,
    "ping": _SAML,
    "okta": _SAML_WITH_LDAP,
    "shibboleth": _SAML_WITH_LDAP,
}


class _AnyProviders(Record):
    """Unknown keys pass, to be refused by `Keys.check`, which knows the provider."""

    def member(self, key: str) -> Format:
        return self.members.get(key, Format())

    def is_shared(self, value: object) -> bool:
        return True

    def parse_key(self, key: str) -> str:
        return next((name for name, wire in self.wire.items() if wire == key), key)


SETTINGS = record_of(declared.EverySetting, _AnyProviders)
GROUP_SEARCH_SETTINGS = record_of(declared.LdapSettings, _AnyProviders)
SECRETS = record_of(declared.AuthSecrets, _AnyProviders)
