"""A record that is wholly ours, for values such as a permission, where a key added by hand changes the meaning."""

from typing import Any

from ...schema.formats import Format, Record
from ...schema.trees import Json, is_empty


class ExactRecord(Record):
    partial = False

    def parse(self, value: Any) -> Json:
        return self._without_blanks(super().parse(value))

    def from_wire(self, value: Any) -> Json:
        return self._without_blanks(super().from_wire(value))

    def project(self, live: Any, declared: Any) -> Any:
        return Format.project(self, live, declared)

    def _without_blanks(self, value: Json) -> Json:
        """Go omits empty lists and text, but keeps an empty record: an empty selector matches everything."""
        return {key: item for key, item in value.items() if not is_empty(item) or isinstance(self.members[key], Record)}
