"""Projects, namespaces and secrets, as seen through all three APIs."""

import pytest
import trustme

from rancher_sim import Simulator
from tests.sim.rancher2.wire import STEP, STEPPED, Json, Wire

NAMESPACES = "/k8s/clusters/local/api/v1/namespaces"


def add_namespace(admin: Wire, name: str, project: Json) -> None:
    admin.post(NAMESPACES, metadata={"name": name, "annotations": {"field.cattle.io/projectId": project["id"]}})


@pytest.mark.parametrize("timing", [STEPPED])
def test_a_new_project_says_active_before_it_is(admin: Wire) -> None:
    made = admin.post("/v3/projects", name="web", clusterId="local")
    assert (made["state"], admin.get(made["links"]["self"])["state"]) == ("active", "configuring")
    admin.sim.clock.advance(STEP)
    assert admin.get(made["links"]["self"])["state"] == "active"


def test_an_update_replaces_ordinary_labels_and_cannot_touch_ranchers(admin: Wire) -> None:
    made = admin.post("/v3/projects", name="web", clusterId="local", labels={"a": "1", "x.cattle.io/k": "1"})
    labels = admin.put(made["links"]["self"], labels={"b": "2", "x.cattle.io/k": "2"})["labels"]
    assert labels == {"b": "2", "x.cattle.io/k": "1", "cattle.io/creator": "norman"}


def test_quotas_merge_by_key_and_are_counted(admin: Wire, project: Json) -> None:
    def set_limits(total: Json, default: Json) -> Json:
        url = project["links"]["self"]
        return admin.put(url, resourceQuota={"limit": total}, namespaceDefaultResourceQuota={"limit": default})

    set_limits({"pods": "10", "limitsMemory": "2Gi"}, {"pods": "2", "limitsMemory": "1Gi"})
    add_namespace(admin, "web", project)
    quota = set_limits({"pods": None}, {"pods": None})["resourceQuota"]
    assert quota["limit"] == {"limitsMemory": "2Gi", "type": "/v3/schemas/resourceQuotaLimit"}
    assert quota["usedLimit"]["limitsMemory"] == "1Gi"
    with pytest.raises(AssertionError, match="below the used limit"):
        set_limits({"limitsMemory": "512Mi"}, {"limitsMemory": "1Mi"})
    cleared = admin.put(project["links"]["self"], resourceQuota=None, namespaceDefaultResourceQuota=None)
    assert "resourceQuota" not in cleared


@pytest.mark.parametrize(("version", "prefix"), [("v2.8.5", "p-"), ("v2.12.3", "local-p-"), ("v2.15.0", "local-p-")])
def test_a_project_secret_is_copied_updated_and_withdrawn(admin: Wire, project: Json, prefix: str) -> None:
    secret = admin.post(project["links"]["secrets"], name="pull", projectId=project["id"], data={"a": "MQ=="})
    assert secret["id"].startswith(prefix)
    add_namespace(admin, "web", project)
    admin.put(secret["links"]["self"], data={"b": "Mg=="})
    assert admin.get(f"{NAMESPACES}/web/secrets/pull")["data"] == {"b": "Mg=="}
    admin.ok("DELETE", secret["links"]["self"])
    assert admin.status("GET", f"{NAMESPACES}/web/secrets/pull") == 404


def test_typed_secrets_hide_their_private_half_only_in_norman(admin: Wire, project: Json) -> None:
    issued = trustme.CA().issue_cert("web.example.test")
    pair = {"certs": issued.cert_chain_pems[0].bytes().decode(), "key": issued.private_key_pem.bytes().decode()}
    certificate = admin.post(project["links"]["certificates"], name="tls", **pair)
    registries = {"registry.example.test": {"username": "reader", "password": "marker"}}
    credential = admin.post(project["links"]["dockerCredentials"], name="pull", registries=registries)
    certificate, credential = (admin.get(each["links"]["self"]) for each in (certificate, credential))
    assert (certificate["certs"], "key" in certificate) == (pair["certs"].strip(), False)
    assert credential["registries"] == {"registry.example.test": {"username": "reader"}}
    add_namespace(admin, "web", project)
    assert admin.get(f"{NAMESPACES}/web/secrets/tls")["data"].keys() == {"tls.crt", "tls.key"}
    assert admin.get("/v1/secrets/web/pull")["_type"] == "kubernetes.io/dockerconfigjson"
    assert admin.status("POST", project["links"]["certificates"], {"name": "bad", **pair, "key": "no"}) == 422


def test_a_merge_patch_keeps_other_keys_and_honours_its_precondition(admin: Wire, project: Json) -> None:
    add_namespace(admin, "web", project)
    stale = admin.get(f"{NAMESPACES}/web")["metadata"]["resourceVersion"]
    admin.sim.rancher.patch("namespaces", "web", {"metadata": {"labels": {"theirs": "1"}}})
    assert admin.status("PATCH", f"{NAMESPACES}/web", {"metadata": {"resourceVersion": stale}}) == 409
    labels = admin.ok("PATCH", f"{NAMESPACES}/web", {"metadata": {"labels": {"ours": "1"}}})["metadata"]["labels"]
    assert {"ours", "theirs", "field.cattle.io/projectId"} <= labels.keys()


def test_a_held_secret_holds_its_namespace(sim: Simulator, admin: Wire, project: Json) -> None:
    add_namespace(admin, "web", project)
    admin.post(f"{NAMESPACES}/web/secrets", metadata={"name": "stuck"})
    release = sim.rancher.hold_removal("secrets", "web/stuck")
    admin.ok("DELETE", f"{NAMESPACES}/web")
    assert admin.get(f"{NAMESPACES}/web")["status"]["phase"] == "Terminating"
    assert admin.status("POST", f"{NAMESPACES}/web/secrets", {"metadata": {"name": "late"}}) == 403
    release()
    assert admin.status("GET", f"{NAMESPACES}/web") == 404


def test_a_held_project_names_its_blocker(sim: Simulator, admin: Wire, project: Json) -> None:
    sim.rancher.hold_removal("projects", project["id"])
    admin.ok("DELETE", project["links"]["self"])
    assert admin.get(project["links"]["self"])["transitioningMessage"] == "waiting on example.test/hold"


def test_lists_select_and_page(admin: Wire) -> None:
    for name in "abc":
        admin.post(NAMESPACES, metadata={"name": name, "labels": {"letter": name}})
    url = f"{NAMESPACES}?labelSelector=letter in (a,c),!other&limit=1"
    first = admin.get(url)
    second = admin.get(f"{url}&continue={first['metadata']['continue']}")
    assert [each["metadata"]["name"] for each in first["items"] + second["items"]] == ["a", "c"]
    assert "continue" not in second["metadata"]


@pytest.mark.parametrize("timing", [STEPPED])
def test_a_crd_is_served_once_it_has_settled(admin: Wire) -> None:
    names = {"plural": "widgets", "kind": "Widget"}
    spec = {"group": "example.test", "scope": "Cluster", "names": names, "versions": [{"name": "v1"}]}
    definition = {"metadata": {"name": "widgets.example.test"}, "spec": spec}
    widget = {"apiVersion": "example.test/v1", "kind": "Widget", "metadata": {"name": "one"}}
    admin.ok("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
    assert admin.status("POST", "/apis/example.test/v1/widgets", widget) == 404
    admin.sim.clock.advance(STEP)
    assert admin.get("/apis/example.test/v1")["resources"][0]["kind"] == "Widget"
    admin.ok("POST", "/apis/example.test/v1/widgets", widget)
    assert admin.ok("PATCH", "/apis/example.test/v1/widgets/one", {"spec": {"size": 2}})["metadata"]["generation"] == 2


def test_a_storage_class_gets_defaults_and_keeps_its_parameters(admin: Wire) -> None:
    url = "/apis/storage.k8s.io/v1/storageclasses"
    assert admin.post(url, metadata={"name": "efs"}, provisioner="efs.csi.aws.com")["reclaimPolicy"] == "Delete"
    assert admin.status("PATCH", f"{url}/efs", {"parameters": {"basePath": "/"}}) == 422
