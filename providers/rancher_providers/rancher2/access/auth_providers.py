"""What each sign-in provider takes, after Rancher's `authn_types.go`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ...errors import InputError, listing, suggestion
from ...schema.addresses import Trimmed
from ...schema.formats import FLAG, Format, Invalid, ListOf, Record, Scalar, Whole
from ...schema.key_pairs import CHAIN, TlsKey, algorithm
from ...schema.trees import Json, is_empty

GROUP_SEARCH = "openLdapConfig"
"""Where Okta and Shibboleth keep the settings of the directory that they search."""


@dataclass(frozen=True)
class Keys:
    """The keys of one mapping. Rancher shows its defaults on a read but never stores them, so we send them."""

    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    defaults: Json = field(default_factory=dict)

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


_LOGOUT = ("logout_all_enabled", "logout_all_forced")
_DIRECTORY_PASSWORD = Keys(("service_account_password",))
_DIRECTORY_OPTIONS = (
    "certificate",
    "user_search_filter",
    "user_login_filter",
    "group_search_base",
    "group_search_filter",
)
_DIRECTORY_DEFAULTS = {
    "port": 389,
    "tls": False,
    "starttls": False,
    "connection_timeout": 5000,
    "group_member_mapping_attribute": "member",
    "nested_group_membership_enabled": False,
}

LDAP = Keys(
    ("servers", "service_account_distinguished_name", "user_search_base"),
    (*_DIRECTORY_OPTIONS, "user_enabled_attribute", "user_disabled_bit_mask", "search_using_service_account"),
    {
        **_DIRECTORY_DEFAULTS,
        "user_search_attribute": "uid|sn|givenName",
        "user_login_attribute": "uid",
        "user_object_class": "inetOrgPerson",
        "user_name_attribute": "cn",
        "user_member_attribute": "memberOf",
        "group_search_attribute": "cn",
        "group_object_class": "groupOfNames",
        "group_name_attribute": "cn",
        "group_dn_attribute": "entryDN",
        "group_member_user_attribute": "entryDN",
    },
)
_ACTIVE_DIRECTORY = Keys(
    ("servers", "service_account_username", "user_search_base"),
    (*_DIRECTORY_OPTIONS, "default_login_domain"),
    {
        **_DIRECTORY_DEFAULTS,
        "user_disabled_bit_mask": 2,
        "user_search_attribute": "sAMAccountName|sn|givenName",
        "user_login_attribute": "sAMAccountName",
        "user_object_class": "person",
        "user_name_attribute": "name",
        "user_enabled_attribute": "userAccountControl",
        "group_search_attribute": "sAMAccountName",
        "group_object_class": "group",
        "group_name_attribute": "name",
        "group_dn_attribute": "distinguishedName",
        "group_member_user_attribute": "distinguishedName",
    },
)
_GITHUB = Keys(("client_id",), defaults={"hostname": "github.com", "tls": True})
_GITHUB_APP = replace(_GITHUB, required=("client_id", "app_id"), optional=("installation_id",))
_AZURE = Keys(
    ("tenant_id", "application_id", "rancher_url", "graph_endpoint", "token_endpoint", "auth_endpoint"),
    ("device_auth_endpoint", "group_membership_filter", "end_session_endpoint", *_LOGOUT),
    {"endpoint": "https://login.microsoftonline.com/"},
)
_OIDC = AuthProvider(
    Keys(
        ("client_id", "issuer", "rancher_url"),
        (
            *("auth_endpoint", "token_endpoint", "user_info_endpoint", "jwks_url", "end_session_endpoint"),
            *("scope", "acr_value", "groups_claim", "name_claim", "email_claim", "pkce_method", "certificate"),
            *("rancher_api_host", "group_search_enabled", "client_authenticated_search", *_LOGOUT),
        ),
    ),
    Keys(("client_secret",), ("private_key",)),
)
_SAML = AuthProvider(
    Keys(
        (
            *("idp_metadata_content", "sp_cert", "rancher_api_host"),
            *("uid_field", "user_name_field", "display_name_field", "groups_field"),
        ),
        ("entity_id", *_LOGOUT),
    ),
    Keys(("sp_key",)),
)
_SAML_WITH_LDAP = replace(_SAML, secrets=Keys(("sp_key",), _DIRECTORY_PASSWORD.required), searches_ldap=True)

PROVIDERS = {
    "github": AuthProvider(_GITHUB, Keys(("client_secret",))),
    "githubapp": AuthProvider(_GITHUB_APP, Keys(("client_secret", "private_key"))),
    "cognito": _OIDC,
    "genericoidc": _OIDC,
    "keycloakoidc": _OIDC,
    "azuread": AuthProvider(_AZURE, Keys(("application_secret",))),
    "openldap": AuthProvider(LDAP, _DIRECTORY_PASSWORD),
    "freeipa": AuthProvider(LDAP, _DIRECTORY_PASSWORD),
    "activedirectory": AuthProvider(_ACTIVE_DIRECTORY, _DIRECTORY_PASSWORD),
    "adfs": _SAML,
    "keycloak": _SAML,
    "ping": _SAML,
    "okta": _SAML_WITH_LDAP,
    "shibboleth": _SAML_WITH_LDAP,
}


class _Text(Trimmed, Scalar):
    """Rancher trims what it stores, and a client id may be all digits."""


class _OptionalKey(TlsKey):
    def parse(self, value: Any) -> str:
        return super().parse(value) if value != "" else ""


class _SamlKey(TlsKey):
    def parse(self, value: Any) -> str:
        if algorithm(key := super().parse(value)) != "RSA":
            raise Invalid("must be an RSA key, the only kind that Rancher signs SAML requests with.")
        return key


_FLAGS = (
    *("tls", "starttls", "nested_group_membership_enabled", "search_using_service_account"),
    *("group_search_enabled", "client_authenticated_search", *_LOGOUT),
)
_FORMATS: Mapping[str, Format] = {
    **dict.fromkeys(_FLAGS, FLAG),
    "servers": ListOf(Trimmed(r"[^\s/]+", "a host name alone; `port` and `tls` are settings of their own")),
    "certificate": CHAIN,
    "private_key": _OptionalKey(),
    "sp_cert": CHAIN,
    "sp_key": _SamlKey(),
    **dict.fromkeys(("app_id", "installation_id"), _Text(r"[0-9]*", "the number that GitHub gave it")),
    "port": Whole(1),
    "connection_timeout": Whole(1, "milliseconds"),
    "user_disabled_bit_mask": Whole(),
}


class _AnyProviders(Record):
    """Every provider's keys. Unknown ones pass, to be refused by `Keys.check`, which knows the provider."""

    def __init__(self, keys: Iterable[Keys]) -> None:
        members = {key: _FORMATS.get(key, _Text()) for each in keys for key in each.all}
        super().__init__(members, wire={"group_dn_attribute": "groupDNAttribute", "entity_id": "entityID"})
        self.describes = "mapping"

    def member(self, key: str) -> Format:
        return self.members.get(key, Format())

    def is_shared(self, value: object) -> bool:
        return True

    def parse_key(self, key: str) -> str:
        return next((name for name, wire in self.wire.items() if wire == key), key)


SETTINGS = _AnyProviders(provider.settings for provider in PROVIDERS.values())
SECRETS = _AnyProviders(provider.secrets for provider in PROVIDERS.values())
