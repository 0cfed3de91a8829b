"""Snapshots, restores, rotations and upgrades at the provider level."""

import copy

import pytest

import rancher_components as rancher
from rancher_providers.rancher2.clusters import triggers
from tests.clusters.test_clusters import KIND, NEW, OLD, live, machines, pool, pooled  # noqa: F401
from tests.support.direct import Direct, ProviderError

TRIGGERS = {"snapshot": "snapshot", "certificate_rotation": "certificates", "encryption_key_rotation": "keys"}
LATER = "v1.34.1+rke2r1"


@pytest.fixture(autouse=True)
def brief_failures(monkeypatch):
    monkeypatch.setattr(triggers, "FAILING_SECONDS", 0.05)
    monkeypatch.setattr(triggers, "SETTLING_SECONDS", 0.05)


@pytest.fixture
def cluster(pooled):  # noqa: F811
    return pooled


@pytest.fixture
def with_a_node(provider, sim):
    """Only the nodes of a custom cluster have Machines in the simulator."""
    custom = provider.create(rancher.Cluster, "prod", kubernetes_version=OLD, timeout=20)
    sim.rancher.register_node("prod", address="192.0.2.1")
    return custom


def done(sim):
    return [each.split()[0] for each in sim.rancher.carried_out("prod")]


def snapshots(provider, cluster):
    return provider.create(rancher.SnapshotLookup, "found", cluster_id=cluster.id)["snapshots"]


def writes(sim):
    return [each for each in sim.requests if each.method != "GET"]


def edit_by_hand(sim, **spec):
    sim.rancher.patch(KIND, "fleet-default/prod", {"spec": spec})


@pytest.mark.parametrize(("argument", "step"), TRIGGERS.items())
def test_only_a_new_value_fires(provider, machines, sim, argument, step):  # noqa: F811
    args = {"kubernetes_version": OLD, "machine_pools": [pool()], argument: "a"}
    cluster = provider.create(rancher.Cluster, "prod", **args)
    cluster.refresh().update(description="Edited")
    cluster.name = "renamed"
    cluster.update(name="prod")
    assert done(sim) == []

    for number, value in enumerate(["b", "a", 2027], start=1):
        assert cluster.update(**{argument: value}).refresh().plan() == "same"
        assert done(sim) == [step] * number
    cluster.update(**{argument: None}).update(**{argument: ""})
    assert done(sim) == [step] * 3
    cluster.update(**{argument: 2027})
    assert done(sim) == [step] * 4


def test_an_adoption_fires_nothing_and_announces_nothing(cluster, sim, said):
    cluster.update(snapshot="a")
    args = cluster.args | {"adopt": "own", "snapshot": "b", "restore": {"snapshot": "long gone"}}
    heir = Direct.on(sim, stack="heir").declare(rancher.Cluster, "prod", **args)
    heir.preview()
    assert said[-1] == f"Adopts {cluster.id} as it is."
    heir.up()
    assert done(sim) == ["snapshot"]
    heir.update(snapshot="a")
    assert done(sim) == ["snapshot"] * 2


def test_the_snapshot_comes_before_the_upgrade_and_the_rotations_after(cluster, provider, sim, said):
    cluster.update(kubernetes_version=NEW, **dict.fromkeys(TRIGGERS, "now"))
    steps = [f"snapshot at {OLD}", f"upgrade at {NEW}", f"certificates at {NEW}", f"keys at {NEW}"]
    assert sim.rancher.carried_out("prod") == steps
    (taken,) = snapshots(provider, cluster)
    assert (taken["kubernetes_version"], taken["in_s3"], taken["node"]) == (OLD, False, "first")
    assert f"Took the snapshot {taken['name']}." in said


@pytest.mark.parametrize(("argument", "step"), TRIGGERS.items())
def test_the_next_run_resumes_the_wait(cluster, sim, said, argument, step):
    clear = sim.rancher.obstruct("prod", step)
    for _ in range(2):
        with pytest.raises(ProviderError, match=r"Gave up after 1 s waiting for the \w+.* \(.*waiting for"):
            cluster.up(**{argument: "a"}, timeout=1)
    assert any(line.startswith("waiting for the") for line in said)
    clear()
    assert cluster.refresh().update(**{argument: "a"}).plan() == "same"
    assert done(sim) == [step]


def test_a_run_that_was_never_recorded_does_not_fire_again(cluster, sim):
    saved = copy.copy(cluster)
    cluster.update(**dict.fromkeys(TRIGGERS, "a"))
    saved.refresh().update(**dict.fromkeys(TRIGGERS, "a"))
    assert done(sim) == list(TRIGGERS.values())


def test_it_follows_on_from_what_the_ui_did(cluster, sim):
    edit_by_hand(sim, rkeConfig={"rotateCertificates": {"generation": 7, "services": ["etcd"]}})
    assert cluster.refresh().plan() == "same"
    cluster.update(certificate_rotation="all")
    assert live(sim)["spec"]["rkeConfig"]["rotateCertificates"] == {"generation": 8}
    cluster.update(certificate_rotation="some", spec={"rkeConfig": {"rotateCertificates": {"services": ["kubelet"]}}})
    assert live(sim)["spec"]["rkeConfig"]["rotateCertificates"] == {"generation": 9, "services": ["kubelet"]}
    assert done(sim) == ["certificates"] * 3


@pytest.mark.parametrize(("step", "reason"), [("snapshot", ""), ("upload", "prod-s3-on-demand.*: Access Denied")])
def test_a_failed_snapshot_holds_the_upgrade_back_until_the_text_is_new(cluster, sim, step, reason):
    cluster.update(etcd={"s3": {"bucket": "etcd"}})
    clear = sim.rancher.obstruct("prod", step, "fail")
    for _ in range(2):
        with pytest.raises(ProviderError, match=rf"The snapshot failed \({reason}.*give `snapshot` a new text"):
            cluster.up(snapshot="a", kubernetes_version=NEW)
        assert live(sim)["spec"]["kubernetesVersion"] == OLD
    assert live(sim)["spec"]["rkeConfig"]["etcdSnapshotCreate"] == {"generation": 1}
    clear()
    cluster.update(snapshot="b", kubernetes_version=NEW)
    assert done(sim)[-2:] == ["snapshot", "upgrade"]


@pytest.mark.parametrize(("argument", "step"), [*TRIGGERS.items(), ("restore", "restore")][1:])
def test_a_node_that_fails_gives_the_reason(with_a_node, provider, sim, argument, step):
    cluster = with_a_node.update(snapshot="first")
    value = {"snapshot": snapshots(provider, cluster)[0]["name"]} if argument == "restore" else "a"
    clear = sim.rancher.obstruct("prod", step, "fail")
    for mend in (clear, lambda: None):
        with pytest.raises(ProviderError, match=r"failed \(node ip-192-0-2-1: error applying plan -- check"):
            cluster.up(**{argument: value})
        mend()
    cluster.update(**{argument: value | {"attempt": 2} if argument == "restore" else "b"})
    assert done(sim) == ["snapshot", step]


def test_a_key_rotation_that_rancher_refuses(cluster, sim):
    sim.rancher.unlist_release(OLD)
    with pytest.raises(ProviderError, match=r"key rotation failed .* check that Rancher offers this version"):
        cluster.up(encryption_key_rotation="a")


def test_what_could_never_finish_is_refused_in_the_preview(provider, sim):
    cluster = provider.create(rancher.Cluster, "prod", kubernetes_version="v1.33.4+k3s1")
    with pytest.raises(ProviderError, match="`snapshot` needs a cluster that has been up"):
        cluster.preview(snapshot="a")
    sim.rancher.register_node("prod")
    with pytest.raises(ProviderError, match="needs `secrets-encryption` in `config`"):
        cluster.preview(encryption_key_rotation="a")
    cluster.update(encryption_key_rotation="a", config={"secrets-encryption": True})
    assert done(sim) == ["keys"]


def test_a_restore_names_a_usable_snapshot_of_this_cluster(cluster, provider, sim):
    with pytest.raises(ProviderError, match='"nightly" is no snapshot of this cluster; it has none'):
        cluster.preview(restore={"snapshot": "nightly"})
    cluster.update(etcd={"s3": {"bucket": "etcd"}}).update(snapshot="a")
    in_s3, local = (each["name"] for each in snapshots(provider, cluster))
    file_name = sim.rancher.get("etcdsnapshots", f"fleet-default/{local}")["snapshotFile"]["name"]
    sim.requests.clear()
    with pytest.raises(ProviderError, match=rf"choose from: {in_s3} \(20.*, {local} \(20"):
        cluster.up(restore={"snapshot": "nightly"}, snapshot="b")
    with pytest.raises(ProviderError, match="has several copies"):
        cluster.up(restore={"snapshot": file_name})

    sim.rancher.patch("etcdsnapshots", f"fleet-default/{local}", {"status": {"missing": True}})
    sim.rancher.patch("etcdsnapshots", f"fleet-default/{in_s3}", {"snapshotFile": {"metadata": "bnVsbA=="}})
    with pytest.raises(ProviderError, match=r"cannot be restored \(its file is missing\)"):
        cluster.up(restore={"snapshot": local})
    with pytest.raises(ProviderError, match='no record of the cluster\'s spec; set `include` to "etcd"'):
        cluster.up(restore={"snapshot": in_s3, "include": "all"})
    assert writes(sim) == []
    assert [each["name"] for each in snapshots(provider, cluster)] == [in_s3]

    cluster.update(restore={"snapshot": f" {file_name}\n"})
    asked = live(sim)["spec"]["rkeConfig"]["etcdSnapshotRestore"]
    assert asked == {"generation": 1, "name": in_s3, "restoreRKEConfig": "none"}


def test_tidying_a_restore_does_not_restore_again(cluster, provider, sim):
    plain = {"snapshot": snapshots(provider, cluster.update(snapshot="a"))[0]["name"]}
    steps = [(plain, 1), (plain | {"include": "etcd"}, 1), (plain | {"include": "all", "attempt": 2}, 2)]
    for restore, count in [*steps, (plain | {"include": "all"}, 2), (plain, 2), (None, 2), (plain, 3)]:
        cluster.update(restore=restore)
        assert done(sim).count("restore") == count, restore


def test_a_restore_of_the_version_takes_the_program_along(cluster, provider, sim, said):
    cluster.update(snapshot="before", kubernetes_version=NEW)
    restore = {"snapshot": snapshots(provider, cluster)[0]["name"], "include": "kubernetes_version"}
    with pytest.raises(ProviderError, match=r"another `kubernetes_version` .* \(its version is v1.32.8\+rke2r1\)"):
        cluster.preview(restore=restore)
    with pytest.raises(ProviderError, match="cannot go back"):
        cluster.preview(restore=restore | {"include": "etcd"}, kubernetes_version=OLD)

    cluster.update(restore=restore, kubernetes_version=OLD)
    assert any(line.endswith("It also puts back kubernetesVersion in Rancher's spec.") for line in said)
    assert sim.rancher.carried_out("prod")[2] == f"restore at {OLD}"
    assert cluster.refresh().plan() == "same"
    cluster.update(kubernetes_version=NEW)
    assert (live(sim)["spec"]["kubernetesVersion"], done(sim).count("restore")) == (NEW, 1)


def test_a_restore_of_all_names_each_path_that_the_program_would_undo(cluster, provider, sim):
    then = {"config": {"debug": True, "tls-san": ["a.test"]}, "spec": {"enableNetworkPolicy": True}}
    cluster.update(**then).update(snapshot="a")
    networking = {"enableNetworkPolicy": False, "rkeConfig": {"networking": {"stackPreference": "dual"}}}
    cluster.update(config={"debug": False, "tls-san": ["a.test"]}, additional_manifest="# new", spec=networking)
    restore = {"snapshot": snapshots(provider, cluster)[0]["name"], "include": "all"}
    with pytest.raises(ProviderError, match=r"`config.debug`, `additional_manifest`, `spec.rkeConfig.networking` than"):
        cluster.preview(restore=restore)

    edit = {"config": {"debug": True}, "additional_manifest": None, "spec": {"enableNetworkPolicy": False}}
    cluster.update(restore=restore, machine_pools=[pool(quantity=3)], **edit)
    assert live(sim)["spec"]["rkeConfig"]["machineGlobalConfig"] == {"debug": True}
    assert cluster.refresh().plan() == "same"


def test_a_version_that_the_program_ignores_may_be_restored(cluster, provider, sim):
    cluster.update(snapshot="before", kubernetes_version=NEW).options["ignore"] = ["kubernetes_version"]
    cluster.update(restore={"snapshot": snapshots(provider, cluster)[0]["name"], "include": "all"})
    assert (live(sim)["spec"]["kubernetesVersion"], cluster.refresh().plan()) == (OLD, "same")


def test_versions_go_up_one_minor_at_a_time(cluster, sim):
    with pytest.raises(ProviderError, match=r"`kubernetes_version` cannot skip .* upgrade to v1.33 first"):
        cluster.preview(kubernetes_version=LATER)
    with pytest.raises(ProviderError, match=r"`kubernetes_version` cannot go back .* keep to v1.32 or later"):
        cluster.preview(kubernetes_version="v1.31.9+rke2r1")
    assert cluster.plan(kubernetes_version="v1.32.7+rke2r1") == "update"

    edit_by_hand(sim, kubernetesVersion=NEW)
    with pytest.raises(ProviderError, match="cannot go back"):
        cluster.preview(kubernetes_version="v1.32.9+rke2r1")
    with pytest.raises(ProviderError, match="cannot go back"):
        cluster.refresh().preview()
    sim.faults.bad_gateway(times=None)
    with pytest.raises(ProviderError, match="cannot go back"):
        cluster.preview()


def test_an_upgrade_that_is_stuck_can_be_called_off_but_not_overtaken(cluster, sim):
    sim.rancher.obstruct("prod", "upgrade")
    with pytest.raises(ProviderError, match="Gave up"):
        cluster.up(kubernetes_version="v1.33.99+rke2r1", timeout=1)
    with pytest.raises(ProviderError, match=r"cannot skip from v1.32"):
        cluster.preview(kubernetes_version=LATER)
    assert cluster.update().plan() == "same"

    edit_by_hand(sim, kubernetesVersion=NEW)  # Another's upgrade is not ours to call off.
    with pytest.raises(ProviderError, match="cannot go back"):
        cluster.refresh().preview()


def test_an_adoption_skips_no_version_either(cluster, sim):
    args = cluster.args | {"adopt": "own", "kubernetes_version": LATER}
    heir = Direct.on(sim, stack="heir").declare(rancher.Cluster, "prod", **args)
    sim.requests.clear()
    for attempt in (heir.preview, heir.up):
        with pytest.raises(ProviderError, match="cannot skip"):
            attempt()
    assert writes(sim) == []
    heir.options["ignore"] = ["kubernetes_version"]
    heir.up()
    assert live(sim)["spec"]["kubernetesVersion"] == OLD
