"""A record that is wholly ours, for values such as a permission, where a key added by hand changes the meaning."""

from typing import Any

from ...schema.formats import Record
from ...schema.trees import Json, is_empty


class ExactRecord(Record):
    partial = False
    omits_zeros = False

    def parse(self, value: Any) -> Json:
        return self._without_blanks(super().parse(value))

    def from_wire(self, value: Any) -> Json:
        return self._without_blanks(super().from_wire(value))

    def _without_blanks(self, value: Json) -> Json:
        """Go omits empty lists and text, but keeps an empty record: an empty selector matches everything."""
        return {key: item for key, item in value.items() if not is_empty(item) or isinstance(self.members[key], Record)}
