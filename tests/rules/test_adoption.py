"""Borrowing and owning, and what adoption may change."""

import pytest

import rancher_components as rancher
from rancher_components import cattle
from rancher_providers.lifecycle.waiting import Console
from rancher_sim import Simulator, Timing
from tests.rules.by_hand import HELLO, IN_DEFAULT, deploy, pool, running, sizes
from tests.support.direct import Direct, ProviderError

THEIRS = {"replicas": 2, "claim": "data", "size": "1Gi", "image": "db:16.1"}


@pytest.fixture
def told(monkeypatch):
    said = []
    monkeypatch.setattr(Console, "inform", lambda _, urn, text: said.append(text))
    return said


def refused(sim, resource, name, message, **args):
    """Both the preview and `up` refuse it, and neither writes."""
    adopter = Direct.on(sim, stack="heir").declare(resource, name, **args | {"adopt": "own"})
    sim.requests.clear()
    for operation in (adopter.preview, adopter.up):
        with pytest.raises(ProviderError, match=message):
            operation()
    assert not any(each.is_write for each in sim.requests)


@pytest.mark.parametrize(
    ("modes", "is_deleted"),
    [([True], False), (["own"], True), ([True, "own"], True), (["own", True], False), (["own", None], True)],
)
def test_a_delete_releases_what_is_borrowed_and_deletes_what_is_owned(provider, admin, modes, is_deleted):
    theirs = admin.post("/v3/projects", {"clusterId": "local", "name": "web"})
    project = provider.declare(rancher.Project, "web", cluster_id="local")
    for mode in modes:
        assert project.up(adopt=mode).id == theirs["id"]
    project.delete()
    assert (admin.get(f"/v3/projects/{theirs['id']}") is None) == is_deleted


def test_the_preview_lists_what_adoption_changes_and_shows_no_secret(sim, provider, told):
    Direct.on(sim, stack="other").create(rancher.Secret, "db", **IN_DEFAULT, data={"key": "theirs"}, labels={"a": "1"})
    sim.requests.clear()
    provider.declare(rancher.Secret, "db", **IN_DEFAULT, data={"key": "ours"}, labels={"a": "2"}, adopt=True).preview()
    assert told == ['Adopts local/default/db and changes:\n  data.key: [secret]\n  labels.a: "1" => "2"']
    assert not any(each.is_write for each in sim.requests)


def test_a_preview_goes_on_without_the_server(sim, provider, told):
    sim.faults.bad_gateway(times=None)
    assert provider.declare(rancher.Project, "web", cluster_id="local", adopt=True).plan() == "create"
    assert ["Could not find out" in each for each in told] == [True]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"version": "1.0.0"}, "would go down in `version`"),
        ({"values": THEIRS | {"claim": None}}, "would lose `values.claim`"),
        ({"values": {}}, "would lose `values."),
        ({"values": THEIRS | {"replicas": 1}}, "would go down in `values.replicas`"),
        ({"values": THEIRS | {"size": "900Mi"}}, "would go down in `values.size`"),
        ({"values": THEIRS | {"image": "db:9.6"}}, "would go down in `values.image`"),
        ({"chart": "csi-driver-nfs"}, "has another `chart`"),
    ],
)
def test_an_app_is_not_adopted_into_less(sim, admin, args, message):
    deploy(sim, admin, "2.0.0", THEIRS)
    refused(sim, rancher.App, "hello", message, **HELLO | args)


def test_an_app_is_adopted_as_it_is_where_it_is_ignored(sim, provider, admin):
    deploy(sim, admin, "2.0.0", {"claim": "data"})
    options = {"ignore": ["version", "values.claim"]}
    app = provider.create(rancher.App, "hello", options=options, **HELLO, version="1.0.0", values={}, adopt=True)
    assert (running(sim), app["revision"], app.refresh().plan()) == (("2.0.0", {"claim": "data"}), 1, "same")


def test_a_cluster_is_not_adopted_into_less(sim, prod):
    refused(sim, rancher.Cluster, "prod", "go down in `kubernetes_version`", kubernetes_version="v1.32.8+rke2r1")
    shrunk = [pool("servers", ["etcd", "controlplane"], quantity=1), pool("auto")]
    refused(
        sim,
        rancher.Cluster,
        "prod",
        "down in `machine_pools.servers.quantity`",
        **prod.args | {"machine_pools": shrunk},
    )
    assert sizes(sim) == {"servers": 3, "auto": 2}


def test_a_quota_is_not_lowered_by_adoption(sim, provider):
    def quotas(pods):
        return {
            "cluster_id": "local",
            "resource_quota": {"pods": pods},
            "namespace_default_resource_quota": {"pods": 1},
        }

    provider.create(rancher.Project, "web", **quotas(50))
    refused(sim, rancher.Project, "web", "go down in `resource_quota.pods`", **quotas(10))


@pytest.mark.parametrize("version", ["0", "1.0.0"])
def test_a_stack_is_not_downgraded_by_adoption(version):
    with Simulator(generation=1, timing=Timing.instant()) as sim:
        args = {"environment_id": sim.cattle.default_environment_id, "answers": {"ADMIN_PASSWORD": "correct horse"}}
        Direct.on(sim).create(cattle.Stack, "wiki", **args, catalog_id="community:wiki:1")
        refused(sim, cattle.Stack, "wiki", "go down in `catalog_id`", **args, catalog_id=f"community:wiki:{version}")


def test_a_borrowed_object_is_not_rebuilt(sim, provider):
    Direct.on(sim, stack="other").create(rancher.Secret, "db", **IN_DEFAULT, data={"a": "b"})
    secret = provider.create(rancher.Secret, "db", **IN_DEFAULT, data={"a": "b"}, adopt=True)
    with pytest.raises(ProviderError, match='only borrowed; first apply `adopt="own"`'):
        secret.plan(type="example.com/other")


def test_an_object_that_this_stack_retained_is_not_downgraded_behind_a_create(sim, provider):
    provider.create(rancher.App, "hello", **HELLO)
    app = provider.fail("An earlier run left this object", rancher.App, "hello", **HELLO, version="1.0.0")
    assert (running(sim)[0], app.preview().paths) == ("2.0.0", {"version": "UPDATE"})


def test_taking_back_a_retained_object_is_previewed_and_borrows_it(sim, provider, told):
    provider.create(rancher.Namespace, "shop", cluster_id="local", labels={"a": "1"})
    again = provider.declare(rancher.Namespace, "shop", cluster_id="local", labels={"a": "2"}, adopt=True)
    again.preview()
    assert told == ['Adopts local/shop and changes:\n  labels.a: "1" => "2"']
    again.up().delete()
    assert sim.rancher.get("namespaces", "shop")
