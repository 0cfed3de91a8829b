"""Free-form documents (Helm values, manifests), given as a mapping or as YAML text."""

import copy
import json
import math
import re
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any, ClassVar

import yaml

from .formats import Format, Invalid, Item, Key, Parts, are_all, is_item
from .quantities import QUANTITY
from .trees import Json, dig
from .versions import is_older

MAX_SIZE = 1 << 20
"""Characters, with YAML aliases expanded. Kubernetes stores no larger object."""
MAX_ITEMS = 100_000
MAX_DEPTH = 64

_SIZE = re.compile(r"replica|size$|storage$|memory$|cpu$|pods$")
_TOO_LARGE = f"is too large: the limits are 1 MiB and {MAX_ITEMS:,} items, with YAML aliases expanded."
_TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep."


_TAG = "tag:yaml.org,2002:"


class _HelmLoader(yaml.CSafeLoader):
    """Reads scalars as Go's parser does: `2026-01-01`, `12:30` and `=` stay text, and `n` and `1e3` do not."""

    bool_values: ClassVar[dict[str, bool]] = {**yaml.CSafeLoader.bool_values, "y": True, "n": False}

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)  # type: ignore[no-untyped-call]
        stays_text = tag.endswith((":timestamp", ":value")) or (tag.endswith((":int", ":float")) and ":" in value)
        return self.DEFAULT_SCALAR_TAG if stays_text else tag


_HelmLoader.add_implicit_resolver(f"{_TAG}bool", re.compile(r"[yYnN]$"), list("yYnN"))
_HelmLoader.add_implicit_resolver(f"{_TAG}int", re.compile(r"[-+]?0o[0-7]+$"), list("-+0"))
_HelmLoader.add_implicit_resolver(
    f"{_TAG}float", re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]{1,2})?$"), list("-+.0123456789")
)


def load_yaml(text: str, loader: type[Any] = _HelmLoader) -> Any:
    """One YAML or JSON document, within the limits. Pass `yaml.CBaseLoader` to keep every scalar as typed."""
    if len(text) > MAX_SIZE:
        raise Invalid(_TOO_LARGE)
    try:
        _check_limits(text)
        documents = [document for document in yaml.load_all(text, loader) if document not in (None, "")]
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        # The parser's own message quotes the text, which may be secret.
        problem = re.sub(r" ['\"].*", "", error.problem or "")
        hint = "; indent with spaces, not tabs" if re.search(r"(?m)^ *\t", text) else ""
        raise Invalid(f"is not valid YAML{line}: {problem}{hint}.") from None
    except (yaml.YAMLError, ValueError, KeyError, AttributeError):  # The last three come from `!!int x` and its kin.
        raise Invalid("is not valid YAML: it holds a control character or a bad tag; save it as UTF-8.") from None
    if len(documents) > 1:
        raise Invalid("holds several YAML documents; give one.")
    return documents[0] if documents else None


def _check_limits(text: str) -> None:
    """Measure the expanded document from the parser's events, before an alias bomb can go off."""
    size = items = 0
    anchors: dict[str | None, tuple[int, int]] = {}
    open_nodes: list[tuple[str | None, int, int]] = []
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.AliasEvent):
            alias_size, alias_items = anchors.get(event.anchor, (0, 0))
            size, items = size + alias_size, items + alias_items
        elif isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = (len(event.value), 1)
            size, items = size + len(event.value), items + 1
        elif isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, size, items))
            items += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size_before, items_before = open_nodes.pop()
            anchors[anchor] = (size - size_before, items - items_before)
        if len(open_nodes) > MAX_DEPTH:
            raise Invalid(_TOO_DEEP)
        if size > MAX_SIZE or items > MAX_ITEMS:
            raise Invalid(_TOO_LARGE)


def as_json(value: Any) -> Any:
    """A copy made only of JSON's types, within the limits."""
    size = items = 0

    def copied(node: Any, depth: int) -> Any:
        nonlocal size, items
        size, items = size + (len(node) if isinstance(node, str) else 0), items + 1
        if size > MAX_SIZE or items > MAX_ITEMS:
            raise Invalid(_TOO_LARGE)
        if depth > MAX_DEPTH:
            raise Invalid(_TOO_DEEP)
        if isinstance(node, Mapping):
            return {_key(copied(key, depth)): copied(item, depth + 1) for key, item in node.items()}
        if isinstance(node, list | tuple):
            return [copied(item, depth + 1) for item in node]
        if isinstance(node, float) and math.isfinite(node):
            return int(node) if node.is_integer() else node  # Another resource's number arrives as a float.
        if node is None or isinstance(node, str | int):
            return node
        raise Invalid(f"holds a {type(node).__name__} value that JSON cannot carry; write it as text.")

    return copied(value, 0)


def _key(key: Any) -> str:
    return key if isinstance(key, str) else json.dumps(key)


class Null(Enum):
    """A null that is a value, as in Helm values. To `comparing`, None means absent."""

    NULL = None


class Document(Format):
    """A document that is wholly ours: any difference is a change. The same format serves every value inside it."""

    describes = "mapping or YAML text"
    path: tuple[str, ...] = ()
    """The mapping keys that lead from the document's root to this value."""

    def __init__(self) -> None:
        self.empty = {}

    def parse(self, value: Any) -> Json:
        document = load_yaml(value) if isinstance(value, str) else value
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
