"""Tokens, users, roles and auth configs."""

from collections.abc import Iterator

import pytest

from rancher_sim import Simulator
from tests.sim.rancher2.wire import Json, Wire

DAY = 86_400
PASSWORD = "a-long-enough-password"


@pytest.fixture
def member(admin: Wire, project: Json) -> Iterator[Wire]:
    user = admin.post("/v3/users", username="alice", password=PASSWORD, name="Alice")
    admin.post("/v3/globalrolebindings", userId=user["id"], globalRoleId="user")
    admin.post(
        "/v3/projectroletemplatebindings", userId=user["id"], projectId=project["id"], roleTemplateId="project-member"
    )
    with Wire(admin.sim, admin.log_in("alice", PASSWORD).json()["token"]) as wire:
        yield wire


@pytest.mark.parametrize(("version", "status"), [("v2.8.5", 404), ("v2.12.3", 404), ("v2.15.0", 201)])
def test_the_newer_login_endpoint(sim: Simulator, admin: Wire, status: int) -> None:
    body = {"type": "localProvider", "username": "admin", "password": sim.initial_password}
    assert admin.status("POST", "/v1-public/login", body) == status


def test_the_older_login_endpoint_can_be_switched_off(sim: Simulator, admin: Wire) -> None:
    admin.put("/v3/features/v3-public", value=False)
    assert admin.log_in("admin", sim.initial_password).status_code == 404


def test_a_token_is_clamped_then_expires_then_is_purged(sim: Simulator, admin: Wire) -> None:
    token = admin.post("/v3/tokens", ttl=0)
    assert (token["ttl"], token["expiresAt"]) == (90 * DAY * 1000, "")
    sim.clock.advance(90 * DAY)
    with Wire(sim, token["token"]) as holder, Wire(sim, sim.admin_token()) as other:
        assert holder.status("GET", "/v3/") == 401
        assert other.get(token["links"]["self"])["expired"] is True
        sim.clock.advance(3601)
        assert other.status("GET", token["links"]["self"]) == 404


@pytest.mark.parametrize(("steer", "left"), [("expire_tokens", 1), ("revoke_tokens", 0)])
def test_steering_ends_a_clients_tokens_but_not_the_tests_own(admin: Wire, steer: str, left: int) -> None:
    with Wire(admin.sim, admin.post("/v3/tokens")["token"]) as holder:
        getattr(admin.sim.rancher, steer)()
        assert (holder.status("GET", "/v3/"), admin.status("GET", "/v3/")) == (401, 200)
    assert len(admin.sim.rancher.tokens()) == left


def test_a_member_sees_only_their_project(admin: Wire, member: Wire, project: Json) -> None:
    admin.post("/v3/cluster/local/namespaces", name="web", projectId=project["id"])
    assert [each["id"] for each in member.get("/v3/projects")["data"]] == [project["id"]]
    assert member.status("POST", "/api/v1/namespaces/web/secrets", {"metadata": {"name": "mine"}}) == 201
    assert member.status("GET", "/api/v1/namespaces/cattle-system/secrets/bootstrap-secret") == 403
    assert member.status("DELETE", project["links"]["self"]) == 403
    assert member.status("POST", "/v3/users", {"username": "bob", "password": PASSWORD}) == 403


def test_deleting_a_user_takes_their_bindings_and_tokens(admin: Wire, member: Wire) -> None:
    user_id = member.get("/v3/users?me=true")["data"][0]["id"]
    admin.ok("DELETE", f"/v3/users/{user_id}")
    assert admin.get(f"/v3/projectroletemplatebindings?userId={user_id}")["data"] == []
    assert admin.sim.rancher.tokens() == []


@pytest.mark.parametrize(("version", "status"), [("v2.12.3", 201), ("v2.15.0", 409)])
def test_an_identical_binding(admin: Wire, status: int) -> None:
    binding = {"clusterId": "local", "roleTemplateId": "cluster-member", "groupPrincipalId": "github_team://1"}
    admin.ok("POST", "/v3/clusterroletemplatebindings", binding)
    assert admin.status("POST", "/v3/clusterroletemplatebindings", binding) == status


def test_role_templates_guard_their_inheritance(admin: Wire) -> None:
    parent = admin.post("/v3/roletemplates", name="parent", context="project")
    child = admin.post("/v3/roletemplates", name="child", context="project", roleTemplateIds=[parent["id"]])
    assert admin.status("PUT", parent["links"]["self"], {"roleTemplateIds": [child["id"]]}) == 400
    assert admin.status("DELETE", parent["links"]["self"]) == 409
    assert admin.status("DELETE", "/v3/roletemplates/read-only") == 403


def test_an_auth_config_hides_its_secret_and_disabling_it_removes_its_people(admin: Wire) -> None:
    url = admin.get("/v3/authconfigs/github")["links"]["self"]
    config = admin.put(url, type="githubConfig", enabled=True, clientId="id", clientSecret="marker")
    assert (config["clientId"], config["hostname"], "clientSecret" in config) == ("id", "github.com", False)
    principal = admin.sim.rancher.add_principal("github", "octo")
    assert [each["id"] for each in admin.post("/v3/principals?action=search", name="oct")["data"]] == [principal]
    binding = {"kind": "GlobalRoleBinding", "metadata": {"name": "octo"}, "userPrincipalName": principal}
    group = "management.cattle.io/v3"
    admin.post(f"/apis/{group}/globalrolebindings", apiVersion=group, globalRoleName="user", **binding)
    assert len(admin.get("/v3/users")["data"]) == 2

    admin.post(config["actions"]["disable"])
    assert "clientId" not in admin.get(url)
    assert len(admin.get("/v3/users")["data"]) == 1


def test_a_directory_is_enabled_by_test_and_apply(admin: Wire) -> None:
    action = admin.get("/v3/authconfigs/openldap")["actions"]["testAndApply"]
    config = {"enabled": True, "servers": ["ldap.example.test"], "serviceAccountPassword": "marker"}
    admin.post(action, ldapConfig=config, username="tester", password="secret")
    shown = admin.get("/v3/authconfigs/openldap")
    assert (shown["enabled"], shown["port"], "serviceAccountPassword" in shown) == (True, 389, False)
