"""The external auth providers: the type of each one's config, its secret fields and its defaults."""

from __future__ import annotations

from dataclasses import dataclass, field

from rancher_sim.web import Json


@dataclass(frozen=True)
class AuthProvider:
    id: str
    type: str
    secrets: tuple[str, ...] = ()
    defaults: Json = field(default_factory=dict)
    directory_input: str | None = None
    """For a directory, the key under which `testAndApply` takes the config."""
    since: tuple[int, int] = (2, 0)


_DIRECTORY: Json = {
    "port": 389,
    "tls": False,
    "starttls": False,
    "connectionTimeout": 5000,
    "groupMemberMappingAttribute": "member",
}
_LDAP = _DIRECTORY | {
    "userSearchAttribute": "uid|sn|givenName",
    "userLoginAttribute": "uid",
    "userObjectClass": "inetOrgPerson",
    "userNameAttribute": "cn",
    "userMemberAttribute": "memberOf",
    "groupSearchAttribute": "cn",
    "groupObjectClass": "groupOfNames",
    "groupNameAttribute": "cn",
    "groupDNAttribute": "entryDN",
    "groupMemberUserAttribute": "entryDN",
}
_ACTIVE_DIRECTORY = _DIRECTORY | {
    "userDisabledBitMask": 2,
    "userSearchAttribute": "sAMAccountName|sn|givenName",
    "userLoginAttribute": "sAMAccountName",
    "userObjectClass": "person",
    "userNameAttribute": "name",
    "userEnabledAttribute": "userAccountControl",
    "groupSearchAttribute": "sAMAccountName",
    "groupObjectClass": "group",
    "groupNameAttribute": "name",
    "groupDNAttribute": "distinguishedName",
    "groupMemberUserAttribute": "distinguishedName",
}
_GITHUB: Json = {"hostname": "github.com", "tls": True}
_OIDC_SECRETS, _SAML_SECRETS = ("clientSecret", "privateKey"), ("spKey",)
DIRECTORY_SECRETS = ("serviceAccountPassword",)

AUTH_PROVIDERS = {
    provider.id: provider
    for provider in (
        AuthProvider("local", "localConfig"),
        AuthProvider("github", "githubConfig", ("clientSecret",), _GITHUB),
        AuthProvider("githubapp", "githubAppConfig", ("clientSecret", "privateKey"), _GITHUB, since=(2, 13)),
        AuthProvider("cognito", "cognitoConfig", _OIDC_SECRETS, since=(2, 12)),
        AuthProvider(
            "azuread", "azureADConfig", ("applicationSecret",), {"endpoint": "https://login.microsoftonline.com/"}
        ),
        AuthProvider("genericoidc", "genericOIDCConfig", _OIDC_SECRETS, since=(2, 9)),
        AuthProvider("keycloakoidc", "keyCloakOIDCConfig", _OIDC_SECRETS),
        AuthProvider("openldap", "openLdapConfig", DIRECTORY_SECRETS, _LDAP, "ldapConfig"),
        AuthProvider("freeipa", "freeIpaConfig", DIRECTORY_SECRETS, _LDAP, "ldapConfig"),
        AuthProvider(
            "activedirectory", "activeDirectoryConfig", DIRECTORY_SECRETS, _ACTIVE_DIRECTORY, "activeDirectoryConfig"
        ),
        AuthProvider("adfs", "adfsConfig", _SAML_SECRETS),
        AuthProvider("keycloak", "keyCloakConfig", _SAML_SECRETS),
        AuthProvider("okta", "oktaConfig", _SAML_SECRETS),
        AuthProvider("ping", "pingConfig", _SAML_SECRETS),
        AuthProvider("shibboleth", "shibbolethConfig", _SAML_SECRETS),
    )
}
