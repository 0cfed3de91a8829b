"""What Rancher 2.15 does that a client would not guess, where a test has to steer the simulator."""

import time

import pytest

import rancher_components as rancher
from rancher_providers.client import sessions
from rancher_sim import Simulator, Timing
from tests.support.direct import Direct, ProviderError

VERSION = "v1.33.4+rke2r1"


def test_the_kubeconfig_of_another_cluster_is_good_for_no_other(sim, provider):
    edge = provider.create(rancher.Cluster, "edge")
    provider.create(rancher.Kubeconfig, "edge", cluster_id=edge.id, wait=False)
    assert [each.get("clusterName") for each in sim.rancher.tokens()] == [edge.id]


@pytest.mark.parametrize(
    ("resource", "args"),
    [
        (rancher.Project, lambda id_: {"cluster_id": id_}),
        (rancher.RoleBinding, lambda id_: {"cluster_id": id_, "role": "cluster-member", "group_id": "github_team://1"}),
        (rancher.RoleBinding, lambda id_: {"cluster_id": id_, "role": "cluster-member", "user_id": "github_user://1"}),
        (rancher.ApiObject, lambda id_: {"type": "project", "body": {"name": "early", "clusterId": id_}}),
    ],
)
def test_what_is_made_in_a_new_cluster_waits_for_its_namespace(resource, args):
    with Simulator(timing=Timing(startup=0, settle=0.4)) as sim:
        provider = Direct.on(sim)
        assert provider.create(resource, "early", **args(provider.create(rancher.Cluster, "edge").id)).id
        assert 404 in [each.status for each in sim.requests if each.method == "POST"]


def test_a_token_that_dies_on_the_way_to_another_cluster_gives_way_to_the_password(sim):
    sim.rancher.join_automatically()
    token = sim.admin_token()
    provider = Direct.on(sim, token=token, username="admin", password=sim.rancher.password())
    edge = provider.create(rancher.Cluster, "edge").id
    sim.faults.before(lambda _: sim.rancher.revoke_tokens(token), path=f"^/k8s/clusters/{edge}/")

    assert provider.create(rancher.Namespace, "shop", cluster_id=edge, timeout=5).id
    assert 403 in [each.status for each in sim.requests]


def test_a_webhook_that_keeps_failing_ends_the_run_with_its_text(provider, monkeypatch):
    monkeypatch.setattr(sessions, "WEBHOOK_SECONDS", 0.3)
    spec = {"kubernetesVersion": VERSION, "rkeConfig": {"rotateCertificates": {"generation": "2"}}}
    metadata = {"name": "metal", "namespace": "fleet-default"}
    manifest = {"apiVersion": "provisioning.cattle.io/v1", "kind": "Cluster", "metadata": metadata, "spec": spec}
    started = time.monotonic()

    with pytest.raises(ProviderError, match=r"failed calling webhook .* rancher-webhook's log") as failure:
        provider.create(rancher.Manifest, "metal", cluster_id="local", manifest=manifest, timeout=30)

    assert time.monotonic() - started < 10
    assert "rotateCertificates" not in str(failure.value)  # The object that it quotes may hold secrets.


@pytest.mark.parametrize(
    ("resource", "args", "edit"),
    [(rancher.Cluster, {"kubernetes_version": VERSION}, {"cni": "canal"}), (rancher.MachineConfig, {}, {"zone": "b"})],
)
def test_the_dry_run_before_a_rebuild_passes_the_webhook(provider, resource, args, edit):
    options = {"replace_on": list(edit), "delete_first": True}
    made = provider.declare(resource, "metal", options, **args).up()
    assert made.plan(**edit) == "replace"
    assert made.up(**edit).plan() == "same"
