from collections.abc import Iterator

import pytest

from rancher_sim import Simulator
from tests.sim.cattle.wire import SLOW, Wire


@pytest.fixture
def sim() -> Iterator[Simulator]:
    """A started, still open server on which nothing moves until a test winds the clock."""
    with Simulator(generation=1, timing=SLOW) as simulator:
        simulator.finish_startup()
        simulator.clock.advance(10 * SLOW.app_install)
        yield simulator


@pytest.fixture
def api(sim: Simulator) -> Iterator[Wire]:
    """The unscoped API, with no credentials."""
    with Wire.to(sim) as wire:
        yield wire


@pytest.fixture
def env(api: Wire) -> Wire:
    """The API scoped to the Default environment."""
    return api.scoped(api.sim.cattle.default_environment_id)
