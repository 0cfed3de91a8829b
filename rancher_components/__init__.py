"""Rancher from Pulumi: everything a program imports. Rancher 1.6 is in `cattle`, and AWS in `aws`."""

from typing import TYPE_CHECKING

from rancher_providers import kinds as _kinds
from rancher_providers.errors import InputError, RancherError
from rancher_providers.rancher2.api.provider import Provider

from .clusters.kubeconfig import Kubeconfig
from .server.bootstrap import Bootstrap
from .server.rancher_server import RancherServer
from .team import Team

__all__ = [
    "ApiObject",
    "App",
    "AuthConfig",
    "Bootstrap",
    "Catalog",
    "CatalogLookup",
    "Certificate",
    "CertificateLookup",
    "CloudCredential",
    "CloudCredentialLookup",
    "Cluster",
    "ClusterDriver",
    "ClusterDriverLookup",
    "ClusterLookup",
    "ClusterProxyConfig",
    "ClusterProxyConfigLookup",
    "ClusterSync",
    "ConfigMap",
    "ConfigMapLookup",
    "Feature",
    "GitRepo",
    "GlobalRole",
    "InputError",
    "Kubeconfig",
    "MachineConfig",
    "Manifest",
    "Namespace",
    "NamespaceLookup",
    "NodeDriver",
    "NodeDriverLookup",
    "OidcClient",
    "PodSecurityAdmissionTemplate",
    "PodSecurityAdmissionTemplateLookup",
    "PrincipalLookup",
    "Project",
    "ProjectLookup",
    "Provider",
    "RancherBackup",
    "RancherError",
    "RancherServer",
    "RegistrySecret",
    "RegistrySecretLookup",
    "Rke2Cluster",
    "RoleBinding",
    "RoleBindingLookup",
    "RoleLookup",
    "RoleTemplate",
    "Secret",
    "SecretLookup",
    "Setting",
    "SettingLookup",
    "SnapshotLookup",
    "StorageClass",
    "StorageClassLookup",
    "Team",
    "Token",
    "User",
    "UserLookup",
]

if TYPE_CHECKING:
    from rancher_providers.rancher2.access.auth_config import AuthConfig
    from rancher_providers.rancher2.access.oidc_client import OidcClient
    from rancher_providers.rancher2.access.people_lookups import (
        PrincipalLookup,
        RoleBindingLookup,
        RoleLookup,
        UserLookup,
    )
    from rancher_providers.rancher2.access.role_binding import RoleBinding
    from rancher_providers.rancher2.access.roles import GlobalRole, RoleTemplate
    from rancher_providers.rancher2.access.token import Token
    from rancher_providers.rancher2.access.user import User
    from rancher_providers.rancher2.apps.app import App
    from rancher_providers.rancher2.apps.catalog import Catalog
    from rancher_providers.rancher2.apps.git_repo import GitRepo
    from rancher_providers.rancher2.clusters.cloud_credential import CloudCredential
    from rancher_providers.rancher2.clusters.cluster import Cluster
    from rancher_providers.rancher2.clusters.cluster_driver import ClusterDriver
    from rancher_providers.rancher2.clusters.cluster_finder import ClusterLookup
    from rancher_providers.rancher2.clusters.cluster_lookups import (
        CloudCredentialLookup,
        ClusterDriverLookup,
        ClusterProxyConfigLookup,
        NodeDriverLookup,
        PodSecurityAdmissionTemplateLookup,
    )
    from rancher_providers.rancher2.clusters.cluster_sync import ClusterSync
    from rancher_providers.rancher2.clusters.machine_config import MachineConfig
    from rancher_providers.rancher2.clusters.node_driver import NodeDriver
    from rancher_providers.rancher2.clusters.pod_security import PodSecurityAdmissionTemplate
    from rancher_providers.rancher2.clusters.proxy_config import ClusterProxyConfig
    from rancher_providers.rancher2.clusters.snapshots import SnapshotLookup
    from rancher_providers.rancher2.objects.api_object import ApiObject
    from rancher_providers.rancher2.objects.certificate import Certificate
    from rancher_providers.rancher2.objects.config_map import ConfigMap
    from rancher_providers.rancher2.objects.feature import Feature
    from rancher_providers.rancher2.objects.kube_lookups import (
        CatalogLookup,
        CertificateLookup,
        ConfigMapLookup,
        NamespaceLookup,
        RegistrySecretLookup,
        SecretLookup,
        StorageClassLookup,
    )
    from rancher_providers.rancher2.objects.lookups import ProjectLookup, SettingLookup
    from rancher_providers.rancher2.objects.manifest import Manifest
    from rancher_providers.rancher2.objects.namespace import Namespace
    from rancher_providers.rancher2.objects.project import Project
    from rancher_providers.rancher2.objects.registry_secret import RegistrySecret
    from rancher_providers.rancher2.objects.secret import Secret
    from rancher_providers.rancher2.objects.setting import Setting
    from rancher_providers.rancher2.objects.storage_class import StorageClass

    from .backup.rancher_backup import RancherBackup
    from .clusters.rke2 import Rke2Cluster
else:

    def __getattr__(name: str) -> type:
        """A program imports only what it uses. The SSH library is especially slow to import."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name == "Rke2Cluster":
            from .clusters.rke2 import Rke2Cluster

            return Rke2Cluster
        if name == "RancherBackup":
            from .backup.rancher_backup import RancherBackup

            return RancherBackup
        return _kinds.kind_of(f"rancher:{name}").resource

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
