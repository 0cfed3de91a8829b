import time

import pytest

import rancher_components as rancher
from tests.support.direct import ProviderError

NODE = {
    "metadata": {"name": "one", "labels": {"node-role.kubernetes.io/control-plane": "true"}},
    "spec": {"providerID": "example://one"},
}
STATUS = {
    "addresses": [{"type": "InternalIP", "address": each} for each in ("127.0.0.2", "::1")],
    "nodeInfo": {"kubeletVersion": "v1.33.4", "swap": {"capacity": 0}},
}


def test_it_waits_for_the_cluster_and_lists_its_nodes(sim, provider, admin):
    sim.rancher.join_automatically(False)
    sim.rancher.patch("settings", "server-url", {"value": sim.url})
    edge = provider.create(rancher.Cluster, "edge")
    provider.fail("to be ready", rancher.ClusterSync, "edge", cluster_id=edge.id, timeout=1)
    sim.rancher.connect_agent("edge")
    began = time.monotonic()
    sync = provider.create(rancher.ClusterSync, "edge", cluster_id=edge.id, steady_for=1, wait_catalogs=True)
    assert (sync.id, sync["nodes"], time.monotonic() - began >= 1) == (edge.id, [], True)

    admin.post(f"/k8s/clusters/{edge.id}/api/v1/nodes", NODE)
    sim.rancher.patch("nodes", "one", {"status": STATUS}, cluster="edge")
    (node,) = sync.refresh()["nodes"]
    assert (node["ip_address"], node["roles"], node["provider_id"]) == ("127.0.0.2", ["controlplane"], "example://one")
    assert (node["system_info"], sync.plan()) == ({"kubeletVersion": "v1.33.4"}, "same")
    sim.rancher.disconnect_agent("edge")
    assert sync.refresh()["nodes"] == [node]


def test_a_catalog_that_cannot_be_indexed_fails_it_only_if_asked(sim, provider, admin):
    spec = {"url": "https://charts.example.test", "clientSecret": {"namespace": "default", "name": "missing"}}
    repo = {"apiVersion": "catalog.cattle.io/v1", "kind": "ClusterRepo", "metadata": {"name": "x"}, "spec": spec}
    admin.post("/k8s/clusters/local/apis/catalog.cattle.io/v1/clusterrepos", repo)
    provider.create(rancher.ClusterSync, "local", cluster_id="local")
    with pytest.raises(ProviderError, match='could not index the catalog "x"'):
        provider.create(rancher.ClusterSync, "local", cluster_id="local", wait_catalogs=True)
