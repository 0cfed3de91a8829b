"""False, zero and empty values in an object of any type. Go keeps them in some fields and leaves them out of others."""

from typing import Any

from ...schema.comparing import Path, present
from ...schema.documents import Null
from ...schema.formats import Format, is_item
from ...schema.paths import path_text
from ...schema.trees import Json


def with_omitted_zeros(format_: Format, live: Json, sent: Json, memo: Json) -> Json:
    """`live` with the zeros of `sent` that the server has never shown. The absence of any other is drift."""
    were_shown, shown = set(memo.get("zeros", [])), set()

    def filled(format_: Format, live: Any, sent: Any, path: Path) -> Any:
        if not sent:
            if path_text(path) in were_shown or live == sent:
                shown.add(path_text(path))
                return live
            return sent if live in (None, Null.NULL) else live
        if (split := format_.split(sent, live)) is None:
            return live
        ours, parts = split
        for key in [key for key in ours if key in parts or not is_item(key)]:
            parts[key] = filled(format_.member(key), parts.get(key), ours[key], (*path, key))
        return None if live is None and not present(parts) else format_.join(present(parts), sent)

    result: Json = filled(format_, live, sent, ())
    memo["zeros"] = sorted(shown)
    return result
