"""Servers that say one thing and do another."""

import pytest

from rancher_components import App, Cluster, Namespace, Project, Secret
from rancher_sim import Simulator, Timing
from rancher_sim.web import Response
from tests.support.direct import Direct, ProviderError


@pytest.fixture
def sim():
    with Simulator(timing=Timing.instant()) as simulator:
        yield simulator


@pytest.fixture
def edge(sim):
    sim.rancher.join_automatically()
    return Direct.on(sim).create(Cluster, "edge")


def test_an_active_cluster_whose_proxy_fails_is_waited_for(sim, edge):
    sim.rancher.break_proxy("edge")
    with pytest.raises(ProviderError, match=r"Gave up after 1 s.*500"):
        Direct.on(sim).create(Namespace, "web", cluster_id=edge.id, timeout=1)
    sim.faults.after(lambda request: sim.rancher.connect_agent("edge"), path="^/k8s/")
    Direct.on(sim).create(Namespace, "web", cluster_id=edge.id)
    assert sim.rancher.get("namespaces", "web", "edge")


@pytest.mark.parametrize("resource", [Namespace, Project], ids=["kubernetes", "norman"])
def test_a_controller_that_writes_during_our_update_loses_nothing(sim, resource):
    made = Direct.on(sim).create(resource, "web", cluster_id="local", labels={"ours": "1"})
    kind, name = ("namespaces", "web") if resource is Namespace else ("projects", made.id)
    theirs = {"labels": {"x.cattle.io/theirs": "1"}, "finalizers": ["example.test/theirs"]}
    fault = sim.faults.before(lambda request: sim.rancher.patch(kind, name, {"metadata": theirs}), method="PUT|PATCH")
    made.update(labels={"ours": "2"})
    metadata = sim.rancher.get(kind, name)["metadata"]
    assert fault.hits == 1
    assert metadata["labels"].items() >= {"ours": "2", **theirs["labels"]}.items()
    assert "example.test/theirs" in metadata["finalizers"]


def test_an_agent_gone_for_good_names_the_blocker_and_the_way_out(sim, edge):
    app = Direct.on(sim).create(App, "hello", cluster_id=edge.id, chart="hello", namespace="web", timeout=2)
    sim.rancher.disconnect_agent("edge")
    with pytest.raises(ProviderError, match=r"""cluster "edge" to be ready.*`pulumi state delete 'urn:.*::hello'`"""):
        app.delete()
    edge.delete()
    app.delete()


def test_an_object_stuck_in_removal_names_its_finalizer(sim):
    namespace = Direct.on(sim).create(Namespace, "web", cluster_id="local", timeout=1)
    release = sim.rancher.hold_removal("namespaces", "web")
    with pytest.raises(ProviderError, match=r"example\.test/hold.*pulumi state delete"):
        namespace.delete()
    sim.faults.after(lambda request: release(), path="namespaces/web")
    assert Direct.on(sim).create(Namespace, "web", cluster_id="local").refresh()


def test_an_expired_token_with_no_password_says_what_to_do(sim):
    token = sim.admin_token()
    project = Direct.on(sim, token=token).create(Project, "web", cluster_id="local")
    sim.rancher.expire_tokens(token.partition(":")[0])
    with pytest.raises(ProviderError, match=r"wrong, expired or revoked.*run `pulumi up`"):
        project.delete()


def test_roles_that_reach_a_new_namespace_late_are_waited_for(sim):
    provider = Direct.on(sim)
    provider.create(Namespace, "web", cluster_id="local")
    forbidden = sim.faults.respond(
        Response.json({"kind": "Status", "reason": "Forbidden"}, 403), path="secrets", times=2
    )
    assert provider.create(Secret, "env", cluster_id="local", namespace="web", data={"a": "b"}).refresh()
    assert forbidden.hits == 2


def test_retry_after_is_honoured(sim):
    provider, times = Direct.on(sim), []
    sim.faults.before(lambda request: times.append(sim.clock.now()), times=2)
    sim.faults.throttle(retry_after=1)
    provider.create(Project, "web", cluster_id="local")
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize("version", ["v2.8.5", "v2.12.3", "v2.15.0"])
def test_each_version_of_rancher(version):
    with Simulator(version=version, timing=Timing.instant()) as sim:
        provider = Direct(
            "rancher", url=sim.url, ca_certs=sim.ca_certs, username="admin", password=sim.initial_password
        )
        project = provider.create(Project, "web", cluster_id="local")
        secret = provider.create(Secret, "web", project_id=project.id, data={"a": "1"}).update(data={"a": "2"})
        chart = {"chart": "rancher-monitoring", "namespace": "cattle-monitoring-system"}
        app = provider.create(App, "monitoring", cluster_id="local", **chart, values={"a": 1}).update(values={"a": 2})
        assert app["version"].startswith("103." if version == "v2.8.5" else "107.")
        for resource in (app, secret, project):
            assert resource.refresh().plan() == "same"
            resource.delete()
            assert resource.refresh() is None
        assert sim.rancher.tokens() == []
