import pytest

from rancher_providers.lifecycle import waiting
from rancher_providers.lifecycle.waiting import Console
from rancher_providers.rancher2.clusters import provisioning
from tests.rancher2.conftest import admin, provider, sim, warnings  # noqa: F401


@pytest.fixture(autouse=True)
def brief_waits(monkeypatch):
    """The instant simulator settles between two polls, and within one tick of a condition's timestamp."""
    monkeypatch.setattr(provisioning, "STALE_SECONDS", 0)
    monkeypatch.setattr(waiting, "SHORTEST_PAUSE", 0.005)


@pytest.fixture
def said(monkeypatch):
    """Status lines and messages."""
    lines = []
    for method in ("status", "inform"):
        monkeypatch.setattr(Console, method, lambda _, urn, text: lines.append(text))
    return lines
