"""Secrets that Rancher mounts into containers."""

import base64

from ..lifecycle.marks import Mark
from ..schema.fields import RESOURCE_NAME
from ..schema.formats import Text
from ..schema.trees import Json
from ..sdk.fields import Str, arg
from .objects import NAME, DescribedKind, InEnvironment

_VALUE = Text(r"(?s).+", "text that is not empty")


class Secret(InEnvironment, token="cattle:Secret"):
    """A secret for containers. Rancher can neither change nor show its value, so a new value replaces it."""

    name: Str = arg(NAME, "Unique in the environment.", default=RESOURCE_NAME, wire="name", replaces=True)
    value: Str = arg(_VALUE, "The plain text, not base64.", secret=True, delete_first=True)


class _Secret(DescribedKind, resource=Secret):
    collection = "secrets"

    def body(self) -> Json:
        return {**super().body(), "value": base64.b64encode(self.declared["value"].encode()).decode()}

    def write_mark(self, live: Json, mark: Mark | None) -> Json:
        if mark and not self.stored and not self.op.recognises(self.mark_of(live)):
            self.op.waiter.warn("An adopted secret keeps the value it has; Rancher cannot compare it with `value`.")
        return super().write_mark(live, mark)
