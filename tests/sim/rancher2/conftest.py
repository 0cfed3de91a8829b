from collections.abc import Iterator

import pytest

from rancher_sim import Simulator, Timing
from tests.sim.rancher2.wire import STEP, Json, Wire


@pytest.fixture
def version() -> str:
    """Parametrize a test on `version` to run it against other releases."""
    return "v2.15.0"


@pytest.fixture
def timing() -> Timing:
    return Timing.instant()


@pytest.fixture
def sim(version: str, timing: Timing) -> Iterator[Simulator]:
    with Simulator(version=version, timing=timing, plain_http=True) as sim:
        yield sim


@pytest.fixture
def admin(sim: Simulator) -> Iterator[Wire]:
    with Wire(sim, sim.admin_token()) as wire:
        sim.clock.advance(5 * STEP)
        yield wire


@pytest.fixture
def project(admin: Wire) -> Json:
    made = admin.post("/v3/projects", name="web", clusterId="local")
    admin.sim.clock.advance(STEP)
    return admin.get(made["links"]["self"])
