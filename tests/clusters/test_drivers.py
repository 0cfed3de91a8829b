import pytest

import rancher_components as rancher
from rancher_providers.client import sessions
from rancher_sim import Simulator, Timing
from tests.support.direct import Direct, ProviderError
from tests.support.pulumi_cli import Stack

ACME = "https://drivers.example.test/docker-machine-driver-acme_1.0_linux_amd64.tar.gz"
ENGINE = "https://drivers.example.test/kontainer-engine-driver-acme-linux"
MARK = "rancher-components/owner"
BUILT_IN = [
    (rancher.NodeDriver, "nodedrivers", "openstack"),
    (rancher.NodeDriver, "nodedrivers", "nutanix"),
    (rancher.ClusterDriver, "kontainerdrivers", "oraclecontainerengine"),
]
ADDED = [(rancher.NodeDriver, "nodedrivers", ACME), (rancher.ClusterDriver, "kontainerdrivers", ENGINE)]

PROGRAM = f"""
import pulumi
import rancher_components as rancher

on = pulumi.ResourceOptions(provider=rancher.Provider("rancher", **p.connection))
acme = rancher.NodeDriver("acme", url="{ACME}", opts=on)
rancher.MachineConfig("nodes", driver=acme.name, config={{"size": "large"}}, opts=on)
rancher.CloudCredential("keys", driver=acme.name, config={{"apiToken": "token-hunter2"}}, opts=on)
rancher.Feature("oidc-provider", value=True, opts=on)
client = rancher.OidcClient("grafana", redirect_uris=["https://grafana.example.test/login"], opts=on)
pulumi.export("secret", client.client_secret)
"""


def test_one_run_makes_a_driver_with_its_users_and_a_client_with_its_feature(tmp_path):
    with Simulator() as sim:
        connection = {"url": sim.url, "ca_certs": sim.ca_certs, "token": sim.admin_token()}
        stack = Stack(tmp_path, PROGRAM, connection=connection)
        stack.up()
        assert sim.rancher.get("acmeconfigs", "fleet-default/nodes")["size"] == "large"
        (client,) = sim.rancher.objects("oidcclients")
        tail = client["status"]["clientSecrets"]["client-secret-1"]["lastFiveCharacters"]
        secret = stack.run("stack", "output", "secret", "--show-secrets").stdout.strip()
        assert secret.endswith(tail)
        assert secret not in stack.run("stack", "export").stdout
        stack.destroy()
        assert (sim.rancher.get("nodedrivers", "acme"), sim.rancher.objects("oidcclients")) == (None, [])


@pytest.mark.parametrize("adopt", [False, True, "own"])
@pytest.mark.parametrize(("resource", "plural", "name"), BUILT_IN)
def test_a_built_in_driver_is_switched_and_never_deleted(provider, sim, resource, plural, name, adopt):
    url = sim.rancher.get(plural, name)["spec"]["url"]
    driver = provider.create(resource, name, adopt=adopt)
    assert (driver.id, driver["builtin"], driver["url"], driver.refresh().plan()) == (name, True, url, "same")
    Direct.on(sim, stack="other").fail("already exists", resource, name, active=False)
    assert not sim.rancher.get(plural, driver.update(active=False).id)["spec"]["active"]

    driver.update(active=True).delete()
    live = sim.rancher.get(plural, name)
    assert (live["spec"]["active"], live["spec"]["url"]) == (True, url)
    assert MARK not in live["metadata"].get("annotations", {})


@pytest.mark.parametrize(("resource", "plural", "url"), ADDED)
def test_one_that_was_added_in_the_ui_is_adopted_by_name_or_id(provider, admin, sim, resource, plural, url):
    theirs = admin.post(f"/v3/{plural}", {"name": "acme", "url": url, "active": True})["id"]
    provider.fail(f"already exists \\({theirs}\\)", resource, "acme")
    provider.create(resource, theirs, adopt=True).delete()
    driver = provider.create(resource, "acme", url=url, adopt="own")
    assert (driver.id, driver["builtin"], driver.refresh().plan()) == (theirs, False, "same")
    driver.delete()
    assert sim.rancher.get(plural, theirs) is None


@pytest.mark.parametrize(("resource", "plural", "url"), ADDED)
def test_a_new_address_is_awaited_until_it_has_been_downloaded(provider, sim, resource, plural, url):
    driver = provider.create(resource, "acme", url=url, timeout=1)
    sim.rancher.fail_repo(f"{url}?2")
    with pytest.raises(ProviderError, match="check `url` and `checksum`"):
        driver.up(url=f"{url}?2")
    assert f"{url}?3" in sim.rancher.get(plural, driver.up(url=f"{url}?3").id)["status"].values()


def test_a_driver_that_was_never_downloaded_says_how_to_be_rid_of_it(provider, sim, monkeypatch):
    monkeypatch.setattr(sessions, "WEBHOOK_SECONDS", 0)
    sim.rancher.fail_repo(f"{ACME}x")
    driver = provider.fail("check `url`", rancher.NodeDriver, "acme", url=f"{ACME}x", timeout=1)
    with pytest.raises(ProviderError, match="with a `url` and a `checksum` that work"):
        driver.delete()
    driver.up(url=ACME).delete()
    assert sim.rancher.get("nodedrivers", "acme") is None


def test_a_node_driver_has_the_name_of_its_binary(provider, sim):
    driver = provider.fail('is the driver "acme"', rancher.NodeDriver, "mine", url=ACME)
    assert driver.up(name="acme").id == "acme"
    assert sim.rancher.get("nodedrivers", "mine") is None
    with pytest.raises(ProviderError, match="did you mean `nutanix`"):
        driver.up(name="nutanics", url=None)
    assert sim.rancher.get("nodedrivers", "acme")


def test_machine_configs_do_not_go_with_their_driver(provider, sim):
    driver = provider.create(rancher.NodeDriver, "acme", url=ACME)
    config = provider.create(rancher.MachineConfig, "nodes", driver="acme")
    for change in (driver.delete, lambda: driver.preview(active=False)):
        with pytest.raises(ProviderError, match=r"would delete its machine configs \(fleet-default/nodes\)"):
            change()
    provider.create(rancher.MachineConfig, "nodes", driver="azure")
    provider.fail("would delete its machine configs", rancher.NodeDriver, "azure", active=False)
    assert config.refresh() and sim.rancher.objects("azureconfigs")

    config.delete()
    assert not sim.rancher.get("nodedrivers", driver.update(active=False).id)["spec"]["active"]


def test_a_cluster_has_one_proxy_config_under_any_name(provider, admin, sim):
    theirs = {
        "apiVersion": "management.cattle.io/v3",
        "kind": "ClusterProxyConfig",
        "metadata": {"name": "by-hand"},
        "enabled": False,
    }
    admin.post("/k8s/clusters/local/apis/management.cattle.io/v3/namespaces/local/clusterproxyconfigs", theirs)
    provider.fail("already exists", rancher.ClusterProxyConfig, "jwt", cluster_id="local")
    config = provider.create(rancher.ClusterProxyConfig, "jwt", cluster_id="local", adopt="own")
    assert (config.id, config.refresh().plan()) == ("local/by-hand", "same")
    assert [each["enabled"] for each in sim.rancher.objects("clusterproxyconfigs")] == [True]

    provider.fail("no cluster with the id", rancher.ClusterProxyConfig, "jwt", cluster_id="default")


def test_an_older_rancher_names_the_release_that_is_needed():
    with Simulator(version="v2.8.5", timing=Timing.instant()) as sim:
        provider = Direct.on(sim)
        provider.fail("2.9 or later", rancher.ClusterProxyConfig, "jwt", cluster_id="local")
        provider.fail("2.12 or later", rancher.OidcClient, "grafana", redirect_uris=["https://a.test/b"])


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"url": "drivers.example.test/acme"}, "`url` must be an http or https address"),
        ({"checksum": f"sha256:{'0' * 64}"}, "`checksum` must be an MD5"),
        ({"name": "Acme"}, "`name` must be a driver's name in lower case"),
        ({"whitelist_domains": ["https://api.example.test"]}, "must be a host's name"),
    ],
)
def test_mistakes(args, message):
    with pytest.raises(rancher.InputError, match=message):
        rancher.NodeDriver.inputs_from("acme", args)
