"""pytest fixtures. Use them with `pytest_plugins = ["rancher_sim.fixtures"]` in the top-level `conftest.py`."""

from __future__ import annotations

from collections.abc import Iterator

import pytest

from rancher_sim import Simulator


@pytest.fixture
def rancher_sim() -> Iterator[Simulator]:
    """A Rancher 2 server at first boot."""
    with Simulator(generation=2) as sim:
        yield sim


@pytest.fixture
def cattle_sim() -> Iterator[Simulator]:
    """A Rancher 1.6 server at first boot."""
    with Simulator(generation=1) as sim:
        yield sim
