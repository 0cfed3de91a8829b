import base64

import pytest

import rancher_components as rancher
from rancher_providers.rancher2.access.auth_providers import PROVIDERS
from tests.people.pairs import pair, saml_pair
from tests.support.direct import Direct, ProviderError

GITHUB = {"settings": {"client_id": "id"}, "secrets": {"client_secret": "first secret"}}
SAML = saml_pair()
TYPED = SAML | {"servers": ["ldap.test"], "app_id": 1234, "private_key": SAML["sp_key"]}
LDAP = {"servers": ["ldap.test"], "service_account_distinguished_name": "cn=rancher", "user_search_base": "dc=test"}


def stored_secret(sim, name):
    (value,) = sim.rancher.get("secrets", f"cattle-global-data/{name}")["data"].values()
    return base64.b64decode(value).decode()


def least(name):
    spec = PROVIDERS[name]
    return {
        "settings": {key: TYPED.get(key, "pasted text\r\n") for key in spec.settings.required},
        "secrets": {key: TYPED.get(key, "pasted secret\n") for key in spec.secrets.required},
    }


@pytest.mark.parametrize("name", PROVIDERS)
def test_each_provider_is_enabled_without_drift_and_disabled_without_a_trace(sim, admin, provider, name):
    config = provider.create(rancher.AuthConfig, name, **least(name))
    live = admin.get(f"/v3/authconfigs/{name}")
    assert (live["enabled"], live["accessMode"]) == (True, "restricted")
    assert config.refresh().plan() == "same"
    config.delete()
    live = admin.get(f"/v3/authconfigs/{name}")
    assert not live["enabled"]
    assert "rancher-components/owner" not in live["annotations"]


def test_defaults_are_stored_and_a_dropped_setting_returns_to_its_own(sim, provider):
    settings = LDAP | {"port": "636", "tls": "true", "groupDNAttribute": "dn", "user_search_filter": "(a=b)"}
    config = provider.create(
        rancher.AuthConfig, "openldap", settings=settings, secrets={"service_account_password": "x"}
    )
    stored = sim.rancher.get("authconfigs", "openldap")
    assert [stored[key] for key in ("port", "tls", "groupDNAttribute", "userLoginAttribute")] == [
        636,
        True,
        "dn",
        "uid",
    ]
    config.update(settings=LDAP)
    stored = sim.rancher.get("authconfigs", "openldap")
    assert [stored.get(key) for key in ("port", "tls", "userSearchFilter")] == [389, False, None]


def test_a_secret_is_rotated_and_a_setting_changed_by_hand_is_mended(sim, admin, provider):
    config = provider.create(rancher.AuthConfig, "github", **GITHUB)
    config.update(secrets={"client_secret": "second secret"})
    assert stored_secret(sim, "githubconfig-clientsecret") == "second secret"
    admin.put("/v3/githubConfigs/github", {"type": "githubConfig", "clientId": "other", "hostname": "git.test"})
    config.refresh().update()
    live = admin.get("/v3/authconfigs/github")
    assert (live["clientId"], live["hostname"]) == ("id", "git.test")


def test_okta_searches_groups_in_ldap(sim, provider):
    settings = dict.fromkeys(PROVIDERS["okta"].settings.required, "text") | {"sp_cert": SAML["sp_cert"]}
    secrets = {"sp_key": SAML["sp_key"], "service_account_password": "bind"}
    config = provider.create(rancher.AuthConfig, "okta", settings=settings, secrets=secrets, group_search=LDAP)
    search = sim.rancher.get("authconfigs", "okta")["openLdapConfig"]
    assert (search["servers"], search["port"]) == (["ldap.test"], 389)
    assert stored_secret(sim, "oktaconfig-serviceaccountpassword") == "bind"
    assert config.refresh().plan() == "same"
    config.update(group_search=None, secrets={"sp_key": SAML["sp_key"]})
    assert "openLdapConfig" not in sim.rancher.get("authconfigs", "okta")


def test_an_enabled_provider_needs_adopt_and_is_then_left_as_it_was(sim, admin, provider):
    by_hand = {"enabled": True, "accessMode": "required", "clientId": "theirs", "clientSecret": "their secret"}
    admin.put("/v3/githubConfigs/github", {"type": "githubConfig", **by_hand})
    with pytest.raises(ProviderError, match="adopt=True"):
        provider.create(rancher.AuthConfig, "github", **GITHUB)
    provider.create(rancher.AuthConfig, "github", allowed_principal_ids=["github_org://1"], adopt=True).delete()
    live = admin.get("/v3/authconfigs/github")
    assert (live["enabled"], live["accessMode"], live["clientId"]) == (True, "required", "theirs")
    assert live["allowedPrincipalIds"] == ["github_org://1"]
    assert stored_secret(sim, "githubconfig-clientsecret") == "their secret"


@pytest.mark.parametrize("name", ["githubapp", "cognito", "activedirectory", "okta"])
@pytest.mark.parametrize("with_secrets", [True, False])
def test_adoption_writes_only_the_mark(sim, provider, name, with_secrets):
    args = least(name)
    if name == "okta":
        args = args | {"group_search": LDAP, "secrets": args["secrets"] | {"service_account_password": "bind"}}
    provider.create(rancher.AuthConfig, name, **args)
    sim.rancher.patch("authconfigs", name, {"metadata": {"annotations": {"rancher-components/owner": None}}})
    seen = len(sim.requests)
    args = args if with_secrets else args | {"secrets": None}
    config = Direct.on(sim, stack="other").create(rancher.AuthConfig, name, **args, adopt="own")
    assert [each.method for each in sim.requests[seen:] if each.method != "GET"] == ["PUT"]
    assert "rancher-components/owner" in sim.rancher.get("authconfigs", name)["metadata"]["annotations"]
    assert config.refresh().plan() == "same"


def test_a_secret_changed_by_hand_is_drift_and_labels_are_kept(sim, admin, provider):
    config = provider.create(rancher.AuthConfig, "github", **GITHUB, labels={"a": "1"}, annotations={"b": "2"})
    admin.put("/v3/githubConfigs/github", {"type": "githubConfig", "clientSecret": "by hand"})
    config.refresh().update(labels={"c": "3"})
    assert stored_secret(sim, "githubconfig-clientsecret") == "first secret"
    live = admin.get("/v3/authconfigs/github")
    assert (live["labels"], live["annotations"]["b"]) == ({"cattle.io/creator": "norman", "c": "3"}, "2")


def test_secrets_are_written_unseen_by_one_who_may_not_read_them(sim, admin, provider):
    admin.put("/v3/githubConfigs/github", {"type": "githubConfig", "enabled": True, "clientSecret": "theirs"})
    sim.faults.echo(403, path="cattle-global-data/secrets", times=None)
    config = provider.create(rancher.AuthConfig, "github", **GITHUB, adopt=True)
    assert (stored_secret(sim, "githubconfig-clientsecret"), config.refresh().plan()) == ("first secret", "same")


def test_a_provider_is_not_enabled_while_rancher_still_resets_it(sim, provider):
    cleaning = {"metadata": {"annotations": {"management.cattle.io/auth-provider-cleanup": "unlocked"}}}
    sim.rancher.patch("authconfigs", "github", cleaning)
    with pytest.raises(ProviderError, match="removing the provider's users"):
        provider.create(rancher.AuthConfig, "github", **GITHUB, timeout=1)


def test_a_second_provider_gets_a_warning(provider, warnings):
    provider.create(rancher.AuthConfig, "github", **GITHUB)
    provider.create(rancher.AuthConfig, "freeipa", settings=LDAP, secrets={"service_account_password": "bind"})
    assert [each.partition(".")[0] for each in warnings] == ["Already enabled: github"]


def test_a_secret_that_the_server_echoes_is_masked(sim, provider):
    sim.faults.echo(method="PUT")
    with pytest.raises(ProviderError, match="rejected") as error:
        provider.create(rancher.AuthConfig, "github", **GITHUB)
    assert "first secret" not in str(error.value)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"settings": {"clientid": "id"}}, "did you mean `client_id`"),
        ({"settings": {"client_id": "id", "issuer": "x"}}, "'issuer', which this provider lacks"),
        ({"settings": {"client_id": "id", "clientSecret": "x"}}, "move it to `secrets`"),
        ({"secrets": None}, "`secrets` needs 'client_secret'"),
        ({"group_search": LDAP}, "for `okta` and `shibboleth` only"),
        ({"name": "openldap", "settings": LDAP | {"servers": ["ldaps://ldap.test"]}}, "a host name alone"),
        ({"name": "githubapp", "settings": {"client_id": "id", "app_id": "my-app"}}, "the number that GitHub gave"),
        (
            {
                "name": "githubapp",
                **least("githubapp"),
                "secrets": {"client_secret": "x", "private_key": pair(1)["key"]},
            },
            "must be the RSA key",
        ),
        ({"name": "local"}, '`name` must be "github" or'),
    ],
)
def test_settings_are_checked_for_the_provider(edit, message):
    with pytest.raises(rancher.InputError, match=message):
        rancher.AuthConfig("github", **GITHUB | edit)
