"""Rancher from Pulumi: everything a program imports. Rancher 1.6 is in `cattle`, and AWS in `aws`."""

from typing import TYPE_CHECKING

from .lazy_exports import LazyExports

_exports = LazyExports(
    __name__,
    classes={
        "rancher_providers.errors": "InputError RancherError",
        "rancher_providers.rancher2.access.auth_config": "AuthConfig",
        "rancher_providers.rancher2.access.oidc_client": "OidcClient",
        "rancher_providers.rancher2.access.people_lookups": ("PrincipalLookup RoleBindingLookup RoleLookup UserLookup"),
        "rancher_providers.rancher2.access.role_binding": "RoleBinding",
        "rancher_providers.rancher2.access.roles": "GlobalRole RoleTemplate",
        "rancher_providers.rancher2.access.token": "Token",
        "rancher_providers.rancher2.access.user": "User",
        "rancher_providers.rancher2.api.provider": "Provider",
        "rancher_providers.rancher2.apps.app": "App",
        "rancher_providers.rancher2.apps.catalog": "Catalog",
        "rancher_providers.rancher2.apps.git_repo": "GitRepo",
        "rancher_providers.rancher2.clusters.cloud_credential": "CloudCredential",
        "rancher_providers.rancher2.clusters.cluster": "Cluster",
        "rancher_providers.rancher2.clusters.cluster_driver": "ClusterDriver",
        "rancher_providers.rancher2.clusters.cluster_finder": "ClusterLookup",
        "rancher_providers.rancher2.clusters.cluster_lookups": (
            "CloudCredentialLookup ClusterDriverLookup ClusterProxyConfigLookup NodeDriverLookup "
            "PodSecurityAdmissionTemplateLookup"
        ),
        "rancher_providers.rancher2.clusters.cluster_sync": "ClusterSync",
        "rancher_providers.rancher2.clusters.machine_config": "MachineConfig",
        "rancher_providers.rancher2.clusters.node_driver": "NodeDriver",
        "rancher_providers.rancher2.clusters.pod_security": "PodSecurityAdmissionTemplate",
        "rancher_providers.rancher2.clusters.proxy_config": "ClusterProxyConfig",
        "rancher_providers.rancher2.clusters.snapshots": "SnapshotLookup",
        "rancher_providers.rancher2.objects.api_object": "ApiObject",
        "rancher_providers.rancher2.objects.certificate": "Certificate",
        "rancher_providers.rancher2.objects.config_map": "ConfigMap",
        "rancher_providers.rancher2.objects.feature": "Feature",
        "rancher_providers.rancher2.objects.kube_lookups": (
            "CatalogLookup CertificateLookup ConfigMapLookup NamespaceLookup RegistrySecretLookup SecretLookup "
            "StorageClassLookup"
        ),
        "rancher_providers.rancher2.objects.lookups": "ProjectLookup SettingLookup",
        "rancher_providers.rancher2.objects.manifest": "Manifest",
        "rancher_providers.rancher2.objects.namespace": "Namespace",
        "rancher_providers.rancher2.objects.project": "Project",
        "rancher_providers.rancher2.objects.registry_secret": "RegistrySecret",
        "rancher_providers.rancher2.objects.secret": "Secret",
        "rancher_providers.rancher2.objects.setting": "Setting",
        "rancher_providers.rancher2.objects.storage_class": "StorageClass",
        ".backup.rancher_backup": "RancherBackup",
        ".clusters.kubeconfig": "Kubeconfig",
        ".clusters.rke2": "Rke2Cluster",
        ".server.bootstrap": "Bootstrap",
        ".server.rancher_server": "RancherServer",
        ".team": "Team",
    },
    typed_dicts={
        "rancher_providers.nodes.formats": "Bastion Rke2Node Rke2SnapshotBucket Rke2Snapshots",
        "rancher_providers.rancher2.access.auth_settings": (
            "ActiveDirectorySettings AuthSecrets AzureAdSettings GithubAppSettings GithubSettings LdapSettings "
            "OidcSettings SamlSettings"
        ),
        "rancher_providers.rancher2.access.roles": "PolicyRule",
        "rancher_providers.rancher2.api.selectors": "LabelExpression LabelSelector",
        "rancher_providers.rancher2.apps.catalog": "SecretReference",
        "rancher_providers.rancher2.apps.git_repo": "GitRepoTarget",
        "rancher_providers.rancher2.clusters.agents": "AgentDeployment AgentResources Toleration",
        "rancher_providers.rancher2.clusters.cluster_config": "SelectorConfig",
        "rancher_providers.rancher2.clusters.cluster_formats": (
            "AuthorizedEndpoint ClusterRegistries DataDirectories Etcd EtcdBucket RegistryAccess RegistryMirror "
            "UpgradeStrategy"
        ),
        "rancher_providers.rancher2.clusters.drains": "DrainHook DrainOptions",
        "rancher_providers.rancher2.clusters.hosted.aks": "AksConfig AksNodePool",
        "rancher_providers.rancher2.clusters.hosted.eks": "EksConfig EksLaunchTemplate EksNodeGroup",
        "rancher_providers.rancher2.clusters.hosted.gke_config": (
            "GkeAddons GkeAuthorizedNetworks GkeAutopilot GkeAutoscaling GkeCidrBlock GkeConfig GkeEncryptionKey "
            "GkeIpAllocation GkeManagement GkeNodeConfig GkeNodePool GkePrivateCluster GkeTaint"
        ),
        "rancher_providers.rancher2.clusters.pools": "MachinePool PoolAutoscale PoolTaint RollingUpdate",
        "rancher_providers.rancher2.clusters.restoring": "SnapshotRestore",
        "rancher_providers.rancher2.objects.project": "ContainerLimits ResourceQuota",
        "rancher_providers.rancher2.objects.registry_secret": "RegistryLogin",
        ".backup.storage": "BackupBucket",
        ".server.restore": "ServerRestore",
        ".team": "TeamMember",
    },
)

if TYPE_CHECKING:
    # isort: off
    from rancher_providers.errors import InputError as InputError, RancherError as RancherError
    from rancher_providers.nodes.formats import (
        Bastion as Bastion,
        Rke2Node as Rke2Node,
        Rke2SnapshotBucket as Rke2SnapshotBucket,
        Rke2Snapshots as Rke2Snapshots,
    )
    from rancher_providers.rancher2.access.auth_config import AuthConfig as AuthConfig
    from rancher_providers.rancher2.access.auth_settings import (
        ActiveDirectorySettings as ActiveDirectorySettings,
        AuthSecrets as AuthSecrets,
        AzureAdSettings as AzureAdSettings,
        GithubAppSettings as GithubAppSettings,
        GithubSettings as GithubSettings,
        LdapSettings as LdapSettings,
        OidcSettings as OidcSettings,
        SamlSettings as SamlSettings,
    )
    from rancher_providers.rancher2.access.oidc_client import OidcClient as OidcClient
    from rancher_providers.rancher2.access.people_lookups import (
        PrincipalLookup as PrincipalLookup,
        RoleBindingLookup as RoleBindingLookup,
        RoleLookup as RoleLookup,
        UserLookup as UserLookup,
    )
    from rancher_providers.rancher2.access.role_binding import RoleBinding as RoleBinding
    from rancher_providers.rancher2.access.roles import (
        GlobalRole as GlobalRole,
        PolicyRule as PolicyRule,
        RoleTemplate as RoleTemplate,
    )
    from rancher_providers.rancher2.access.token import Token as Token
    from rancher_providers.rancher2.access.user import User as User
    from rancher_providers.rancher2.api.provider import Provider as Provider
    from rancher_providers.rancher2.api.selectors import (
        LabelExpression as LabelExpression,
        LabelSelector as LabelSelector,
    )
    from rancher_providers.rancher2.apps.app import App as App
    from rancher_providers.rancher2.apps.catalog import Catalog as Catalog, SecretReference as SecretReference
    from rancher_providers.rancher2.apps.git_repo import GitRepo as GitRepo, GitRepoTarget as GitRepoTarget
    from rancher_providers.rancher2.clusters.agents import (
        AgentDeployment as AgentDeployment,
        AgentResources as AgentResources,
        Toleration as Toleration,
    )
    from rancher_providers.rancher2.clusters.cloud_credential import CloudCredential as CloudCredential
    from rancher_providers.rancher2.clusters.cluster import Cluster as Cluster
    from rancher_providers.rancher2.clusters.cluster_config import SelectorConfig as SelectorConfig
    from rancher_providers.rancher2.clusters.cluster_driver import ClusterDriver as ClusterDriver
    from rancher_providers.rancher2.clusters.cluster_finder import ClusterLookup as ClusterLookup
    from rancher_providers.rancher2.clusters.cluster_formats import (
        AuthorizedEndpoint as AuthorizedEndpoint,
        ClusterRegistries as ClusterRegistries,
        DataDirectories as DataDirectories,
        Etcd as Etcd,
        EtcdBucket as EtcdBucket,
        RegistryAccess as RegistryAccess,
        RegistryMirror as RegistryMirror,
        UpgradeStrategy as UpgradeStrategy,
    )
    from rancher_providers.rancher2.clusters.cluster_lookups import (
        CloudCredentialLookup as CloudCredentialLookup,
        ClusterDriverLookup as ClusterDriverLookup,
        ClusterProxyConfigLookup as ClusterProxyConfigLookup,
        NodeDriverLookup as NodeDriverLookup,
        PodSecurityAdmissionTemplateLookup as PodSecurityAdmissionTemplateLookup,
    )
    from rancher_providers.rancher2.clusters.cluster_sync import ClusterSync as ClusterSync
    from rancher_providers.rancher2.clusters.drains import DrainHook as DrainHook, DrainOptions as DrainOptions
    from rancher_providers.rancher2.clusters.hosted.aks import AksConfig as AksConfig, AksNodePool as AksNodePool
    from rancher_providers.rancher2.clusters.hosted.eks import (
        EksConfig as EksConfig,
        EksLaunchTemplate as EksLaunchTemplate,
        EksNodeGroup as EksNodeGroup,
    )
    from rancher_providers.rancher2.clusters.hosted.gke_config import (
        GkeAddons as GkeAddons,
        GkeAuthorizedNetworks as GkeAuthorizedNetworks,
        GkeAutopilot as GkeAutopilot,
        GkeAutoscaling as GkeAutoscaling,
        GkeCidrBlock as GkeCidrBlock,
        GkeConfig as GkeConfig,
        GkeEncryptionKey as GkeEncryptionKey,
        GkeIpAllocation as GkeIpAllocation,
        GkeManagement as GkeManagement,
        GkeNodeConfig as GkeNodeConfig,
        GkeNodePool as GkeNodePool,
        GkePrivateCluster as GkePrivateCluster,
        GkeTaint as GkeTaint,
    )
    from rancher_providers.rancher2.clusters.machine_config import MachineConfig as MachineConfig
    from rancher_providers.rancher2.clusters.node_driver import NodeDriver as NodeDriver
    from rancher_providers.rancher2.clusters.pod_security import (
        PodSecurityAdmissionTemplate as PodSecurityAdmissionTemplate,
    )
    from rancher_providers.rancher2.clusters.pools import (
        MachinePool as MachinePool,
        PoolAutoscale as PoolAutoscale,
        PoolTaint as PoolTaint,
        RollingUpdate as RollingUpdate,
    )
    from rancher_providers.rancher2.clusters.proxy_config import ClusterProxyConfig as ClusterProxyConfig
    from rancher_providers.rancher2.clusters.restoring import SnapshotRestore as SnapshotRestore
    from rancher_providers.rancher2.clusters.snapshots import SnapshotLookup as SnapshotLookup
    from rancher_providers.rancher2.objects.api_object import ApiObject as ApiObject
    from rancher_providers.rancher2.objects.certificate import Certificate as Certificate
    from rancher_providers.rancher2.objects.config_map import ConfigMap as ConfigMap
    from rancher_providers.rancher2.objects.feature import Feature as Feature
    from rancher_providers.rancher2.objects.kube_lookups import (
        CatalogLookup as CatalogLookup,
        CertificateLookup as CertificateLookup,
        ConfigMapLookup as ConfigMapLookup,
        NamespaceLookup as NamespaceLookup,
        RegistrySecretLookup as RegistrySecretLookup,
        SecretLookup as SecretLookup,
        StorageClassLookup as StorageClassLookup,
    )
    from rancher_providers.rancher2.objects.lookups import (
        ProjectLookup as ProjectLookup,
        SettingLookup as SettingLookup,
    )
    from rancher_providers.rancher2.objects.manifest import Manifest as Manifest
    from rancher_providers.rancher2.objects.namespace import Namespace as Namespace
    from rancher_providers.rancher2.objects.project import (
        ContainerLimits as ContainerLimits,
        Project as Project,
        ResourceQuota as ResourceQuota,
    )
    from rancher_providers.rancher2.objects.registry_secret import (
        RegistryLogin as RegistryLogin,
        RegistrySecret as RegistrySecret,
    )
    from rancher_providers.rancher2.objects.secret import Secret as Secret
    from rancher_providers.rancher2.objects.setting import Setting as Setting
    from rancher_providers.rancher2.objects.storage_class import StorageClass as StorageClass
    from .backup.rancher_backup import RancherBackup as RancherBackup
    from .backup.storage import BackupBucket as BackupBucket
    from .clusters.kubeconfig import Kubeconfig as Kubeconfig
    from .clusters.rke2 import Rke2Cluster as Rke2Cluster
    from .server.bootstrap import Bootstrap as Bootstrap
    from .server.rancher_server import RancherServer as RancherServer
    from .server.restore import ServerRestore as ServerRestore
    from .team import Team as Team, TeamMember as TeamMember
else:
    __all__, __getattr__, __dir__ = _exports.names, _exports.load, _exports.listed
