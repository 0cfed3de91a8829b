"""Faults all through a life: each run still succeeds, and leaves neither a twin nor a token."""

import pytest

import rancher_components as rancher
from rancher_providers.core import waiting
from rancher_providers.rancher2 import provisioning
from tests.support.direct import Direct

STRIDE = 7
KINDS = ("clusters", "clusters.provisioning.cattle.io", "amazonec2configs", "serviceaccounts", "storageclasses")


def census(sim):
    credentials = sim.rancher.objects("secrets", namespace="cattle-global-data")
    return [len(found) for found in (*map(sim.rancher.objects, KINDS), credentials, sim.rancher.tokens())]


def live_a_life(sim, token):
    provider = Direct("rancher", url=sim.url, ca_certs=sim.ca_certs, token=token)
    before = census(sim)
    credential = provider.create(rancher.CloudCredential, "aws", access_key="A", secret_key="not-a-real-key")
    machines = provider.create(rancher.MachineConfig, "nodes")
    pool = {"name": "main", "machine_config_id": machines.id, "roles": ["etcd", "controlplane", "worker"]}
    cluster = provider.create(
        rancher.Cluster,
        "prod",
        kubernetes_version="v1.33.4+rke2r1",
        machine_pools=[pool],
        cloud_credential_id=credential.id,
    )
    kubeconfig = provider.create(rancher.Kubeconfig, "prod", cluster_id=cluster.id)
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "robot"}}
    manifest = provider.create(rancher.Manifest, "robot", cluster_id="local", manifest=account)
    storage = provider.create(rancher.StorageClass, "nfs", cluster_id="local", provisioner="nfs")
    assert census(sim) == [count + 1 for count in before]

    cluster.update(machine_pools=[pool | {"quantity": 3}])
    credential.update(secret_key="nor-is-this-one")
    manifest.update(manifest=account | {"imagePullSecrets": [{"name": "pull"}]})
    everything = (storage, manifest, kubeconfig, cluster, machines, credential)
    assert [each.refresh().plan() for each in everything] == ["same"] * len(everything)
    for each in everything:
        assert each is not machines or machines.refresh()
        each.delete()
    assert census(sim) == before


@pytest.mark.parametrize("fault", ["drop", "lose_reply", "bad_gateway", "throttle", "webhook_down"])
def test_requests_may_fail(sim, fault, monkeypatch):
    """Each life has every `STRIDE`th request struck, starting one later than the life before."""
    monkeypatch.setattr(waiting, "SHORTEST_PAUSE", 0.001)
    monkeypatch.setattr(provisioning, "STALE_SECONDS", 0)
    token, struck = sim.admin_token(), 0
    for phase in range(1, STRIDE + 1):
        sim.requests.clear()
        sim.faults.clear()
        options = {"retry_after": 0} if fault == "throttle" else {}
        faults = [getattr(sim.faults, fault)(number=number, **options) for number in range(phase, 400, STRIDE)]
        live_a_life(sim, token)
        struck += sum(each.hits for each in faults)
    assert struck > 60
