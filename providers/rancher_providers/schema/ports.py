"""The format of a TCP port."""

from typing import Any

from .formats import Invalid, Whole


class _Port(Whole):
    def parse(self, value: Any) -> int:
        if (port := super().parse(value)) > 65535:
            raise Invalid("must be a port number, 65535 or less.")
        return port


PORT = _Port(1)
