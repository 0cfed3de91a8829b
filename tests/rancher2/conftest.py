import pytest

from rancher_providers.lifecycle.waiting import Console
from rancher_sim import Simulator, Timing
from tests.support.admin import Admin
from tests.support.direct import Direct


@pytest.fixture
def sim():
    with Simulator(timing=Timing.instant()) as simulator:
        yield simulator


@pytest.fixture
def provider(sim):
    return Direct.on(sim)


@pytest.fixture
def admin(sim):
    return Admin.of(sim)


@pytest.fixture
def warnings(monkeypatch):
    said = []
    monkeypatch.setattr(Console, "warn", lambda _, urn, text: said.append(text))
    return said
