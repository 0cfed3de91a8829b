import pytest
import trustme

from rancher_components import App, Catalog, Cluster, Namespace, Project
from rancher_providers.rancher2.apps import repos
from tests.support.direct import Direct, ProviderError

HELLO = {"cluster_id": "local", "chart": "hello", "namespace": "apps"}
URL = "https://charts.example.test"


def project_of(sim, namespace):
    project_id = sim.rancher.get("namespaces", namespace)["metadata"]["annotations"]["field.cattle.io/projectId"]
    return sim.rancher.get("projects", project_id)["spec"]["displayName"]


def config(sim):
    return sim.rancher.releases("apps", "hello")[-1].get("config", {})


def test_an_unpinned_version_stays_put_through_an_edit(sim, provider):
    app = provider.create(App, "hello", **HELLO, values={"a": 1, "b": 2})
    sim.rancher.publish_chart("hello", "2.5.0", {})
    sim.clock.advance(7200)
    assert app.plan(values="b: 2\r\na: 1.0\r\n") == "same"
    assert app.update(values={"a": 1})["version"] == "2.0.0"
    assert config(sim) == {"a": 1}
    assert app.update(values=None, version="2.5.0")["version"] == "2.5.0"
    assert config(sim) == {}


def test_a_stale_index_is_fetched_again(sim, provider):
    provider.create(App, "first", **HELLO)
    sim.rancher.publish_chart("hello", "2.5.0", {})
    assert provider.create(App, "hello", **HELLO, version="2.5.0")["version"] == "2.5.0"


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ({"chart": "helo"}, 'no `chart` "helo"; it offers: hello, '),
        ({"version": "9.9.9"}, "it offers: 2.0.0, 1.1.0, 1.0.0"),
        ({"catalog": "chart"}, 'no `catalog` "chart"; it has: rancher-charts'),
        ({"cluster_id": "edge"}, 'no cluster with the id "edge"; the ids are: local'),
        ({"chart": "rancher-monitoring"}, 'set `namespace="cattle-monitoring-system"`'),
    ],
)
def test_what_is_not_on_offer_lists_what_is(provider, monkeypatch, args, expected):
    monkeypatch.setattr(repos, "APPEAR_SECONDS", 0.2)
    with pytest.raises(ProviderError) as caught:
        provider.create(App, "hello", **HELLO | args)
    assert expected in str(caught.value)


def test_the_crd_chart_goes_first_and_stays(sim, provider):
    namespace = "cattle-monitoring-system"
    app = provider.create(App, "monitoring", cluster_id="local", chart="rancher-monitoring", namespace=namespace)
    assert (app["release_name"], app["status"], app.refresh().plan()) == ("rancher-monitoring", "deployed", "same")
    app.delete()
    assert [each["metadata"]["name"] for each in sim.rancher.objects("apps")] == ["rancher-monitoring-crd"]


def test_system_takes_a_new_or_free_namespace_but_not_another_projects(sim, provider):
    provider.create(App, "new", **HELLO | {"namespace": "new"}, system=True)
    provider.create(App, "free", **HELLO | {"namespace": "free"}).update(system=True)
    assert project_of(sim, "new") == project_of(sim, "free") == "System"
    assert len(sim.rancher.releases("free", "free")) == 1

    provider.create(Namespace, "apps", project_id=provider.create(Project, "web", cluster_id="local").id)
    with pytest.raises(ProviderError, match='would take the namespace "apps"'):
        provider.create(App, "hello", **HELLO, system=True)
    assert project_of(sim, "apps") == "web"


@pytest.mark.parametrize("then", ["up", "destroy"])
def test_a_failed_install_shows_the_log_and_stays_in_the_state(sim, provider, then):
    sim.rancher.fail_install("hello", "the pods would not start")
    app = provider.fail(r"(?s)Helm could not install hello 2\.0\.0.*the pods would not start", App, "hello", **HELLO)
    if then == "up":
        assert app.update().refresh().plan() == "same"
    else:
        app.delete()
    assert [each["spec"]["info"]["status"] for each in sim.rancher.objects("apps")] == ["deployed"] * (then == "up")


@pytest.mark.parametrize("then", ["retry", "revert"])
def test_a_failed_upgrade_recovers(sim, provider, then):
    app = provider.create(App, "hello", **HELLO, values={"a": 1})
    sim.rancher.fail_install("hello", "bad values")
    with pytest.raises(ProviderError, match="bad values"):
        app.update(values={"a": 2})
    app.update(values={"a": 2}) if then == "retry" else app.refresh().update()
    assert (app["status"], config(sim)) == ("deployed", {"a": 2 if then == "retry" else 1})


def test_a_value_added_by_hand_is_drift_but_its_text_stays_out_of_the_state(sim, provider, admin):
    app = provider.create(App, "hello", **HELLO, values={"a": 1, "env": [{"pw": "ours"}]})
    chart = {
        "chartName": "hello",
        "version": "2.0.0",
        "releaseName": "hello",
        "values": {"a": 1, "env": [{"pw": "typed-in-ui"}]},
    }
    admin.post(
        "/v1/catalog.cattle.io.clusterrepos/rancher-charts?action=upgrade", {"namespace": "apps", "charts": [chart]}
    )
    assert app.refresh().plan() == "update"
    assert "typed-in-ui" not in str(app.outputs)


def test_an_app_waits_for_its_cluster_and_says_so(sim, provider):
    edge = provider.create(Cluster, "edge")
    with pytest.raises(ProviderError, match=r'Gave up after 1 s waiting for cluster "edge" to be ready \(\w+'):
        provider.create(App, "hello", **HELLO | {"cluster_id": edge.id}, timeout=1)
    sim.faults.after(lambda request: sim.rancher.connect_agent("edge"), path=f"/v3/clusters/{edge.id}")
    assert provider.create(App, "hello", **HELLO | {"cluster_id": edge.id})["status"] == "deployed"


@pytest.mark.parametrize(
    "source",
    [{"url": URL}, {"url": "oci://registry.example.test/charts"}, {"git_repo": f"{URL}/x.git", "git_branch": "main"}],
    ids=["http", "oci", "git"],
)
def test_a_catalog_is_usable_as_soon_as_it_is_done(rancher_sim, source):
    ca = trustme.CA().cert_pem.bytes().decode()
    catalog = Direct.on(rancher_sim).create(Catalog, "charts", cluster_id="local", ca_certs=ca, **source)
    conditions = rancher_sim.rancher.get("clusterrepos", "charts")["status"]["conditions"]
    assert any(each["type"] in ("Downloaded", "OCIDownloaded") and each["status"] == "True" for each in conditions)
    assert catalog.refresh().plan() == "same"


def test_catalog_credentials_are_set_changed_and_removed(sim, provider):
    def secrets():
        return [each for each in sim.rancher.objects("secrets") if "catalog" in each["metadata"]["name"]]

    sim.rancher.require_repo_login(URL, "me", "right-password")
    args = {"cluster_id": "local", "url": URL, "username": "me"}
    provider.fail("could not index the catalog", Catalog, "charts", **args, password="wrong-password").delete()
    assert (sim.rancher.get("clusterrepos", "charts"), secrets()) == (None, [])

    catalog = provider.create(Catalog, "charts", **args, password="right-password")
    sim.rancher.require_repo_login(URL, "me", "newer-password")
    assert catalog.update(password="newer-password").refresh().plan() == "same"
    catalog.update(url="https://open.example.test", username=None, password=None)
    assert secrets() == []
    assert "clientSecret" not in sim.rancher.get("clusterrepos", "charts")["spec"]


def test_adoption_needs_no_index(sim, provider):
    Direct.on(sim, stack="earlier").create(App, "hello", **HELLO, version="1.0.0")
    sim.rancher.patch("apps", "apps/hello", {"spec": {"chart": {"metadata": {"version": "0.1.0"}}}})
    sim.requests.clear()
    assert provider.create(App, "hello", **HELLO, version="0.1.0", adopt=True).refresh().plan() == "same"
    assert [each.method for each in sim.requests if each.is_write] == ["PATCH"]


def test_a_misspelt_new_chart_fails_before_the_running_one_is_touched(sim, provider):
    app = provider.create(App, "hello", **HELLO)
    assert not app.preview(chart="helo").delete_first
    with pytest.raises(ProviderError, match="it offers: hello"):
        app.up(chart="helo")
    assert (app.refresh()["revision"], app.plan()) == (1, "same")
    assert app.up(chart="csi-driver-nfs").refresh()["chart"] == "csi-driver-nfs"


@pytest.mark.parametrize(
    ("crds", "main"), [("107.1.0+up69.8.2", "104.1.0+up57.0.3"), ("104.1.0+up57.0.3", "107.1.0+up69.8.2")]
)
def test_an_installed_crd_chart_keeps_its_values_and_is_never_downgraded(sim, provider, crds, main):
    where = {"cluster_id": "local", "namespace": "cattle-monitoring-system"}
    own = provider.create(App, "crds", **where, chart="rancher-monitoring-crd", version=crds, values={"image": "ours"})
    provider.create(App, "main", **where, chart="rancher-monitoring", version=main)
    assert (own.refresh()["version"], own["values"]) == ("107.1.0+up69.8.2", {"image": "ours"})


def test_only_charts_made_for_rancher_get_its_values(sim, provider):
    provider.create(App, "plain", **HELLO | {"chart": "csi-driver-nfs"}, values={"a": 1})
    assert sim.rancher.releases("apps", "plain")[0]["config"] == {"a": 1}
    provider.create(App, "main", cluster_id="local", namespace="cattle-monitoring-system", chart="rancher-monitoring")
    (release,) = sim.rancher.releases("cattle-monitoring-system", "rancher-monitoring")
    assert release["config"]["global"]["cattle"]["clusterId"] == "local"


def test_a_failed_background_download_does_not_block_apps(sim, provider, warnings):
    provider.create(Catalog, "charts", cluster_id="local", url=URL)
    sim.rancher.fail_repo(URL, "the host is down")
    sim.clock.advance(7200)
    assert provider.create(App, "hello", **HELLO, catalog="charts")["status"] == "deployed"
    assert "Using an old index" in warnings[0]


@pytest.mark.parametrize(("status", "expected"), [("uninstalled", None), ("pending-upgrade", "update")])
def test_refresh_sees_a_release_that_is_not_deployed(sim, provider, status, expected):
    app = provider.create(App, "hello", **HELLO)
    sim.rancher.patch("apps", "apps/hello", {"spec": {"info": {"status": status}}})
    assert (app.refresh() and app.plan()) == expected
