"""Own only what was declared: what the server adds is no drift, and any real edit is seen."""

import copy

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import rancher_components as rancher
from rancher_providers.lifecycle import planning
from rancher_providers.rancher2.apps import app_values
from rancher_providers.schema.comparing import our_part
from rancher_providers.schema.documents import DOCUMENT, PARTIAL_DOCUMENT
from rancher_providers.schema.fields import UNKNOWN
from rancher_providers.schema.trees import equal
from tests.support.strategies import documents, values

PROJECT = {"cluster_id": "local", "name": "web", "timeout": 300, "adopt": False}
APP = {"cluster_id": "local", "chart": "nfs", "namespace": "a", "name": "nfs"}
APP |= {"catalog": "rancher-charts", "system": False, "timeout": 900}


def verdict(resource, stored, declared):
    plan = planning.plan(resource, stored, declared)
    return "delete first" if plan.delete_first else "replace" if plan.replaces else "update" if plan.changes else "same"


@pytest.mark.parametrize(
    ("stored", "declared", "expected"),
    [
        pytest.param({}, {"labels": {}}, "same", id="absent to no keys"),
        pytest.param({}, {"description": ""}, "update", id="absent to empty text"),
        pytest.param({"labels": {}}, {}, "same", id="empty to absent"),
        pytest.param({"description": "x"}, {}, "update", id="known to absent"),
        pytest.param({"description": "x"}, {"description": UNKNOWN}, "update", id="known to unknown"),
        pytest.param({}, {"cluster_id": UNKNOWN}, "replace", id="fixed to unknown"),
        pytest.param({"labels": {"a": ""}}, {"labels": {}}, "update", id="a label with no value dropped"),
        pytest.param({"resource_quota": {"pods": "1k"}}, {"resource_quota": {"pods": "1000"}}, "same", id="respelt"),
        pytest.param({}, {"adopt": True}, "same", id="adopt switched on"),
    ],
)
def test_project_plans(stored, declared, expected):
    assert verdict(rancher.Project, PROJECT | stored, PROJECT | declared) == expected


@pytest.mark.parametrize(
    ("stored", "declared", "expected"),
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
def test_app_plans(stored, declared, expected):
    assert verdict(rancher.App, APP | stored, APP | declared) == expected


def test_state_from_before_an_argument_existed_means_its_default():
    assert verdict(rancher.App, {key: value for key, value in APP.items() if key != "system"}, APP) == "same"


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ({"project_id": "local:p-two"}, "update"),
        ({"project_id": UNKNOWN}, "update"),
        ({"project_id": "c-other:p-two"}, "replace"),
        ({"project_id": UNKNOWN, "cluster_id": "c-other"}, "replace"),
        ({"project_id": UNKNOWN, "cluster_id": UNKNOWN}, "replace"),
    ],
)
def test_a_namespace_is_replaced_only_when_it_leaves_its_cluster(declared, expected):
    stored = {"name": "web", "project_id": "local:p-one", "cluster_id": "local", "timeout": 300}
    assert verdict(rancher.Namespace, stored, {"name": "web", "timeout": 300, **declared}) == expected


def with_additions(tree, extra):
    """As a server would fill it out: one more key in every mapping."""
    if isinstance(tree, dict):
        return {"added": extra, **{key: with_additions(value, extra) for key, value in tree.items()}}
    return [with_additions(item, extra) for item in tree] if isinstance(tree, list) else tree


@given(documents, values)
def test_what_the_server_adds_to_a_document_is_no_drift(declared, extra):
    assert equal(our_part(PARTIAL_DOCUMENT, with_additions(declared, extra), declared), declared)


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
    assert not equal(our_part(PARTIAL_DOCUMENT, live, declared), declared)


@given(documents, st.sampled_from([{}, {"global": {}}, {"global": {"cattle": {"clusterId": "mine"}, "a": 1}}]))
def test_the_values_we_add_for_rancher_are_no_drift(declared, own_globals):
    declared = DOCUMENT.parse(declared | own_globals)
    before = copy.deepcopy(declared)
    installed = app_values.with_rancher_values(declared, {"clusterName": "local", "systemDefaultRegistry": "reg.test"})
    assert installed["global"]["cattle"]["clusterName"] == "local"
    assert equal(app_values.users_values(installed, declared), before)


def test_pull_secrets_that_the_server_fills_in_are_no_drift():
    def at_each_path(secrets):
        return {
            "imagePullSecrets": secrets,
            "global": {"imagePullSecrets": secrets, "cattle": {"imagePullSecrets": secrets}},
        }

    assert app_values.users_values(at_each_path([{"name": "pull"}]), at_each_path([])) == at_each_path([])
