import json

import pytest

import rancher_components as rancher
from rancher_providers.rancher2.objects import namespace_quota
from tests.support.direct import ProviderError


@pytest.fixture
def project(provider):
    return provider.create(
        rancher.Project,
        "web",
        cluster_id="local",
        resource_quota={"pods": 10, "limits_memory": "8Gi"},
        namespace_default_resource_quota={"pods": 2, "limits_memory": "1Gi"},
        container_default_resource_limit={"limits_cpu": 1},
    )


def stored(sim, field):
    return json.loads(sim.rancher.get("namespaces", "web")["metadata"]["annotations"][f"field.cattle.io/{field}"])


def test_the_projects_defaults_fill_in_and_come_back(sim, provider, project):
    own = {"resource_quota": {"pods": 5}, "container_default_resource_limit": {"limits_memory": "64Mi"}}
    namespace = provider.create(rancher.Namespace, "web", project_id=project.id, **own)
    assert stored(sim, "resourceQuota") == {"limit": {"pods": "5", "limitsMemory": "1Gi"}}
    assert stored(sim, "containerDefaultResourceLimit") == {"limitsCpu": "1", "limitsMemory": "64Mi"}
    assert namespace.refresh().plan() == "same"

    namespace.update(resource_quota={"limits_memory": "2Gi"}, container_default_resource_limit=None)
    assert stored(sim, "resourceQuota") == {"limit": {"pods": "2", "limitsMemory": "2Gi"}}
    assert stored(sim, "containerDefaultResourceLimit") == {"limitsCpu": "1"}
    assert namespace.refresh().plan() == "same"


@pytest.mark.parametrize(
    ("quota", "message"),
    [({"pods": 11}, "exceeds project limit"), ({"secrets": 1}, "'secrets', which the project does not limit")],
)
def test_a_quota_that_rancher_would_not_apply_fails(provider, project, quota, message):
    with pytest.raises(ProviderError, match=message):
        provider.create(rancher.Namespace, "web", project_id=project.id, resource_quota=quota, timeout=1)


def test_a_default_quota_that_does_not_fit_is_not_done_until_there_is_room(provider, project, monkeypatch):
    monkeypatch.setattr(namespace_quota, "ROOM_SECONDS", 0)
    big = provider.create(rancher.Namespace, "big", project_id=project.id, resource_quota={"pods": 9})
    web = provider.fail("exceeds project limit.*raise", rancher.Namespace, "web", project_id=project.id)
    big.update(resource_quota={"pods": 8})
    assert web.update().plan() == "same"


def test_a_namespace_from_a_manifest_has_to_fit_too(provider, project, monkeypatch):
    monkeypatch.setattr(namespace_quota, "ROOM_SECONDS", 0)
    notes = {"field.cattle.io/projectId": project.id, "field.cattle.io/resourceQuota": '{"limit":{"pods":"11"}}'}
    manifest = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "web", "annotations": notes}}
    provider.fail("exceeds project limit", rancher.Manifest, "web", cluster_id="local", manifest=manifest)


def test_a_team_whose_namespaces_cannot_fit_is_refused_before_anything_is_made():
    quotas = {
        "resource_quota": {"limits_memory": "1Gi"},
        "namespace_default_resource_quota": {"limits_memory": "513Mi"},
    }
    with pytest.raises(rancher.InputError, match="2 `namespaces` with 513Mi of 'limits_memory' each do not fit in 1Gi"):
        rancher.Team("web", cluster_id="local", namespaces=["one", "two"], **quotas)


def test_a_quota_needs_a_project():
    with pytest.raises(rancher.InputError, match="give `project_id` too"):
        rancher.Namespace.inputs_from("web", {"cluster_id": "local", "resource_quota": {"pods": 1}})
