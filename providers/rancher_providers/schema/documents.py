"""Free-form documents (Helm values, manifests), given as a mapping or as YAML text."""

import copy
import json
import math
import re
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any, ClassVar

from .formats import Format, Invalid, Item, Key, Parts, Record, are_all, is_item
from .go_yaml import MAX_DEPTH, MAX_ITEMS, MAX_SIZE, TOO_DEEP, TOO_LARGE, GoLoader, load_yaml
from .quantities import QUANTITY
from .trees import UNKNOWN, Json, dig, key_text
from .versions import is_older

_SIZE = re.compile(r"replica|size$|storage$|memory$|cpu$|pods$")


def as_json(value: Any) -> Any:
    """A copy made only of JSON's types, within the limits."""
    size = items = 0

    def copied(node: Any, depth: int) -> Any:
        nonlocal size, items
        size, items = size + (len(node) if isinstance(node, str) else 0), items + 1
        if size > MAX_SIZE or items > MAX_ITEMS:
            raise Invalid(TOO_LARGE)
        if depth > MAX_DEPTH:
            raise Invalid(TOO_DEEP)
        if isinstance(node, Mapping):
            members = {key_text(copied(key, depth)): copied(item, depth + 1) for key, item in node.items()}
            if len(members) < len(node):
                raise Invalid("has one key in two spellings; keep one.")
            return members
        if isinstance(node, list | tuple):
            return [copied(item, depth + 1) for item in node]
        if isinstance(node, float) and math.isfinite(node):
            return int(node) if node.is_integer() else node  # Another resource's number arrives as a float.
        if node is None or node is UNKNOWN or isinstance(node, str | int):
            return node
        raise Invalid(f"holds a {type(node).__name__} value that JSON cannot carry; write it as text.")

    return copied(value, 0)


class Null(Enum):
    """A null that is a value, as in Helm values. To `comparing`, None means absent."""

    NULL = None


class Document(Format):
    """A document that is wholly ours: any difference is a change. The same format serves every value inside it."""

    loader: ClassVar[type[GoLoader]] = GoLoader
    record: ClassVar[Record | None] = None
    """What its root is checked against, if that has known keys."""
    path: tuple[str, ...] = ()
    """The mapping keys that lead from the document's root to this value."""

    def __init__(self) -> None:
        self.empty = {}

    def parse(self, value: Any) -> Json:
        document = load_yaml(value, self.loader) if isinstance(value, str) else value
        if not isinstance(document, Mapping | None):
            raise Invalid("must be a mapping, or YAML text that holds one (the text itself, not a file name).")
        result: Json = as_json(document or {})
        return result

    def to_state(self, value: Any) -> str:
        return json.dumps(value, sort_keys=True)  # As a structure, Pulumi would drop nulls and round large numbers.

    def from_state(self, value: Any) -> Any:
        return json.loads(value)

    def is_less(self, new: Any, old: Any) -> bool:
        key = "".join(self.path[-1:]).lower()
        if are_all(str, (new, old)) and key.endswith(("version", "tag", "image")):
            return is_older(new.rpartition(":")[2], old.rpartition(":")[2])
        return bool(_SIZE.search(key)) and QUANTITY.is_less(new, old)

    def split(self, *values: Any) -> list[Parts] | None:
        if are_all(dict, values):
            return [_with_nulls((value or {}).items()) for value in values]
        if not are_all(list, values):
            return None
        lists = [value or [] for value in values]
        names = [[self.name_of(item) for item in items] for items in lists]
        are_unique = all(all(isinstance(name, str) for name in each) and len({*each}) == len(each) for each in names)
        if are_unique and values[0] != []:  # A declared `[]` says that there is no item at all.
            return [dict(zip(map(Item, each), items, strict=True)) for each, items in zip(names, lists, strict=True)]
        return [_with_nulls(enumerate(items)) for items in lists]

    def name_of(self, item: Any) -> Any:
        """What tells an item of this list from the others."""
        return dig(item, "name")

    def join(self, parts: Parts, like: Any) -> Any:
        return super().join({key: None if part is Null.NULL else part for key, part in parts.items()}, like)

    def member(self, key: Key) -> Format:
        inner = copy.copy(self)
        inner.path = self.path if is_item(key) else (*self.path, str(key))
        return inner

    def is_shared(self, value: Any) -> bool:
        return True


def _with_nulls(pairs: Iterable[tuple[Key, Any]]) -> Parts:
    return {key: Null.NULL if item is None else item for key, item in pairs}


class PartialDocument(Document):
    """A document that the server fills out: only the declared keys count, at every depth."""

    partial = True

    def is_write_only(self, declared: Any) -> bool:
        return declared is Null.NULL  # It removes a field once. The server may then default it again.


DOCUMENT = Document()
PARTIAL_DOCUMENT = PartialDocument()
