"""Where each kind is. A run starts Python three times, so a module is imported only when its token turns up."""

import functools
import importlib

from .client.sessions import Session
from .lifecycle.kind import Kind

MODULES = {
    "cattle:AdminKey": "cattle.admin",
    "cattle:AdminSetup": "cattle.admin",
    "cattle:Catalog": "cattle.catalog",
    "cattle:Certificate": "cattle.certificate",
    "cattle:CertificateLookup": "cattle.lookups",
    "cattle:Environment": "cattle.environment",
    "cattle:EnvironmentLookup": "cattle.lookups",
    "cattle:Host": "cattle.host",
    "cattle:RegistrationToken": "cattle.registration",
    "cattle:Registry": "cattle.registry",
    "cattle:Secret": "cattle.secret",
    "cattle:Setting": "cattle.setting",
    "cattle:SettingLookup": "cattle.lookups",
    "cattle:Stack": "cattle.stack",
    "cattle:StackLookup": "cattle.lookups",
    "cattle:Volume": "cattle.volume",
    "local:FixedDefault": "fixed_default",
    "local:GeneratedPassword": "generated",
    "local:Settled": "settled",
    "nodes:KeyPair": "nodes.key_pair",
    "nodes:LastKnown": "nodes.last_known",
    "nodes:Rke2Nodes": "nodes.cluster",
    "rancher:AdminSetup": "rancher2.access.admin",
    "rancher:AdminToken": "rancher2.access.admin",
    "rancher:AgentManifest": "rancher2.clusters.registration",
    "rancher:ApiObject": "rancher2.objects.api_object",
    "rancher:App": "rancher2.apps.app",
    "rancher:AuthConfig": "rancher2.access.auth_config",
    "rancher:BuiltInProject": "rancher2.clusters.registration",
    "rancher:Catalog": "rancher2.apps.catalog",
    "rancher:CatalogLookup": "rancher2.objects.kube_lookups",
    "rancher:Certificate": "rancher2.objects.certificate",
    "rancher:CertificateLookup": "rancher2.objects.kube_lookups",
    "rancher:CloudCredential": "rancher2.clusters.cloud_credential",
    "rancher:CloudCredentialLookup": "rancher2.clusters.cluster_lookups",
    "rancher:Cluster": "rancher2.clusters.cluster",
    "rancher:ClusterDriver": "rancher2.clusters.cluster_driver",
    "rancher:ClusterDriverLookup": "rancher2.clusters.cluster_lookups",
    "rancher:ClusterLookup": "rancher2.clusters.cluster_finder",
    "rancher:ClusterProxyConfig": "rancher2.clusters.proxy_config",
    "rancher:ClusterProxyConfigLookup": "rancher2.clusters.cluster_lookups",
    "rancher:ClusterSync": "rancher2.clusters.cluster_sync",
    "rancher:ConfigMap": "rancher2.objects.config_map",
    "rancher:ConfigMapLookup": "rancher2.objects.kube_lookups",
    "rancher:CustomNode": "rancher2.clusters.custom_node",
    "rancher:Feature": "rancher2.objects.feature",
    "rancher:GitRepo": "rancher2.apps.git_repo",
    "rancher:GlobalRole": "rancher2.access.roles",
    "rancher:Kubeconfig": "rancher2.clusters.kubeconfig",
    "rancher:MachineConfig": "rancher2.clusters.machine_config",
    "rancher:Manifest": "rancher2.objects.manifest",
    "rancher:Namespace": "rancher2.objects.namespace",
    "rancher:NamespaceLookup": "rancher2.objects.kube_lookups",
    "rancher:NodeDriver": "rancher2.clusters.node_driver",
    "rancher:NodeDriverLookup": "rancher2.clusters.cluster_lookups",
    "rancher:OidcClient": "rancher2.access.oidc_client",
    "rancher:PodSecurityAdmissionTemplate": "rancher2.clusters.pod_security",
    "rancher:PodSecurityAdmissionTemplateLookup": "rancher2.clusters.cluster_lookups",
    "rancher:PrincipalLookup": "rancher2.access.people_lookups",
    "rancher:Project": "rancher2.objects.project",
    "rancher:ProjectLookup": "rancher2.objects.lookups",
    "rancher:Registration": "rancher2.clusters.registration",
    "rancher:RegistrySecret": "rancher2.objects.registry_secret",
    "rancher:RegistrySecretLookup": "rancher2.objects.kube_lookups",
    "rancher:RoleBinding": "rancher2.access.role_binding",
    "rancher:RoleBindingLookup": "rancher2.access.people_lookups",
    "rancher:RoleLookup": "rancher2.access.people_lookups",
    "rancher:RoleTemplate": "rancher2.access.roles",
    "rancher:Secret": "rancher2.objects.secret",
    "rancher:SecretLookup": "rancher2.objects.kube_lookups",
    "rancher:Setting": "rancher2.objects.setting",
    "rancher:SettingLookup": "rancher2.objects.lookups",
    "rancher:SnapshotLookup": "rancher2.clusters.snapshots",
    "rancher:StorageClass": "rancher2.objects.storage_class",
    "rancher:StorageClassLookup": "rancher2.objects.kube_lookups",
    "rancher:Token": "rancher2.access.token",
    "rancher:User": "rancher2.access.user",
    "rancher:UserLookup": "rancher2.access.people_lookups",
}

_SESSIONS = {"rancher": ("rancher2.api.session", "Rancher2Session"), "cattle": ("cattle.session", "CattleSession")}


@functools.cache
def kind_of(token: str) -> type[Kind]:
    members = vars(importlib.import_module(f".{MODULES[token]}", __package__)).values()
    return next(each for each in members if isinstance(each, type) and vars(each).get("serves") == token)


def session_of(family: str) -> type[Session]:
    module, name = _SESSIONS[family]
    session: type[Session] = getattr(importlib.import_module(f".{module}", __package__), name)
    return session
