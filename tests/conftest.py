import asyncio

import pytest
from hypothesis import settings

from rancher_sim.fixtures import cattle_sim, rancher_sim  # noqa: F401
from tests.support.pulumi_cli import Stack

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup():
    """A test that calls `asyncio.run` leaves the thread with no event loop, and Pulumi's mocks need one."""
    try:
        asyncio.get_event_loop()
    except RuntimeError:
        asyncio.set_event_loop(asyncio.new_event_loop())


@pytest.fixture
def new_stack(tmp_path):
    """`new_stack(program, **params)` gives a `Stack` in a folder of its own."""
    return lambda program, name="test", **options: Stack(tmp_path / name, program, name=name, **options)
