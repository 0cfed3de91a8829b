import pytest

import rancher_components as rancher
from rancher_providers.rancher2.clusters import provisioning
from tests.rancher2.conftest import admin, provider, sim, warnings  # noqa: F401
from tests.rules.by_hand import pool


@pytest.fixture
def prod(provider, monkeypatch):  # noqa: F811
    """A cluster whose pools are not in alphabetical order."""
    monkeypatch.setattr(provisioning, "STALE_SECONDS", 0)
    provider.create(rancher.MachineConfig, "nodes")
    pools = [pool("servers", ["etcd", "controlplane"], quantity=3), pool("auto", quantity=2)]
    return provider.create(rancher.Cluster, "prod", kubernetes_version="v1.33.4+rke2r1", machine_pools=pools)
