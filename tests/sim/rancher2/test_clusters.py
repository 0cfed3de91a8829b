"""Imported and provisioned clusters, and the tunnel to them."""

import pytest
import yaml

from rancher_sim import Simulator, Timing
from tests.sim.rancher2.wire import STEP, STEPPED, Json, Wire

CLUSTERS = "/apis/provisioning.cattle.io/v1/namespaces/fleet-default/clusters"
CONFIGS = "/apis/rke-machine-config.cattle.io/v1/namespaces/fleet-default/amazonec2configs"
POOL = {
    "name": "all",
    "quantity": 1,
    "etcdRole": True,
    "controlPlaneRole": True,
    "workerRole": True,
    "drainBeforeDelete": False,
    "machineConfigRef": {"kind": "Amazonec2Config", "name": "nodes"},
}


def provision(admin: Wire, rke_config: Json, **spec: object) -> Json:
    spec = {"kubernetesVersion": "v1.33.4+rke2r1", "rkeConfig": rke_config, **spec}
    return admin.post(
        CLUSTERS, apiVersion="provisioning.cattle.io/v1", kind="Cluster", metadata={"name": "prod"}, spec=spec
    )


def add_machine_config(admin: Wire) -> Json:
    return admin.post(
        CONFIGS, apiVersion="rke-machine-config.cattle.io/v1", kind="Amazonec2Config", metadata={"name": "nodes"}
    )


def progress(admin: Wire) -> tuple[bool, str]:
    """Whether the latest spec has been noticed, and the `Ready` condition."""
    cluster = admin.get(f"{CLUSTERS}/prod")
    ready = next(each["status"] for each in cluster["status"]["conditions"] if each["type"] == "Ready")
    return cluster["status"]["observedGeneration"] == cluster["metadata"]["generation"], ready


@pytest.mark.parametrize("timing", [STEPPED])
def test_the_life_of_an_imported_cluster(sim: Simulator, admin: Wire) -> None:
    cluster = admin.post("/v3/clusters", name="edge")

    def observe() -> tuple[str, int, int]:
        proxy = f"/k8s/clusters/{cluster['id']}"
        state = admin.get(cluster["links"]["self"])["state"]
        return state, admin.status("GET", f"{proxy}/api"), admin.status("GET", f"{proxy}/v1/catalog.cattle.io.apps")

    assert observe() == ("active", 503, 500)
    sim.clock.advance(STEP)
    assert observe() == ("pending", 503, 500)
    sim.rancher.connect_agent("edge")
    assert observe() == ("waiting", 200, 404)
    sim.clock.advance(STEP)
    assert observe() == ("active", 200, 200)
    sim.rancher.break_proxy("edge")
    assert observe() == ("active", 500, 500)
    sim.rancher.disconnect_agent("edge")
    assert observe() == ("unavailable", 500, 500)


def test_clusters_can_join_by_themselves(sim: Simulator, admin: Wire) -> None:
    sim.rancher.join_automatically()
    provision(admin, {})
    assert progress(admin) == (True, "True")


def test_registration_commands_need_the_server_url_and_rotate(sim: Simulator, admin: Wire) -> None:
    cluster_id = admin.post("/v3/clusters", name="edge")["id"]
    url = f"/v3/clusterregistrationtokens/{cluster_id}:default-token"
    assert admin.get(url)["nodeCommand"] == ""
    admin.put("/v3/settings/server-url", value=sim.url)
    first = admin.get(url)
    assert f"--token {first['token']}" in first["nodeCommand"]
    assert admin.status("GET", first["manifestUrl"]) == 200
    plain = admin.get(f"/apis/management.cattle.io/v3/namespaces/{cluster_id}/clusterregistrationtokens/default-token")
    assert "--token {token}" in plain["status"]["nodeCommand"]
    sim.rancher.rotate_registration_token("edge")
    second = admin.get(url)
    sim.clock.advance(31 * 86_400)
    assert len({first["token"], second["token"], admin.get(url)["token"]}) == 3


def test_each_kubeconfig_leaves_a_working_token(sim: Simulator, admin: Wire) -> None:
    configs = [admin.post("/v3/clusters/local?action=generateKubeconfig")["config"] for _ in range(2)]
    with Wire(sim, yaml.safe_load(configs[0])["users"][0]["user"]["token"]) as holder:
        assert holder.status("GET", "/k8s/clusters/local/version") == 200
    assert len(sim.rancher.tokens()) == 2


def test_a_custom_cluster_waits_for_all_three_roles(sim: Simulator, admin: Wire) -> None:
    assert "status" not in provision(admin, {})
    assert admin.get(f"{CLUSTERS}/prod")["status"]["clusterName"].startswith("c-m-")
    sim.rancher.register_node("prod", ["etcd", "controlplane"])
    assert progress(admin) == (True, "Unknown")
    sim.rancher.register_node("prod", ["worker"])
    assert progress(admin) == (True, "True")
    sim.rancher.disconnect_agent("prod")
    assert (progress(admin), admin.get(f"{CLUSTERS}/prod")["status"]["ready"]) == ((True, "False"), True)


def test_rancher_rewrites_the_spec_of_a_pool_backed_cluster(admin: Wire) -> None:
    assert add_machine_config(admin)["rootSize"] == "16"
    provision(
        admin, {"machinePools": [POOL]}, defaultPodSecurityAdmissionConfigurationTemplateName="rancher-restricted"
    )
    config = admin.ok("PATCH", f"{CLUSTERS}/prod", {"spec": {"rkeConfig": {"machinePools": [POOL]}}})["spec"][
        "rkeConfig"
    ]
    assert config["machinePools"][0]["dynamicSchemaSpec"]
    assert len(config["machineGlobalConfig"]["kube-apiserver-arg"]) == len(config["machineSelectorFiles"]) == 1
    assert "drainBeforeDelete" not in admin.get(f"{CLUSTERS}/prod")["spec"]["rkeConfig"]["machinePools"][0]
    assert progress(admin) == (True, "True")
    assert admin.status("PATCH", f"{CLUSTERS}/prod", {"spec": {"rkeConfig": None}}) == 400


@pytest.mark.parametrize("timing", [STEPPED])
def test_ready_is_stale_until_an_edit_has_been_noticed(sim: Simulator, admin: Wire) -> None:
    add_machine_config(admin)
    provision(admin, {"machinePools": [POOL]})
    sim.clock.advance(10 * STEP)
    admin.ok("PATCH", f"{CLUSTERS}/prod", {"spec": {"kubernetesVersion": "v1.34.1+rke2r1"}})
    seen = []
    for _ in range(3):
        seen.append(progress(admin))
        sim.clock.advance(STEP)
    assert seen == [(False, "True"), (True, "Unknown"), (True, "True")]


def test_a_cluster_holds_its_credential_and_takes_its_machine_config_along(admin: Wire) -> None:
    keys = {"accessKey": "id", "secretKey": "marker"}
    credential = admin.post("/v3/cloudcredentials", name="aws", amazonec2credentialConfig=keys)
    assert credential["amazonec2credentialConfig"] == {"accessKey": "id"}
    add_machine_config(admin)
    provision(admin, {"machinePools": [POOL]}, cloudCredentialSecretName=credential["id"])
    assert admin.status("DELETE", credential["links"]["self"]) == 422
    admin.ok("DELETE", f"{CLUSTERS}/prod")
    assert admin.get(CONFIGS)["items"] == []
    assert [each["id"] for each in admin.get("/v3/clusters")["data"]] == ["local"]
    assert admin.status("DELETE", credential["links"]["self"]) == 204


def test_a_cluster_can_be_proxied_to_another_api_server(sim: Simulator, admin: Wire) -> None:
    cluster_id = admin.post("/v3/clusters", name="edge")["id"]
    with Simulator(timing=Timing.instant()) as upstream:
        assert upstream.ca_certs
        sim.rancher.proxy_to("edge", upstream.url, upstream.ca_certs, upstream.admin_token())
        admin.post(f"/k8s/clusters/{cluster_id}/api/v1/namespaces", metadata={"name": "far"})
        assert admin.get(f"/k8s/clusters/{cluster_id}/apis/catalog.cattle.io/v1/clusterrepos")["items"]
        assert upstream.rancher.get("namespaces", "far")
        assert len(upstream.requests) == 1
        with pytest.raises(ValueError, match="HTTPS on loopback"):
            sim.rancher.proxy_to("edge", sim.url, upstream.ca_certs, "token")
