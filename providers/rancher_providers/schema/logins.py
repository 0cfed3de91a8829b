"""Logins inside URLs, which are secret wherever they stand."""

import re
from collections.abc import Iterator, Mapping

# Over HTTP a name alone is often a token. With any other scheme, as in `ssh://git@`, only a password makes it secret.
LOGIN = re.compile(r"(?i)(?:(?<=http://)|(?<=https://))[^/\s\"]+(?=@)|(?<=://)[^/\s\":]*+:[^/\s\"]+(?=@)")


def logins_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield from LOGIN.findall(value) if "@" in value else ()
    elif isinstance(value, Mapping | list | tuple):
        for item in value.items() if isinstance(value, Mapping) else value:
            yield from logins_in(item)
