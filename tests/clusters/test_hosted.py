"""EKS, AKS and GKE clusters at the provider level. What counts is what the simulated cloud ends up with."""

import base64
import json
import threading

import pulumi
import pytest

import rancher_components as rancher
from rancher_providers.rancher2.api import kube
from rancher_providers.rancher2.clusters import cloud_credential
from rancher_providers.rancher2.clusters.hosted import kind
from rancher_sim import Response
from tests.contract.rows.clusters import AKS, AWS_KEYS, AZURE_KEYS, EKS, GKE, GOOGLE_KEYS
from tests.faults.engine import Engine
from tests.support.admin import eventually
from tests.support.direct import Direct, ProviderError

KEYS = {"eks": AWS_KEYS, "aks": AZURE_KEYS, "gke": GOOGLE_KEYS}
NEW = {"eks": EKS, "aks": AKS, "gke": GKE}
GROUPS = {"eks": "node_groups", "aks": "node_pools", "gke": "node_pools"}
PLACES = ("region", "zone", "project_id", "resource_group", "resource_location")
CLOUDS = pytest.mark.parametrize("cloud", KEYS)


@pytest.fixture(autouse=True)
def brief_failures(monkeypatch):
    monkeypatch.setattr(kind, "FAILING_SECONDS", 0.05)
    monkeypatch.setattr(cloud_credential, "IN_USE_SECONDS", 0)


@pytest.fixture
def declare(provider):
    def cluster(cloud, settings, **more):
        keys = provider.create(rancher.CloudCredential, cloud, **KEYS[cloud])
        args = {"cloud_credential_id": keys.id, "timeout": 20, cloud: settings} | more
        managed = provider.declare(rancher.Cluster, "shop", **args)
        managed.keys = keys
        return managed

    return cluster


def registered(cloud, **more):
    return {key: value for key, value in NEW[cloud].items() if key in PLACES} | {"imported": True} | more


def groups(sim):
    found = sim.rancher.in_cloud("shop")
    return {each.get("nodegroupName") or each["name"]: each for each in found.get("nodeGroups") or found["nodePools"]}


def versions(sim):
    of_groups = [each.get("version") or each["orchestratorVersion"] for each in groups(sim).values()]
    return {sim.rancher.in_cloud("shop")["kubernetesVersion"], *of_groups}


@pytest.mark.parametrize(("cloud", "later"), [("eks", "1.34"), ("aks", "1.34.0"), ("gke", "1.34.1-gke.5")])
def test_a_whole_life(declare, sim, admin, warnings, cloud, later):
    settings, listed = NEW[cloud], GROUPS[cloud]
    cluster = declare(cloud, settings).up()
    assert admin.get(f"/v3/clusters/{cluster.id}")["state"] == "active"
    assert cluster.refresh().plan() == "same"

    upgraded = settings | {"kubernetes_version": later}
    assert len(cluster.preview(**{cloud: upgraded}).paths) == 2
    cluster.update(**{cloud: upgraded | {listed: [*settings[listed], {"name": "extra"}]}})
    assert (list(groups(sim)), versions(sim)) == (["extra", "main"], {later})
    sim.clock.advance(600)
    assert cluster.refresh().plan() == "same"

    cluster.update(**{cloud: upgraded | {listed: [{"name": "extra"}]}}, name="renamed")
    assert (list(groups(sim)), warnings) == (["extra"], [])
    cluster.delete()
    assert sim.rancher.in_cloud("shop") is None


def test_an_edit_carries_along_all_that_others_have_set(declare, sim):
    cluster = declare("eks", EKS | {"tags": {"team": "web"}, "public_access_sources": []}).up()
    main = groups(sim)["main"] | {"desiredSize": 4, "labels": {"theirs": "yes"}, "addedInALaterRancher": 1}
    theirs = main | {"nodegroupName": "added-in-aws"}
    sim.rancher.change_in_cloud("shop", {"nodeGroups": [theirs, main], "tags": {"cost": "centre"}})
    assert cluster.refresh().plan() == "same"

    cluster.update(eks=EKS | {"node_groups": [{"name": "main", "max_size": 8, "labels": {"ours": "yes"}}]})
    assert groups(sim) == {
        "added-in-aws": theirs,
        "main": main | {"maxSize": 8, "labels": {"theirs": "yes", "ours": "yes"}},
    }
    assert sim.rancher.in_cloud("shop")["tags"] == {"cost": "centre"}
    spec = sim.rancher.get("clusters.management.cattle.io", cluster.id)["spec"]
    assert spec["eksConfig"]["nodeGroups"][1]["addedInALaterRancher"] == 1


def test_the_last_tag_goes_and_other_dropped_keys_keep_their_values(declare, sim):
    main = {"name": "main", "max_size": 4, "disk_size": 80, "labels": {"a": "b"}}
    cluster = declare("eks", EKS | {"tags": {"team": "web"}, "logging_types": ["audit"], "node_groups": [main]}).up()
    cluster.update(eks=EKS)
    assert [sim.rancher.in_cloud("shop")[key] for key in ("tags", "loggingTypes")] == [{}, ["audit"]]
    assert [groups(sim)["main"][key] for key in ("labels", "diskSize")] == [{}, 80]


@pytest.mark.parametrize(
    ("edit", "sizes"),
    [
        ({"min_size": 3}, [3, 3, 3]),
        ({"max_size": 1}, [1, 1, 1]),
        ({"desired_size": 5}, [2, 5, 5]),
        ({"min_size": 0}, [0, 2, 2]),
    ],
)
def test_sizes_that_are_left_out_move_only_as_far_as_aws_insists(declare, sim, edit, sizes):
    cluster = declare("eks", EKS | {"node_groups": [{"name": "main"}]}).up()
    cluster.update(eks=EKS | {"node_groups": [{"name": "main"} | edit]})
    assert [groups(sim)["main"][key] for key in ("minSize", "desiredSize", "maxSize")] == sizes


def test_a_group_can_be_held_back_in_an_upgrade(declare, sim):
    cluster = declare("eks", EKS).up()
    cluster.update(eks=EKS | {"kubernetes_version": "1.34", "node_groups": [{"name": "main", "version": "1.33"}]})
    assert versions(sim) == {"1.33", "1.34"}


def test_aks_autoscaling_can_be_switched_off(declare, sim):
    scaled = {"name": "main", "enable_auto_scaling": True, "min_count": 2, "max_count": 5}
    cluster = declare("aks", AKS | {"node_pools": [scaled], "load_balancer_sku": "standard"}).up()
    assert cluster.refresh().plan() == "same"
    cluster.update(aks=AKS | {"node_pools": [{"name": "main", "enable_auto_scaling": False, "count": 3}]})
    assert (groups(sim)["main"]["count"], groups(sim)["main"].get("minCount")) == (3, None)


def test_what_gke_does_by_itself_is_no_drift_and_is_not_undone(declare, sim):
    pool = {"name": "main", "config": {"oauth_scopes": ["https://www.googleapis.com/auth/cloud-platform"]}}
    settings = GKE | {"node_pools": [pool], "network": "projects/shop/global/networks/main", "subnetwork": ""}
    cluster = declare("gke", settings).up()
    patched = {"kubernetesVersion": "1.33.9-gke.7", "nodePools": [groups(sim)["main"] | {"version": "1.33.9-gke.7"}]}
    sim.rancher.change_in_cloud("shop", patched | {"network": "main"})
    assert cluster.refresh().plan() == "same"
    assert cluster.update(gke=settings | {"kubernetes_version": "1.33.5-gke.1"}).plan() == "same"
    assert versions(sim) == {"1.33.9-gke.7"}


@pytest.mark.parametrize(
    ("cloud", "edit", "message"),
    [
        ("eks", {"region": "us-east-1"}, "change of `eks.region` would delete it"),
        ("eks", {"imported": True}, "change of `eks.imported` would delete it"),
        ("aks", {"resource_group": "other", "tags": {"a": "b"}}, "change of `aks.resource_group` would delete it"),
        ("gke", {"project_id": "other"}, "change of `gke.project_id` would delete it"),
        ("eks", {"subnets": ["subnet-1"]}, "`eks.subnets` cannot change"),
        ("eks", {"display_name": "other"}, "`eks.display_name` cannot change from 'shop'"),
        ("gke", {"private_cluster_config": {"enable_private_nodes": True}}, "enable_private_nodes` cannot change"),
        (
            "eks",
            {"node_groups": [{"name": "main", "gpu": True, "instance_type": "p3"}]},
            "main.gpu` cannot change; add",
        ),
        (
            "aks",
            {"node_pools": [{"name": "main", "vm_size": "Standard_E4"}]},
            "vm_size` cannot change from 'Standard_D",
        ),
        ("gke", {"node_pools": [{"name": "main", "config": {"machine_type": "e2"}}]}, "machine_type` cannot change"),
        ("eks", {"kubernetes_version": "1.32"}, "`eks.kubernetes_version` cannot go back"),
        ("aks", {"kubernetes_version": "1.33.1"}, "`aks.kubernetes_version` cannot go back"),
        ("aks", {"kubernetes_version": "1.35.0"}, "`aks.kubernetes_version` cannot skip"),
        ("eks", {"node_groups": [{"name": "main", "version": "1.32"}]}, "main.version` cannot go back"),
    ],
)
def test_what_rancher_would_ignore_or_the_cloud_refuse_is_refused_in_the_preview(declare, cloud, edit, message):
    cluster = declare(cloud, NEW[cloud]).up()
    with pytest.raises(ProviderError, match=message):
        cluster.preview(**{cloud: NEW[cloud] | edit})


def test_no_edit_changes_the_form(declare):
    cluster = declare("eks", EKS).up()
    for edit in ({"aks": AKS}, {"cloud_credential_id": None}, {"kubernetes_version": "v1.33.4+rke2r1"}):
        with pytest.raises(ProviderError, match="would delete it"):
            cluster.preview(eks=None, **edit)


def test_an_upgrade_in_the_cloud_is_not_taken_back(declare, sim):
    cluster = declare("eks", EKS).up()
    sim.rancher.change_in_cloud("shop", {"kubernetesVersion": "1.34"})
    with pytest.raises(ProviderError, match=r"cannot go back from 1.34 to 1.33"):
        cluster.refresh().preview()


@CLOUDS
def test_a_registered_cluster_keeps_its_groups_and_outlives_the_stack(declare, sim, cloud):
    tags = "labels" if cloud == "gke" else "tags"
    cluster = declare(cloud, registered(cloud, **{GROUPS[cloud]: [{"name": "ours"}], tags: {"team": "web"}})).up()
    assert list(groups(sim)) == ["ours", "theirs"]
    assert sim.rancher.in_cloud("shop")[tags] == {"owner": "others", "team": "web"}
    assert cluster.refresh().plan() == "same"
    cluster.update(**{cloud: registered(cloud, **{GROUPS[cloud]: []})})
    assert list(groups(sim)) == ["theirs"]
    cluster.delete()
    cluster.keys.delete()
    assert list(groups(sim)) == ["theirs"]


def test_a_registration_shrinks_nothing_behind_a_preview_that_says_create(declare, sim):
    cluster = declare("eks", registered("eks", node_groups=[{"name": "theirs", "max_size": 3}]))
    with pytest.raises(ProviderError, match=r"registered as it is, since it would go down in `eks.*theirs.max_size`"):
        cluster.up()
    assert groups(sim)["theirs"]["maxSize"] == 5
    assert "eks.node_groups[0].max_size" in cluster.preview().paths
    assert cluster.update().refresh().plan() == "same"
    assert groups(sim)["theirs"]["maxSize"] == 3

    with pytest.raises(ProviderError, match="must keep at least one"):
        cluster.preview(eks=registered("eks", node_groups=[]))
    with pytest.raises(ProviderError, match="whose launch template is not Rancher's"):
        cluster.preview(eks=registered("eks", node_groups=[{"name": "theirs", "instance_type": "t3.small"}]))


def test_groups_are_not_written_before_rancher_has_read_the_cloud(declare, provider, sim):
    clear = sim.rancher.obstruct_cloud("shop", "cannot access EKS, check cloud credential: 403")
    cluster = declare("eks", registered("eks", node_groups=[{"name": "ours"}]))
    better = provider.create(rancher.CloudCredential, "better", **AWS_KEYS)
    for edit in ({}, {"cloud_credential_id": better.id}):
        with pytest.raises(ProviderError, match="EKS reports: cannot access EKS, check cloud credential"):
            cluster.up(**edit)
    config = sim.rancher.get("clusters.management.cattle.io", cluster.id)["spec"]["eksConfig"]
    assert (config["amazonCredentialSecret"], config.get("nodeGroups")) == (better.id, None)
    clear()
    cluster.update(cloud_credential_id=better.id)
    assert list(groups(sim)) == ["ours", "theirs"]


def test_a_slow_cloud_is_waited_for_again_and_a_failing_one_gives_its_reason(declare, sim):
    clear, cluster = sim.rancher.obstruct_cloud("shop"), declare("eks", EKS)
    with pytest.raises(ProviderError, match=r"Gave up after 1 s waiting for EKS \(provisioning"):
        cluster.up(timeout=1)
    clear()
    cluster.update()
    clear = sim.rancher.obstruct_cloud("shop", "error updating cluster version: quota exceeded")
    for _ in range(2):
        with pytest.raises(ProviderError, match="EKS reports: error updating cluster version: quota exceeded"):
            cluster.up(eks=EKS | {"kubernetes_version": "1.34"})
    clear()
    assert cluster.update(eks=EKS | {"kubernetes_version": "1.34"}).plan() == "same"
    assert versions(sim) == {"1.34"}


def test_a_version_that_the_cloud_refused_can_be_taken_back(declare, sim):
    cluster = declare("aks", AKS | {"kubernetes_version": "1.43.2"})
    for wrong in ("1.43.2", "1.34.0", "1.33.99"):
        clear = sim.rancher.obstruct_cloud("shop", "unsupported version")
        with pytest.raises(ProviderError, match="unsupported version"):
            cluster.up(aks=AKS | {"kubernetes_version": wrong})
        sim.faults.after(lambda _, clear=clear: clear(), method="PUT")
        assert cluster.update(aks=AKS).refresh().plan() == "same"
        assert versions(sim) == {"1.33.2"}


def test_emptying_the_sources_does_not_open_the_endpoint(declare):
    cluster = declare("eks", EKS | {"public_access_sources": ["203.0.113.7"]}).up()
    with pytest.raises(ProviderError, match="which AWS takes for everyone"):
        cluster.preview(eks=EKS | {"public_access_sources": []})


def test_groups_follow_no_version_that_is_ignored(sim):
    engine, connection = Engine(), {"url": sim.url, "token": sim.admin_token(), "ca_certs": sim.ca_certs}
    sim.rancher.patch("settings", "server-url", {"value": sim.url})

    def program(*names):
        on = pulumi.ResourceOptions(provider=rancher.Provider("r", **connection))
        keys = rancher.CloudCredential("keys", **AWS_KEYS, opts=on)
        ignoring = pulumi.ResourceOptions.merge(on, pulumi.ResourceOptions(ignore_changes=["eks.kubernetes_version"]))
        eks = EKS | {"node_groups": [{"name": name} for name in names]}
        rancher.Cluster("shop", cloud_credential_id=keys.id, eks=eks, opts=ignoring)

    engine.up(lambda: program("main"))
    upgraded = {"kubernetesVersion": "1.34", "nodeGroups": [groups(sim)["main"] | {"version": "1.34"}]}
    sim.rancher.change_in_cloud("shop", upgraded)
    engine.refresh()
    engine.up(lambda: program("main", "new"))
    assert (list(groups(sim)), versions(sim)) == (["main", "new"], {"1.34"})


def test_a_private_cluster_is_not_waited_for_since_its_agent_is_the_users_to_apply(declare, sim, admin):
    cluster = declare("eks", EKS | {"public_access": False, "private_access": True}).up()
    assert admin.get(f"/v3/clusters/{cluster.id}")["state"] != "active"
    sim.rancher.connect_agent("shop")
    assert admin.get(f"/v3/clusters/{cluster.id}")["state"] == "active"


def test_the_credential_outlives_the_cluster_in_the_cloud(declare, sim):
    cluster = declare("eks", EKS, timeout=1).up()
    with pytest.raises(ProviderError, match='still in use by the EKS cluster "shop"'):
        cluster.keys.delete()
    clear = sim.rancher.obstruct_cloud("shop")
    with pytest.raises(ProviderError, match="waiting for EKS to delete the cluster"):
        cluster.delete()
    assert cluster.refresh() is None

    sim.requests.clear()
    deleting = threading.Thread(target=cluster.keys.delete)
    deleting.start()
    eventually(lambda: sum("eksclusterconfigs" in each.path for each in sim.requests) > 1)
    clear()
    deleting.join()
    assert (sim.rancher.in_cloud("shop"), cluster.keys.refresh()) == (None, None)


def test_a_user_who_may_not_watch_the_deletion_keeps_the_credential_for_that_run(declare, sim, warnings, monkeypatch):
    monkeypatch.setattr(kube, "ROLES_SECONDS", 0)
    cluster = declare("eks", EKS).up()
    forbidden = Response.json({"kind": "Status", "apiVersion": "v1", "code": 403, "reason": "Forbidden"}, 403)
    sim.faults.respond(forbidden, path="eksclusterconfigs", times=None)
    cluster.delete()
    assert warnings == ["EKS goes on deleting it, which only an administrator of Rancher can watch."]
    with pytest.raises(ProviderError, match='The cloud needs it to delete "shop"; run this again'):
        cluster.keys.delete()
    cluster.keys.delete()


def test_adoption_needs_only_the_place_and_the_right_one(declare, sim):
    cluster = declare("eks", EKS).up()
    heir, args = Direct.on(sim, stack="heir"), {"cloud_credential_id": cluster.keys.id, "adopt": "own"}
    for wrong in ({"region": "us-east-1"}, registered("eks")):
        heir.fail("has another `eks`, which cannot change", rancher.Cluster, "shop", eks=wrong, **args)
    heir.fail("has another `aks`", rancher.Cluster, "shop", aks=AKS, **args)
    heir.fail("needs the key 'kubernetes_version'", rancher.Cluster, "other", eks={"region": "eu-west-1"}, **args)
    skipping = heir.declare(rancher.Cluster, "shop", eks=EKS | {"kubernetes_version": "1.35"}, **args)
    with pytest.raises(ProviderError, match="cannot skip"):
        skipping.preview()
    before = sim.rancher.in_cloud("shop")
    assert heir.create(rancher.Cluster, "shop", eks={"region": "eu-west-1"}, **args).id == cluster.id
    assert sim.rancher.in_cloud("shop") == before


def test_another_clouds_credential_is_refused(provider):
    keys = provider.create(rancher.CloudCredential, "azure", **AZURE_KEYS)
    left = provider.fail("is for another cloud", rancher.Cluster, "shop", eks=EKS, cloud_credential_id=keys.id)
    assert not left.id


def test_typed_credentials(provider, sim):
    def stored(credential):
        data = sim.rancher.get("secrets", credential.id)["data"]
        return {key.partition("-")[2]: base64.b64decode(value).decode() for key, value in data.items()}

    untyped = {"clientId": "given", "clientSecret": "not-a-real-key", "subscriptionId": "one"}
    azure = provider.create(rancher.CloudCredential, "azure", driver="azure", config=untyped)
    assert stored(azure.update(config=None, **AZURE_KEYS)) == untyped
    assert stored(azure.update(client_secret="another"))["clientSecret"] == "another"

    key = json.dumps({"type": "service_account", "private_key": "a\nb"}, indent=2)
    google = provider.create(rancher.CloudCredential, "google", driver="google", auth_encoded_json=f"\ufeff{key}\r\n")
    assert stored(google) == {"authEncodedJson": key}
    assert [each.refresh().plan() for each in (azure, google)] == ["same", "same"]


def group(cloud, **members):
    return {cloud: NEW[cloud] | {GROUPS[cloud]: [{"name": "main"} | members]}}


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"eks": EKS, "aks": AKS}, "only one of `eks` and `aks`"),
        ({"eks": EKS, "kubernetes_version": "v1.33.4+rke2r1"}, "version goes inside `eks`"),
        ({"eks": EKS, "snapshot": "a"}, "`snapshot` is for RKE2 and K3s"),
        ({"eks": EKS, "cloud_credential_id": None}, "`eks` needs `cloud_credential_id`"),
        ({"eks": {}}, "`eks` needs the key 'region'"),
        ({"eks": {"region": "eu-west-1"}}, "needs the key 'kubernetes_version', or 'imported'"),
        ({"eks": EKS | {"region": "eu-west-1a"}}, "must be a region"),
        ({"eks": EKS | {"kubernetes_version": 1.3}}, "put it in quotes"),
        ({"eks": EKS | {"kubernetes_version": "1.33.4"}}, 'such as "1.33"'),
        ({"eks": EKS | {"node_groups": []}}, "must keep at least one"),
        ({"eks": EKS | {"node_groups": [{"name": "a"}, {"nodegroup_name": "a"}]}}, "two node groups of one name"),
        ({"eks": EKS | {"nodegroups": []}}, "did you mean `node_groups`"),
        ({"eks": EKS | {"public_access": False}}, "needs `private_access`"),
        ({"eks": EKS | {"security_groups": ["sg-1"]}}, "needs `subnets`"),
        ({"eks": EKS | {"public_access_sources": ["203.0.113.7/24"]}}, "starts at its first address"),
        (group("eks", min_size=3, max_size=2), "`min_size` <= `max_size`"),
        (group("eks", version="1.34"), "later `version` than the cluster"),
        (group("eks", version="1.32"), "the cluster's `version` in a new cluster"),
        (group("eks", request_spot_instances=True, instance_type="t3.large"), "needs `spot_instance_types`"),
        (group("eks", launch_template={"id": "lt-1", "version": 1}, disk_size=9), "put it in the template"),
        (group("eks", arm=True), "needs an `instance_type`"),
        (group("aks", mode="User"), 'a pool whose `mode` is "System"'),
        (group("aks", os_type="Windows"), 'must be "Linux"'),
        (group("aks", min_count=1), "needs `enable_auto_scaling`"),
        (group("aks", name="Not-Allowed"), "lower-case letters"),
        ({"aks": AKS | {"network_plugin": "azure"}}, "needs `virtual_network`"),
        ({"gke": GKE | {"region": "europe-west1"}}, "either a `region` or a `zone`"),
        ({"gke": GKE | {"kubernetes_version": "1.33"}}, "1.33.2-gke"),
        ({"gke": GKE, "name": "9-lives"}, r"`gke\['cluster_name'\]` must be"),
        ({"gke": GKE | {"master_authorized_networks": {"cidr_blocks": [{"cidr_block": "10.0.0.0/8"}]}}}, "bar nobody"),
        (group("gke", autoscaling={"enabled": True, "min_node_count": 0, "max_node_count": 2}), "of 1 or more"),
    ],
)
def test_mistakes_are_named_before_any_request(args, message):
    cluster = Direct().declare(rancher.Cluster, "shop", **{"cloud_credential_id": "cattle-global-data:cc-abcde"} | args)
    with pytest.raises((rancher.InputError, ProviderError), match=message):
        cluster.preview()
