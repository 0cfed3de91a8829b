"""The variables that compose text uses. It is searched as text, since a template is YAML only once it is rendered."""

import re

from ..schema.formats import Invalid
from ..schema.go_yaml import load_yaml

_SUBSTITUTED = re.compile(r"\$(?:\$|\{?([A-Za-z_]\w*))")
_TEMPLATED = re.compile(r'\.Values(?:\.(\w+)|\s+["`]([\w.-]+)["`])')  # `.Values.A` or `index .Values "A"`.
_ACTION = re.compile(r"\{\{.*?\}\}")
_ENVIRONMENT = re.compile(r"(?m)^( *)environment:(.*(?:\n(?:\1[ -].*|[ \t]*(?:#.*)?$))*)")


def used_in(text: str) -> set[str]:
    names = {*_SUBSTITUTED.findall(text), *map("".join, _TEMPLATED.findall(text))}
    without_actions = "\n".join(_ACTION.sub("x", line) for line in text.splitlines() if line.lstrip()[:2] != "{{")
    for _, entries in _ENVIRONMENT.findall(without_actions):
        names.update(_passed_through(entries))
    return names - {""}


def _passed_through(entries: str) -> list[str]:
    """A name with no value under `environment` takes the answer of that name."""
    try:
        environment = load_yaml(entries)
    except Invalid:
        return []
    if isinstance(environment, dict):
        return [str(name) for name, value in environment.items() if value is None]
    return [str(entry) for entry in environment if "=" not in str(entry)] if isinstance(environment, list) else []
