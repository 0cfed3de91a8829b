"""Custom and pool-backed clusters at the provider level."""

import json
import threading

import pytest
import trustme

import rancher_components as rancher
from rancher_providers.rancher2.clusters import provisioning
from rancher_sim.web import Response
from tests.support.admin import eventually
from tests.support.direct import ProviderError

KIND = "clusters.provisioning.cattle.io"
OLD, NEW = "v1.32.8+rke2r1", "v1.33.4+rke2r1"
ALL_ROLES = ["etcd", "controlplane", "worker"]


def pool(name="main", roles=ALL_ROLES, **more):
    return {"name": name, "machine_config_id": "amazonec2/nodes", "roles": roles, **more}


def live(sim):
    return sim.rancher.get(KIND, "fleet-default/prod")


def pools_of(sim):
    return {each["name"]: each for each in live(sim)["spec"]["rkeConfig"]["machinePools"]}


def set_pools(sim, pools):
    sim.rancher.patch(KIND, "fleet-default/prod", {"spec": {"rkeConfig": {"machinePools": list(pools)}}})


def settled(cluster):
    conditions = {each["type"]: each["status"] for each in cluster["status"]["conditions"]}
    current = cluster["status"]["observedGeneration"] == cluster["metadata"]["generation"]
    return current and conditions["Updated"] == conditions["Ready"] == "True"


@pytest.fixture
def machines(provider):
    return provider.create(rancher.MachineConfig, "nodes")


@pytest.fixture
def pooled(provider, machines):
    return provider.create(rancher.Cluster, "prod", kubernetes_version=OLD, machine_pools=[pool()], timeout=20)


@pytest.fixture
def custom(provider):
    return provider.create(rancher.Cluster, "prod", kubernetes_version=OLD, timeout=20)


def test_a_custom_cluster_waits_for_no_nodes_and_has_the_management_id(custom, sim, admin):
    assert admin.get(f"/v3/clusters/{custom.id}")["name"] == "prod"
    custom.update(kubernetes_version=NEW, description="Ours", labels={"tier": "edge"})
    assert not settled(live(sim))
    assert admin.get(f"/v3/clusters/{custom.id}")["description"] == "Ours"
    custom.update(description=None, labels=None)
    assert "field.cattle.io/description" not in live(sim)["metadata"]["annotations"]
    assert custom.refresh().plan() == "same"


def test_what_rancher_adds_and_drops_is_no_drift(provider, machines, sim, warnings):
    ca = trustme.CA().cert_pem.bytes().decode()
    tuned = {
        "quantity": 0,
        "paused": False,
        "labels": {"disk": "ssd"},
        "taints": [{"key": "gpu", "value": "", "effect": "noschedule"}],
        "rolling_update": {"max_surge": 1, "max_unavailable": "10%"},
        "node_startup_timeout": 630,
    }
    cluster = provider.create(
        rancher.Cluster,
        "prod",
        kubernetes_version=NEW,
        machine_pools=[pool("spare", ["worker"], **tuned), pool(roles=ALL_ROLES[::-1])],
        config="kube-apiserver-arg: v=2\r\ndisable-kube-proxy: false\r\n",
        selector_config=[{"config": {"protect-kernel-defaults": False}}],
        chart_values={"rke2-calico": {}},
        pod_security_template="rancher-restricted",
        etcd={"disable_snapshots": False, "s3": {"bucket": "b", "ca_certs": ca, "insecure": False}},
        registries={"mirrors": {"a.test": {"endpoints": ["https://b.test"]}}, "configs": {"b.test": {"ca_certs": ca}}},
        upgrade_strategy={"worker_concurrency": 2, "worker_drain_options": {"enabled": True, "grace_period": -1}},
        authorized_endpoint={"enabled": False},
        data_directories={"k8s_distro": "/data"},
        agent_env={"NO_PROXY": "a.test", "EMPTY": ""},
        timeout=20,
    )
    rke, pools = live(sim)["spec"]["rkeConfig"], pools_of(sim)
    assert settled(live(sim))
    assert len(rke["machineGlobalConfig"]["kube-apiserver-arg"]) == 2
    assert rke["upgradeStrategy"]["workerConcurrency"] == "2"
    assert rke["registries"]["mirrors"] == {"a.test": {"endpoint": ["https://b.test"]}}
    assert pools["spare"]["rollingUpdate"] == {"maxSurge": 1, "maxUnavailable": "10%"}
    assert pools["main"]["machineConfigRef"] == {"kind": "Amazonec2Config", "name": "nodes"}

    set_pools(sim, [pools["spare"] | {"nodeStartupTimeout": "10m30s"}, pools["main"]])
    assert (cluster.refresh().plan(), warnings) == ("same", [])

    cluster.update(
        etcd={"snapshot_retention": 3}, registries={"mirrors": {"c.test": {"endpoints": ["d"]}}}, config=None
    )
    rke = live(sim)["spec"]["rkeConfig"]
    assert rke["etcd"] == {"snapshotRetention": 3}
    assert rke["registries"] == {"mirrors": {"c.test": {"endpoint": ["d"]}}}
    assert "v=2" not in rke["machineGlobalConfig"]["kube-apiserver-arg"]


@pytest.mark.parametrize("edit", [{"kubernetes_version": NEW}, {"machine_pools": [pool(quantity=3)]}])
def test_an_update_waits_for_the_new_generation(pooled, sim, edit):
    before = live(sim)
    pooled.update(**edit)
    assert live(sim)["metadata"]["generation"] > before["metadata"]["generation"]
    assert settled(live(sim))
    assert pools_of(sim)["main"]["dynamicSchemaSpec"]


def test_conditions_from_before_the_edit_are_not_believed(pooled, sim, monkeypatch):
    monkeypatch.setattr(provisioning, "STALE_SECONDS", 60)
    before = live(sim)["status"]["conditions"]
    readings = [before, before, before, [each | {"status": "Unknown"} for each in before], before]

    def lag(_request, proceed):
        cluster = json.loads(proceed().body)
        cluster["status"]["conditions"] = readings.pop(0)
        return Response.json(cluster)

    sim.faults.inject(lag, method="GET", path="provisioning", times=len(readings))
    pooled.update(kubernetes_version=NEW)
    assert readings == []


def test_an_upgrade_of_running_nodes_is_waited_for_again_after_a_timeout(custom, sim):
    sim.rancher.register_node("prod", ALL_ROLES)
    eventually(lambda: settled(live(sim)))
    sim.rancher.disconnect_agent("prod")
    custom.update(labels={"needs": "no-machines"})
    for _ in range(2):
        with pytest.raises(ProviderError, match=r"the cluster to settle"):
            custom.update(kubernetes_version=NEW, timeout=1)


def test_the_pools_and_fields_of_others_survive(pooled, sim):
    def meddle(_request):
        main = pools_of(sim)["main"]
        set_pools(sim, [main | {"name": "theirs"}, main | {"displayName": "Main"}])

    race = sim.faults.before(meddle, method="PATCH", path="provisioning")
    pooled.update(machine_pools=[pool(quantity=2), pool("extra", ["worker"])])
    assert (race.hits, set(pools_of(sim))) == (1, {"theirs", "main", "extra"})
    assert (pools_of(sim)["main"]["displayName"], pools_of(sim)["main"]["quantity"]) == ("Main", 2)
    assert pooled.refresh().plan() == "same"

    pooled.update(machine_pools=[pool(roles=ALL_ROLES[:2]), pool("other", ["worker"])])
    assert set(pools_of(sim)) == {"theirs", "main", "other"}
    assert "workerRole" not in pools_of(sim)["main"]
    assert pools_of(sim)["main"]["quantity"] == 2


def test_pools_swapped_by_hand_are_an_update_and_never_a_new_cluster(pooled, sim):
    set_pools(sim, [pools_of(sim)["main"] | {"name": "theirs"}])
    assert pooled.refresh().refresh().plan() == "update"
    pooled.update()
    assert pools_of(sim).keys() == {"main", "theirs"}
    assert pooled.refresh().plan() == "same"


def test_a_pool_from_an_unfinished_update_is_still_ours(pooled, sim):
    recorded = pooled.outputs, pooled.args
    pooled.update(machine_pools=[pool(), pool("extra")])
    pooled.outputs, pooled.args = recorded
    pooled.refresh().update()
    assert list(pools_of(sim)) == ["main"]


def test_no_edit_replaces_a_cluster_or_all_its_etcd_machines(provider, machines):
    imported = provider.create(rancher.Cluster, "imported")
    custom = provider.create(rancher.Cluster, "custom", kubernetes_version=OLD)
    pooled = provider.create(rancher.Cluster, "pooled", kubernetes_version=OLD, cni="canal", machine_pools=[pool()])
    assert [imported.plan(name="other"), custom.plan(kubernetes_version=NEW)] == ["update", "update"]
    assert [custom.plan(cni="calico"), pooled.plan(cni=None)] == ["same", "same"]
    assert pooled.plan(machine_pools=[pool(), pool("more")]) == "update"
    for cluster, edit in [
        (imported, {"kubernetes_version": OLD}),
        (custom, {"kubernetes_version": None}),
        (custom, {"kubernetes_version": "v1.33.4+k3s1"}),
        (custom, {"name": "other"}),
        (custom, {"cni": "cilium"}),
        (custom, {"data_directories": {"k8s_distro": "/data"}}),
        (custom, {"machine_pools": [pool()]}),
        (pooled, {"machine_pools": None}),
    ]:
        with pytest.raises(ProviderError, match=f"change of `{next(iter(edit))}` would delete it.*--replace"):
            cluster.plan(**edit)
    for pools in ([pool("renamed")], [pool() | {"quantity": 0}, pool("renamed")]):
        with pytest.raises(ProviderError, match="every etcd machine at once"):
            pooled.plan(machine_pools=pools)


def test_machine_configs_outlive_the_cluster_and_serve_its_successor(pooled, machines, provider, sim):
    with pytest.raises(ProviderError, match='belongs to cluster "prod"; give each cluster its own'):
        provider.create(rancher.Cluster, "rival", **pooled.args)
    pooled.delete()
    assert provider.create(rancher.Cluster, "successor", **pooled.args).id != pooled.id

    sim.rancher.delete(KIND, "fleet-default/successor")
    eventually(lambda: machines.refresh() is None)
    with pytest.raises(ProviderError, match="does not exist; if it was deleted, run `pulumi up --refresh`"):
        provider.create(rancher.Cluster, "third", **pooled.args)
    machines.delete()


def test_a_create_never_deletes_a_running_cluster(pooled, provider, sim):
    resumed = provider.fail("has another `cni`", rancher.Cluster, "prod", **pooled.args, cni="cilium")
    with pytest.raises(ProviderError, match="change of `cni` would delete it"):
        resumed.plan()
    assert resumed.up(cni=None).id == pooled.id


def test_a_later_cluster_of_the_same_name_is_not_ours(custom, provider, sim):
    custom.delete()
    later = provider.create(rancher.Cluster, "later", name="prod", kubernetes_version=OLD)
    assert custom.refresh() is None
    custom.delete()
    assert later.refresh()


def test_the_name_of_an_imported_cluster_is_refused(provider):
    provider.create(rancher.Cluster, "prod")
    with pytest.raises(ProviderError, match="Another kind of cluster"):
        provider.create(rancher.Cluster, "other", name="prod", kubernetes_version=OLD)


def test_a_stuck_removal_names_its_blocker(custom, sim):
    custom.update(timeout=1)
    sim.rancher.hold_removal(KIND, "fleet-default/prod")
    with pytest.raises(ProviderError, match=r"example\.test/hold.*pulumi state delete"):
        custom.delete()


def test_a_credential_in_use_is_waited_for(provider, machines, sim):
    credential = provider.create(rancher.CloudCredential, "aws", access_key="A", secret_key="not-a-real-key")
    cluster = provider.create(
        rancher.Cluster, "prod", kubernetes_version=OLD, machine_pools=[pool()], cloud_credential_id=credential.id
    )
    successor = provider.create(rancher.CloudCredential, "aws", **credential.args, driver="s3")
    assert successor.id != credential.id

    credential.update(timeout=1)
    with pytest.raises(ProviderError, match=r"in use.*provisioning cluster prod.*pulumi state delete"):
        credential.delete()

    credential.update(timeout=20)
    letting_go = threading.Timer(0.3, cluster.delete)
    letting_go.start()
    credential.delete()
    letting_go.join()
    assert credential.refresh() is None


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"kubernetes_version": "1.33"}, "must be a whole release"),
        ({"kubernetes_version": None, "cni": "canal"}, "`cni` needs `kubernetes_version`"),
        ({"kubernetes_version": "v1.33.4+k3s1", "cni": "canal"}, "`cni` is for RKE2"),
        ({"name": "c-abcde"}, "neither `local` nor like"),
        ({"config": {"cni": "canal"}}, "pass that as `cni=`"),
        ({"machine_pools": []}, "at least one pool"),
        ({"machine_pools": [pool(), pool()]}, "two pools of one name"),
        ({"machine_pools": [pool(quantity=0), pool("b", ["controlplane", "worker"])]}, "no etcd machine"),
        ({"machine_pools": [pool(quantiy=2)]}, "did you mean `quantity`"),
        ({"machine_pools": [pool(machine_config_id="nodes")]}, "a MachineConfig's `.id`"),
    ],
)
def test_mistakes_are_named_before_any_request(args, message):
    with pytest.raises(rancher.InputError, match=message):
        rancher.Cluster.inputs_from("prod", {"kubernetes_version": OLD, **args})
