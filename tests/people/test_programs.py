"""Whole programs through the real CLI."""

import ssl

import httpx

from tests.support.admin import Admin
from tests.support.pulumi_cli import ROOT, Stack

PASSWORD = "the developer's password"


def signed_in(sim, username, password):
    login = {"type": "localProvider", "username": username, "password": password}
    verify = ssl.create_default_context(cadata=sim.ca_certs)
    reply = httpx.post(f"{sim.url}/v1-public/login", json=login, verify=verify).raise_for_status()
    return Admin(sim.url, reply.json()["token"], sim.ca_certs)


def test_whole_rancher_from_first_boot(rancher_sim, tmp_path):
    sim = rancher_sim
    stack = Stack(tmp_path, ROOT / "examples" / "whole-rancher")
    secrets = {"initial_password": sim.initial_password, "aws_secret_key": "aws-secret", "developer_password": PASSWORD}
    server = {"url": sim.url, "ca_certs": sim.ca_certs, "git_repo": "https://git.example.test/web"}
    aws = {"aws_access_key": "AKIAEXAMPLE", "region": "eu-west-1", "vpc_id": "vpc-1", "subnet_id": "subnet-1"}
    stack.configure({**server, **aws, "kubernetes_version": "v1.33.4+rke2r1"}, secrets)

    stack.up()

    state, admin = stack.resources(), Admin.of(sim)
    cluster_id = state["Cluster:prod"]["id"]
    visible = signed_in(sim, "developer", PASSWORD).list("/v3/projects")
    assert [(each["clusterId"], each["name"]) for each in visible] == [(cluster_id, "web")]
    assert len(admin.list("/v3/projects")) == 5
    assert admin.get(f"/v3/clusters/{cluster_id}")["state"] == "active"
    cluster = sim.rancher.get("clusters.provisioning.cattle.io", "fleet-default/prod")
    assert [pool["quantity"] for pool in cluster["spec"]["rkeConfig"]["machinePools"]] == [3]
    repo = sim.rancher.get("gitrepos", "fleet-default/web")
    assert state["GitRepo:web"]["outputs"]["commit"] == repo["status"]["commit"]
    assert not [secret for secret in secrets.values() if secret in stack.state_text()]

    stack.refresh("--expect-no-changes")
    assert stack.preview().changes == {}

    stack.destroy()
    assert stack.resources() == {}
    assert [each["id"] for each in admin.list("/v3/clusters")] == ["local"]
    assert [each["username"] for each in admin.list("/v3/users")] == ["admin"]
    assert sim.rancher.objects("gitrepos") == admin.list("/v3/cloudcredentials") == []


TEAM = """
    opts = pulumi.ResourceOptions(provider=rancher.Provider("sim", **p.connection))
    users = {name: rancher.User(name, password="a long password", opts=opts) for name in ("one", "two", "three")}
    members = {name: {"user_id": users[name].id, "role": role} for name, role in p.members}
    rancher.Team("web", cluster_id="local", description=p.about, namespaces=p.namespaces, members=members, opts=opts)
    rancher.AuthConfig("github", settings={"client_id": "id"}, secrets={"client_secret": "hush-hush"}, opts=opts)
"""


def test_a_team_changes_piece_by_piece_and_sign_in_is_protected(sim, admin, new_stack):
    connection = {"url": sim.url, "ca_certs": sim.ca_certs, "token": sim.admin_token()}
    members = [("one", "project-owner"), ("two", "read-only")]
    stack = new_stack(TEAM, connection=connection, about="first", namespaces=["a", "b", "c"], members=members)
    stack.up()
    assert "hush-hush" not in stack.state_text()

    stack.set(about="second", namespaces=["d", "c", "b"], members=[("three", "read-only"), ("two", "read-only")])
    expected = {
        "Project:web": "update",
        "Namespace:web/a": "delete",
        "Namespace:web/d": "create",
        "RoleBinding:web/one": "delete",
        "RoleBinding:web/three": "create",
    }
    assert stack.preview().changes == expected
    assert stack.up().changes == expected

    assert "protect" in stack.destroy(fails=True).output
    assert admin.get("/v3/authconfigs/github")["enabled"]
