"""Secrets that Rancher mounts into containers."""

import base64
import hmac
from dataclasses import replace

from ..lifecycle.marks import Mark, split_mark, with_mark
from ..schema.fields import RESOURCE_NAME
from ..schema.formats import Text
from ..schema.trees import Json
from ..sdk.fields import Str, arg
from .objects import NAME, DescribedKind, InEnvironment

_DIGITS = 6  # No note of an update is this short.
_VALUE = Text(r"(?s).+", "text that is not empty")


class Secret(InEnvironment, token="cattle:Secret"):
    """A secret for containers. Rancher can neither change nor show its value, so a new value replaces it."""

    name: Str = arg(NAME, "Unique in the environment.", default=RESOURCE_NAME, wire="name", replaces=True)
    value: Str = arg(_VALUE, "The plain text, not base64.", secret=True, delete_first=True)


class _Secret(DescribedKind, resource=Secret):
    """Its first mark notes a fingerprint of the value, by which the run after a killed one can tell that it fits.

    The fingerprint is only on the server and its key is only in the state, so neither alone can confirm a guess.
    """

    collection = "secrets"

    def description(self, args: Json) -> str:
        return with_mark(args.get("description"), replace(self.op.mark, note=self.op.mark.note or self._fingerprint()))

    def mark_of(self, live: Json) -> Mark | None:
        mark = super().mark_of(live)
        return replace(mark, note="") if mark and len(mark.note) == _DIGITS else mark

    def observe(self, live: Json) -> Json:
        mark = split_mark(live.get("description"))[1]
        has_value = not self.stored and not self.op.only_reads and mark and mark.note == self._fingerprint()
        return super().observe(live) | ({"value": self.declared["value"]} if has_value else {})

    def _fingerprint(self) -> str:
        return hmac.digest(self.op.lineage.encode(), self.declared["value"].encode(), "sha256").hex()[:_DIGITS]

    def body(self) -> Json:
        return {**super().body(), "value": base64.b64encode(self.declared["value"].encode()).decode()}

    def write_mark(self, live: Json, mark: Mark | None) -> Json:
        if mark and not self.stored and not self.op.recognises(self.mark_of(live)):
            self.op.waiter.warn("An adopted secret keeps the value it has; Rancher cannot compare it with `value`.")
        if mark and "value" in self.observe(live):  # This run may be killed too.
            mark = replace(mark, note=self._fingerprint())
        return super().write_mark(live, mark)
