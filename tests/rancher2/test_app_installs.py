"""An App gets what Rancher's UI would give it, and outlasts what Rancher hides or purges."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rancher_components import App, Catalog, Cluster
from rancher_providers.rancher2.apps import app_values, helm
from rancher_sim import Response
from tests.rancher2.test_apps import HELLO, URL, config
from tests.support.direct import Direct, ProviderError

NAMESPACE = "cattle-monitoring-system"
MONITORING = {"cluster_id": "local", "chart": "rancher-monitoring", "namespace": NAMESPACE}
OLD = "104.1.0+up57.0.3"
REGISTRY = "systemDefaultRegistry"


def shared(sim, release="rancher-monitoring", cluster="local"):
    return sim.rancher.releases(NAMESPACE, release, cluster)[-1]["config"]["global"]


def in_cattle(**values):
    return {"global": {"cattle": values}}


@pytest.mark.parametrize(
    "pasted",
    [
        "global:\n  cattle:\n    clusterId: ''\n    url: ''\n    systemDefaultRegistry: ''\n    psp: {enabled: false}",
        "global:\n  systemDefaultRegistry:\n  cattle:\n    clusterId:\n    windows:\n",
        "global:\n  cattle:\n",
        "global:\n  cattle: {}\n",
        "global:\n",
    ],
)
def test_placeholders_are_filled_in_and_are_no_drift(sim, provider, pasted):
    def is_filled():
        got = shared(sim)
        return (got["cattle"]["clusterId"], got["cattle"][REGISTRY], got[REGISTRY]) == ("local", "all.test", "all.test")

    sim.rancher.patch("settings", "system-default-registry", {"value": "all.test"})
    app = provider.create(App, "m", **MONITORING, values=pasted)
    assert (is_filled(), app.plan(), app.refresh().plan()) == (True, "same", "same")
    edited = f"a: 1\n{pasted}"
    assert (app.update(values=edited).refresh().plan(), is_filled()) == ("same", True)
    adopted = Direct.on(sim, stack="other").create(App, "m", **MONITORING, values=edited, adopt="own")
    assert (adopted["revision"], adopted.refresh().plan()) == (2, "same")
    assert (adopted.update(values={"a": 2}).plan(), adopted.refresh().plan(), is_filled()) == ("same", "same", True)


@pytest.mark.parametrize("then", [in_cattle(clusterName="", systemDefaultRegistry=None), {"global": None}, {}])
def test_a_value_of_ones_own_wins_until_it_is_blanked_or_dropped(sim, provider, then):
    sim.rancher.patch("settings", "system-default-registry", {"value": "all.test"})
    app = provider.create(App, "m", **MONITORING, values=in_cattle(clusterName="mine", systemDefaultRegistry="a.test"))
    assert (shared(sim)["cattle"]["clusterName"], shared(sim)[REGISTRY]) == ("mine", "a.test")
    app.update(values=in_cattle(clusterName="mine", systemDefaultRegistry="b.test"))
    assert shared(sim)[REGISTRY] == "b.test"
    assert (app.update(values=then).plan(), app.refresh().plan()) == ("same", "same")
    for got in (shared(sim), shared(sim, "rancher-monitoring-crd")):
        assert (got["cattle"]["clusterName"], got["cattle"][REGISTRY], got[REGISTRY]) == ("local", *["all.test"] * 2)


def test_another_makers_chart_has_only_its_placeholders_filled(sim, provider):
    app = provider.create(App, "hello", **HELLO, values=in_cattle(clusterId="", other=""))
    assert (config(sim), app.refresh().plan()) == (in_cattle(clusterId="local", other=""), "same")


_BLANK_OR_OWN = st.sampled_from(["", None, "own"])
_CATTLE = st.fixed_dictionaries(
    {},
    optional={
        **dict.fromkeys(("clusterId", "url", REGISTRY, "other"), _BLANK_OR_OWN),
        "windows": st.sampled_from([None, {}, {"enabled": False}, {"enabled": None}, {"other": 1}]),
    },
)
_GLOBAL = st.fixed_dictionaries({}, optional={"cattle": st.none() | _CATTLE, REGISTRY: _BLANK_OR_OWN})


@given(st.fixed_dictionaries({}, optional={"global": st.none() | _GLOBAL}), st.booleans())
def test_whatever_is_filled_in_is_taken_out_again(declared, is_for_rancher):
    facts = {"clusterId": "local", "url": "https://r.test", REGISTRY: "all.test", "windows": {"enabled": True}}
    installed = app_values.with_rancher_values(declared, facts, only_blanks=not is_for_rancher)
    assert app_values.users_values(installed, declared) == declared
    assert not is_for_rancher or installed["global"]["cattle"]["clusterId"] in ("local", "own")


@pytest.mark.parametrize(
    "args",
    [
        {"config": {"system-default-registry": "edge.test"}},
        {"selector_config": [{"config": {"system-default-registry": "edge.test"}}]},
    ],
)
def test_a_chart_learns_its_clusters_registry_and_system_project(sim, provider, admin, args):
    sim.rancher.patch("settings", "system-default-registry", {"value": "all.test"})
    sim.rancher.join_automatically()
    edge = provider.create(Cluster, "edge", kubernetes_version="v1.33.4+rke2r1", **args)
    app = provider.create(App, "m", **MONITORING | {"cluster_id": edge.id})
    (system,) = admin.list(f"/v3/projects?name=System&clusterId={edge.id}")
    got = shared(sim, cluster="edge")["cattle"]
    assert (got[REGISTRY], f"{edge.id}:{got['systemProjectId']}") == ("edge.test", system["id"])
    assert ("windows" in got, app.refresh().plan()) == (False, "same")


def test_a_chart_learns_an_imported_clusters_registry_and_windows_nodes(sim, provider):
    facts = {"spec": {"importedConfig": {"privateRegistryURL": "own.test"}}, "status": {"windowsWorkerCount": 2}}
    sim.rancher.patch("clusters.management.cattle.io", "local", facts)
    app = provider.create(App, "m", **MONITORING)
    assert (shared(sim)[REGISTRY], shared(sim)["cattle"]["windows"]) == ("own.test", {"enabled": True})
    assert app.refresh().plan() == "same"


@pytest.mark.parametrize(("registry", "kept"), [("edge.test", {}), ("mine.test", {REGISTRY: "mine.test"})])
def test_a_generated_program_leaves_out_what_the_ui_added(registry, kept):
    added = {"clusterId": "c-1", "systemProjectId": "p-1", "rkePathPrefix": "", REGISTRY: registry}
    installed = {"global": {"cattle": added | {"psp": True}, REGISTRY: registry}}
    assert app_values.chosen_by_user(installed, "edge.test") == {"global": {"cattle": {"psp": True} | kept} | kept}


def test_the_system_project_need_not_be_visible(sim, provider):
    sim.faults.respond(Response.json({"type": "collection", "data": []}), path="^/v3/projects", times=None)
    provider.create(App, "m", **MONITORING, timeout=5)
    assert "systemProjectId" not in shared(sim)["cattle"]


def test_an_older_oci_version_has_its_annotations_read(sim, provider):
    provider.create(Catalog, "mirror", cluster_id="local", url="oci://registry.example.test/charts")
    app = provider.create(App, "m", **MONITORING, catalog="mirror", version=OLD)
    assert (app["release_name"], shared(sim, "rancher-monitoring-crd")) == ("rancher-monitoring", shared(sim))


@pytest.mark.parametrize("version", [None, "108.0.0"])
def test_an_installed_version_can_be_edited_after_it_stops_suiting_the_cluster(sim, provider, version):
    for chart in ("rancher-monitoring", "rancher-monitoring-crd"):
        sim.rancher.publish_chart(chart, "108.0.0")
    sim.clock.advance(7200)
    app = provider.create(App, "m", **MONITORING, version=version)
    sim.rancher.withdraw_support("rancher-monitoring", "108.0.0")
    sim.rancher.withdraw_support("rancher-monitoring-crd", "108.0.0")
    sim.clock.advance(7200)
    assert app.update(values={"global": {"a": 1}})["version"] == "108.0.0"
    args = MONITORING | {"version": "108.0.0", "values": {"global": {"a": 1}}}
    Direct.on(sim, stack="other").create(App, "m", **args, adopt="own").delete()
    provider.fail('no `version` "108.0.0" for this cluster', App, "m", **args)


def test_the_index_of_an_earlier_address_does_not_serve(sim, provider):
    provider.create(Catalog, "charts", cluster_id="local", url=URL)
    sim.rancher.fail_repo(f"{URL}/typo", "404 Not Found")
    sim.rancher.patch("clusterrepos", "charts", {"spec": {"url": f"{URL}/typo"}})
    provider.fail("could not index the catalog.*404 Not Found", App, "hello", **HELLO, catalog="charts")
    sim.rancher.fail_repo(f"{URL}/typo", None)
    assert provider.create(App, "hello", **HELLO, catalog="charts")["status"] == "deployed"


@pytest.fixture(params=["purged", "without its pod"])
def lose_operations(request, sim, monkeypatch):
    """Rancher calls an operation whose pod has gone a success."""
    monkeypatch.setattr(helm, "TRACE_SECONDS", 0.2)

    def lose(_):
        sim.clock.advance(3601 if request.param == "purged" else 0)
        conditions = [{"type": each, "status": "False"} for each in ("Reconciling", "Stalled")]
        for each in sim.rancher.objects("operations"):
            sim.rancher.patch("operations", f"apps/{each['metadata']['name']}", {"status": {"conditions": conditions}})

    sim.faults.before(lose, method="GET", path="operations/apps/helm-operation", times=None)


def test_a_lost_operation_that_worked_is_a_success(sim, provider, lose_operations):
    app = provider.create(App, "hello", **HELLO, timeout=5)
    assert app.update(values={"a": 1})["revision"] == 2
    app.delete()
    assert sim.rancher.objects("apps") == []


def test_a_lost_operation_that_failed_is_a_failure(sim, provider, lose_operations):
    sim.rancher.fail_install("hello", "the pods would not start")
    provider.fail("the pods would not start", App, "hello", **HELLO, timeout=5)


def test_a_lost_upgrade_that_helm_refused_is_a_failure(sim, provider, lose_operations):
    app = provider.create(App, "hello", **HELLO, timeout=5)
    sim.rancher.withdraw_support("hello", "2.0.0", by_helm=True)
    sim.rancher.patch("clusterrepos", "rancher-charts", {"spec": {"forceUpdate": "2030-01-01T00:00:00Z"}})
    with pytest.raises(ProviderError, match="left no result"):
        app.update(values={"a": 1})
