"""What Rancher 2.15 does that a client would not guess."""

import time

import httpx
import pytest
import yaml

import rancher_components as rancher
from rancher_providers.client import sessions
from rancher_sim import Simulator, Timing
from tests.support.admin import Admin
from tests.support.direct import Direct, ProviderError

LOCAL = "/k8s/clusters/local"
VERSION = "v1.33.4+rke2r1"


def test_no_request_is_redirected(sim, provider):
    storage = {"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "a"}, "provisioner": "x"}
    provider.create(rancher.Manifest, "a", cluster_id="local", manifest=storage).delete()
    provider.create(rancher.MachineConfig, "nodes").delete()
    assert [each.path for each in sim.requests if each.status == 307] == []


@pytest.mark.parametrize("path", ["/api", "/apis"])
def test_kubectl_can_discover_the_local_cluster(provider, admin, path):
    config = yaml.safe_load(provider.create(rancher.Kubeconfig, "local", cluster_id="local")["kubeconfig"])
    headers = {"Authorization": f"Bearer {config['users'][0]['user']['token']}"}
    admin.http.auth = httpx.Auth()
    url = config["clusters"][0]["cluster"]["server"] + path
    assert admin.http.get(url, headers=headers, follow_redirects=True).status_code == 200


def test_the_kubeconfig_of_another_cluster_is_good_for_no_other(sim, provider):
    edge = provider.create(rancher.Cluster, "edge")
    provider.create(rancher.Kubeconfig, "edge", cluster_id=edge.id, wait=False)
    assert [each.get("clusterName") for each in sim.rancher.tokens()] == [edge.id]


@pytest.mark.parametrize("name", ["ui-pl", "ui-banners", "ui-issues", "ui-brand", "ui-default-landing"])
def test_a_setting_that_strangers_may_read_can_be_set(provider, admin, name):
    setting = provider.create(rancher.Setting, name, value="one").update(value="two")
    assert admin.get(f"/v3/settings/{name}")["value"] == "two"
    setting.delete()
    assert not admin.get(f"/v3/settings/{name}")["customized"]


@pytest.mark.parametrize("name", ["server-version", "cacerts"])
def test_a_read_only_setting_is_refused(provider, name):
    provider.fail("is read-only here", rancher.Setting, name, value="x", adopt="own")


@pytest.mark.parametrize(
    ("resource", "args"),
    [
        (rancher.Project, lambda id_: {"cluster_id": id_}),
        (rancher.RoleBinding, lambda id_: {"cluster_id": id_, "role": "cluster-member", "group_id": "github_team://1"}),
        (rancher.RoleBinding, lambda id_: {"cluster_id": id_, "role": "cluster-member", "user_id": "github_user://1"}),
        (rancher.ApiObject, lambda id_: {"type": "project", "body": {"name": "early", "clusterId": id_}}),
    ],
)
def test_what_is_made_in_a_new_cluster_waits_for_its_namespace(resource, args):
    with Simulator(timing=Timing(startup=0, settle=0.4)) as sim:
        provider = Direct.on(sim)
        assert provider.create(resource, "early", **args(provider.create(rancher.Cluster, "edge").id)).id
        assert 404 in [each.status for each in sim.requests if each.method == "POST"]


def test_an_object_in_a_cluster_that_does_not_exist_fails_at_once(provider):
    body = {"name": "web", "clusterId": "c-nopes"}
    provider.fail('no cluster with the id "c-nopes"', rancher.ApiObject, "web", type="project", body=body)


@pytest.mark.parametrize("role", ["read-only", "cluster-member", "user-base"])
def test_an_external_user_is_bound_before_a_first_sign_in(sim, provider, admin, role):
    place = {
        "read-only": {"project_id": admin.list("/v3/projects")[0]["id"]},
        "cluster-member": {"cluster_id": "local"},
    }
    args = {"role": role, "user_id": "github_user://77", "labels": {"ticket": "one"}, **place.get(role, {})}
    forgotten, binding = (provider.create(rancher.RoleBinding, "octocat", **args) for _ in range(2))
    assert binding.id == forgotten.id

    (user,) = [each for each in admin.list("/v3/users") if "github_user://77" in each["principalIds"]]
    kinds = ("projectroletemplatebindings", "clusterroletemplatebindings", "globalrolebindings")

    def granted():
        bindings = [each for kind in kinds for each in sim.rancher.objects(kind) if each.get("userName") == user["id"]]
        return [each["metadata"]["labels"]["ticket"] for each in bindings]

    assert granted() == ["one"]
    assert binding.refresh().plan() == "same"
    binding.delete()
    assert granted() == []


def test_a_global_role_needs_a_first_sign_in_on_an_older_server():
    with Simulator(version="v2.10.3", timing=Timing.instant()) as sim:
        Direct.on(sim).fail(
            "only after a first sign-in", rancher.RoleBinding, "a", role="user", user_id="github_user://7"
        )


def test_a_token_of_the_newer_api_works(sim, admin):
    made = admin.post("/apis/ext.cattle.io/v1/tokens", {"spec": {"description": "ci"}})["status"]["bearerToken"]
    assert made.startswith("ext/")
    provider = Direct.on(sim, token=made)
    provider.create(rancher.Project, "web", cluster_id="local").delete()
    token = provider.create(rancher.Token, "derived")
    assert Admin(sim.url, token["token"], sim.ca_certs).list("/v3/projects")
    token.delete()
    assert sim.rancher.tokens()[0]["description"] == "ci"


def test_a_namespace_that_outlived_its_project_is_in_none(sim, provider, admin):
    old, new = (provider.create(rancher.Project, name, cluster_id="local") for name in ("old", "new"))
    moved, freed = (provider.create(rancher.Namespace, name, project_id=old.id) for name in ("moved", "freed"))
    admin.delete(f"/v3/projects/{old.id}")

    assert moved.refresh()["project_id"] == ""
    moved.update(project_id=new.id)
    assert sim.rancher.get("namespaces", "moved")["metadata"]["labels"]["field.cattle.io/projectId"] in new.id
    assert freed.refresh().plan(project_id=None, cluster_id="local") == "same"
    freed.delete()
    assert sim.rancher.get("namespaces", "freed") is None


def test_a_webhook_that_keeps_failing_ends_the_run_with_its_text(provider, monkeypatch):
    monkeypatch.setattr(sessions, "WEBHOOK_SECONDS", 0.3)
    spec = {"kubernetesVersion": VERSION, "rkeConfig": {"rotateCertificates": {"generation": "2"}}}
    metadata = {"name": "metal", "namespace": "fleet-default"}
    manifest = {"apiVersion": "provisioning.cattle.io/v1", "kind": "Cluster", "metadata": metadata, "spec": spec}
    started = time.monotonic()

    with pytest.raises(ProviderError, match=r"failed calling webhook .* rancher-webhook's log") as failure:
        provider.create(rancher.Manifest, "metal", cluster_id="local", manifest=manifest, timeout=30)

    assert time.monotonic() - started < 10
    assert "rotateCertificates" not in str(failure.value)  # The object that it quotes may hold secrets.


@pytest.mark.parametrize(
    ("resource", "args", "edit"),
    [(rancher.Cluster, {"kubernetes_version": VERSION}, {"cni": "canal"}), (rancher.MachineConfig, {}, {"zone": "b"})],
)
def test_the_dry_run_before_a_rebuild_passes_the_webhook(provider, resource, args, edit):
    options = {"replace_on": list(edit), "delete_first": True}
    made = provider.declare(resource, "metal", options, **args).up()
    assert made.plan(**edit) == "replace"
    assert made.up(**edit).plan() == "same"
