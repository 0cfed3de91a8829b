"""Runs that failed or died, so that the state has no record of them, followed by another program."""

import copy

import pytest

from rancher_components import App, Catalog, Manifest, Project, Secret
from rancher_providers.schema.trees import patched
from tests.rancher2.test_apps import HELLO, URL, config
from tests.support.direct import Direct, ProviderError

SECRET = {"cluster_id": "local", "namespace": "default"}


def unrecorded(managed, **edit):
    copy.copy(managed).update(**edit)


def keys(sim):
    return sim.rancher.get("secrets", "default/db")["data"].keys()


def catalog_secrets(sim):
    return [each for each in sim.rancher.objects("secrets") if "catalog" in each["metadata"]["name"]]


def test_keys_of_several_lost_updates_go_and_those_of_others_stay(sim, provider, admin):
    secret = provider.create(Secret, "db", **SECRET, data={"user": "app"})
    unrecorded(secret, data={"user": "app", "first": "1"})
    unrecorded(secret, data={"user": "app", "first": "1", "second": "2"})
    admin.patch("/k8s/clusters/local/api/v1/namespaces/default/secrets/db", {"data": {"theirs": "eA=="}})
    assert keys(sim) == {"user", "first", "second", "theirs"}
    assert secret.refresh().update().refresh().plan() == "same"
    assert keys(sim) == {"user", "theirs"}


def test_a_recorded_update_gives_no_claim_on_a_key_that_others_add_later(sim, provider, admin):
    secret = provider.create(Secret, "db", **SECRET, data={"user": "app"})
    secret.update(data={"user": "app", "passing": "1"}).update(data={"user": "app"})
    admin.patch("/k8s/clusters/local/api/v1/namespaces/default/secrets/db", {"data": {"passing": "eA=="}})
    assert secret.refresh().plan() == "same"
    secret.update(data={"user": "other"})
    assert keys(sim) == {"user", "passing"}


@pytest.mark.parametrize(("then", "ours"), [("repeated", [{"name": "ours"}]), ("called off", [])])
def test_lists_that_a_lost_update_joined_keep_the_items_of_others(provider, admin, then, ours):
    bare = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "a", "namespace": "default"}}
    path = "/k8s/clusters/local/api/v1/namespaces/default/serviceaccounts/a"

    def with_lists(owner):
        return {"metadata": {"finalizers": [f"example.test/{owner}"]}, "imagePullSecrets": [{"name": owner}]}

    account = provider.create(Manifest, "a", cluster_id="local", manifest=bare)
    admin.patch(path, with_lists("theirs"))
    edit = {"manifest": patched(bare, with_lists("ours"))}
    unrecorded(account, **edit)
    account.refresh().up(**edit if then == "repeated" else {})
    assert admin.get(path)["imagePullSecrets"] == [{"name": "theirs"}, *ours]
    assert "example.test/theirs" in admin.get(path)["metadata"]["finalizers"]


def test_a_failed_first_use_of_an_argument_is_taken_back(sim, provider):
    catalog = provider.create(Catalog, "charts", cluster_id="local", git_repo=URL)
    sim.rancher.fail_repo(URL, "no such branch")
    with pytest.raises(ProviderError, match="no such branch"):
        catalog.update(git_branch="typo", username="me", password="catalog-password")
    sim.rancher.fail_repo(URL, None)
    catalog.refresh().update()
    assert not {"gitBranch", "clientSecret"} & sim.rancher.get("clusterrepos", "charts")["spec"].keys()
    assert catalog_secrets(sim) == []


def test_credentials_of_a_lost_create_do_not_outlive_it(sim, provider):
    provider.create(Catalog, "charts", cluster_id="local", url=URL, username="me", password="catalog-password")
    assert len(catalog_secrets(sim)) == 1
    provider.create(Catalog, "charts", cluster_id="local", url=URL)
    assert catalog_secrets(sim) == []


def test_an_adopted_catalog_keeps_the_login_that_another_stack_gave_it(sim, provider):
    provider.create(Catalog, "charts", cluster_id="local", url=URL, username="me", password="catalog-password")
    adopted = Direct.on(sim, stack="other").create(Catalog, "charts", cluster_id="local", url=URL, adopt=True)
    assert adopted.refresh().plan() == "same"
    assert "clientSecret" in sim.rancher.get("clusterrepos", "charts")["spec"]
    assert len(catalog_secrets(sim)) == 1


@pytest.mark.parametrize("edit", [{"values": {"bad": 1}}, {"version": "2.0.0"}])
def test_a_failed_upgrade_that_is_called_off_returns_to_what_worked(sim, provider, edit):
    app = provider.create(App, "hello", **HELLO, version="1.0.0")
    app.args["version"] = None
    sim.rancher.fail_install("hello", "rejected")
    with pytest.raises(ProviderError, match="rejected"):
        app.update(**edit)
    app.refresh().update()
    assert (app["status"], app["version"], config(sim)) == ("deployed", "1.0.0", {})


def test_values_of_a_lost_upgrade_go_without_a_write_to_the_app(sim, provider):
    app = provider.create(App, "hello", **HELLO)
    unrecorded(app, values={"a": 1})
    assert app.refresh().update().refresh().plan() == "same"
    assert config(sim) == {}
    assert "PATCH" not in {request.method for request in sim.requests}


def test_a_note_that_no_helm_run_carried_is_not_taken_for_a_lost_update(provider):
    app = provider.create(App, "hello", **HELLO).update(values={"a": 1})
    del app.outputs["values"]  # As if they had been set by hand.
    app.update(values={"a": 1})
    assert app["revision"] == 2
    assert app.refresh().plan() == "same"


@pytest.mark.parametrize("then", ["up", "destroy"])
def test_an_install_whose_end_could_not_be_seen_is_in_the_state(sim, provider, then):
    sim.faults.after(lambda _: sim.faults.bad_gateway(times=None), method="POST", path="clusterrepos")
    app = provider.fail("502", App, "hello", **HELLO, timeout=1)
    sim.faults.clear()
    if then == "up":
        assert (app.update(timeout=10)["revision"], app.refresh().plan()) == (1, "same")
    else:
        app.delete()
    assert len(sim.rancher.objects("apps")) == (then == "up")


def test_a_lost_replacement_does_not_keep_destroy_from_the_object(sim, provider):
    project = provider.create(Project, "web", cluster_id="local")
    provider.create(Project, "web", cluster_id="local")  # Takes the same object over, and dies.
    project.refresh().update().delete()
    assert "web" not in [each["spec"]["displayName"] for each in sim.rancher.objects("projects")]


def test_a_failed_rename_takes_nothing_back_from_another_stack(sim, provider):
    project = provider.create(Project, "old", cluster_id="local", name="web")
    adopted = Direct.on(sim, stack="other").create(Project, "web", cluster_id="local", adopt=True)
    project.name = "new"
    sim.faults.echo()
    with pytest.raises(ProviderError, match="rejected"):
        project.update()
    assert adopted.update(description="still theirs")["description"] == "still theirs"


def test_a_failed_rename_does_not_keep_destroy_from_the_object(sim, provider):
    app = provider.create(App, "old", **HELLO, name="hello")
    app.name = "new"
    sim.rancher.fail_install("hello", "rejected")
    with pytest.raises(ProviderError, match="rejected"):
        app.update(values={"a": 1})
    app.delete()
    assert sim.rancher.objects("apps") == []
