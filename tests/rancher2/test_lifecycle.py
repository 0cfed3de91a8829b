"""The rules that every kind gets from the shared lifecycle."""

import pytest

from rancher_components import Cluster, ClusterLookup, Namespace, Project, ProjectLookup, Secret, Setting
from rancher_providers.lifecycle import values
from rancher_providers.sdk import dispatch
from rancher_sim import Simulator, Timing
from rancher_sim.web import Response
from tests.support.direct import Direct, ProviderError


def names(sim):
    return sorted(each["spec"]["displayName"] for each in sim.rancher.objects("projects"))


def test_an_unmarked_twin_is_an_error_that_names_adopt(sim, provider, admin):
    admin.post("/v3/projects", {"clusterId": "local", "name": "web"})
    with pytest.raises(ProviderError, match="pass `adopt=True`"):
        provider.create(Project, "web", cluster_id="local")
    assert names(sim) == ["Default", "System", "web"]


def test_another_stacks_twin_is_named(sim, provider):
    Direct.on(sim, stack="staging").create(Project, "web", cluster_id="local")
    with pytest.raises(ProviderError, match="managed by tests/staging/web"):
        provider.create(Project, "web", cluster_id="local")


def test_create_resumes_its_own_attempt_with_todays_arguments(sim, provider):
    first = provider.create(Project, "web", cluster_id="local", description="old")
    second = provider.create(Project, "web", cluster_id="local", description="new")
    assert (second.id, second.refresh()["description"]) == (first.id, "new")
    second.delete()
    assert names(sim) == ["Default", "System"]


def test_a_resumed_adoption_is_still_an_adoption(sim, provider, admin):
    admin.post("/v3/projects", {"clusterId": "local", "name": "web", "labels": {"theirs": "kept"}})
    provider.create(Project, "web", cluster_id="local", adopt=True)
    provider.create(Project, "web", cluster_id="local", labels={"ours": "set"}).delete()
    (project,) = admin.list("/v3/projects?name=web")
    assert {"theirs", "ours"} <= project["labels"].keys()
    assert "pulumi:" not in str(project)


def test_adoption_refuses_what_it_would_have_to_rebuild(provider, admin):
    secret = {"metadata": {"name": "tls"}, "type": "example.com/theirs", "data": {}}
    admin.post("/k8s/clusters/local/api/v1/namespaces/default/secrets", secret)
    with pytest.raises(ProviderError, match="another `type`"):
        provider.create(Secret, "tls", cluster_id="local", namespace="default", data={"a": "b"}, adopt=True)


def test_others_keys_survive_an_update(sim, provider):
    project = provider.create(Project, "web", cluster_id="local", labels={"ours": "1"}, description="old")
    sim.rancher.patch("projects", project.id, {"metadata": {"labels": {"theirs": "1"}, "annotations": {"note": "1"}}})
    assert project.refresh().plan() == "same"
    project.update(labels=None, description="new")
    metadata = sim.rancher.get("projects", project.id)["metadata"]
    assert ("ours" in metadata["labels"], metadata["labels"]["theirs"], metadata["annotations"]["note"]) == (
        False,
        "1",
        "1",
    )


def test_a_change_that_rancher_drops_is_an_error(provider):
    project = provider.create(Project, "web", cluster_id="local", labels={"x.cattle.io/a": "1"})
    with pytest.raises(ProviderError, match="ignored the change to `labels`"):
        project.update(labels={"x.cattle.io/a": "2"})


def test_quotas_come_and_go(provider, admin):
    quotas = {
        "resource_quota": {"limitsMemory": "2048Mi"},
        "namespace_default_resource_quota": {"limits_memory": "1Gi"},
    }
    project = provider.create(Project, "web", cluster_id="local").update(**quotas)
    assert project.refresh().plan(resource_quota={"limits_memory": "2Gi"}) == "same"
    project.update(**dict.fromkeys(quotas))
    assert not admin.get(f"/v3/projects/{project.id}").get("resourceQuota")


@pytest.mark.parametrize(
    "answer",
    [
        Response.json({"type": "error", "status": "401", "message": "must authenticate"}, 401),
        Response.json({"type": "error", "status": 403, "code": "Forbidden", "message": "no"}, 403),
        Response.text("cluster agent disconnected", 500),
        Response.text("<html>default backend</html>", 404, "text/html"),
    ],
    ids=["401", "403", "500", "an ingress's 404"],
)
def test_gone_needs_proof(sim, provider, monkeypatch, answer):
    monkeypatch.setattr(dispatch, "READ_SECONDS", 0.3)
    made = [provider.create(Project, "web", cluster_id="local"), provider.create(Namespace, "web", cluster_id="local")]
    sim.faults.respond(answer, times=None)
    for resource in made:
        with pytest.raises(ProviderError, match=str(answer.status)):
            resource.refresh()


def test_what_was_in_a_deleted_cluster_is_gone(sim, provider, admin):
    sim.rancher.join_automatically()
    edge = provider.create(Cluster, "edge")
    project = provider.create(Project, "web", cluster_id=edge.id)
    inside = [
        provider.create(Namespace, "web", project_id=project.id),
        provider.create(Secret, "web", project_id=project.id, data={"a": "b"}),
    ]
    admin.delete(f"/v3/clusters/{edge.id}")
    assert [resource.refresh() for resource in inside] == [None, None]


def test_deleting_a_project_spares_its_namespaces(sim, provider):
    project = provider.create(Project, "web", cluster_id="local")
    namespace = provider.create(Namespace, "web", project_id=project.id)
    project.delete()
    assert namespace.refresh().plan() == "update"


def test_a_setting_returns_to_its_default_and_a_read_only_one_says_so(provider, admin):
    default = admin.get("/v3/settings/ui-pl")["value"]
    provider.create(Setting, "ui-pl", value="Ours").delete()
    assert admin.get("/v3/settings/ui-pl")["value"] == default
    with pytest.raises(ProviderError, match="read-only"):
        provider.create(Setting, "server-version", value="v9")


def test_a_lookup_names_the_candidates(provider, admin, monkeypatch):
    monkeypatch.setattr(values, "APPEAR_SECONDS", 0.2)
    twins = [admin.post("/v3/projects", {"clusterId": "local", "name": "web"})["id"] for _ in range(2)]
    with pytest.raises(ProviderError, match="Several match") as caught:
        provider.create(ProjectLookup, "web", cluster_id="local")
    assert all(each in str(caught.value) for each in twins)
    with pytest.raises(ProviderError, match=r'Nothing matches the name "Local"; there are: local\.'):
        provider.create(ClusterLookup, "Local")


def test_lists_are_read_to_the_end_and_credentials_never_follow_a_link(sim, provider, admin):
    last = max(admin.post("/v3/projects", {"clusterId": "local", "name": f"p{n}"})["id"] for n in range(5))
    name = admin.get(f"/v3/projects/{last}")["name"]
    with Simulator(timing=Timing.instant(), plain_http=True) as elsewhere:
        sim.page_size, sim.link_base = 2, elsewhere.url
        assert provider.create(ProjectLookup, name, cluster_id="local").id == last
        sim.faults.redirect(f"{elsewhere.url}/v3/projects")
        with pytest.raises(ProviderError, match=f"redirects to {elsewhere.url}"):
            provider.create(Project, "web", cluster_id="local")
        assert elsewhere.requests == []


def test_a_list_that_never_ends_is_bounded_by_the_timeout(sim, provider):
    first_page = {"data": [], "pagination": {"next": f"{sim.url}/v3/projects?marker=a"}}
    sim.faults.respond(Response.json(first_page), method="GET", path="/v3/projects", times=None)
    with pytest.raises(ProviderError, match="Gave up after 1 s waiting for the last page of /v3/projects"):
        provider.create(Project, "web", cluster_id="local", timeout=1)


def test_what_someone_made_under_our_name_is_not_ours(sim, provider, admin):
    namespace = provider.create(Namespace, "shop", cluster_id="local")
    admin.delete("/k8s/clusters/local/api/v1/namespaces/shop")
    admin.post("/k8s/clusters/local/api/v1/namespaces", {"metadata": {"name": "shop"}})
    assert namespace.refresh() is None
    with pytest.raises(ProviderError, match="deleted outside"):
        namespace.update(labels={"a": "b"})
    namespace.delete()
    assert sim.rancher.get("namespaces", "shop")


def test_an_object_restored_from_a_backup_is_still_ours(sim, provider, admin):
    namespace = provider.create(Namespace, "shop", cluster_id="local")
    annotations = admin.delete("/k8s/clusters/local/api/v1/namespaces/shop")["metadata"]["annotations"]
    admin.post("/k8s/clusters/local/api/v1/namespaces", {"metadata": {"name": "shop", "annotations": annotations}})
    assert namespace.refresh().plan() == "same"


def test_an_update_does_not_take_back_what_another_stack_adopted(sim, provider):
    namespace = provider.create(Namespace, "shop", cluster_id="local")
    Direct.on(sim, stack="heir").create(Namespace, "shop", cluster_id="local", adopt=True)
    with pytest.raises(ProviderError, match="tests/heir/shop has adopted it"):
        namespace.update(labels={"a": "b"})
    namespace.delete()
    assert sim.rancher.get("namespaces", "shop")


def test_the_mark_follows_a_rename(sim, provider):
    namespace = provider.create(Namespace, "old", name="shop", cluster_id="local")
    namespace.name = "new"
    namespace.update()
    assert provider.create(Namespace, "new", name="shop", cluster_id="local").id == namespace.id
