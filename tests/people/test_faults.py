"""Each kind's whole life with one fault at each request in turn, and its create after a kill."""

import itertools

import pytest

import rancher_components as rancher
from rancher_sim import Simulator, Timing
from tests.people.pairs import pair

LABELS = {"labels": {"edited": "yes"}}
LIVES = {
    "user": (rancher.User, "users", {"password": "a long password"}, {"password": "another long password"}),
    "role": (rancher.RoleTemplate, "roletemplates", {"context": "project"}, {"locked": True}),
    "binding": (rancher.RoleBinding, "globalrolebindings", {"role": "user", "group_id": "github_org://1"}, LABELS),
    "github": (
        rancher.AuthConfig,
        "authconfigs",
        {"settings": {"client_id": "id"}, "secrets": {"client_secret": "one"}},
        {"secrets": {"client_secret": "two"}},
    ),
    "pull": (rancher.RegistrySecret, "secrets", {"registries": {"a.test": {"username": "u", "password": "p"}}}, LABELS),
    "tls": (rancher.Certificate, "secrets", pair(1) | {"namespace": "default"}, pair(2)),
    "legacy": (rancher.Feature, "features", {"value": True}, {"value": False}),
    "apps": (rancher.GitRepo, "gitrepos", {"repo": "https://git.example.test/apps"}, {"branch": "main"}),
    "generic": (
        rancher.ApiObject,
        "fleetworkspaces",
        {"type": "fleetWorkspace", "body": {"name": "edge"}},
        {"body": {"name": "edge", **LABELS}},
    ),
}


@pytest.fixture(params=LIVES)
def life(request, sim, admin, provider, monkeypatch):
    """`(create, edit, marked)`, the last of which lists the objects that carry an owner mark."""
    monkeypatch.setattr("rancher_providers.core.waiting.SHORTEST_PAUSE", 0.005)
    resource, kind, args, edit = LIVES[request.param]
    if kind == "secrets":
        args = args | {"project_id": admin.list("/v3/projects")[0]["id"]}

    def marked():
        objects = [each["metadata"].get("annotations") or {} for each in sim.rancher.objects(kind)]
        return [
            each
            for each in objects
            if "rancher-components/owner" in each and "secret.user.cattle.io/secret" not in each
        ]

    return lambda: provider.create(resource, request.param, **args, timeout=20), edit, marked


@pytest.mark.parametrize("fault", ["lose_reply", "bad_gateway"])
def test_a_fault_at_any_request_leaves_one_object_and_then_none(sim, life, fault):
    create, edit, marked = life
    for number in itertools.count(1):
        sim.requests.clear()
        struck = getattr(sim.faults, fault)(number=number)
        made = create().update(**edit)
        assert len(marked()) == 1
        made.delete()
        assert marked() == []
        if not struck.hits:
            break
    assert number > 4


def test_a_create_that_pulumi_never_recorded_is_resumed(life):
    create, _, marked = life
    forgotten, made = create(), create()
    assert made.id == forgotten.id
    assert len(marked()) == 1
    made.delete()
    assert marked() == []


class TestOnRancher28WithOneObjectAPage:
    @pytest.fixture
    def sim(self):
        with Simulator(generation=2, version="v2.8.5", timing=Timing.instant()) as simulator:
            simulator.page_size = 1
            yield simulator

    def test_a_whole_life(self, life):
        create, edit, marked = life
        create()
        made = create().update(**edit)
        assert made.refresh().plan() == "same"
        assert len(marked()) == 1
        made.delete()
        assert marked() == []
