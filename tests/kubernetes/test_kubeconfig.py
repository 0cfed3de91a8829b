"""Kubeconfig at the provider level, and its text under the real kubectl."""

import subprocess

import pytest

import rancher_components as rancher
from tests.support.direct import Direct, ProviderError
from tests.support.tools import require


@pytest.fixture
def provider(rancher_sim):
    return Direct.on(rancher_sim)


def minted(sim):
    return [token["metadata"]["name"] for token in sim.rancher.tokens() if "pulumi:" in token.get("description", "")]


@pytest.mark.parametrize("trust", [{}, {"ca_certs": None, "insecure": True}], ids=["ca", "insecure"])
def test_kubectl_gets_in_until_it_is_deleted(rancher_sim, tmp_path, trust):
    access = Direct.on(rancher_sim, **trust).create(rancher.Kubeconfig, "access", cluster_id="local")
    (tmp_path / "config").write_text(access["kubeconfig"])
    options = [f"--kubeconfig={tmp_path / 'config'}", f"--cache-dir={tmp_path / 'cache'}"]

    def kubectl():
        return subprocess.run([require("kubectl"), *options, "get", "namespaces"], capture_output=True, text=True)

    assert "kube-system" in kubectl().stdout
    access.delete()
    assert kubectl().returncode != 0


def test_one_token_despite_a_lost_reply_a_killed_run_and_refreshes(provider, rancher_sim):
    rancher_sim.faults.lose_reply(method="POST", path="/v3/tokens")
    access = provider.create(rancher.Kubeconfig, "access", cluster_id="local")
    text = access["kubeconfig"]
    assert (access.refresh().refresh()["kubeconfig"], minted(rancher_sim)) == (text, [access.id])

    provider.create(rancher.Kubeconfig, "access", cluster_id="local").delete()  # The first never reached the state.
    assert minted(rancher_sim) == []


def test_it_is_renewed_before_it_lapses(provider, rancher_sim):
    access = provider.create(rancher.Kubeconfig, "access", cluster_id="local", ttl=3600)
    assert (access.plan(), access["renew_at"] < access["expires_at"]) == ("same", True)
    access.outputs["renew_at"] = "2000-01-01T00:00:00+00:00"
    assert access.plan() == "replace"
    rancher_sim.clock.advance(3601)
    assert access.refresh() is None


def test_no_token_is_minted_while_the_cluster_is_waited_for(provider, rancher_sim):
    edge = provider.create(rancher.Cluster, "edge")
    with pytest.raises(ProviderError, match='cluster "edge" to be ready'):
        provider.create(rancher.Kubeconfig, "access", cluster_id=edge.id, timeout=1)
    with pytest.raises(ProviderError, match="no cluster with the id"):
        provider.create(rancher.Kubeconfig, "access", cluster_id="edge", wait=False)
    assert minted(rancher_sim) == []
    assert edge.id in provider.create(rancher.Kubeconfig, "access", cluster_id=edge.id, wait=False)["kubeconfig"]
