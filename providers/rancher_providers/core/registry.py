"""Finds a kind by its type token. Each run imports ours three times, so it imports little more than it uses."""

import importlib
import pkgutil
import threading
from collections.abc import Iterator

from .kind import KINDS, Kind
from .sessions import Session

# A type token's module, and where its kinds are.
_HOMES = {"rancher": "rancher2", "cattle": "cattle", "nodes": "nodes", "local": "generated"}

_importing = threading.RLock()  # A kind is registered before the rest of its file has run.


def kind_of(token: str) -> type[Kind]:
    with _importing:
        modules = _likeliest_first(*token.split(":"))
        while token not in KINDS and (module := next(modules, None)):
            importlib.import_module(module)
        return KINDS[token]


def session_of(family: str) -> type[Session]:
    with _importing:
        importlib.import_module(f"{_home(family)}.session")
        return Session.by_family[family]


def _home(family: str) -> str:
    return f"rancher_providers.{_HOMES[family]}"


def _likeliest_first(family: str, name: str) -> Iterator[str]:
    """Most kinds are in a file named after them, or after a word of their name."""
    home = _home(family)
    yield home
    files = [each.name for each in pkgutil.iter_modules(getattr(importlib.import_module(home), "__path__", []))]
    for file in sorted(files, key=lambda each: each.replace("_", "") not in name.lower()):
        yield f"{home}.{file}"
