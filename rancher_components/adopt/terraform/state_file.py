"""A version 4 state, as Terraform and OpenTofu write it."""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rancher_providers.errors import InputError
from rancher_providers.schema.trees import Json, leaves

_PULL = "pass what `terraform state pull` or `tofu state pull` prints"
_IDENTIFIER = r"[^\W\d][\w-]*"
_MODULE = re.compile(rf'module\.({_IDENTIFIER})(?:\[("(?:[^"\\]|\\.)*"|[0-9]+)\])?(?:\.|$)')
_GENERATED = ("kube_config", "cluster_registration_token", "ca_cert")
"""Sensitive outputs, which hold no argument's secret and many a harmless word."""
_STOCK_LABELS = {"this", "main", "default", "_"}


@dataclass(eq=False)
class Managed:
    """One instance of a `resource` block."""

    type: str
    block: str
    """The address without its keys, which is all that a `removed` block can name."""
    address: str
    name: str
    """A Pulumi name drawn from the address."""
    provider: str
    """Its configuration, such as `rancher2.staging`."""
    is_deposed: bool
    attributes: Json = field(repr=False)
    sensitive: frozenset[str] = field(repr=False)
    """The texts that Terraform would not show."""
    why_left: str = "Rancher does not show it; if it is gone, delete its block, or Terraform will make it again"
    """Empty once it is taken."""


def read(source: str) -> list[Managed]:
    """`source` is a file's name, or `-` for standard input."""
    subject = "--terraform-state: " + ("standard input" if source == "-" else source)
    try:
        state = json.loads(sys.stdin.buffer.read() if source == "-" else Path(source).expanduser().read_bytes())
    except OSError as error:
        raise InputError(f"{subject} cannot be read ({error.strerror}); {_PULL}.") from None
    except (ValueError, RecursionError):
        raise InputError(f"{subject} is empty or not whole JSON; {_PULL}.") from None
    if problem := _problem(state if isinstance(state, dict) else {}):
        raise InputError(f"{subject} {problem}; {_PULL}.")
    try:
        return [each for block in state["resources"] if block["mode"] == "managed" for each in _instances(block)]
    except (LookupError, TypeError, ValueError, AttributeError):
        raise InputError(f"{subject} has a damaged list of resources; {_PULL}.") from None


def _problem(state: Json) -> str:
    if "encrypted_data" in state:
        return "is encrypted"
    if "format_version" in state:
        return "is the output of `show -json`, not a state"
    if "backend" in state:
        return "only says which backend has the state"
    if not isinstance(state.get("version"), int) or not state.keys() & {"resources", "modules"}:
        return "is not a Terraform state"
    if state["version"] != 4:
        return f"is a version {state['version']} state, and version 4 (from Terraform 0.12 on) is needed"
    return ""


def _instances(block: Json) -> Iterator[Managed]:
    module, label = block.get("module") or "", f"{block['type']}.{block['name']}"
    if _MODULE.sub("", module) or not re.fullmatch(rf"{_IDENTIFIER}\.{_IDENTIFIER}", label):
        raise ValueError(label)
    calls = _MODULE.findall(module)
    words = [word.strip('"') for call in calls for word in call if word]
    for instance in block["instances"]:
        key = instance.get("index_key")
        keys = [] if key is None else [str(key)]
        # A state that has not been refreshed since Terraform 0.11 has its attributes flat.
        attributes = dict(instance.get("attributes") or instance.get("attributes_flat") or {})
        says_nothing = block["name"] in _STOCK_LABELS and bool(words or (keys and isinstance(key, str)))
        yield Managed(
            type=block["type"],
            block="".join(f"module.{name}." for name, _ in calls) + label,
            address=f"{module}{'.' * bool(module)}{label}" + (f"[{json.dumps(key, ensure_ascii=False)}]" * len(keys)),
            name="-".join([*words, *([] if says_nothing else [block["name"]]), *keys]),
            provider=re.sub(r'provider\["[^"]*/([^"/]*)"\]', r"\1", str(block.get("provider"))),
            is_deposed="deposed" in instance,
            attributes=attributes,
            sensitive=frozenset(_sensitive(attributes, instance.get("sensitive_attributes") or [])),
        )


def _sensitive(attributes: Json, paths: list[list[Json]]) -> Iterator[str]:
    for steps in [steps for steps in paths if steps and steps[0]["value"] not in _GENERATED]:
        value: Any = attributes
        for step in steps:
            key = step["value"]["value"] if step["type"] == "index" else step["value"]
            if isinstance(value, dict | list):
                value = (value if isinstance(value, dict) else dict(enumerate(value))).get(key)
        yield from (leaf for leaf in leaves(value) if leaf and isinstance(leaf, str))
