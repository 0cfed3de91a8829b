"""The CRD charts that a chart names, whether or not the program declares them too."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from rancher_components import App
from rancher_sim import Simulator, Timing
from tests.rancher2.test_app_installs import MONITORING, NAMESPACE, OLD, REGISTRY, in_cattle, shared
from tests.support.direct import Direct, ProviderError

CRDS = "rancher-monitoring-crd"
AUTO_INSTALL, RELEASE_NAME = "catalog.cattle.io/auto-install", "catalog.cattle.io/release-name"


def releases(sim):
    return {each["metadata"]["name"]: each["spec"]["version"] for each in sim.rancher.objects("apps")}


def publish(sim, chart, annotations, version="108.0.0"):
    sim.rancher.publish_chart(chart, version, annotations=annotations)
    sim.clock.advance(7200)


def in_turn(order, crds, main):
    if order == "together":
        with ThreadPoolExecutor() as pool:
            return [each.result() for each in [pool.submit(crds), pool.submit(main)]]
    return [step() for step in ((crds, main) if order == "CRDs first" else (main, crds))]


@pytest.mark.parametrize("order", ["CRDs first", "CRDs last", "together"])
@pytest.mark.parametrize("maker", ["rancher", "other"])
def test_a_crd_chart_that_is_declared_too(order, maker):
    with Simulator(timing=Timing(startup=0, settle=0, removal=0, app_install=0.1 * (order == "together"))) as sim:
        publish(sim, "widgets-crd", {})
        publish(sim, "widgets", {AUTO_INSTALL: "widgets-crd=match"})
        chart, provider = {"rancher": "rancher-monitoring", "other": "widgets"}[maker], Direct.on(sim)
        crds = provider.declare(App, "crds", **MONITORING | {"chart": f"{chart}-crd"}, values={"a": 1}, timeout=20)
        main = provider.declare(App, "main", **MONITORING | {"chart": chart}, values={"global": {"b": 1}}, timeout=20)
        in_turn(order, crds.up, main.up)
        assert (len(releases(sim)), crds.refresh().plan(), main.refresh().plan()) == (2, "same", "same")
        in_turn(order, lambda: crds.update(values={"a": 2}), lambda: main.update(values={"global": {"b": 2}}))
        assert (crds.refresh().plan(), main.refresh().plan()) == ("same", "same")
        in_turn(order, crds.delete, main.delete)
        assert releases(sim) == {}


def test_a_declared_crd_chart_stays_while_an_app_needs_it(sim, provider, warnings):
    crds = provider.create(App, "crds", **MONITORING | {"chart": CRDS})
    main = Direct.on(sim).create(App, "main", **MONITORING)
    crds.delete()
    assert 'needs its CRDs: "rancher-monitoring"' in warnings[0]
    main.delete()  # In another process, whose preview does not list the CRD chart.
    assert releases(sim) == {CRDS: 1}


def test_the_crd_chart_of_another_stacks_app_is_not_ours_to_take(sim, provider):
    Direct.on(sim, stack="other").create(App, "main", **MONITORING)
    provider.fail("It already exists", App, "crds", **MONITORING | {"chart": CRDS})


def test_a_declared_crd_chart_keeps_its_owner_through_an_upgrade_by_its_app(sim, provider):
    provider.create(App, "crds", **MONITORING | {"chart": CRDS})
    for chart in (CRDS, "rancher-monitoring"):
        publish(sim, chart, {})
    provider.create(App, "main", **MONITORING)
    assert releases(sim)[CRDS] == 2
    Direct.on(sim, stack="other").fail("managed by tests/test/crds", App, "crds", **MONITORING | {"chart": CRDS})


def test_a_crd_chart_is_not_upgraded_past_its_declared_version(sim, provider):
    crds = provider.create(App, "crds", **MONITORING | {"chart": CRDS}, version=OLD)
    run = provider.new_run()
    run.check(crds.inputs, crds.inputs)
    with pytest.raises(ProviderError, match="which the program holds at 104"):
        run.create(run.check({}, provider.inputs(App, "main", MONITORING, {})))
    assert releases(sim) == {CRDS: 1}
    run.create(run.check({}, provider.inputs(App, "main", MONITORING | {"version": OLD}, {})))
    assert releases(sim) == {CRDS: 1, "rancher-monitoring": 1}


def test_nor_is_it_downgraded_by_being_declared(sim, provider):
    provider.create(App, "main", **MONITORING)
    provider.fail("is installed at 107", App, "crds", **MONITORING | {"chart": CRDS}, version=OLD)
    assert releases(sim)[CRDS] == 1


@pytest.mark.parametrize(("was_installed", "name"), [(False, "metrics-crds"), (True, CRDS)])
def test_a_crd_chart_gets_the_name_it_states_unless_it_has_one(sim, provider, was_installed, name):
    app = provider.declare(App, "main", **MONITORING)
    if was_installed:
        app.up()
    publish(sim, CRDS, {RELEASE_NAME: "metrics-crds"})
    publish(sim, "rancher-monitoring", {})
    app.up(version="108.0.0")
    assert releases(sim).keys() == {name, "rancher-monitoring"}
    assert sim.rancher.releases(NAMESPACE, name)[-1]["chart"]["metadata"]["version"] == "108.0.0"


def test_a_crd_chart_follows_the_global_values_and_nothing_else(sim, provider):
    values = in_cattle(systemDefaultRegistry="inside.test", psp=True)
    app = provider.create(App, "main", **MONITORING, values=values | {"a": 1})
    assert sim.rancher.releases(NAMESPACE, CRDS)[-1]["config"] == {"global": shared(sim)}
    assert shared(sim)["cattle"][REGISTRY] == "inside.test"
    app.update(values=values | {"a": 2})
    assert releases(sim)[CRDS] == 1
    app.update(values=in_cattle(systemDefaultRegistry="moved.test"))
    assert shared(sim, CRDS) == shared(sim)


def test_a_chart_may_name_several_crd_charts(sim, provider):
    for chart in ("a-crd", "b-crd", "c-crd"):
        publish(sim, chart, {})
    publish(sim, "widgets", {AUTO_INSTALL: "a-crd=matching, b-crd=latest,c-crd"})
    provider.create(App, "widgets", **MONITORING | {"chart": "widgets"})
    assert releases(sim).keys() == {"a-crd", "b-crd", "c-crd", "widgets"}


def test_a_failed_crd_chart_stops_the_app_and_is_tried_again(sim, provider):
    sim.rancher.fail_install(CRDS, "the job failed")
    app = provider.fail(f"(?s)Helm could not install {CRDS}.*the job failed", App, "main", **MONITORING)
    assert releases(sim) == {CRDS: 1}
    assert (app.up()["status"], releases(sim)[CRDS]) == ("deployed", 2)
