"""What controllers wrote into an exported object is not declared. No server is needed."""

import pytest

from rancher_providers.rancher2.objects.manifest_format import MANIFEST
from rancher_providers.schema.comparing import merged
from rancher_providers.schema.trees import leaves, patched

EXPORTED = {"uid": "u", "resourceVersion": "7"}
RESTARTED = {"template": {"metadata": {"annotations": {"kubectl.kubernetes.io/restartedAt": "then"}}}}
DEPLOYMENT = {
    "metadata": {
        "annotations": {
            "deployment.kubernetes.io/revision": "7",
            "field.cattle.io/publicEndpoints": "[]",
            "kubectl.kubernetes.io/last-applied-configuration": "{}",
        },
        "labels": {"objectset.rio.cattle.io/hash": "a"},
    },
    "spec": RESTARTED,
}
CLAIM = {
    "metadata": {
        "annotations": {
            "pv.kubernetes.io/bind-completed": "yes",
            "pv.kubernetes.io/bound-by-controller": "yes",
            "volume.kubernetes.io/selected-node": "a",
        },
        "finalizers": ["kubernetes.io/pvc-protection"],
    },
    "spec": {"volumeName": "pvc-1"},
}
SERVICE = {"spec": {"clusterIP": "10.43.0.9", "clusterIPs": ["10.43.0.9"]}}
OWNED = {"metadata": {"ownerReferences": [{"kind": "Widget", "name": "a", "uid": "v"}]}}


def manifest(kind, parts, **metadata):
    ours = {"name": "a", "annotations": {"field.cattle.io/description": "Ours"}, **metadata}
    return patched({"apiVersion": "v1", "kind": kind, "metadata": ours}, parts)


@pytest.mark.parametrize(
    ("kind", "written"),
    [
        ("Deployment", DEPLOYMENT),
        ("DaemonSet", {"metadata": {"annotations": {"deprecated.daemonset.template.generation": "3"}}}),
        ("PersistentVolumeClaim", CLAIM),
        ("Service", SERVICE),
        (
            "Namespace",
            {"metadata": {"annotations": {"cattle.io/status": "{}", "lifecycle.cattle.io/create.a": "true"}}},
        ),
        ("ConfigMap", OWNED),
    ],
)
def test_an_export_declares_only_what_its_author_wrote(kind, written):
    parsed = MANIFEST.parse(manifest(kind, written, **EXPORTED))
    assert [leaf for leaf in leaves(parsed) if leaf] == ["v1", kind, "a", "Ours"]


def test_what_ranchers_own_api_adds_is_dropped_too():
    added = {"id": "b/a", "type": "secret", "_type": "Opaque", "links": {"self": "u"}}
    shown = {"fields": ["a"], "state": {"name": "active"}, "annotations": {"field.cattle.io/creatorId": "user-1"}}
    parsed = MANIFEST.parse(manifest("Secret", added, **EXPORTED, **shown))
    assert [leaf for leaf in leaves(parsed) if leaf] == ["v1", "Secret", "a", "Opaque"]


def test_an_injected_ca_is_left_to_its_injector():
    webhooks = {"webhooks": [{"name": "a", "clientConfig": {"url": "u", "caBundle": "old"}}]}
    injected = manifest("Hook", webhooks, annotations={"cert-manager.io/inject-ca-from": "a/b"})
    assert MANIFEST.parse(injected)["webhooks"] == [{"name": "a", "clientConfig": {"url": "u"}}]


@pytest.mark.parametrize(
    ("kind", "chosen"),
    [("Service", SERVICE), ("Deployment", {"spec": RESTARTED}), ("Claim", {"spec": CLAIM["spec"]}), ("Pod", OWNED)],
)
def test_the_same_fields_count_in_a_manifest_that_was_written_by_hand(kind, chosen):
    assert MANIFEST.parse(manifest(kind, chosen)) == manifest(kind, chosen)


def test_an_exported_headless_service_stays_headless():
    headless = {"clusterIP": "None", "clusterIPs": ["None"]}
    assert MANIFEST.parse(manifest("Service", {"spec": headless}, **EXPORTED))["spec"] == headless


@pytest.mark.parametrize(("kind", "written"), [("Deployment", DEPLOYMENT), ("Claim", CLAIM), ("Service", SERVICE)])
def test_state_that_still_holds_those_parts_takes_none_from_the_object(kind, written):
    stored = live = manifest(kind, written)
    assert merged(MANIFEST, stored, MANIFEST.parse(manifest(kind, written, **EXPORTED)), live) == live
