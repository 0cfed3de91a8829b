"""Rancher from Pulumi: everything a program imports. Rancher 1.6 is in `cattle`, and AWS in `aws`."""

import importlib
from typing import Any

from rancher_providers.errors import InputError, RancherError
from rancher_providers.rancher2.app import App
from rancher_providers.rancher2.catalog import Catalog
from rancher_providers.rancher2.cluster import Cluster
from rancher_providers.rancher2.lookups import ClusterLookup, ProjectLookup, SettingLookup
from rancher_providers.rancher2.namespace import Namespace
from rancher_providers.rancher2.project import Project
from rancher_providers.rancher2.provider import Provider
from rancher_providers.rancher2.secret import Secret
from rancher_providers.rancher2.setting import Setting
from rancher_providers.rancher2.token import Token

from .bootstrap import Bootstrap

__all__ = [
    "App",
    "Bootstrap",
    "Catalog",
    "Cluster",
    "ClusterLookup",
    "InputError",
    "Namespace",
    "Project",
    "ProjectLookup",
    "Provider",
    "RancherError",
    "Secret",
    "Setting",
    "SettingLookup",
    "Token",
]


def __getattr__(name: str) -> Any:
    """Loads on first use what needs an extra or is slow to import."""
    from rancher_providers.core.kind import KINDS

    if kind := KINDS.get(f"rancher:{name}"):
        return kind.resource
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_ON_FIRST_USE[name]), name)


_ON_FIRST_USE = {
    "Kubeconfig": "rancher_providers.rancher2.kubeconfig",
    "RancherServer": "rancher_components.server",
    "Rke2Cluster": "rancher_components.rke2",
    "Team": "rancher_components.team",
}
