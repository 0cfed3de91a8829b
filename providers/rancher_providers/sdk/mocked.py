"""Whether the program runs in a unit test, where there is no server and outputs may be missing."""

from pulumi.runtime import mocks, settings


def is_mocked() -> bool:
    return isinstance(settings.get_monitor(), mocks.MockMonitor)
