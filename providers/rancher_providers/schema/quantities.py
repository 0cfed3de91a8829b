"""Kubernetes quantities."""

import re
from decimal import Decimal
from typing import Any

from .formats import Format, Invalid

_QUANTITY = re.compile(r"(?P<number>[0-9]+\.?[0-9]*|\.[0-9]+)(?P<unit>[eE][-+]?[0-9]{1,2}|[KMGTPE]i|[numkMGTPE])?")
_UNITS = {
    **{unit: Decimal(1000) ** power for power, unit in enumerate(("n", "u", "m", "", *"kMGTPE"), start=-3)},
    **{f"{unit}i": Decimal(1024) ** power for power, unit in enumerate("KMGTPE", start=1)},
}


def amount(quantity: object) -> Decimal | None:
    """A Kubernetes quantity as a number, or None if it is not one."""
    match = _QUANTITY.fullmatch(str(quantity))
    if not match:
        return None
    unit = match["unit"] or ""
    return Decimal(match["number"]) * _UNITS[unit] if unit in _UNITS else Decimal(match[0])


class Quantity(Format):
    """`1Gi` is `1024Mi`, and `500m` is `0.5`."""

    def parse(self, value: Any) -> str:
        text = str(value).strip().removesuffix(".0")
        if amount(text) is None:
            raise Invalid("must be a Kubernetes quantity, such as 10, `500m` or `2Gi`.")
        return text

    def same(self, left: Any, right: Any) -> bool:
        return bool(left == right) or (amount(left) is not None and amount(left) == amount(right))

    def is_less(self, new: Any, old: Any) -> bool:
        left, right = amount(new), amount(old)
        return left is not None and right is not None and left < right


QUANTITY = Quantity()
