"""Autoscaled and Windows pools, workspaces, agents, drain options and `spec=`, at the provider level."""

import pytest

import rancher_components as rancher
from rancher_providers.rancher2.clusters import workspaces
from tests.clusters.test_clusters import KIND, NEW, OLD, live, machines, pool, pooled, pools_of, set_pools  # noqa: F401
from tests.support.direct import ProviderError

AGENT = {
    "tolerations": [{"key": "dedicated", "operator": "exists", "effect": "NoSchedule"}],
    "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "zone"}]}},
    "resources": {"requests": {"cpu": 0.5, "memory": "1Gi"}},
}


def workers(**more):
    return [pool(), pool("workers", ["worker"], **more)]


def test_an_autoscaled_pools_size_is_never_written(pooled, sim):  # noqa: F811
    pooled.update(machine_pools=workers(quantity=4))
    pooled.update(machine_pools=workers(autoscale={"min": 0, "max": 9}))
    assert [pools_of(sim)["workers"][key] for key in ("quantity", "autoscalingMinSize")] == [4, 0]

    set_pools(sim, [pools_of(sim)["main"], pools_of(sim)["workers"] | {"quantity": 7}])
    assert pooled.refresh().plan() == "same"
    pooled.update(machine_pools=workers(autoscale={"min": 1, "max": 12}), kubernetes_version=NEW)
    assert [pools_of(sim)["workers"][key] for key in ("quantity", "autoscalingMaxSize")] == [7, 12]

    pooled.update(machine_pools=workers())
    assert pools_of(sim)["workers"]["quantity"] == 7
    assert not pools_of(sim)["workers"].keys() & {"autoscalingMinSize", "autoscalingMaxSize"}


def test_windows_and_annotations(pooled, sim):  # noqa: F811
    pooled.update(machine_pools=[pool(os="linux"), pool("win", ["worker"], os="Windows", annotations={"a.test/b": ""})])
    assert pools_of(sim)["win"]["machineOS"] == "windows"
    assert pools_of(sim)["win"]["machineDeploymentAnnotations"] == {"a.test/b": ""}
    assert pooled.refresh().plan() == "same"


def test_drain_options_that_are_left_out_are_the_uis(pooled, sim):  # noqa: F811
    drains = {"worker_drain_options": {"enabled": True}, "control_plane_drain_options": {"enabled": True, "timeout": 0}}
    pooled.update(upgrade_strategy=drains)
    strategy = live(sim)["spec"]["rkeConfig"]["upgradeStrategy"]
    expected = {"gracePeriod": -1, "deleteEmptyDirData": True, "ignoreDaemonSets": True, "force": False, "timeout": 120}
    assert expected.items() <= strategy["workerDrainOptions"].items()
    assert (expected | {"timeout": 0}).items() <= strategy["controlPlaneDrainOptions"].items()
    assert pooled.refresh().plan() == "same"


def test_drain_options_that_others_chose_stay_and_zeros_are_repaired(pooled, sim):  # noqa: F811
    def by_hand(**options):
        sim.rancher.patch(KIND, "fleet-default/prod", {"spec": {"rkeConfig": {"upgradeStrategy": {key: options}}}})

    def options():
        found = live(sim)["spec"]["rkeConfig"]["upgradeStrategy"][key]
        return found["gracePeriod"], found["timeout"], found["deleteEmptyDirData"]

    key, enabled = "workerDrainOptions", {"worker_drain_options": {"enabled": True}}
    by_hand(gracePeriod=300, timeout=900)
    assert pooled.update(upgrade_strategy=enabled).refresh().plan() == "same"
    assert options() == (300, 900, False)
    pooled.update(upgrade_strategy={"worker_drain_options": {"enabled": True, "grace_period": 0}})
    assert (options(), pooled.refresh().plan()) == ((0, 900, False), "same")
    pooled.update(upgrade_strategy=enabled)
    assert options() == (-1, 900, False)

    by_hand(gracePeriod=0, timeout=0, ignoreDaemonSets=None)  # As an earlier release left them.
    assert pooled.refresh().update().plan() == "same"
    assert options() == (-1, 120, True)


def test_a_cluster_and_its_machine_configs_in_another_workspace(provider, admin, sim, monkeypatch):
    monkeypatch.setattr(workspaces, "WORKSPACE_SECONDS", 0)
    for resource, more in (
        (rancher.MachineConfig, {}),
        (rancher.Cluster, {}),
        (rancher.Cluster, {"kubernetes_version": OLD}),
    ):
        provider.fail(
            'no workspace "payments"; correct `fleet_workspace`', resource, "prod", fleet_workspace="payments", **more
        )
    admin.post("/v3/fleetworkspaces", {"name": "payments"})
    config = provider.create(rancher.MachineConfig, "nodes", fleet_workspace="payments")
    pools = [pool(machine_config_id=config.id)]
    cluster = provider.create(
        rancher.Cluster, "prod", kubernetes_version=OLD, machine_pools=pools, fleet_workspace="payments"
    )
    assert config.id == "payments/amazonec2/nodes"
    assert admin.get(f"/v3/clusters/{cluster.id}")["fleetWorkspaceName"] == "payments"
    assert cluster.update(snapshot="a").refresh().plan() == "same"
    assert len(provider.create(rancher.SnapshotLookup, "found", cluster_id=cluster.id)["snapshots"]) == 1
    provider.fail(
        'workspace "payments" has a cluster "prod"', rancher.Cluster, "prod", kubernetes_version=OLD, adopt=True
    )

    with pytest.raises(ProviderError, match="change of `fleet_workspace` would delete it"):
        cluster.preview(fleet_workspace=None, machine_pools=[pool()])
    cluster.delete()
    assert config.refresh().plan(fleet_workspace=None) == "replace"


def test_naming_the_default_workspace_replaces_nothing(pooled, machines):  # noqa: F811
    for managed in (pooled, machines):
        managed.update(fleet_workspace="fleet-default").update(fleet_workspace=None)


def test_an_imported_cluster_takes_agents_a_workspace_and_spec(provider, admin, sim):
    args = {"agent_env": {"HTTPS_PROXY": "http://proxy.test"}, "cluster_agent": AGENT}
    cluster = provider.create(rancher.Cluster, "edge", **args, spec={"enableNetworkPolicy": True})
    others = {"name": "THEIRS", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}}
    path = f"/v3/clusters/{cluster.id}"
    admin.put(path, {"name": "edge", "agentEnvVars": [*admin.get(path)["agentEnvVars"], others]})
    assert admin.get(path)["enableNetworkPolicy"] is True
    assert cluster.refresh().plan() == "same"

    admin.post("/v3/fleetworkspaces", {"name": "payments"})
    cluster.update(agent_env={"NO_PROXY": "a.test"}, fleet_workspace="payments", spec={"enableNetworkPolicy": False})
    cluster.update(cluster_agent={"resources": {"limits": {"cpu": 1}}}, fleet_workspace=None)
    found = admin.get(path)
    assert found["agentEnvVars"] == [others, {"name": "NO_PROXY", "value": "a.test"}]
    assert (found["fleetWorkspaceName"], found["enableNetworkPolicy"]) == ("payments", False)
    agent = sim.rancher.get("clusters.management.cattle.io", cluster.id)["spec"]["clusterAgentDeploymentCustomization"]
    assert agent == {"overrideResourceRequirements": {"limits": {"cpu": "1"}}}
    assert cluster.refresh().plan() == "same"


def test_agents_of_an_rke2_cluster(pooled, sim):  # noqa: F811
    pooled.update(cluster_agent=AGENT, fleet_agent={"tolerations": [{"operator": "Exists"}]})
    added = {"schedulingCustomization": {"priorityClass": {"value": 9}}}
    respelt = {"overrideResourceRequirements": {"requests": {"cpu": "500m"}}}
    sim.rancher.patch(KIND, "fleet-default/prod", {"spec": {"clusterAgentDeploymentCustomization": added | respelt}})
    assert live(sim)["spec"]["fleetAgentDeploymentCustomization"] == {"appendTolerations": [{"operator": "Exists"}]}
    assert pooled.refresh().plan() == "same"
    pooled.update(cluster_agent=None)
    assert live(sim)["spec"]["clusterAgentDeploymentCustomization"] == added


def test_spec_follows_the_rules_of_ownership(pooled, admin, sim):  # noqa: F811
    files = [{"fileSources": [{"secret": {"name": "audit"}}]}]
    spec = {
        "enableNetworkPolicy": True,
        "redeploySystemAgentGeneration": 0,
        "rkeConfig": {"machineSelectorFiles": files},
    }
    pooled.update(spec=spec, pod_security_template="rancher-restricted")
    assert admin.get(f"/v3/clusters/{pooled.id}")["enableNetworkPolicy"] is True
    theirs = {"enableNetworkPolicy": False, "rkeConfig": {"networking": {"stackPreference": "ipv6"}}}
    assert pooled.refresh().plan() == "same"
    sim.rancher.patch(KIND, "fleet-default/prod", {"spec": theirs})

    pooled.update(spec=spec | {"rkeConfig": {"machineSelectorFiles": files * 2}})
    assert len(live(sim)["spec"]["rkeConfig"]["machineSelectorFiles"]) == 3
    assert live(sim)["spec"]["enableNetworkPolicy"] is False
    assert list(pooled.preview().paths) == ["spec"]

    pooled.update(spec=None)
    assert "enableNetworkPolicy" not in live(sim)["spec"]
    assert live(sim)["spec"]["rkeConfig"]["networking"] == {"stackPreference": "ipv6"}
    assert len(live(sim)["spec"]["rkeConfig"]["machineSelectorFiles"]) == 1
    with pytest.raises(ProviderError, match="ignored the change to `spec`"):
        pooled.up(spec={"enableNetworkPolicies": True})


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"spec": {"kubernetesVersion": NEW}}, "must not hold `kubernetesVersion`; pass `kubernetes_version=`"),
        ({"spec": "rkeConfig:\n  etcd: {snapshotRetention: 3}"}, "pass `etcd=`"),
        ({"spec": {"rkeConfig": {"machinePools": None}}}, "pass `machine_pools=`"),
        ({"spec": {"rkeConfig": {"machineGlobalConfig": {"cni": "canal"}}}}, "pass `cni=`"),
        ({"spec": {"rkeConfig": {"etcdSnapshotCreate": {"generation": 1}}}}, "pass `snapshot=`"),
        ({"spec": {"rkeConfig": {"rotateCertificates": {"generation": 1}}}}, "pass `certificate_rotation=`"),
        ({"spec": {"spec": {}}}, "not the whole object"),
        ({"spec": {"rkeConfig": None}}, r"`spec\['rkeConfig'\]` must be a mapping"),
        ({"spec": {"enable_network_policy": True}}, "`enableNetworkPolicy`"),
        ({"kubernetes_version": None, "spec": {"eksConfig": {}}}, "pass `eks=`"),
        ({"kubernetes_version": None, "spec": {"rkeConfig": {"a": 1}}}, "`spec.rkeConfig` needs `kubernetes_version`"),
        ({"kubernetes_version": None, "snapshot": "a"}, "`snapshot` needs `kubernetes_version`"),
        ({"certificate_rotation": False}, "`certificate_rotation` must be text such as a date"),
        ({"restore": "nightly"}, "`restore` must be a mapping"),
        ({"restore": {"snapshot": "a", "include": "none"}}, 'must be "etcd" or'),
        ({"machine_pools": workers(autoscale={"min": 3, "max": 2})}, "no more than its `max`"),
        ({"machine_pools": workers(autoscale={"min": 3})}, "needs the key 'max'"),
        ({"machine_pools": workers(autoscale={"min": 1, "max": 2}, quantity=1)}, "drop `quantity`"),
        ({"machine_pools": [pool(autoscale={"min": 0, "max": 3})]}, "`min` of 1 or more"),
        ({"machine_pools": [pool(os="windows")]}, r'must be \["worker"\]'),
        ({"machine_pools": [pool(roles=["etcd", "controlplane"]), workers(os="windows")[1]]}, "a Linux pool"),
        ({"machine_pools": workers(os="windows"), "cni": "canal"}, "`cni` must be calico or flannel"),
        ({"machine_pools": workers(os="windows"), "kubernetes_version": "v1.33.4+k3s1"}, "K3s cannot run"),
        ({"machine_pools": [pool()], "fleet_workspace": "payments"}, "give both the same `fleet_workspace`"),
        ({"cluster_agent": {"affinity": {"node_affinity": {}}}}, "`nodeAffinity`"),
        ({"cluster_agent": {"affinity": {"affinity": {}}}}, "unknown key 'affinity'"),
        ({"cluster_agent": {"tolerations": [{"effect": "NoSchedule"}]}}, "needs a `key`"),
        ({"fleet_agent": {"resources": {"limits": {"memory": "1GB"}}}}, "Kubernetes quantity"),
    ],
)
def test_mistakes_are_named_before_any_request(args, message):
    with pytest.raises(rancher.InputError, match=message):
        rancher.Cluster.inputs_from("prod", {"kubernetes_version": OLD} | args)
