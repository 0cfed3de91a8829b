"""How many requests an operation takes, and that the short ways prove as much as the long ones."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from rancher_components import App, ConfigMap, Namespace, Project, Secret
from rancher_providers.client.sessions import Api
from rancher_providers.lifecycle import waiting
from rancher_sim import Simulator, Timing
from rancher_sim.web import Response
from tests.support.admin import eventually
from tests.support.direct import Direct, ProviderError

IN_DEFAULT = {"cluster_id": "local", "namespace": "default"}
KINDS = {
    Namespace: {"cluster_id": "local"},
    Secret: IN_DEFAULT | {"data": {"key": "value"}},
    ConfigMap: IN_DEFAULT | {"data": {"key": "value"}},
}
OPERATIONS = r"/v1/catalog\.cattle\.io\.operations\?"
CROWD = 5
NEVER = 600
"""Seconds that pass only when a test winds the clock."""


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(waiting, "SHORTEST_PAUSE", 0.02)


def methods(sim, action):
    sim.requests.clear()
    action()
    return " ".join(request.method for request in sim.requests)


@pytest.mark.parametrize(
    ("resource", "args", "create", "delete"),
    [
        (Namespace, KINDS[Namespace], "POST", "GET DELETE GET"),
        (Secret, KINDS[Secret], "POST", "GET DELETE"),
        (ConfigMap, KINDS[ConfigMap], "POST", "GET DELETE"),
        (Project, {"cluster_id": "local"}, "GET POST GET", "GET GET GET DELETE GET"),
        (App, IN_DEFAULT | {"chart": "hello"}, "GET GET GET GET POST GET GET GET", "GET GET GET POST GET GET"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_the_requests_of_one_object(sim, provider, resource, args, create, delete):
    provider.create(resource, "first", **args)  # It pays for what is fetched once a run.
    managed = provider.declare(resource, "second", **args)
    assert (methods(sim, managed.up), methods(sim, managed.delete)) == (create, delete)


@pytest.mark.parametrize("resource", KINDS)
def test_a_create_that_meets_a_strangers_object_leaves_it_and_records_nothing(sim, provider, resource):
    theirs = Direct.on(sim, lineage="another").create(resource, "web", **KINDS[resource])
    assert not provider.fail("It already exists", resource, "web", **KINDS[resource]).id
    assert theirs.refresh().plan() == "same"


def test_a_killed_create_resumes_although_another_refusal_hides_the_conflict(sim, provider):
    killed = provider.create(Secret, "web", **KINDS[Secret])
    sim.faults.echo(422, method="POST")
    assert provider.create(Secret, "web", **KINDS[Secret]).id == killed.id


def test_a_user_who_may_neither_create_nor_read_records_nothing(sim, provider):
    provider.create(Secret, "first", **KINDS[Secret])
    sim.faults.echo(403, path="/secrets", times=None)
    assert not provider.fail("403|grant access", Secret, "web", **KINDS[Secret], timeout=1).id


def test_a_success_that_does_not_name_the_object_does_not_prove_it_gone(sim, provider):
    secret = provider.create(Secret, "web", **KINDS[Secret], timeout=1)
    sim.faults.respond(Response.json({"kind": "Status", "metadata": {}, "status": "Success"}), method="DELETE")
    with pytest.raises(ProviderError, match="its removal: not started yet"):
        secret.delete()


def test_a_write_of_this_run_is_seen_by_the_next_shared_reading(provider):
    api, url = Api(provider._session, waiting.Waiter(5)), "/v3/settings/server-url"
    api.get_recent(url)
    api.request("PUT", url, {"value": "https://rancher.example.test"})
    assert api.get_recent(url)["value"] == "https://rancher.example.test"


@pytest.fixture
def slow_helm():
    with Simulator(timing=replace(Timing.instant(), app_install=NEVER)) as sim:
        yield sim


def count(sim, suffix):
    return sum(request.method == "GET" and request.path.endswith(suffix) for request in list(sim.requests))


def polls_of_one(sim):
    return sum("/helm-operation-" in request.path for request in list(sim.requests))


def install_together(sim, meanwhile):
    """Helm ends after `meanwhile`. Gives each app's status, or its error."""
    provider = Direct.on(sim)
    apps = [provider.declare(App, f"app-{each}", **IN_DEFAULT, chart="hello", timeout=30) for each in range(CROWD)]
    started = threading.Barrier(CROWD)
    sim.faults.after(lambda _: started.wait(30), path="action=install", times=CROWD)
    with ThreadPoolExecutor(CROWD) as pool:
        results = [pool.submit(app.up) for app in apps]
        try:
            eventually(lambda: len(sim.rancher.objects("operations")) == CROWD)
            meanwhile(provider)
        finally:
            sim.clock.advance(NEVER + 1)
    return [str(result.exception() or result.result()["status"]) for result in results]


def test_apps_that_wait_together_share_one_list(slow_helm):
    def watch(_):
        eventually(lambda: count(slow_helm, ".operations") >= 10)  # By now each has seen itself listed.
        before, lists = polls_of_one(slow_helm), count(slow_helm, ".operations")
        eventually(lambda: count(slow_helm, ".operations") >= lists + 10)
        assert polls_of_one(slow_helm) - before <= CROWD

    slow_helm.rancher.fail_install("hello", "no room")
    results = install_together(slow_helm, watch)
    assert results.count("deployed") == CROWD - 1
    assert sum("no room" in result for result in results) == 1


@pytest.mark.parametrize(
    ("answer", "is_asked_again"),
    [
        (Response.json({"type": "error", "status": 403, "code": "Forbidden", "message": "no"}, 403), False),
        (Response.json({"type": "collection", "data": [], "pagination": {"next": "/v1/more"}}), False),
        (Response.json({"type": "collection", "data": []}), True),
    ],
    ids=["forbidden", "too long", "lagging"],
)
def test_a_list_that_does_not_show_them_leaves_each_to_ask_for_itself(slow_helm, answer, is_asked_again):
    fault = slow_helm.faults.respond(answer, path=OPERATIONS, times=None)
    results = install_together(slow_helm, lambda _: eventually(lambda: polls_of_one(slow_helm) >= 4 * CROWD))
    assert results == ["deployed"] * CROWD
    assert fault.hits > 1 if is_asked_again else fault.hits == 1


def test_ctrl_c_ends_a_shared_wait(slow_helm):
    def cancel(provider):
        eventually(lambda: count(slow_helm, ".operations") >= 3)
        provider.console.cancelled.set()
        eventually(lambda: provider._session._borrowers == 0, seconds=4)

    assert all("Cancelled" in result for result in install_together(slow_helm, cancel))


def test_projects_that_wait_together_share_one_list():
    with Simulator(timing=replace(Timing.instant(), settle=NEVER)) as sim, ThreadPoolExecutor(CROWD) as pool:
        provider = Direct.on(sim)
        projects = [provider.declare(Project, f"p{each}", cluster_id="local", timeout=30) for each in range(CROWD)]
        results = [pool.submit(project.up) for project in projects]
        try:
            eventually(lambda: sum(request.status == 201 for request in list(sim.requests)) == CROWD)
            eventually(lambda: count(sim, "/v3/projects") >= CROWD + 10)  # By now each has seen itself listed.
            sim.requests.clear()
            eventually(lambda: count(sim, "/v3/projects") >= 10)
            assert len(sim.requests) - count(sim, "/v3/projects") <= CROWD
            assert not any(result.done() for result in results)
        finally:
            sim.clock.advance(2 * NEVER)
        assert len({result.result().id for result in results}) == CROWD
