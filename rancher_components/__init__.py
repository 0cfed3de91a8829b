"""Rancher from Pulumi: everything a program imports. Rancher 1.6 is in `cattle`, and AWS in `aws`."""

from typing import TYPE_CHECKING

from rancher_providers.core import registry as _registry
from rancher_providers.errors import InputError, RancherError
from rancher_providers.rancher2.provider import Provider

from .bootstrap import Bootstrap
from .kubeconfig import Kubeconfig
from .server import RancherServer
from .team import Team

__all__ = [
    "ApiObject",
    "App",
    "AuthConfig",
    "Bootstrap",
    "Catalog",
    "Certificate",
    "CloudCredential",
    "Cluster",
    "ClusterLookup",
    "ConfigMap",
    "Feature",
    "GitRepo",
    "GlobalRole",
    "InputError",
    "Kubeconfig",
    "MachineConfig",
    "Manifest",
    "Namespace",
    "PodSecurityAdmissionTemplate",
    "PrincipalLookup",
    "Project",
    "ProjectLookup",
    "Provider",
    "RancherError",
    "RancherServer",
    "RegistrySecret",
    "Rke2Cluster",
    "RoleBinding",
    "RoleLookup",
    "RoleTemplate",
    "Secret",
    "Setting",
    "SettingLookup",
    "StorageClass",
    "Team",
    "Token",
    "User",
    "UserLookup",
]

if TYPE_CHECKING:
    from rancher_providers.rancher2.api_object import ApiObject
    from rancher_providers.rancher2.app import App
    from rancher_providers.rancher2.auth_config import AuthConfig
    from rancher_providers.rancher2.catalog import Catalog
    from rancher_providers.rancher2.certificate import Certificate
    from rancher_providers.rancher2.cloud_credential import CloudCredential
    from rancher_providers.rancher2.cluster import Cluster
    from rancher_providers.rancher2.config_map import ConfigMap
    from rancher_providers.rancher2.feature import Feature
    from rancher_providers.rancher2.git_repo import GitRepo
    from rancher_providers.rancher2.lookups import ClusterLookup, ProjectLookup, SettingLookup
    from rancher_providers.rancher2.machine_config import MachineConfig
    from rancher_providers.rancher2.manifest import Manifest
    from rancher_providers.rancher2.namespace import Namespace
    from rancher_providers.rancher2.people_lookups import PrincipalLookup, RoleLookup, UserLookup
    from rancher_providers.rancher2.pod_security import PodSecurityAdmissionTemplate
    from rancher_providers.rancher2.project import Project
    from rancher_providers.rancher2.registry_secret import RegistrySecret
    from rancher_providers.rancher2.role_binding import RoleBinding
    from rancher_providers.rancher2.roles import GlobalRole, RoleTemplate
    from rancher_providers.rancher2.secret import Secret
    from rancher_providers.rancher2.setting import Setting
    from rancher_providers.rancher2.storage_class import StorageClass
    from rancher_providers.rancher2.token import Token
    from rancher_providers.rancher2.user import User

    from .rke2 import Rke2Cluster
else:

    def __getattr__(name: str) -> type:
        """A program imports only what it uses. The SSH library is especially slow to import."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name == "Rke2Cluster":
            from .rke2 import Rke2Cluster

            return Rke2Cluster
        return _registry.kind_of(f"rancher:{name}").resource

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
