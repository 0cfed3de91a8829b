"""When one operation may use what another has read."""

import itertools

import pytest

from rancher_providers.client import recent
from rancher_providers.client.recent import RecentReadings


@pytest.fixture
def fetch():
    numbers = itertools.count(1)
    return lambda: {"reading": next(numbers)}


def test_a_reading_serves_until_it_is_old(fetch, monkeypatch):
    readings = RecentReadings()
    assert [readings.get(path, fetch)["reading"] for path in ("/a", "/a", "/b")] == [1, 1, 2]
    monkeypatch.setattr(recent, "SECONDS", 0)
    assert readings.get("/a", fetch) == {"reading": 3}


def test_a_write_spoils_a_reading_that_was_still_on_its_way(fetch):
    readings = RecentReadings()

    def overtaken():
        readings.note_write("/a")
        return fetch()

    readings.get("/a", overtaken)
    assert readings.get("/a", fetch) == {"reading": 2}


def test_a_missing_object_is_asked_for_again(fetch):
    readings = RecentReadings()
    assert readings.get("/a", lambda: None) is None
    assert readings.get("/a", fetch) == {"reading": 1}
