"""Own only what was declared: what the server adds is no drift, and any real edit is seen."""

import copy

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import rancher_components as rancher
from rancher_providers.lifecycle import diffing
from rancher_providers.rancher2.apps import app_values
from rancher_providers.schema.documents import DOCUMENT, PARTIAL_DOCUMENT
from rancher_providers.schema.trees import equal, merge_patch, patched
from rancher_providers.sdk.fields import UNKNOWN
from tests.support.strategies import documents, labels, values

PROJECT = {"cluster_id": "local", "name": "web", "timeout": 300, "adopt": False}
APP = {"cluster_id": "local", "chart": "nfs", "namespace": "a", "name": "nfs"}
APP |= {"catalog": "rancher-charts", "system": False, "timeout": 900}


def verdict(resource, had, want):
    plan = diffing.plan(resource, had, want)
    return "delete first" if plan.delete_first else "replace" if plan.replaces else "update" if plan.changes else "same"


@pytest.mark.parametrize(
    ("had", "want", "expected"),
    [
        pytest.param({}, {"labels": {}, "description": ""}, "same", id="absent to empty"),
        pytest.param({"labels": {}}, {}, "same", id="empty to absent"),
        pytest.param({"description": "x"}, {}, "update", id="known to absent"),
        pytest.param({"description": "x"}, {"description": UNKNOWN}, "update", id="known to unknown"),
        pytest.param({}, {"cluster_id": UNKNOWN}, "replace", id="fixed to unknown"),
        pytest.param({"labels": {"a": ""}}, {"labels": {}}, "update", id="a label with no value dropped"),
        pytest.param({"resource_quota": {"pods": "1k"}}, {"resource_quota": {"pods": "1000"}}, "same", id="respelt"),
        pytest.param({}, {"adopt": True}, "same", id="adopt switched on"),
    ],
)
def test_project_plans(had, want, expected):
    assert verdict(rancher.Project, PROJECT | had, PROJECT | want) == expected


@pytest.mark.parametrize(
    ("had", "want", "expected"),
    [
        pytest.param({"version": "1.0.0"}, {}, "same", id="unpinned stays put"),
        pytest.param({"version": "1.0.0"}, {"version": "v1.0.0"}, "same", id="pinned to what is there"),
        pytest.param({"version": "1.0.0"}, {"version": "2.0.0"}, "update", id="pinned to another"),
        pytest.param({"values": {"a": 1}}, {"values": {"a": True}}, "update", id="one is not true"),
        pytest.param({}, {"chart": "other"}, "replace", id="another chart"),
        pytest.param({"release_name": "nfs"}, {"name": "other"}, "delete first", id="another name"),
        pytest.param({"release_name": "fixed"}, {"name": "fixed"}, "update", id="the name it has anyway"),
        pytest.param({}, {"cluster_id": "c-other"}, "replace", id="another cluster"),
    ],
)
def test_app_plans(had, want, expected):
    assert verdict(rancher.App, APP | had, APP | want) == expected


def test_state_from_before_an_argument_existed_means_its_default():
    assert verdict(rancher.App, {key: value for key, value in APP.items() if key != "system"}, APP) == "same"


@pytest.mark.parametrize(
    ("want", "expected"),
    [
        ({"project_id": "local:p-two"}, "update"),
        ({"project_id": UNKNOWN}, "update"),
        ({"project_id": "c-other:p-two"}, "replace"),
        ({"project_id": UNKNOWN, "cluster_id": "c-other"}, "replace"),
        ({"project_id": UNKNOWN, "cluster_id": UNKNOWN}, "replace"),
    ],
)
def test_a_namespace_is_replaced_only_when_it_leaves_its_cluster(want, expected):
    had = {"name": "web", "project_id": "local:p-one", "cluster_id": "local", "timeout": 300}
    assert verdict(rancher.Namespace, had, {"name": "web", "timeout": 300, **want}) == expected


def with_additions(tree, extra):
    """As a server would fill it out: one more key in every mapping."""
    if isinstance(tree, dict):
        return {"added": extra, **{key: with_additions(value, extra) for key, value in tree.items()}}
    return [with_additions(item, extra) for item in tree] if isinstance(tree, list) else tree


@given(documents, values)
def test_what_the_server_adds_to_a_document_is_no_drift(declared, extra):
    assert equal(PARTIAL_DOCUMENT.project(with_additions(declared, extra), declared), declared)


@given(documents, st.data())
def test_any_outside_edit_of_a_declared_value_is_seen(declared, data):
    live = with_additions(declared, "x")
    holder, wanted = live, declared
    assume(declared)
    while True:
        key = data.draw(st.sampled_from(sorted(wanted) if isinstance(wanted, dict) else range(len(wanted))))
        if not (isinstance(wanted[key], dict | list) and wanted[key]):
            break
        holder, wanted = holder[key], wanted[key]
    assume(wanted[key] is not None)  # A declared null owns nothing.
    holder[key] = "edited outside"
    assert not equal(PARTIAL_DOCUMENT.project(live, declared), declared)


@given(labels, labels)
def test_labels_that_others_add_are_no_drift(declared, added):
    assert diffing.drifted(rancher.Project, {"labels": added | declared}, {"labels": declared}) == set()


@given(labels, labels)
def test_any_edit_of_labels_is_planned_and_written(had, want):
    edited = had != want
    assert (verdict(rancher.Project, PROJECT | {"labels": had}, PROJECT | {"labels": want}) == "update") is edited
    assert ("labels" in diffing.to_write(rancher.Project, {"labels": had}, {"labels": had}, {"labels": want})) is edited


@given(labels, labels, labels)
def test_a_patch_sets_ours_removes_what_we_dropped_and_keeps_the_rest(had, want, others):
    kept = {key: value for key, value in others.items() if key not in had}
    assert patched(others | had, merge_patch(had, want)) == kept | want


@given(documents, st.sampled_from([{}, {"global": {}}, {"global": {"cattle": {"clusterId": "mine"}, "a": 1}}]))
def test_the_values_we_add_for_rancher_are_no_drift(declared, own_globals):
    declared = DOCUMENT.parse(declared | own_globals)
    before = copy.deepcopy(declared)
    installed = app_values.with_rancher_values(declared, {"id": "local", "name": "local"}, "https://r.test", "reg.test")
    assert installed["global"]["cattle"]["clusterName"] == "local"
    assert equal(app_values.users_values(installed, declared), before)


def test_pull_secrets_that_the_server_fills_in_are_no_drift():
    def at_each_path(secrets):
        return {
            "imagePullSecrets": secrets,
            "global": {"imagePullSecrets": secrets, "cattle": {"imagePullSecrets": secrets}},
        }

    assert app_values.users_values(at_each_path([{"name": "pull"}]), at_each_path([])) == at_each_path([])
