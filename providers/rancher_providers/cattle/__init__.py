"""Rancher 1.6 (Cattle). Importing this package registers its kinds: one a file, found by name."""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
