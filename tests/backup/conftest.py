import asyncio

import pytest


@pytest.fixture(autouse=True)
def event_loop_for_later_tests():
    """`Engine` leaves the thread without one, and Pulumi's mocks need it."""
    yield
    asyncio.set_event_loop(asyncio.new_event_loop())
