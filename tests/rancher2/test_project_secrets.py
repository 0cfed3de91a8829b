"""A project-wide secret reaches the namespaces that the project already has."""

import pytest

import rancher_components as rancher
from rancher_sim import Simulator, Timing
from tests.people.pairs import pair
from tests.support.admin import Admin
from tests.support.direct import Direct

SCOPED = "management.cattle.io/project-scoped-secret"
KINDS = {
    "secret": (rancher.Secret, {"data": {"key": "one"}}),
    "registry": (rancher.RegistrySecret, {"registries": {"a.test": {"username": "u", "password": "p"}}}),
    "certificate": (rancher.Certificate, pair(1)),
    "generic": (rancher.ApiObject, {"type": "secret", "body": {"name": "generic", "data": {"key": "b25l"}}}),
}


def settled_project(provider):
    project = provider.create(rancher.Project, "web", cluster_id="local")
    provider.create(rancher.Namespace, "shop", project_id=project.id)
    return project


def as_earlier_releases_made_it(sim, secret, name):
    sim.rancher.patch("secrets", secret.id, {"metadata": {"labels": {SCOPED: None, "cattle.io/creator": "norman"}}})
    sim.rancher.delete("secrets", f"shop/{name}")
    secret.outputs["__state"]["memo"].pop("is_copied")


@pytest.mark.parametrize("name", KINDS)
def test_it_is_copied_at_once_and_mended_by_a_plain_up(sim, provider, name):
    resource, args = KINDS[name]
    secret = provider.create(resource, name, project_id=settled_project(provider).id, **args)
    assert sim.rancher.get("secrets", f"shop/{name}")
    sim.requests.clear()
    assert (secret.plan(), sim.requests) == ("same", [])

    as_earlier_releases_made_it(sim, secret, name)
    secret.update()

    assert sim.rancher.get("secrets", f"shop/{name}")
    assert secret.refresh().plan() == "same"


def test_one_that_rancher_has_labelled_since_is_left_alone(sim, provider):
    secret = provider.create(rancher.Secret, "a", project_id=settled_project(provider).id, data={"key": "one"})
    as_earlier_releases_made_it(sim, secret, "a")
    sim.rancher.patch("namespaces", "shop", {"metadata": {"labels": {"touched": "yes"}}})
    assert secret.plan() == "same"


def test_an_adoption_only_marks_it_and_the_first_edit_has_it_copied(sim, provider):
    project, given = settled_project(provider), pair(1)
    Admin.of(sim).post(f"/v3/project/{project.id}/certificates", {"name": "tls", **given})
    sim.requests.clear()
    secret = provider.create(rancher.Certificate, "tls", project_id=project.id, adopt="own", **given)
    assert sum(each.is_write for each in sim.requests) == 1
    assert secret.plan() == "same" and not sim.rancher.get("secrets", "shop/tls")
    secret.update(**pair(2))
    assert sim.rancher.get("secrets", "shop/tls")


def test_an_older_server_copies_it_without_the_label():
    with Simulator(version="v2.11.3", timing=Timing.instant()) as sim:
        provider = Direct.on(sim)
        secret = provider.create(rancher.Secret, "a", project_id=settled_project(provider).id, data={"key": "one"})
        as_earlier_releases_made_it(sim, secret, "a")
        assert secret.plan() == "same"
