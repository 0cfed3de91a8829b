"""The three-way comparison and the paths into it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rancher_components as rancher
from rancher_providers.lifecycle import planning
from rancher_providers.rancher2.api.formats import LABELS
from rancher_providers.rancher2.api.kube_document import KubeDocument
from rancher_providers.rancher2.apps.app_values import SET_OUTSIDE, HelmValues
from rancher_providers.schema import paths
from rancher_providers.schema.comparing import Conflict, differs, has_drifted, merged, our_part
from rancher_providers.schema.documents import DOCUMENT
from rancher_providers.schema.formats import TEXT_SET, TEXTS
from rancher_providers.schema.trees import equal, merge_patch, patched
from rancher_providers.schema.versions import is_older, is_stable
from tests.support.strategies import documents, labels

KUBE = KubeDocument()


def named(**values):
    return {"env": [{"name": name, "value": value} for name, value in values.items()]}


@given(labels, labels, labels)
def test_a_merge_changes_exactly_the_keys_that_were_edited(stored, declared, live):
    result = merged(LABELS, stored, declared, live)
    for key in stored | declared | live:
        assert result.get(key) == (live if stored.get(key) == declared.get(key) else declared).get(key)


@given(labels, labels)
def test_labels_that_others_add_are_no_drift(declared, added):
    assert not has_drifted(LABELS, added | declared, declared)


@given(documents, documents)
def test_with_no_drift_a_merge_gives_what_is_declared(stored, declared):
    assert equal(merged(DOCUMENT, stored, declared, stored), declared)


@given(documents, documents)
def test_with_no_edit_a_merge_gives_what_is_live(declared, live):
    assert merged(DOCUMENT, declared, declared, live) is live


@given(documents, documents)
def test_documents_differ_unless_they_are_equal(left, right):
    assert differs(DOCUMENT, left, right) != equal(left, right)


@given(labels, labels)
def test_a_patch_leads_from_old_to_new_and_says_no_more(old, new):
    patch = merge_patch(old, new)
    assert patched(old, patch) == new
    assert all(old.get(key) != value for key, value in patch.items())


@pytest.mark.parametrize(
    ("format_", "stored", "declared", "live", "expected"),
    [
        (DOCUMENT, named(a=1, b=1), named(a=2, b=1), named(a=1, b=9, c=9), named(a=2, b=9, c=9)),
        (KUBE, named(a=1, b=1), named(b=1, a=1), named(x=9, a=1, b=1), named(x=9, b=1, a=1)),
        (KUBE, named(a=1), {}, named(a=1, x=9), named(x=9)),
        (KUBE, {"probe": {"path": "/"}}, {}, {"probe": {"path": "/", "period": 10}}, {}),
        (KUBE, {}, {"surge": None}, {"surge": 1}, {"surge": None}),
        (DOCUMENT, {"a": {"ours": 1}}, {}, {"a": {"ours": 1, "theirs": 1}}, {"a": {"theirs": 1}}),
        (TEXT_SET, ["a", "b"], ["b", "c"], ["x", "a", "b"], ["x", "b", "c"]),
        (TEXTS, ["a"], ["a"], ["x"], ["x"]),
        (TEXTS, None, [], ["x"], []),
    ],
)
def test_merges(format_, stored, declared, live, expected):
    assert merged(format_, stored, declared, live) == expected


def test_a_list_of_positions_is_not_written_over_a_change_that_was_not_shown():
    with pytest.raises(Conflict):
        merged(DOCUMENT, {"args": ["a"]}, {"args": ["b"]}, {"args": ["a", "theirs"]})


@pytest.mark.parametrize("zero", [False, 0, "", [], {}])
def test_a_zero_in_a_document_is_a_value(zero):
    assert has_drifted(KUBE, {}, {"key": zero})
    assert not has_drifted(KUBE, {"key": zero}, {"key": zero})


def test_values_set_by_hand_are_concealed_and_can_still_be_removed():
    values, declared, live = HelmValues(), named(a="ours"), named(a="ours", b="hunter2") | {"hosts": ["hunter2"]}
    stored = values.conceal(our_part(values, live, declared), declared)
    assert stored == named(a="ours", b=SET_OUTSIDE) | {"hosts": [SET_OUTSIDE]}
    assert merged(values, stored, declared | {"hosts": ["ours"]}, live) == declared | {"hosts": ["ours"]}


@given(
    st.lists(
        st.integers(0, 99) | st.text(st.characters(categories=["L", "N", "P"], exclude_characters="\\"), min_size=1)
    )
)
def test_a_path_survives_being_written(rest):
    assert paths.parse_path(paths.path_text(["values", *rest])) == ["values", *rest]


def pools(**quantities):
    return {"machine_pools": [{"name": name, "quantity": quantity} for name, quantity in quantities.items()]}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("machine_pools[0].quantity", pools(new=1, z=1, a=1)),
        ("machine_pools[1].quantity", pools(new=1, z=7, a=1)),
        ("machinePools[*].quantity", pools(new=1, z=7, a=5)),
        ("machine_pools", pools(a=5, z=7, dropped=2)),
        ("tags", pools(new=1, z=1, a=1)),
    ],
)
def test_an_ignored_index_counts_in_the_list_as_it_was_written(path, expected):
    stored, declared = pools(a=5, z=7, dropped=2), pools(new=1, z=1, a=1)
    assert planning.ignoring(rancher.Cluster, [paths.parse_path(path)], declared, stored) == expected


def test_versions_are_in_semantic_order():
    ordered = ["1.9.0", "1.10.0-rc.2", "1.10.0-rc.10", "v1.10.0", "1.33.4+rke2r1", "1.33.4+rke2r2", "106.0.0+up1.2.3"]
    for index, version in enumerate(ordered):
        assert [is_older(version, other) for other in ordered] == [index < place for place in range(len(ordered))]
    assert [version for version in ordered if not is_stable(version)] == ordered[1:3]


@pytest.mark.parametrize("selector", ["machine_label_selector.match_labels", "machineLabelSelector.matchLabels"])
def test_a_path_into_selector_config_is_ignored_in_either_spelling(selector):
    def args(tier, profile):
        entry = {"machine_label_selector": {"match_labels": {"tier_name": tier}}, "config": {"profile": profile}}
        return {"selector_config": rancher.Cluster.selector_config.format.parse([entry])}

    ignored = [paths.parse_path(f"selector_config[0].{selector}.tier_name")]
    assert planning.ignoring(rancher.Cluster, ignored, args("new", "new"), args("old", "old")) == args("old", "new")
