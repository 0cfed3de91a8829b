"""Each trigger fires exactly once, whichever request of the update is struck and wherever the run is killed."""

import copy
import itertools

import pytest

import rancher_components as rancher
from rancher_providers.lifecycle import waiting
from rancher_providers.rancher2.clusters import provisioning
from rancher_sim import Simulator, Timing
from tests.faults.steering import FAULTS
from tests.support.direct import Direct, ProviderError

STEPS = ["snapshot", "restore", "certificates", "keys"]


@pytest.fixture
def site(monkeypatch):
    """A running cluster, and a function that gives all four triggers a new value."""
    monkeypatch.setattr(waiting, "SHORTEST_PAUSE", 0.001)
    monkeypatch.setattr(provisioning, "STALE_SECONDS", 0)
    with Simulator(timing=Timing.instant(), plain_http=True) as sim:
        provider = Direct.on(sim)
        cluster = provider.create(rancher.Cluster, "prod", kubernetes_version="v1.33.4+rke2r1", timeout=20)
        sim.rancher.register_node("prod")
        (first,) = provider.create(rancher.SnapshotLookup, "s", cluster_id=cluster.update(snapshot="a").id)["snapshots"]

        def edit(number):
            texts = dict.fromkeys(("snapshot", "certificate_rotation", "encryption_key_rotation"), number)
            return texts | {"restore": {"snapshot": first["name"], "include": "all", "attempt": number}}

        yield sim, cluster, edit


def carried_out(sim):
    return [each.split()[0] for each in sim.rancher.carried_out("prod")][1:]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_at_any_request(site, fault):
    sim, cluster, edit = site
    for number in itertools.count(1):
        sim.requests.clear()
        struck = FAULTS[fault](sim, number=number)
        cluster.up(**edit(number))
        assert carried_out(sim) == STEPS * number
        if not struck.hits:
            break
    assert number > 20


@pytest.mark.parametrize("refresh", [False, True])
def test_a_kill_after_any_write(site, refresh):
    sim, cluster, edit = site
    cancelled = cluster.provider.console.cancelled
    for number in itertools.count(1):
        writes = itertools.count(1)

        def kill(request, proceed, writes=writes, number=number):
            response = None if cancelled.is_set() else proceed()
            if request.method != "GET" and next(writes) == number:
                cancelled.set()
            return None if cancelled.is_set() else response

        sim.faults.inject(kill, times=None)
        try:
            copy.copy(cluster).up(**edit(number))
        except ProviderError:
            assert cancelled.is_set()
        was_killed = cancelled.is_set()
        cancelled.clear()
        sim.faults.clear()
        (cluster.refresh() if refresh else cluster).up(**edit(number))
        assert carried_out(sim) == STEPS * number
        if not was_killed:
            break
    assert number > 4
