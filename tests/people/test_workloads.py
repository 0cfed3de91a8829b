import base64
import json

import pytest

import rancher_components as rancher
from tests.people.pairs import pair
from tests.support.direct import ProviderError

REPO = "https://git.example.test/apps"
DRIVER = {"name": "example", "url": "https://drivers.example.test/driver", "active": True}


@pytest.fixture
def project(provider):
    return provider.create(rancher.Project, "web", cluster_id="local")


def login(password):
    return {"ghcr.io": {"username": "robot", "password": password}}


def test_a_registry_password_that_rancher_never_shows_is_still_written(sim, admin, provider, project):
    def stored():
        config = base64.b64decode(sim.rancher.get("secrets", secret.id)["data"][".dockerconfigjson"])
        return json.loads(config)["auths"]["ghcr.io"]["password"]

    admin.post(f"/v3/project/{project.id}/dockercredentials", {"name": "pull", "registries": login("theirs")})
    secret = provider.create(rancher.RegistrySecret, "pull", project_id=project.id, registries=login("one"), adopt=True)
    assert stored() == "one"
    assert secret.refresh().plan() == "same"
    secret.update(registries=login("two")).update(labels={"a": "b"})
    assert stored() == "two"


@pytest.mark.parametrize("namespace", [None, "default"])
def test_a_secret_of_another_type_is_never_taken_over(provider, project, namespace):
    place = {"project_id": project.id, "namespace": namespace, "name": "taken"}
    provider.create(rancher.Secret, "opaque", data={"a": "b"}, **place)
    with pytest.raises(ProviderError, match="another type"):
        provider.create(rancher.Certificate, "tls", **pair(1), **place, adopt=True)


def test_pem_saved_on_windows_is_the_same_certificate(provider, project):
    certificate = provider.create(rancher.Certificate, "tls", project_id=project.id, **pair(1))
    assert certificate.refresh().plan(**{k: "\ufeff" + v.replace("\n", "\r\n") for k, v in pair(1).items()}) == "same"


def test_a_feature_returns_to_its_default(admin, provider):
    feature = provider.create(rancher.Feature, "harvester", value="false")
    assert admin.get("/v3/features/harvester")["value"] is False
    feature.delete()
    assert admin.get("/v3/features/harvester")["value"] is True


@pytest.mark.parametrize(
    ("name", "message"),
    [("harvestor", "did you mean `harvester`"), ("multi-cluster-management", "locked"), ("legacy", "adopt=True")],
)
def test_a_feature_that_is_not_ours_to_set(admin, provider, name, message):
    admin.put("/v3/features/legacy", {"value": True})
    with pytest.raises(ProviderError, match=message):
        provider.create(rancher.Feature, name, value=False)


def test_a_repository_that_fleet_cannot_read_fails_and_can_be_destroyed(sim, provider, monkeypatch):
    monkeypatch.setattr("rancher_providers.rancher2.apps.git_repo.ERROR_SECONDS", 0.2)
    sim.rancher.fail_repo(REPO, "authentication required")
    provider.fail("could not read the repository: authentication required", rancher.GitRepo, "apps", repo=REPO).delete()
    assert sim.rancher.objects("gitrepos") == []
    assert provider.create(rancher.GitRepo, "apps", repo=REPO, wait=False).refresh()["commit"] == ""


def test_git_repo_targets_and_gos_spelling(sim, provider):
    repo = provider.create(rancher.GitRepo, "apps", repo=REPO, polling_interval=90, targets=[{"cluster_selector": {}}])
    assert sim.rancher.get("gitrepos", "fleet-default/apps")["spec"]["targets"] == [{"clusterSelector": {}}]
    sim.rancher.patch("gitrepos", "fleet-default/apps", {"spec": {"pollingInterval": "1m30s"}})
    assert repo.refresh().plan() == "same"
    narrowed = [{"clusterSelector": {"matchLabels": {"env": "test"}}}]
    sim.rancher.patch("gitrepos", "fleet-default/apps", {"spec": {"targets": narrowed}})
    assert repo.refresh().plan() == "update"


def test_an_api_object_owns_only_what_it_declares(admin, provider):
    driver = provider.create(rancher.ApiObject, "driver", type="nodeDriver", body=DRIVER | {"checksum": "abc"})
    path = f"/v3/nodedrivers/{driver.id}"
    assert admin.get(path)["state"] == "active"
    admin.put(path, {"description": "theirs"})
    assert driver.refresh().plan() == "same"
    driver.update(body=DRIVER | {"active": False})
    assert [admin.get(path)[key] for key in ("state", "checksum", "description")] == ["inactive", "", "theirs"]


def test_an_api_objects_secret_body_is_written_and_never_drifts(sim, provider, project):
    first, second = (
        {"body": {"name": "tls", "certs": each["certs"]}, "secret_body": {"key": each["key"]}}
        for each in map(pair, (1, 2))
    )
    made = provider.create(rancher.ApiObject, "tls", type="certificate", project_id=project.id, **first)
    assert made.refresh().plan() == "same"
    made.update(**second)
    stored = base64.b64decode(sim.rancher.get("secrets", made.id)["data"]["tls.key"]).decode()
    assert stored == pair(2)["key"].strip()
    assert made.plan(body={"name": "renamed"}) == "replace"
    project.delete()
    assert made.refresh() is None


def test_an_api_object_refuses_a_secret_edit_that_rancher_would_drop(provider):
    secret = {"username": "dev", "password": "a long password"}
    user = provider.create(rancher.ApiObject, "user", type="user", body={"name": "Dev"}, secret_body=secret)
    with pytest.raises(ProviderError, match="cannot update 'password'"):
        user.update(secret_body=secret | {"password": "another long one"})


def test_an_api_object_names_the_nearest_type_and_field(provider, warnings):
    provider.create(rancher.ApiObject, "typo", type="nodeDriver", body=DRIVER | {"checksun": "abc"})
    assert "did you mean `checksum`" in warnings[0]
    with pytest.raises(ProviderError, match="did you mean `nodeDriver`"):
        provider.create(rancher.ApiObject, "driver", type="nodeDrivr", body=DRIVER)


@pytest.mark.parametrize(("type_", "field"), [("user", "password"), ("githubConfig", "clientSecret")])
def test_an_api_object_refuses_a_write_only_field_in_the_plain_body(provider, type_, field):
    with pytest.raises(ProviderError, match=f"{field}'; move it from `body` to `secret_body`"):
        provider.create(rancher.ApiObject, "object", type=type_, body={"name": "dev", field: "in the clear"})


@pytest.mark.parametrize(
    ("resource", "args", "message"),
    [
        (rancher.Certificate, {"project_id": "c:p", **pair(1), "key": pair(2)["key"]}, "does not belong"),
        (rancher.Certificate, {"project_id": "c:p", **pair(1), "key": "tls.key"}, "not a file name"),
        (rancher.Certificate, {"project_id": "c:p", **pair(1), "certs": pair(1)["key"]}, "holds a private key"),
        (rancher.RegistrySecret, {"project_id": "c:p", "registries": {}}, "`registries` is empty"),
        (rancher.RegistrySecret, {"project_id": "c:p", "registries": login(" ")}, "needs the key 'password'"),
        (rancher.PodSecurityAdmissionTemplate, {"enforce": "baseline", "warn_version": "1.33"}, "such as `v1.33`"),
        (rancher.GitRepo, {"repo": "https://user:password@git.test/apps"}, "no password in it"),
        (rancher.GitRepo, {"repo": REPO, "branch": "main", "revision": "v1"}, "not both"),
        (rancher.GitRepo, {"repo": REPO, "targets": [{"cluster_selector": {"env": "x"}}]}, "unknown key 'env'"),
        (rancher.ApiObject, {"type": "user", "body": {"username": "dev"}}, "`identity` must list"),
    ],
)
def test_bad_input_is_refused_in_the_constructor(resource, args, message):
    with pytest.raises(rancher.InputError, match=message):
        resource("name", **args)
