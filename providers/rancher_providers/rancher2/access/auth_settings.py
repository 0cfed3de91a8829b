"""The keys of each sign-in provider, after Rancher's `authn_types.go`."""

from typing import Annotated, Any, TypeAlias, TypedDict

from ...schema.addresses import Trimmed
from ...schema.formats import Invalid, ListOf, Scalar, Whole
from ...schema.key_pairs import CHAIN, TlsKey, algorithm
from ...schema.typed_dicts import Default, Trait, Wire
from ...sdk.fields import Maybe, MaybeList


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


NEEDED = Trait("Required, unless the provider is adopted.")

_HOSTS = ListOf(Trimmed(r"[^\s/]+", "a host name alone; `port` and `tls` are settings of their own"))

_Setting: TypeAlias = Annotated[Maybe[str], _Text()]
_Needed: TypeAlias = Annotated[_Setting, NEEDED]
_GithubNumber: TypeAlias = Annotated[Maybe[int | str], _Text(r"[0-9]*", "the number that GitHub gave it")]


class GithubSettings(TypedDict, total=False):
    """For `github`: an OAuth app."""

    client_id: _Needed
    """The client id."""
    hostname: Annotated[_Setting, Default("github.com")]
    """The host of a GitHub Enterprise server."""
    tls: Annotated[Maybe[bool], Default(True)]
    """Connect over TLS."""


class GithubAppSettings(GithubSettings, total=False):
    """For `githubapp`: a GitHub App."""

    app_id: Annotated[_GithubNumber, NEEDED]
    """The app's id."""
    installation_id: _GithubNumber
    """Use only this installation of it."""


class _LogoutSettings(TypedDict, total=False):
    logout_all_enabled: Maybe[bool]
    """Offer to sign out of the identity provider along with Rancher."""
    logout_all_forced: Maybe[bool]
    """Always sign out of both."""


class AzureAdSettings(_LogoutSettings, total=False):
    """For `azuread`: Microsoft Entra ID."""

    tenant_id: _Needed
    """The directory's id."""
    application_id: _Needed
    """The id of Rancher's app registration."""
    rancher_url: _Needed
    """The address in Rancher that users are sent back to."""
    graph_endpoint: _Needed
    """The URL of Microsoft Graph."""
    token_endpoint: _Needed
    """The URL that issues tokens."""
    auth_endpoint: _Needed
    """The URL at which users sign in."""
    device_auth_endpoint: _Setting
    """The URL at which devices sign in."""
    group_membership_filter: _Setting
    """An OData filter on the groups that are read for a user."""
    end_session_endpoint: _Setting
    """The URL at which users sign out."""
    endpoint: Annotated[_Setting, Default("https://login.microsoftonline.com/")]
    """The sign-in service."""


class OidcSettings(_LogoutSettings, total=False):
    """For `genericoidc`, `keycloakoidc` and `cognito`."""

    client_id: _Needed
    """The client id."""
    issuer: _Needed
    """The issuer's URL, from which the endpoints are discovered."""
    rancher_url: _Needed
    """The address in Rancher that users are sent back to."""
    auth_endpoint: _Setting
    """The URL at which users sign in."""
    token_endpoint: _Setting
    """The URL that issues tokens."""
    user_info_endpoint: _Setting
    """The URL that describes a user."""
    jwks_url: _Setting
    """The URL of the issuer's signing keys."""
    end_session_endpoint: _Setting
    """The URL at which users sign out."""
    scope: _Setting
    """The scopes to ask for, with spaces between them."""
    acr_value: _Setting
    """The authentication context class that a sign-in must have."""
    groups_claim: _Setting
    """The claim that lists a user's groups."""
    name_claim: _Setting
    """The claim that holds a user's name."""
    email_claim: _Setting
    """The claim that holds a user's email address."""
    pkce_method: _Setting
    """The PKCE challenge method, such as `S256`."""
    certificate: Annotated[Maybe[str], CHAIN]
    """A certificate for connections to the provider, as PEM text."""
    rancher_api_host: _Setting
    """Rancher's URL."""
    group_search_enabled: Maybe[bool]
    """Let Rancher search the provider's groups."""
    client_authenticated_search: Maybe[bool]
    """Search as the client, not as the user who is signed in."""


class SamlSettings(_LogoutSettings, total=False):
    """For `adfs`, `keycloak`, `okta`, `ping` and `shibboleth`."""

    idp_metadata_content: _Needed
    """The identity provider's metadata, as XML text."""
    sp_cert: Annotated[Maybe[str], CHAIN, NEEDED]
    """The certificate of the secret `sp_key`, as PEM text."""
    rancher_api_host: _Needed
    """Rancher's URL."""
    uid_field: _Needed
    """The attribute that identifies a user."""
    user_name_field: _Needed
    """The attribute that holds a user's login name."""
    display_name_field: _Needed
    """The attribute that holds a user's display name."""
    groups_field: _Needed
    """The attribute that lists a user's groups."""
    entity_id: Annotated[_Setting, Wire("entityID")]
    """Rancher's entity id at the identity provider."""


class _DirectorySettings(TypedDict, total=False):
    servers: Annotated[MaybeList[str], _HOSTS, NEEDED]
    """The directory's host names."""
    port: Annotated[Maybe[int], Whole(1), Default(389)]
    """Their port."""
    tls: Annotated[Maybe[bool], Default(False)]
    """Connect over TLS."""
    starttls: Annotated[Maybe[bool], Default(False)]
    """Switch a plain connection to TLS."""
    certificate: Annotated[Maybe[str], CHAIN]
    """The servers' private CA, as PEM text."""
    connection_timeout: Annotated[Maybe[int], Whole(1, "milliseconds"), Default(5000)]
    """Milliseconds to wait for a connection."""
    user_search_base: _Needed
    """The distinguished name under which users are."""
    user_search_filter: _Setting
    """An LDAP filter on the users that a search finds."""
    user_login_filter: _Setting
    """An LDAP filter on the users who may sign in."""
    group_search_base: _Setting
    """The distinguished name under which groups are; `user_search_base` if left out."""
    group_search_filter: _Setting
    """An LDAP filter on the groups that a search finds."""
    group_member_mapping_attribute: Annotated[_Setting, Default("member")]
    """The attribute of a group that lists its members."""
    nested_group_membership_enabled: Annotated[Maybe[bool], Default(False)]
    """Follow groups inside groups."""


class LdapSettings(_DirectorySettings, total=False):
    """For `openldap` and `freeipa`, and for `group_search`."""

    service_account_distinguished_name: _Needed
    """The account that Rancher searches as."""
    search_using_service_account: Maybe[bool]
    """Read a user's attributes and groups as that account, not as the user."""
    user_enabled_attribute: _Setting
    """The attribute whose bits say whether a user is disabled."""
    user_disabled_bit_mask: Maybe[int]
    """The bits that do."""
    user_search_attribute: Annotated[_Setting, Default("uid|sn|givenName")]
    """The attributes that a search for users looks in."""
    user_login_attribute: Annotated[_Setting, Default("uid")]
    """The attribute that holds a user's login name."""
    user_object_class: Annotated[_Setting, Default("inetOrgPerson")]
    """The object class of users."""
    user_name_attribute: Annotated[_Setting, Default("cn")]
    """The attribute that holds a user's display name."""
    user_member_attribute: Annotated[_Setting, Default("memberOf")]
    """The attribute that lists a user's groups."""
    group_search_attribute: Annotated[_Setting, Default("cn")]
    """The attribute that a search for groups looks in."""
    group_object_class: Annotated[_Setting, Default("groupOfNames")]
    """The object class of groups."""
    group_name_attribute: Annotated[_Setting, Default("cn")]
    """The attribute that holds a group's display name."""
    group_dn_attribute: Annotated[_Setting, Wire("groupDNAttribute"), Default("entryDN")]
    """The attribute by which a user's list of groups names a group."""
    group_member_user_attribute: Annotated[_Setting, Default("entryDN")]
    """The attribute by which a group's list of members names a user."""


class ActiveDirectorySettings(_DirectorySettings, total=False):
    """For `activedirectory`."""

    service_account_username: _Needed
    """The account that Rancher searches as."""
    default_login_domain: _Setting
    """The domain of a user who signs in without one."""
    user_enabled_attribute: Annotated[_Setting, Default("userAccountControl")]
    """The attribute whose bits say whether a user is disabled."""
    user_disabled_bit_mask: Annotated[Maybe[int], Default(2)]
    """The bits that do."""
    user_search_attribute: Annotated[_Setting, Default("sAMAccountName|sn|givenName")]
    """The attributes that a search for users looks in."""
    user_login_attribute: Annotated[_Setting, Default("sAMAccountName")]
    """The attribute that holds a user's login name."""
    user_object_class: Annotated[_Setting, Default("person")]
    """The object class of users."""
    user_name_attribute: Annotated[_Setting, Default("name")]
    """The attribute that holds a user's display name."""
    group_search_attribute: Annotated[_Setting, Default("sAMAccountName")]
    """The attribute that a search for groups looks in."""
    group_object_class: Annotated[_Setting, Default("group")]
    """The object class of groups."""
    group_name_attribute: Annotated[_Setting, Default("name")]
    """The attribute that holds a group's display name."""
    group_dn_attribute: Annotated[_Setting, Wire("groupDNAttribute"), Default("distinguishedName")]
    """The attribute by which a user's list of groups names a group."""
    group_member_user_attribute: Annotated[_Setting, Default("distinguishedName")]
    """The attribute by which a group's list of members names a user."""


AuthSettings: TypeAlias = (
    GithubSettings
    | GithubAppSettings
    | OidcSettings
    | AzureAdSettings
    | LdapSettings
    | ActiveDirectorySettings
    | SamlSettings
)


class EverySetting(
    GithubAppSettings, OidcSettings, AzureAdSettings, LdapSettings, ActiveDirectorySettings, SamlSettings
):
    """The format of `settings` has every provider's keys, since the provider's name may not be known yet."""


class AuthSecrets(TypedDict, total=False):
    """The secret settings of a sign-in provider. Each provider takes only those that name it."""

    client_secret: _Setting
    """For `github`, `githubapp` and the OIDC providers."""
    private_key: Annotated[Maybe[str], _OptionalKey()]
    """As PEM text: for `githubapp`, the app's key; for the OIDC providers, the key of `certificate`."""
    application_secret: _Setting
    """For `azuread`."""
    service_account_password: _Setting
    """For `openldap`, `freeipa` and `activedirectory`, and with `group_search`."""
    sp_key: Annotated[Maybe[str], _SamlKey()]
    """For the SAML providers: the RSA key that Rancher signs requests with, as PEM text."""
