"""A program in a unit test. There is no server, an id is any text, and an output that the mocks leave out is None."""

from collections.abc import Callable
from typing import Any, TypeVar

from pulumi.runtime import mocks, settings

from ..errors import InputError
from ..schema.formats import Invalid

Got = TypeVar("Got")


def is_mocked() -> bool:
    return isinstance(settings.get_monitor(), mocks.MockMonitor)


def sparing_mocks(parser: Callable[[Any], Got]) -> Callable[[Any], Got]:
    """A resolved value is not refused if it holds an id that the mocks made up, or an output that they left out."""

    def parsed(value: Any) -> Any:
        try:
            return parser(value)
        except (InputError, Invalid):
            if not _is_from_mocks(value):
                raise
            return value

    return parsed


def _is_from_mocks(value: Any) -> bool:
    if not isinstance(monitor := settings.get_monitor(), mocks.MockMonitor):
        return False
    if isinstance(value, dict | list):
        return any(map(_is_from_mocks, value.values() if isinstance(value, dict) else value))
    return value is None or any(value == each.id for each in list(monitor.resources.values()))


def unless_missing(derive: Callable[..., Got]) -> Callable[..., Got]:
    """For an `apply` that needs its first argument. What derives from a missing output is missing too."""

    def derived(value: Any, *more: Any) -> Any:
        return None if not value and is_mocked() else derive(value, *more)

    return derived
