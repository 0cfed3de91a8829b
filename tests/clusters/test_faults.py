"""The wait after a change of pools, which the sweep of the contract rows does not reach."""

import itertools

import pytest

import rancher_components as rancher
from tests.clusters.test_clusters import NEW, live, pool, pools_of, settled
from tests.faults.steering import FAULTS


@pytest.mark.parametrize("fault", FAULTS)
def test_scaling_survives_a_fault_at_any_request(sim, provider, fault):
    provider.create(rancher.MachineConfig, "nodes")
    cluster = provider.create(rancher.Cluster, "prod", kubernetes_version=NEW, machine_pools=[pool()], timeout=20)
    for number in itertools.count(1):
        sim.requests.clear()
        struck = FAULTS[fault](sim, number=number)
        cluster.update(machine_pools=[pool(quantity=number)])
        assert pools_of(sim)["main"]["quantity"] == number
        assert settled(live(sim))
        if not struck.hits:
            break
    assert number > 2
