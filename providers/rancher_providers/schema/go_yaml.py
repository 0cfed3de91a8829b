"""YAML as Go's parser reads it, which is the one in Helm, kubectl and RKE2."""

import re
from typing import Any, ClassVar

import yaml

from .formats import Invalid
from .trees import key_text

MAX_SIZE = 1 << 20
"""Characters, with YAML aliases expanded. Kubernetes stores no larger object."""
MAX_ITEMS = 100_000
MAX_DEPTH = 64

TOO_LARGE = f"is too large: the limits are 1 MiB and {MAX_ITEMS:,} items, with YAML aliases expanded."
TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep."

_TAG = "tag:yaml.org,2002:"
_NUMBER_TAGS = (f"{_TAG}int", f"{_TAG}float")
_HINTS = {
    r"(?m)^ *\t": "indent with spaces, not tabs",
    r"(?m)(^ *-?|:)\xa0": "replace its no-break spaces with plain ones",
    r"(?m)^```": "remove the ``` lines around it",
}


class GoLoader(yaml.CSafeLoader):
    """`2026-01-01`, `12:30` and `=` stay text, and `n` and `1e3` do not."""

    bool_values: ClassVar[dict[str, bool]] = {**yaml.CSafeLoader.bool_values, "y": True, "n": False}

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)  # type: ignore[no-untyped-call]
        stays_text = tag.endswith((":timestamp", ":value")) or (tag in _NUMBER_TAGS and not self.is_number(value))
        return self.DEFAULT_SCALAR_TAG if stays_text else tag

    def is_number(self, text: str) -> bool:
        """For text that PyYAML would take for one."""
        return ":" not in text

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        """Keys are text, so `1` is not `true`. The last one wins, even where `<<` brings it in."""
        mapping = {}
        for key, value in node.value:
            if key.tag != f"{_TAG}merge":
                if not isinstance(key, yaml.ScalarNode):
                    raise _mistake(key, "found a list or mapping as a key; is this a template that was not filled in")
                mapping[key_text(self.construct_object(key))] = self.construct_object(value)
                continue
            for source in reversed(value.value) if isinstance(value, yaml.SequenceNode) else [value]:
                if not isinstance(source, yaml.MappingNode):
                    raise _mistake(key, "`<<` takes a mapping or a list of mappings")
                mapping |= self.construct_mapping(source)
        return mapping


GoLoader.add_constructor(f"{_TAG}merge", lambda _, node: node.value)  # `<<` as a value.
GoLoader.add_implicit_resolver(f"{_TAG}bool", re.compile(r"[yYnN]$"), list("yYnN"))
GoLoader.add_implicit_resolver(f"{_TAG}int", re.compile(r"[-+]?0o[0-7]+$"), list("-+0"))
GoLoader.add_implicit_resolver(
    f"{_TAG}float", re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]{1,2})?$"), list("-+.0123456789")
)


class FlagLoader(GoLoader):
    """For values that end up as text, such as flags. `0640` and `1.10` stay as they were typed."""

    def is_number(self, text: str) -> bool:
        return bool(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text))


def load_yaml(text: str, loader: type[Any] = GoLoader) -> Any:
    """One YAML or JSON document, within the limits. Pass `yaml.CBaseLoader` to keep every scalar as typed."""
    if len(text) > MAX_SIZE:
        raise Invalid(TOO_LARGE)
    try:
        reader = loader(text)
        documents = [each for each in map(reader.construct_document, compose(reader)) if each not in (None, "")]
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        # The parser's own message quotes the text, which may be secret.
        problem = re.sub(r" ['\"].*", "", error.problem or "")
        hint = next((f"; {advice}" for pattern, advice in _HINTS.items() if re.search(pattern, text)), "")
        raise Invalid(f"is not valid YAML{line}: {problem}{hint}.") from None
    except (yaml.YAMLError, ValueError, KeyError, AttributeError, TypeError):  # The rest come from `!!int x` and kin.
        raise Invalid("is not valid YAML: it holds a control character or a bad tag; save it as UTF-8.") from None
    if len(documents) > 1:
        raise Invalid("holds several YAML documents; give one.")
    return documents[0] if documents else None


def compose(reader: Any) -> list[yaml.Node]:
    """The documents that a loader holds. Unlike PyYAML's own, this lets an anchor be defined again.

    It measures what the aliases would expand to, before an alias bomb can go off.
    """
    size = items = 0
    anchors: dict[str, yaml.Node] = {}
    weights: dict[yaml.Node, tuple[int, int]] = {}

    def next_node(depth: int) -> yaml.Node:
        nonlocal size, items
        event, size_before, items_before = reader.get_event(), size, items
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise _mistake(event, "found an alias with no anchor before it")
            if (node := anchors[event.anchor]) not in weights:  # The alias is inside its own anchor.
                raise Invalid(TOO_DEEP)
            size, items = size + weights[node][0], items + weights[node][1]
        else:
            node = _new_node(reader, event)
            if event.anchor:
                anchors[event.anchor] = node
            size, items = size + len(node.value), items + 1
            if isinstance(node, yaml.CollectionNode):
                if depth >= MAX_DEPTH:
                    raise Invalid(TOO_DEEP)
                inner = []
                while not reader.check_event(yaml.MappingEndEvent, yaml.SequenceEndEvent):
                    inner.append(next_node(depth + 1))
                reader.get_event()
                node.value = (
                    inner if isinstance(node, yaml.SequenceNode) else [*zip(inner[::2], inner[1::2], strict=True)]
                )
            weights[node] = (size - size_before, items - items_before)
        if size > MAX_SIZE or items > MAX_ITEMS:
            raise Invalid(TOO_LARGE)
        return node

    documents = []
    while event := reader.get_event():
        if isinstance(event, yaml.DocumentStartEvent):
            documents.append(next_node(0))
    return documents


def _new_node(reader: Any, event: Any) -> yaml.Node:
    tag, mark = None if event.tag == "!" else event.tag, event.start_mark
    if isinstance(event, yaml.ScalarEvent):
        tag = tag or reader.resolve(yaml.ScalarNode, event.value, event.implicit)
        return yaml.ScalarNode(tag, event.value, mark, style=event.style)
    kind = yaml.SequenceNode if isinstance(event, yaml.SequenceStartEvent) else yaml.MappingNode
    return kind(tag or reader.resolve(kind, None, event.implicit), [], mark)


def _mistake(place: Any, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=place.start_mark)
