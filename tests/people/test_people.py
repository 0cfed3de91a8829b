import pytest

import rancher_components as rancher
from rancher_sim.web import Response
from tests.support.direct import ProviderError

PASSWORD = "a long password"
READ_PODS = {"api_groups": [""], "resources": ["pods"], "verbs": ["get"]}


@pytest.fixture
def user(provider):
    return provider.create(rancher.User, "dev", password=PASSWORD, must_change_password=True)


def test_a_password_is_set_when_edited_and_is_otherwise_the_users_own(sim, admin, user):
    admin.post(f"/v3/users/{user.id}?action=setpassword", {"newPassword": "the user's own choice"})
    assert user.refresh().plan() == "same"
    user.update(display_name="Dev")
    assert sim.rancher.password("dev") == "the user's own choice"

    user.update(password="another long password")
    assert sim.rancher.password("dev") == "another long password"
    assert admin.get(f"/v3/users/{user.id}")["mustChangePassword"]


def test_a_user_stored_without_the_password_gets_it(sim, admin, provider):
    def store_only_the_user(request, proceed):
        proceed()
        sim.rancher.set_password("not what was asked", "dev")
        return Response(503)

    sim.faults.inject(store_only_the_user, method="POST", path="/v3/users")
    provider.create(rancher.User, "dev", password=PASSWORD)
    assert sim.rancher.password("dev") == PASSWORD


def test_adopting_a_user_needs_no_password_but_making_one_does(sim, admin, provider):
    admin.post("/v3/users", {"username": "old", "password": PASSWORD})
    provider.create(rancher.User, "old", adopt=True).delete()
    assert sim.rancher.password("old") == PASSWORD
    with pytest.raises(ProviderError, match="`password` is required"):
        provider.create(rancher.User, "new", adopt=True)


def test_a_blocked_user_stays_blocked_until_the_program_says_otherwise(admin, provider):
    leaver = admin.post("/v3/users", {"username": "leaver", "password": "a long password", "enabled": False})
    user = provider.create(rancher.User, "leaver", adopt=True, display_name="Gone")
    assert admin.get(f"/v3/users/{leaver['id']}")["enabled"] is False
    assert user.refresh().plan() == "same"
    user.update(enabled=False).update(enabled=None)
    assert admin.get(f"/v3/users/{leaver['id']}")["enabled"] is True


def test_a_key_added_to_a_rule_by_hand_is_drift(admin, provider):
    role = provider.create(rancher.RoleTemplate, "pods", context="project", rules=[READ_PODS], inherits=["read-only"])
    path = f"/v3/roletemplates/{role.id}"
    assert role.refresh().plan() == "same"
    admin.put(path, {"rules": [admin.get(path)["rules"][0] | {"resourceNames": ["only-this"]}]})
    role.refresh().update()
    assert "resourceNames" not in admin.get(path)["rules"][0]


def test_a_dropped_namespace_loses_its_rules(admin, provider):
    role = provider.create(rancher.GlobalRole, "pods", namespaced_rules={"a": [READ_PODS], "b": [READ_PODS]})
    role.update(namespaced_rules={"b": [READ_PODS]})
    assert list(admin.get(f"/v3/globalroles/{role.id}")["namespacedRules"]) == ["b"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"role": "cluster-membr", "cluster_id": "local"}, "did you mean `cluster-member`"),
        ({"role": "project-member", "cluster_id": "local"}, "is not a cluster role"),
        ({"role": "project-member"}, "is not a global role; bind it in a project"),
        ({"role": "user", "user_id": "dev"}, 'no user with the id "dev"'),
        ({"role": "user", "user_id": "github_user://1"}, "only after a first sign-in"),
        ({"role": "read-only", "project_id": "local:p-none"}, "no project with the id"),
    ],
)
def test_a_binding_that_cannot_work_says_why(provider, user, args, message):
    with pytest.raises(ProviderError, match=message):
        provider.create(rancher.RoleBinding, "binding", **{"user_id": user.id, **args})


def test_lookups_give_what_a_binding_takes(sim, admin, provider, user):
    provider.create(rancher.User, "dev2", password=PASSWORD, display_name="dev")
    provider.create(rancher.AuthConfig, "github", settings={"client_id": "id"}, secrets={"client_secret": "secret"})
    for name in ("Ops & Dev", "Ops & Dev Leads"):
        sim.rancher.add_principal("github", name, group=True)

    role = provider.create(rancher.RoleLookup, "Cluster Member", context="cluster")
    group = provider.create(rancher.PrincipalLookup, "ops & dev", type="group")
    principal = provider.create(rancher.PrincipalLookup, "dev")
    assert provider.create(rancher.UserLookup, "dev").refresh().id == user.id
    assert provider.create(rancher.RoleLookup, "User Base").refresh().id == "user-base"

    of_group = provider.create(rancher.RoleBinding, "a", role=role.refresh().id, group_id=group.id, cluster_id="local")
    of_user = provider.create(rancher.RoleBinding, "b", role="user", user_id=principal.refresh().id)
    live = admin.get(f"/v3/clusterroletemplatebindings/{of_group.id}")
    assert (live["roleTemplateId"], live["groupPrincipalId"]) == ("cluster-member", "github_group://Ops & Dev")
    assert admin.get(f"/v3/globalrolebindings/{of_user.id}")["userId"] == user.id


def test_a_borrowed_binding_cannot_be_dropped_until_it_is_owned(admin, provider, user):
    theirs = admin.post("/v3/globalrolebindings", {"globalRoleId": "admin", "userId": user.id})
    binding = provider.create(rancher.RoleBinding, "boss", role="admin", user_id=user.id, adopt=True)
    with pytest.raises(ProviderError, match=f'{theirs["id"]} would go on granting "admin".*adopt="own"'):
        binding.delete()
    binding.update(adopt="own").delete()
    assert not admin.get(f"/v3/globalrolebindings/{theirs['id']}")


def test_one_of_several_identical_bindings_is_adopted(admin, provider, user):
    ids = [admin.post("/v3/globalrolebindings", {"globalRoleId": "user", "userId": user.id})["id"] for _ in range(2)]
    with pytest.raises(ProviderError, match="adopt=True"):
        provider.create(rancher.RoleBinding, "binding", role="user", user_id=user.id)
    assert provider.create(rancher.RoleBinding, "binding", role="user", user_id=user.id, adopt=True).id in ids


@pytest.mark.parametrize(
    ("resource", "args", "message"),
    [
        (rancher.User, {}, "`password` is required"),
        (rancher.User, {"password": f"{PASSWORD}\n"}, "no white space at either end"),
        (rancher.RoleBinding, {"role": "user"}, "either `user_id` or `group_id`"),
        (rancher.RoleBinding, {"role": "Project Member", "user_id": "u-a"}, "`RoleLookup` finds one by name"),
        (rancher.RoleBinding, {"role": "user", "group_id": "devs"}, "`group_id` must be a principal's id"),
        (rancher.RoleBinding, {"role": "x", "user_id": "u-a", "cluster_id": "c", "project_id": "c:p"}, "not both"),
        (rancher.GlobalRole, {"rules": [{"verbs": ["get"], "resources": ["pods"]}]}, r"`rules\[0\]` needs `resources`"),
        (rancher.Team, {"cluster_id": "local", "namespaces": "web"}, "`namespaces` must be a list"),
        (rancher.Team, {"cluster_id": "local", "namespaces": ["a", "a"]}, 'lists "a" twice'),
        (rancher.Team, {"cluster_id": "local", "members": [{"user_id": "u-a"}]}, "must map plain names"),
        (rancher.Team, {"cluster_id": "local", "members": {"a": {"user": "u-a"}}}, "did you mean `user_id`"),
    ],
)
def test_bad_input_is_refused_in_the_constructor(resource, args, message):
    with pytest.raises(rancher.InputError, match=message):
        resource("name", **args)


def test_a_user_and_a_token_say_whose_they_are(provider, admin):
    user = provider.create(rancher.User, "with-principals", password="a long password")
    assert user["principal_ids"] == user.refresh()["principal_ids"] == [f"local://{user.id}"]
    token = provider.create(rancher.Token, "mine")
    assert (
        [token["user_id"]] == [token.refresh()["user_id"]] == [each["id"] for each in admin.list("/v3/users?me=true")]
    )
    token.delete()
    user.delete()


def test_a_role_can_be_hidden(provider, admin):
    role = provider.create(rancher.RoleTemplate, "Hidden", context="cluster", hidden=True)
    live = admin.get(f"/v3/roletemplates/{role.id}")
    assert (live["hidden"], role["builtin"], role["uuid"], role.refresh().plan()) == (True, False, live["uuid"], "same")
    role.delete()
    with pytest.raises(rancher.InputError, match="needs `external=True`"):
        rancher.RoleTemplate("r", context="cluster", external_rules=[{"verbs": ["get"], "non_resource_urls": ["/"]}])


def test_external_rules_and_rules_for_downstream_namespaces(provider, admin):
    role = provider.create(
        rancher.RoleTemplate, "External", context="cluster", external=True, external_rules=[READ_PODS]
    )
    assert admin.get(f"/v3/roletemplates/{role.id}")["externalRules"][0]["resources"] == ["pods"]
    assert role.refresh().plan() == "same"
    role = provider.create(rancher.GlobalRole, "Everywhere", inherited_namespaced_rules={"web": [READ_PODS]})
    assert role.update(inherited_namespaced_rules={"api": [READ_PODS]}).refresh().plan() == "same"
    assert list(admin.get(f"/v3/globalroles/{role.id}")["inheritedNamespacedRules"]) == ["api"]
