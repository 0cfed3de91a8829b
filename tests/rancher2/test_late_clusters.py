"""Waiting for a cluster that is still being made does not use up a resource's own time."""

import itertools
import time

import pytest

import rancher_components as rancher
from rancher_providers.lifecycle import waiting
from tests.support.direct import ProviderError


@pytest.fixture
def edge(provider):
    return provider.create(rancher.Cluster, "edge", kubernetes_version="v1.33.4+rke2r1").id


def report(sim, cluster_id, message):
    conditions = sim.rancher.get("clusters", cluster_id)["status"]["conditions"]
    conditions = [each | {"message": message} if each["type"] == "Provisioned" else each for each in conditions]
    sim.rancher.patch("clusters", cluster_id, {"status": {"conditions": conditions}})


def test_each_step_of_the_cluster_starts_the_clock_again(sim, provider, edge):
    for step, role in enumerate(("etcd", "controlplane", "worker"), start=1):
        sim.clock.after(0.7 * step, lambda role=role: sim.rancher.register_node("edge", [role]))
    assert provider.create(rancher.Namespace, "shop", cluster_id=edge, timeout=1).id


def test_by_default_the_nodes_may_be_silent_for_longer(sim, provider, edge, monkeypatch):
    monkeypatch.setattr(rancher.Namespace.timeout, "default", 1)
    sim.clock.after(1.6, lambda: sim.rancher.register_node("edge"))
    assert provider.create(rancher.Namespace, "shop", cluster_id=edge).id


def test_once_it_is_ready_the_resource_has_its_own_time_and_no_more(sim, provider, edge, monkeypatch):
    monkeypatch.setattr(rancher.Manifest.timeout, "default", 1)
    sim.clock.after(0.5, lambda: sim.rancher.register_node("edge"))
    manifest = {"apiVersion": "example.test/v1", "kind": "Missing", "metadata": {"name": "a"}}
    started = time.monotonic()
    provider.fail(
        "Gave up after 1 s waiting for the cluster to serve", rancher.Manifest, "a", cluster_id=edge, manifest=manifest
    )
    assert 1.4 < time.monotonic() - started < 5


def test_going_back_and_forth_is_no_progress(sim, provider, edge):
    messages = itertools.cycle(["waiting for probes", "waiting for a plan"])
    sim.faults.before(lambda _: report(sim, edge, next(messages)), path=f"/v3/clusters/{edge}$", times=None)
    with pytest.raises(ProviderError, match='Gave up after 1 s waiting for cluster "edge" to be ready'):
        provider.create(rancher.Namespace, "shop", cluster_id=edge, timeout=1)


def test_even_steady_news_ends(sim, provider, edge, monkeypatch):
    monkeypatch.setattr(waiting, "LONGEST_HOLD", 0.5)
    sim.faults.before(lambda _: report(sim, edge, str(time.time())), path=f"/v3/clusters/{edge}$", times=None)
    provider.fail("to be ready", rancher.Namespace, "shop", cluster_id=edge, timeout=1)
