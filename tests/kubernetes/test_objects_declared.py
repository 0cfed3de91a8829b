"""What a manifest declares, and which part of a live object that makes ours. No server is needed."""

import pytest
from hypothesis import given

import rancher_components as rancher
from rancher_providers.rancher2.api.kube_document import patch_for
from rancher_providers.rancher2.objects.manifest_format import MANIFEST
from rancher_providers.schema.comparing import has_drifted
from rancher_providers.schema.trees import equal, patched
from tests.support.strategies import documents

METADATA = {"metadata": {"resourceVersion": "1"}}


@given(stored=documents, declared=documents)
def test_the_patch_sets_what_is_declared_and_spares_the_rest(stored, declared):
    stored, declared = patched({}, stored), patched({}, declared)
    live = stored | METADATA | {"theirs": [1]}
    assert equal(patched(live, patch_for(live, stored, declared)), declared | METADATA | {"theirs": [1]})


@pytest.mark.parametrize(
    ("key", "declared", "live", "same"),
    [
        ("limits", "1024Mi", "1Gi", True),
        ("limits", 0.5, "500m", True),
        ("limits", "1G", "1Gi", False),
        ("version", "1.10", "1.1", False),
        ("data", "1000m", "1", False),
    ],
)
def test_only_quantities_are_compared_as_quantities(key, declared, live, same):
    assert has_drifted(MANIFEST, {key: {"x": live}}, {key: {"x": declared}}) != same


def test_output_of_kubectl_saved_on_windows_is_clean():
    text = "\ufeffapiVersion: v1\nkind: Namespace\nmetadata:\n  name: a\n  uid: u\n  annotations:\nstatus: {}\n"
    parsed = MANIFEST.parse(text.replace("\n", "\r\n"))
    assert parsed == {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "a"}}


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("app.yaml", "the text itself, not a file name"),
        ("kind: A\n---\nkind: B", "holds several objects, which a preview cannot list"),
        ({"apiVersion": "v1", "kind": "List", "items": []}, "holds no object"),
        (["app.yaml"], "must list mappings"),
        ("# nothing\n---\n", "holds no object"),
        ({"apiVersion": "v1", "kind": "Pod", "metadata": {"generateName": "a-"}}, "needs `metadata.name`"),
        ({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "../a"}}, "no `/` or `%`"),
        ({"apiVersion": "v1", "kind": "pod", "metadata": {"name": "a"}}, "a capitalised kind"),
        ({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "data": {"k": "plain!"}}, "must be base64"),
    ],
)
def test_mistakes_are_named_before_any_request(manifest, message):
    with pytest.raises(rancher.InputError, match=message):
        rancher.Manifest.inputs_from("a", {"cluster_id": "local", "manifest": manifest})
