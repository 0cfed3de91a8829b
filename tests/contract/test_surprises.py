"""What Rancher 2.15 does that a client would not guess. These use only HTTP, so they run on a real server too."""

import httpx
import pytest
import yaml

import rancher_components as rancher
from rancher_providers.rancher2.objects import namespace_quota
from tests.people.pairs import pair
from tests.support.admin import Admin, eventually
from tests.support.direct import Direct, ProviderError
from tests.support.target import needs_rancher_2, target

pytestmark = needs_rancher_2

LOCAL = "/k8s/clusters/local"
NAME = "contract-surprise"
PRINCIPAL = "github_user://77"


@pytest.fixture(scope="module")
def server():
    with target() as found:
        yield found


@pytest.fixture
def admin(server):
    return server.admin()


@pytest.fixture
def make(server):
    """`make(resource, name, **args)` creates; whatever is in the state afterwards is deleted."""
    made = []

    def create(resource, name=NAME, /, *, token=server.token, **args):
        made.append(Direct("rancher", **server.connection, token=token).declare(resource, name, **args))
        return made[-1].up()

    yield create
    for managed in reversed(made):
        if managed.id:
            managed.delete()


def test_a_kind_in_a_group_is_discovered_on_the_local_cluster(make, admin):
    storage = {"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": NAME}}
    make(rancher.Manifest, cluster_id="local", manifest=storage | {"provisioner": "example.test/none"})
    assert admin.get(f"{LOCAL}/apis/storage.k8s.io/v1/storageclasses/{NAME}")


@pytest.mark.parametrize("path", ["/api", "/apis"])
def test_a_kubeconfig_for_local_survives_the_redirect_that_kubectl_follows(make, admin, path):
    config = yaml.safe_load(make(rancher.Kubeconfig, cluster_id="local")["kubeconfig"])
    headers = {"Authorization": f"Bearer {config['users'][0]['user']['token']}"}
    url = config["clusters"][0]["cluster"]["server"] + path
    assert admin.http.get(url, headers=headers, auth=httpx.Auth(), follow_redirects=True).status_code == 200


@pytest.mark.parametrize("name", ["ui-pl", "ui-banners", "ui-issues", "ui-brand", "ui-default-landing"])
def test_a_setting_that_strangers_may_read_can_be_set(make, admin, name):
    setting = make(rancher.Setting, name, value="one").update(value="two")
    assert admin.get(f"/v3/settings/{name}")["value"] == "two"
    setting.delete()
    assert not admin.get(f"/v3/settings/{name}")["customized"]


@pytest.mark.parametrize("name", ["server-version", "cacerts"])
def test_a_read_only_setting_is_refused(make, name):
    with pytest.raises(ProviderError, match="is read-only here"):
        make(rancher.Setting, name, value="x", adopt=True)


@pytest.mark.parametrize(
    ("resource", "args"),
    [
        (rancher.Secret, {"data": {"key": "one"}}),
        (rancher.RegistrySecret, {"registries": {"a.test": {"username": "u", "password": "p"}}}),
        (rancher.Certificate, pair(1)),
        (rancher.ApiObject, {"type": "secret", "body": {"name": NAME, "data": {"key": "b25l"}}}),
    ],
    ids=["secret", "registry", "certificate", "generic"],
)
def test_a_project_wide_secret_reaches_a_namespace_that_was_there_first(make, admin, resource, args):
    project = make(rancher.Project, cluster_id="local")
    make(rancher.Namespace, project_id=project.id)
    url = f"{LOCAL}/api/v1/namespaces/{NAME}"
    eventually(lambda: "InitialRolesPopulated" in admin.get(url)["metadata"]["annotations"].get("cattle.io/status", ""))

    secret = make(resource, project_id=project.id, **args)

    eventually(lambda: admin.get(f"{url}/secrets/{NAME}"), seconds=10)
    assert secret.refresh().plan() == "same"


def test_a_project_and_a_binding_follow_a_new_cluster_at_once(make):
    first, second = (make(rancher.Cluster, f"{NAME}-{number}").id for number in (1, 2))
    assert make(rancher.RoleBinding, cluster_id=second, role="cluster-member", group_id="github_team://1").id
    assert make(rancher.Project, cluster_id=first).id.startswith(first)


def test_an_object_in_a_cluster_that_does_not_exist_fails_at_once(make):
    with pytest.raises(ProviderError, match='no cluster with the id "c-nopes"'):
        make(rancher.ApiObject, type="project", body={"name": NAME, "clusterId": "c-nopes"})


@pytest.mark.parametrize(("scope", "role"), [("project", "read-only"), ("cluster", "cluster-member")])
def test_an_external_user_is_bound_before_a_first_sign_in(make, admin, scope, role):
    place = make(rancher.Project, cluster_id="local").id if scope == "project" else "local"
    args = {"role": role, "user_id": PRINCIPAL, "labels": {"ticket": "one"}, f"{scope}_id": place}
    with pytest.raises(ProviderError, match="only after a first sign-in"):
        make(rancher.RoleBinding, "global", role="user-base", user_id=PRINCIPAL)

    forgotten, binding = (make(rancher.RoleBinding, **args) for _ in range(2))

    assert binding.id == forgotten.id
    live = admin.get(f"/v3/{scope}roletemplatebindings/{binding.id}")
    user = f"/v3/users/{live['userId']}"
    assert (admin.get(user)["principalIds"][0], live["labels"]["ticket"]) == (PRINCIPAL, "one")
    assert binding.refresh().plan() == "same"
    make(rancher.RoleBinding, "global", role="user-base", user_id=PRINCIPAL).delete()
    binding.delete()
    assert admin.get(live["links"]["self"]) is None
    admin.delete(user)
    eventually(lambda: admin.get(user) is None)


def test_a_bound_role_is_not_deleted_and_a_binding_without_its_role_is_gone(make, admin):
    role = make(rancher.RoleTemplate, context="cluster")
    binding = make(rancher.RoleBinding, cluster_id="local", role=role.id, group_id="github_team://1", timeout=20)
    url = f"/v3/clusterroletemplatebindings/{binding.id}"
    eventually(lambda: any(key.startswith("lifecycle.") for key in admin.get(url)["annotations"]))
    with pytest.raises(ProviderError, match="would take the role from github_team://1"):
        role.delete()
    admin.delete(f"/v3/roletemplates/{role.id}")
    eventually(lambda: role.refresh() is None)

    binding.delete()

    assert admin.get(url)["removed"]
    assert binding.refresh() is None


def test_a_token_of_the_newer_api_works(server, make, admin):
    body = {"apiVersion": "ext.cattle.io/v1", "kind": "Token", "spec": {"ttl": 600_000}}
    bearer = admin.post("/apis/ext.cattle.io/v1/tokens", body)["status"]["bearerToken"]
    assert bearer.startswith("ext/")
    project = make(rancher.Project, cluster_id="local", token=bearer)
    make(rancher.Namespace, project_id=project.id, token=bearer)
    derived = make(rancher.Token, token=bearer).refresh()
    assert Admin(server.url, derived["token"], server.ca_certs, insecure=server.insecure).get(
        f"/v3/projects/{project.id}"
    )
    derived.delete()
    assert admin.get(f"/v3/tokens/{derived.id}") is None


def test_a_namespace_that_outlived_its_project_is_in_none(make, admin):
    old, new = (make(rancher.Project, f"{NAME}-{name}", cluster_id="local") for name in ("old", "new"))
    moved, freed = (make(rancher.Namespace, f"{NAME}-{name}", project_id=old.id) for name in ("moved", "freed"))
    admin.delete(f"/v3/projects/{old.id}")
    eventually(lambda: admin.get(f"/v3/projects/{old.id}") is None)

    assert moved.refresh()["project_id"] == ""
    moved.update(project_id=new.id)

    assert (
        admin.get(f"{LOCAL}/api/v1/namespaces/{NAME}-moved")["metadata"]["labels"]["field.cattle.io/projectId"]
        in new.id
    )
    assert freed.refresh().plan(project_id=None, cluster_id="local") == "same"


def test_a_namespace_is_done_only_when_its_quota_is_in_force(make, monkeypatch):
    monkeypatch.setattr(namespace_quota, "ROOM_SECONDS", 1)
    quotas = {
        "resource_quota": {"pods": 10, "config_maps": 9},
        "namespace_default_resource_quota": {"pods": 6, "config_maps": 2},
    }
    project = make(rancher.Project, cluster_id="local", **quotas)
    first = make(rancher.Namespace, f"{NAME}-1", project_id=project.id)

    with pytest.raises(ProviderError, match=r"exceeds project limit.*raise"):
        make(rancher.Namespace, f"{NAME}-2", project_id=project.id)
    with pytest.raises(ProviderError, match="exceeds project limit"):
        first.up(resource_quota={"pods": 11})

    assert first.update(resource_quota={"pods": 4}).plan() == "same"


def test_a_share_that_was_refused_and_taken_back_still_counts(make, monkeypatch):
    monkeypatch.setattr(namespace_quota, "ROOM_SECONDS", 1)
    quotas = {"resource_quota": {"pods": 10}, "namespace_default_resource_quota": {"pods": 5}}
    project = make(rancher.Project, cluster_id="local", **quotas)
    _, second = (make(rancher.Namespace, f"{NAME}-{number}", project_id=project.id) for number in (1, 2))
    with pytest.raises(ProviderError, match="exceeds project limit"):
        second.up(resource_quota={"pods": 6})

    assert second.update(resource_quota=None).refresh().plan() == "same"

    with pytest.raises(ProviderError, match="exceeds project limit"):
        make(rancher.Namespace, f"{NAME}-3", project_id=project.id)


def test_a_new_quota_has_to_fit_the_namespaces_that_are_there(make):
    project = make(rancher.Project, cluster_id="local")
    for number in (1, 2):
        make(rancher.Namespace, f"{NAME}-{number}", project_id=project.id)
    with pytest.raises(ProviderError, match="when applied to all namespaces"):
        project.up(resource_quota={"pods": 10}, namespace_default_resource_quota={"pods": 6})
