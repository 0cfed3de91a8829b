"""A schedule as the backup operator reads it: the standard syntax of robfig/cron 3."""

import calendar
import re
import zoneinfo
from dataclasses import dataclass
from typing import Any

from rancher_providers.schema.addresses import Trimmed
from rancher_providers.schema.formats import Invalid

_DESCRIPTOR = r"@(yearly|annually|monthly|weekly|daily|midnight|hourly|every (?=.*[1-9])([0-9]+(\.[0-9]+)?[hms])+)"
_LEAP_YEAR = 2000


@dataclass(frozen=True)
class _Field:
    title: str
    first: int
    last: int
    names: str = ""

    def values(self, text: str) -> set[int]:
        return {value for part in text.lower().split(",") for value in self._range(part)}

    def _range(self, part: str) -> range:
        if found := re.fullmatch(r"(?:[*?]|(\w+)(?:-(\w+))?)(?:/([0-9]{1,9}))?", part):
            low, high, step = found.groups()
            start = self._number(low) if low else self.first
            end = self._number(high) if high else start if low and not step else self.last
            if self.first <= start <= end <= self.last and int(step or 1):
                return range(start, end + 1, int(step or 1))
        raise Invalid(f"has a bad {self.title}; use *, or numbers from {self.first} to {self.last} in rising ranges.")

    def _number(self, word: str) -> int:
        if word in self.names.split():
            return self.first + self.names.split().index(word)
        return int(word) if re.fullmatch(r"[0-9]{1,9}", word) else -1


_FIELDS = (
    _Field("minute", 0, 59),
    _Field("hour", 0, 23),
    _Field("day of the month", 1, 31),
    _Field("month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
    _Field("day of the week", 0, 6, "sun mon tue wed thu fri sat"),
)


class _Schedule(Trimmed):
    def parse(self, value: Any) -> str:
        words = schedule = super().parse(value).split()
        if words and (zone := re.fullmatch(r"(?:CRON_)?TZ=(.*)", words[0])):
            if zone[1] not in zoneinfo.available_timezones():
                raise Invalid("has an unknown time zone; write it as in `CRON_TZ=Europe/Berlin 0 3 * * *`.")
            schedule = words[1:]
        if not re.fullmatch(_DESCRIPTOR, " ".join(schedule)):
            _check_fields(schedule)
        return " ".join(words)


def _check_fields(words: list[str]) -> None:
    if len(words) != len(_FIELDS):
        raise Invalid("must be five cron fields such as `0 3 * * *`, or `@daily`, or `@every 6h`.")
    _, _, days, months, _ = (field.values(word) for field, word in zip(_FIELDS, words, strict=True))
    # With no next time the operator backs up without pause, and its retention deletes all the older backups.
    any_weekday = any(re.fullmatch(r"[*?](/0*1)?", part) for part in words[-1].split(","))
    if any_weekday and all(min(days) > calendar.monthrange(_LEAP_YEAR, month)[1] for month in months):
        raise Invalid("names a day that its month does not have; choose another.")


SCHEDULE = _Schedule()


def may_start_together(one: str, other: str) -> bool:
    """By the minute and the hour. An `@every` has no fixed time, and so is like no schedule but its own."""
    (zone, minutes, hours), (other_zone, other_minutes, other_hours) = _times(one), _times(other)
    return one == other or bool(minutes & other_minutes and (hours & other_hours or zone != other_zone))


def _times(schedule: str) -> tuple[str, set[int], set[int]]:
    words = schedule.split()
    zone = words.pop(0).partition("=")[2] if "=" in words[0] else "UTC"
    if words[0] == "@every":
        return zone, set(), set()
    if words[0].startswith("@"):
        words = ["0", "*" if words[0] == "@hourly" else "0"]
    return zone, _FIELDS[0].values(words[0]), _FIELDS[1].values(words[1])
