"""From a `Program` to Python text, laid out as Black and Ruff would."""

import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rancher_providers.client.sessions import Settings
from rancher_providers.sdk.resource import Lookup

from .program import Declaration, Program, Reference, Secret, leaves, numbered, slug

CA_FILE = "rancher-ca.pem"

_WIDTH = 88
_INDENT = "    "
_IMPORTS = {"rancher": "import rancher_components as rancher", "cattle": "from rancher_components import cattle"}


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Call:
    function: str
    first: str | None
    keywords: Mapping[str, Any]


def render(program: Program, family: str, settings: Settings) -> str:
    declarations = _needed(program.declarations)
    variables = _variables(declarations)
    provider = {
        "url": settings.url,
        **({"ca_certs": Code(f'Path(__file__).with_name("{CA_FILE}").read_text()')} if settings.ca_certs else {}),
        **({"insecure": True} if settings.insecure else {}),
    }
    lines = [
        '"""Takes over what Rancher already has. Destroy releases it and deletes nothing."""',
        "",
        *(["from pathlib import Path", ""] if settings.ca_certs else []),
        "import pulumi",
        _IMPORTS[family],
        "",
        *(["config = pulumi.Config()", ""] if program.secrets else []),
        f"# Credentials come from the RANCHER_* variables, or `{family}:token` in stack config.",
        _laid_out("provider = ", Call(f"{family}.Provider", "rancher", provider), variables),
        "on_rancher = pulumi.ResourceOptions(provider=provider)",
    ]
    section = None
    for each in declarations:
        if each.section != section:
            section = each.section
            lines += ["", "", *_comment(section)]
        adopt = {} if issubclass(each.resource, Lookup) else {"adopt": True}
        keywords = {**each.args, **adopt, "opts": _options(each, variables)}
        call = Call(f"{family}.{each.resource.__name__}", each.name, keywords)
        assignment = f"{variables[each]} = " if each in variables else ""
        lines += ["", *_comment(each.note), _laid_out(assignment, call, variables)]
    return "\n".join(lines) + "\n"


def printable(text: str) -> str:
    """A server's text with its line breaks and control characters spelled out."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def literal(text: str) -> str:
    quote = "'" if text.count('"') > text.count("'") else '"'
    return quote + printable(text.replace("\\", "\\\\").replace(quote, f"\\{quote}")) + quote


def _comment(text: str) -> list[str]:
    return [f"# {line}" for line in textwrap.wrap(printable(text), _WIDTH - 2)]


def _options(declaration: Declaration, variables: Mapping[Declaration, str]) -> Code | Call:
    if not declaration.depends_on:
        return Code("on_rancher")
    keywords = {"provider": Code("provider"), "depends_on": [Code(variables[declaration.depends_on])]}
    return Call("pulumi.ResourceOptions", None, keywords)


def _targets(declarations: list[Declaration]) -> set[Declaration]:
    referred = {leaf.target for each in declarations for leaf in leaves(each.args) if isinstance(leaf, Reference)}
    return referred | {each.depends_on for each in declarations if each.depends_on}


def _needed(declarations: list[Declaration]) -> list[Declaration]:
    """All but the lookups that nothing refers to. A reference always points back, so one pass will do."""
    needed: set[Declaration] = set()
    for each in reversed(declarations):
        if each in needed or not issubclass(each.resource, Lookup):
            needed |= {each, *_targets([each])}
    return [each for each in declarations if each in needed]


def _variables(declarations: list[Declaration]) -> dict[Declaration, str]:
    """Only what is referred to gets one. With the kind in it, no name can be a keyword or shadow anything."""
    targets = _targets(declarations)
    by_name: dict[str, Declaration] = {}
    for each in filter(targets.__contains__, declarations):
        kind, stem = each.resource.__name__.removesuffix("Lookup").lower(), slug(each.name, "_")
        wish = f"{stem}_{kind}" if stem[:1].isalpha() else f"{kind}_{stem or 1}"
        by_name[next(name for name in numbered(wish, "_") if name not in by_name)] = each
    return {each: name for name, each in by_name.items()}


def _laid_out(head: str, value: Any, variables: Mapping[Declaration, str], indent: str = "", tail: str = "") -> str:
    """On one line if that fits, else with a member on each."""
    value = _as_code(value, variables)
    line = f"{indent}{head}{_inline(value, variables)}{tail}"
    if isinstance(value, str) and _suits_triple_quotes(value):
        return f'{indent}{head}"""\\\n{value}"""{tail}'
    opening, members, closing = _parts(value)
    if not members or (len(line) <= _WIDTH and not any(map(_suits_triple_quotes, (item for _, item in members)))):
        return line
    last = "" if isinstance(value, Call) and not value.keywords else ","
    inner = [_laid_out(label, member, variables, indent + _INDENT, last) for label, member in members]
    return "\n".join([f"{indent}{head}{opening}", *inner, f"{indent}{closing}{tail}"])


def _inline(value: Any, variables: Mapping[Declaration, str]) -> str:
    opening, members, closing = _parts(_as_code(value, variables))
    return opening + ", ".join(label + _inline(member, variables) for label, member in members) + closing


def _as_code(value: Any, variables: Mapping[Declaration, str]) -> Any:
    if isinstance(value, Reference):
        return Code(f"{variables[value.target]}.{value.attribute}")
    if isinstance(value, Secret):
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
