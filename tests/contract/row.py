"""A kind joins the contract suite by adding a `Row` to the `ROWS` of a module in `rows/`."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass

from tests.contract import rows


@dataclass(frozen=True)
class Row:
    name: str
    """The Pulumi name, unique in the suite."""
    resource: type
    args: Callable
    """`given -> arguments`; `given` makes the other resources that the row needs."""
    url: Callable
    """`outputs -> path` of the object on the server. `outputs` has `id` and no secrets."""
    edit: dict | None = None
    """Arguments that change in place; None if the kind has none."""
    edited: Callable | None = None
    """`live -> bool`: whether the server's object shows the edit."""
    drift: Callable | None = None
    """`(admin, path) -> None`: undoes the edit behind Pulumi's back."""
    replacement: dict | None = None
    """Arguments that make a new object; None if the kind has none."""
    remove: Callable = lambda admin, path: admin.delete(path)
    exists: Callable = lambda live: True
    """`live -> bool`, for servers that still answer for what is gone."""

    @property
    def family(self):
        return self.resource.type_token.partition(":")[0]

    @property
    def label(self):
        return f"{self.resource.type_token.partition(':')[2]}:{self.name}"

    @property
    def readable(self):
        return "adopt" in self.resource.arguments

    @property
    def adoptable(self):
        # A borrowed binding cannot be released, which `tests/people` covers.
        return self.readable and self.resource.type_token != "rancher:RoleBinding"


def all_rows():
    modules = [importlib.import_module(f"{rows.__name__}.{each.name}") for each in pkgutil.iter_modules(rows.__path__)]
    return [row for module in modules for row in module.ROWS]
