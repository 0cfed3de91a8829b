"""Copies of a program that each have one mistake in a nested argument."""

import ast
from typing import NamedTuple

# The keys of these mappings are the user's own. Inside the first group nothing has a type either.
FREE_FORM = {"values", "manifest"}
OWN_KEYS = {"labels", "match_labels", "data", "agent_env", "members", "registries", "namespaced_rules"}


class Mistake(NamedTuple):
    label: str
    source: str
    lines: range
    """Those of the call that holds it."""


def mistakes_in(source):
    """For each nested key in a call: the key misspelt, and its value as bytes, which no key takes."""
    for call in [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]:
        for keyword in [each for each in call.keywords if each.arg not in FREE_FORM]:
            for key, value in _known_keys(keyword.value, keyword.arg):
                label = f"{keyword.arg}, line {key.lineno}: {key.value}"
                yield _replaced(source, call, key, repr(f"{key.value}x"), f"{label} misspelt")
                yield _replaced(source, call, value, 'b"1"', f"{label} as bytes")


def _known_keys(node, holder):
    if isinstance(node, ast.List):
        for item in node.elts:
            yield from _known_keys(item, holder)
    if isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values, strict=True):
            if holder not in OWN_KEYS:
                yield key, value
            yield from _known_keys(value, key.value)


def _replaced(source, call, node, text, label):
    lines = source.splitlines(keepends=True)
    start = len("".join(lines[: node.lineno - 1])) + node.col_offset
    end = len("".join(lines[: node.end_lineno - 1])) + node.end_col_offset
    return Mistake(label, source[:start] + text + source[end:], range(call.lineno, call.end_lineno + 1))
