"""Each kind on the oldest Rancher, with one object a page, and with a create that Pulumi never recorded."""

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


@pytest.fixture
def sim():
    with Simulator(version="v2.8.5", timing=Timing.instant()) as simulator:
        simulator.page_size = 1
        yield simulator


def marked(sim, kind):
    annotations = [each["metadata"].get("annotations") or {} for each in sim.rancher.objects(kind)]
    originals = [each for each in annotations if "secret.user.cattle.io/secret" not in each]
    return [each for each in originals if "rancher-components/owner" in each]


@pytest.mark.parametrize("name", LIVES)
def test_a_forgotten_create_is_resumed_and_lives_a_whole_life(sim, admin, provider, name):
    resource, kind, args, edit = LIVES[name]
    if kind == "secrets":
        args = args | {"project_id": admin.list("/v3/projects")[0]["id"]}
    forgotten, made = (provider.create(resource, name, **args) for _ in range(2))
    assert made.id == forgotten.id
    assert made.update(**edit).refresh().plan() == "same"
    assert len(marked(sim, kind)) == 1
    made.delete()
    assert marked(sim, kind) == []
