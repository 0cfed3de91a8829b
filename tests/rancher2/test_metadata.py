"""Descriptions, labels and annotations, on the kinds that do not get them from their API's base class."""

import pytest

import rancher_components as rancher
from tests.people.pairs import pair

CORE = "/k8s/clusters/local/api/v1"
DESCRIPTION = "field.cattle.io/description"
SECRETS = {
    rancher.Secret: {"data": {"a": "1"}},
    rancher.Certificate: pair(1),
    rancher.RegistrySecret: {"registries": {"ghcr.io": {"username": "robot", "password": "x"}}},
}


@pytest.fixture
def project(provider):
    made = provider.create(rancher.Project, "described", cluster_id="local")
    yield made
    made.delete()


@pytest.mark.parametrize("resource", SECRETS)
@pytest.mark.parametrize("place", [{}, {"namespace": "default"}], ids=["project", "namespace"])
def test_a_secrets_description_is_set_edited_and_dropped(provider, admin, project, resource, place):
    def shown():
        if place:
            return admin.get(f"{CORE}/namespaces/default/secrets/described")["metadata"]["annotations"].get(DESCRIPTION)
        return admin.get(f"/v3/project/{project.id}/secrets/{secret.id}").get("description")

    args = {"project_id": project.id, **place, **SECRETS[resource]}
    secret = provider.create(resource, "described", **args, description="first\n")
    assert (shown(), secret.refresh().plan()) == ("first", "same")
    for edit, text in [
        ({"labels": {"a": "b"}}, "first"),
        ({"description": "second"}, "second"),
        ({"description": None}, None),
    ]:
        assert (secret.update(**edit).refresh().plan(), shown() or None) == ("same", text)
    secret.delete()


def test_a_description_survives_its_move_from_the_annotations_and_back(provider, admin):
    def shown():
        return admin.get("/v3/cluster/local/namespaces/described").get("description")

    as_annotation = {"annotations": {DESCRIPTION: "text"}, "description": None}
    namespace = provider.create(rancher.Namespace, "described", cluster_id="local", **as_annotation)
    for edit in ({"annotations": None, "description": "text"}, as_annotation):
        assert (namespace.update(**edit).refresh().plan(), shown()) == ("same", "text")
    with pytest.raises(rancher.InputError, match="the same thing"):
        namespace.plan(description="other")
    namespace.delete()


def test_an_immutable_secret_is_replaced_for_new_data(provider, admin):
    args = {"cluster_id": "local", "namespace": "default", "data": {"a": "1"}}
    secret = provider.create(rancher.Secret, "frozen", **args).update(data={"a": "2"}).update(immutable=True)
    assert (secret.plan(labels={"a": "b"}), secret.plan(immutable=None)) == ("update", "replace")
    assert secret.preview(data={"a": "3"}).delete_first
    secret.up(data={"a": "3"})
    live = admin.get(f"{CORE}/namespaces/default/secrets/frozen")
    assert (live["immutable"], live["data"]) == (True, {"a": "Mw=="})
    secret.delete()
    with pytest.raises(rancher.InputError, match="`immutable` needs `namespace`"):
        rancher.Secret("frozen", project_id="local:p-abcde", data={"a": "1"}, immutable=True)


@pytest.mark.parametrize(
    ("resource", "url", "args"),
    [
        (rancher.Setting, "/v3/settings/ui-pl", {"value": "Example"}),
        (rancher.Setting, "/v3/settings/ui-pl", {"value": ""}),
        (rancher.Feature, "/v3/features/unsupported-storage-drivers", {"value": True}),
        (
            rancher.AuthConfig,
            "/v3/authconfigs/github",
            {"settings": {"client_id": "id"}, "secrets": {"client_secret": "x"}},
        ),
    ],
)
def test_what_always_exists_loses_our_labels_when_it_is_reset(provider, admin, resource, url, args):
    def shown():
        live = admin.get(url)
        return live.get("labels") or {}, live.get("annotations") or {}

    labels, annotations = shown()
    made = provider.create(resource, url.rpartition("/")[2], **args, labels={"a": "1"}, annotations={"b": "2"})
    assert made.update(labels={"c": "3"}).refresh().plan() == "same"
    assert (shown()[0], shown()[1]["b"]) == (labels | {"c": "3"}, "2")
    made.delete()
    assert shown() == (labels, annotations)
