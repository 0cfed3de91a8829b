"""Every kind through create, no-op, update, drift, outside deletion, replacement, `get`, adoption and destroy.

With RANCHER_TEST_URL, the rows of that server's generation run against it. `-k` narrows the stack to some rows.
"""

import functools

import pytest

from rancher_providers.schema.comparing import has_drifted
from tests.contract.journey import Journey
from tests.contract.row import all_rows
from tests.support.target import REAL_GENERATION, REAL_URL, target

GENERATIONS = {"rancher": 2, "cattle": 1}

ROWS = all_rows()
if REAL_URL:
    ROWS = [row for row in ROWS if GENERATIONS[row.family] == REAL_GENERATION]


def is_secret(stored):
    return "'ciphertext'" in str(stored)


def each_row(where=lambda row: True):
    return pytest.mark.parametrize("row", [row for row in ROWS if where(row)], ids=lambda row: row.name)


@pytest.fixture(scope="module")
def journeys(request, tmp_path_factory):
    items = [item for item in request.session.items if item.module is request.module and hasattr(item, "callspec")]
    selected = {item.callspec.params["row"].name for item in items}

    @functools.cache
    def travel(family):
        rows = [row for row in ROWS if row.family == family and row.name in selected]
        with target(GENERATIONS[family]) as found:
            try:
                return Journey(tmp_path_factory.mktemp(family), rows, found)
            except AssertionError as error:
                return error  # Kept, so that one failure does not repeat the journey for every test.

    return travel


@pytest.fixture
def journey(journeys, row):
    result = journeys(row.family)
    if isinstance(result, AssertionError):
        pytest.fail(str(result), pytrace=False)
    return result


@each_row()
def test_create(row, journey):
    assert journey.runs["create"].steps[row.label] == "create"
    assert journey.live["create"][row.name]


@each_row()
def test_nothing_changes_after_a_refresh(row, journey):
    assert journey.state["refresh"][row.label]["inputs"].keys() == journey.state["create"][row.label]["inputs"].keys()
    assert journey.runs["no-op"].steps[row.label] == "same"


@each_row(lambda row: row.edit)
def test_update_in_place(row, journey):
    assert not row.edited(journey.live["create"][row.name])
    assert journey.runs["update"].steps[row.label] == "update"
    assert row.edited(journey.live["update"][row.name])


@each_row(lambda row: row.drift)
def test_drift_is_seen_by_field_and_mended(row, journey):
    before, after = (journey.state[stage][row.label]["outputs"] for stage in ("update", "drift"))
    assert any(after.get(name) != before.get(name) for name in row.edit)
    assert journey.runs["mend"].steps[row.label] == "update"
    assert row.edited(journey.live["mend"][row.name])


@each_row()
def test_deleted_outside_is_made_again(row, journey):
    assert journey.runs["remake"].steps[row.label] == "create"
    assert journey.live["remake"][row.name]


@each_row(lambda row: row.replacement)
def test_replacement(row, journey):
    assert journey.runs["replace"].steps[row.label] == "replace"
    assert journey.live["replace"][row.name]
    if journey.path(row, "replace") != journey.path(row, "remake"):
        assert journey.live["replaced"][row.name] is None


@each_row(lambda row: row.readable)
def test_get_shows_what_the_owner_has_and_deletes_nothing(row, journey):
    owned, read = (journey.state[stage][row.label]["outputs"] for stage in ("replace", "get"))
    fields = {name: field for name, field in row.resource.fields.items() if name in owned}
    assert not [name for name in read if name in fields and fields[name].secret and not is_secret(read[name])]
    for name in (fields.keys() & read.keys()) - {"catalog_id"}:  # That one is read with its revision.
        if not is_secret(owned[name]) and not is_secret(read[name]):
            assert not has_drifted(fields[name].format, read[name], owned[name]), name
    assert "name" in read or "name" not in owned
    assert journey.live["get"][row.name]


@each_row(lambda row: row.adoptable)
def test_adopted_is_released_not_deleted(row, journey):
    assert journey.state["adopt"][row.label]["id"] == journey.state["replace"][row.label]["id"]
    assert journey.live["release"][row.name]
    assert "/heir/" not in str(journey.live["release"][row.name])


@each_row()
def test_destroy(row, journey):
    assert journey.state["destroy"] == {}
    assert journey.live["destroy"][row.name] is None
