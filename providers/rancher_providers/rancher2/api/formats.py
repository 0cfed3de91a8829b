"""Formats that Kubernetes and Rancher 2 set: names, ids, labels, quantities."""

import base64
import re
from decimal import Decimal
from typing import Any

from ...lifecycle.marks import ANNOTATION
from ...schema.addresses import Trimmed
from ...schema.formats import SCALAR, Format, Invalid, MapOf, Scalar, Text

_LABEL = r"[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?"
_SUBDOMAIN = rf"(?=[^/]{{1,253}}(?:/|$)){_LABEL}(?:\.{_LABEL})*"
_WORD = r"[A-Za-z0-9](?:[-\w.]{0,61}[A-Za-z0-9])?"

DNS_LABEL = Text(_LABEL, "at most 63 lower-case letters, digits and hyphens, with no hyphen at either end")
DNS_NAME = Text(
    _SUBDOMAIN, "at most 253 lower-case letters, digits, hyphens and dots, starting and ending with no sign"
)
DISPLAY_NAME = Trimmed(r"(?s).+", "a name that is not blank")
CLUSTER_ID = Text(_LABEL, "a cluster's id, such as `local` or a Cluster's `.id`")
PROJECT_ID = Text(rf"{_LABEL}:{_LABEL}", "a project's id, such as `local:p-abcde` or a Project's `.id`")

_KEY = Text(
    rf"(?a)(?!{ANNOTATION}$)(?:{_SUBDOMAIN}/)?{_WORD}", "a Kubernetes key, such as `tier` or `example.com/tier`"
)
_LABEL_VALUE = Scalar(rf"(?a)(?:{_WORD})?", "at most 63 letters, digits, `-`, `_` and `.`; use an annotation")
LABELS = MapOf(_LABEL_VALUE, _KEY)
SELECTED_LABELS = MapOf(_LABEL_VALUE, _KEY, partial=False)
ANNOTATIONS = MapOf(SCALAR, _KEY)
DATA_KEY = Text(r"(?a)[-\w.]{1,253}", "made of letters, digits, `-`, `_` and `.`")


class TrimmedScalar(Scalar, Trimmed):
    pass


# `/v3` trims every string that it is sent, so a final newline would otherwise be a change for ever.
NORMAN_TEXT = TrimmedScalar()
NORMAN_ANNOTATIONS = MapOf(NORMAN_TEXT, _KEY)


class Base64(Text):
    """Plain text in a program, base64 on the wire."""

    def to_wire(self, value: Any) -> str:
        return base64.b64encode(value.encode()).decode()

    def from_wire(self, value: Any) -> str:
        return base64.b64decode(value).decode(errors="replace")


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

    describes = "quantity"

    def parse(self, value: Any) -> str:
        text = str(value).strip().removesuffix(".0")
        if amount(text) is None:
            raise Invalid("must be a Kubernetes quantity, such as 10, `500m` or `2Gi`.")
        return text

    def same(self, left: Any, right: Any) -> bool:
        return bool(left == right) or (amount(left) is not None and amount(left) == amount(right))

    def is_less(self, new: Any, old: Any) -> bool:
        return (amount(new) or 0) < (amount(old) or 0)


BASE64 = Base64()
QUANTITY = Quantity()
SECRET_DATA = MapOf(BASE64, DATA_KEY)
