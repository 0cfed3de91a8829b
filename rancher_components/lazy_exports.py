"""A package's public names, each imported on first use, since import time is part of every run."""

import importlib
import sys
from collections.abc import Mapping


class LazyExports:
    """Each mapping is from a module to the names that it gives, with spaces between them.

    Type checkers cannot read these, so the package repeats them as imports under `TYPE_CHECKING`.
    """

    def __init__(self, package: str, *, classes: Mapping[str, str], typed_dicts: Mapping[str, str]) -> None:
        self._package = package
        self.classes, self.typed_dicts = _by_name(classes), _by_name(typed_dicts)
        self._modules = self.classes | self.typed_dicts
        self.names = sorted(self._modules)

    def load(self, name: str) -> type:
        if name not in self._modules:
            raise AttributeError(f"module {self._package!r} has no attribute {name!r}")
        found: type = getattr(importlib.import_module(self._modules[name], self._package), name)
        if name in self.typed_dicts:
            from rancher_providers.sdk.help import document_keys  # It imports Pulumi, which the package alone does not.

            document_keys(found)
        setattr(sys.modules[self._package], name, found)
        return found

    def listed(self) -> list[str]:
        return sorted({*vars(sys.modules[self._package]), *self.names})


def _by_name(modules: Mapping[str, str]) -> dict[str, str]:
    return dict(sorted((name, module) for module, names in modules.items() for name in names.split()))
