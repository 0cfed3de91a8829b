"""Values as Python text, laid out as Black and Ruff would."""

import re
import textwrap
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from .program import ConfigSecret, Declaration, OutputOf

_WIDTH = 88
_INDENT = "    "

Variable = Callable[[Declaration], str]
"""Gives the expression for a resource."""


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Call:
    function: str
    first: str | None
    keywords: Mapping[str, Any]


def printable(text: str) -> str:
    """A server's text with its line breaks and control characters spelled out."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def literal(text: str) -> str:
    quote = "'" if text.count('"') > text.count("'") else '"'
    return quote + printable(text.replace("\\", "\\\\").replace(quote, f"\\{quote}")) + quote


def comment(text: str) -> list[str]:
    return [f"# {line}" for line in textwrap.wrap(printable(text), _WIDTH - 2)]


def laid_out(head: str, value: Any, variable: Variable, indent: str = "", tail: str = "") -> str:
    """On one line if that fits, else with a member on each."""
    value = _as_code(value, variable)
    line = f"{indent}{head}{_inline(value, variable)}{tail}"
    if isinstance(value, str) and _suits_triple_quotes(value):
        return f'{indent}{head}"""\\\n{value}"""{tail}'
    opening, members, closing = _parts(value)
    if not members or (_width(line) <= _WIDTH and not any(map(_suits_triple_quotes, (item for _, item in members)))):
        return line
    last = "" if isinstance(value, Call) and not value.keywords else ","
    inner = [laid_out(label, member, variable, indent + _INDENT, last) for label, member in members]
    return "\n".join([f"{indent}{head}{opening}", *inner, f"{indent}{closing}{tail}"])


def _width(line: str) -> int:
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else not unicodedata.combining(each) for each in line)


def _inline(value: Any, variable: Variable) -> str:
    opening, members, closing = _parts(_as_code(value, variable))
    return opening + ", ".join(label + _inline(member, variable) for label, member in members) + closing


def _as_code(value: Any, variable: Variable) -> Any:
    if isinstance(value, Declaration):
        return Code(variable(value))
    if isinstance(value, OutputOf):
        return Code(f"{variable(value.target)}.{value.attribute}")
    if isinstance(value, ConfigSecret):
        return Call("config.require_secret_object" if value.is_json else "config.require_secret", value.key, {})
    return value


def _parts(value: Any) -> tuple[str, list[tuple[str, Any]], str]:
    """What opens a value, its members with what stands before each, and what closes it."""
    if isinstance(value, Call):
        first = [("", value.first)] if value.first else []
        return f"{value.function}(", [*first, *((f"{key}=", item) for key, item in value.keywords.items())], ")"
    if isinstance(value, dict):
        return "{", [(f"{literal(key)}: ", item) for key, item in value.items()], "}"
    if isinstance(value, list):
        return "[", [("", item) for item in value], "]"
    return value.text if isinstance(value, Code) else literal(value) if isinstance(value, str) else repr(value), [], ""


def _suits_triple_quotes(value: Any) -> bool:
    is_lines = isinstance(value, str) and value.endswith("\n") and value.count("\n") > 1
    return is_lines and value.replace("\n", "").isprintable() and not re.search(r'\\|"""| \n', value)
