"""Formats that Kubernetes and Rancher 2 set: names, ids, labels, quantities."""

import base64
from typing import Any

from ...lifecycle.marks import ANNOTATION
from ...schema.addresses import Trimmed
from ...schema.formats import SCALAR, MapOf, Scalar, Text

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


BASE64 = Base64()
SECRET_DATA = MapOf(BASE64, DATA_KEY)
