"""When the backup operator's schedule is next due, in UTC. Time zones and the names of days and months are ignored."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta

_DESCRIPTORS = {
    "@hourly": "0 * * * *",
    **dict.fromkeys(("@daily", "@midnight"), "0 0 * * *"),
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    **dict.fromkeys(("@yearly", "@annually"), "0 0 1 1 *"),
}
_BOUNDS = ((0, 59), (0, 23), (1, 31), (1, 12), (0, 6))
_UNITS = {"h": 3600, "m": 60, "s": 1}
_DAYS_SEARCHED = 5 * 366


def next_time(schedule: str, now: float) -> float:
    """Raises `ValueError` for what the operator cannot parse. A day that never comes gives a time long past."""
    schedule = re.sub(r"^(CRON_)?TZ=\S+ ", "", schedule)
    if schedule.startswith("@every "):
        return now + max(
            sum(float(count) * _UNITS[unit] for count, unit in re.findall(r"([\d.]+)([hms])", schedule)), 1
        )
    fields = _DESCRIPTORS.get(schedule, schedule).split()
    if len(fields) != len(_BOUNDS):
        raise ValueError(f"expected exactly 5 fields, found {len(fields)}: [{' '.join(fields)}]")
    minutes, hours, days, months, weekdays = (_values(text, *each) for text, each in zip(fields, _BOUNDS, strict=True))
    both_or_either = all if "*" in (fields[2], fields[4]) else any
    today = datetime.fromtimestamp(now, UTC).replace(second=0, microsecond=0)
    for day in (today + timedelta(days=count) for count in range(_DAYS_SEARCHED)):
        if day.month in months and both_or_either((day.day in days, day.isoweekday() % 7 in weekdays)):
            moments = (day.replace(hour=hour, minute=minute).timestamp() for hour in hours for minute in minutes)
            if due := next((moment for moment in moments if moment > now), None):
                return due
    return 0


def _values(text: str, first: int, last: int) -> list[int]:
    found: set[int] = set()
    for part in text.split(","):
        span, _, step = part.partition("/")
        low, _, high = span.partition("-")
        is_any = low in ("*", "?") or low.isalpha()
        start, end = (first, last) if is_any else (int(low), int(high or (last if step else low)))
        if end > last:
            raise ValueError(f"end of range ({end}) above maximum ({last}): {part}")
        found.update(range(start, end + 1, int(step or 1)))
    return sorted(found)
