"""The Kubernetes kinds that the simulator stores."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial


@dataclass(frozen=True)
class Kind:
    group: str
    version: str
    name: str
    plural: str
    namespaced: bool = False
    guarded: bool = False
    """Whether writes pass through Rancher's admission webhook."""
    custom: bool = True
    """Whether it is defined by a CRD. Those count generations and refuse strategic merge patches."""
    open_status: bool = False
    """Whether a client's write includes `status`, as it does where a CRD has no such subresource."""
    other_versions: tuple[str, ...] = ()

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}".lstrip("/")

    @property
    def resource(self) -> str:
        """The name in Kubernetes' messages, such as `projects.management.cattle.io`."""
        return f"{self.plural}.{self.group}".rstrip(".")

    @property
    def steve_type(self) -> str:
        return f"{self.group}.{self.name.lower()}".lstrip(".")

    @property
    def steve_plural(self) -> str:
        return f"{self.group}.{self.plural}".lstrip(".")

    @property
    def versions(self) -> tuple[str, ...]:
        return (self.version, *self.other_versions)


_core = partial(Kind, "", "v1", custom=False)
NAMESPACE = _core("Namespace", "namespaces", guarded=True)
SECRET = _core("Secret", "secrets", namespaced=True, guarded=True)
CONFIG_MAP = _core("ConfigMap", "configmaps", namespaced=True)
RESOURCE_QUOTA = _core("ResourceQuota", "resourcequotas", namespaced=True)
STORAGE_CLASS = Kind("storage.k8s.io", "v1", "StorageClass", "storageclasses", custom=False)
CRD = Kind("apiextensions.k8s.io", "v1", "CustomResourceDefinition", "customresourcedefinitions", custom=False)
JOB = Kind("batch", "v1", "Job", "jobs", namespaced=True, custom=False)
KUBERNETES_KINDS = (
    NAMESPACE,
    SECRET,
    CONFIG_MAP,
    RESOURCE_QUOTA,
    STORAGE_CLASS,
    CRD,
    JOB,
    _core("Node", "nodes"),
    _core("ServiceAccount", "serviceaccounts", namespaced=True),
    _core("Service", "services", namespaced=True),
    _core("PersistentVolumeClaim", "persistentvolumeclaims", namespaced=True),
    Kind("apps", "v1", "Deployment", "deployments", namespaced=True, custom=False),
)

_catalog = partial(Kind, "catalog.cattle.io", "v1")
CLUSTER_REPO = _catalog("ClusterRepo", "clusterrepos", guarded=True)
APP = _catalog("App", "apps", namespaced=True)
OPERATION = _catalog("Operation", "operations", namespaced=True)
CATALOG_KINDS = (CLUSTER_REPO, APP, OPERATION)

MANAGEMENT_GROUP = "management.cattle.io"
_management = partial(Kind, MANAGEMENT_GROUP, "v3")
SETTING = _management("Setting", "settings")
FEATURE = _management("Feature", "features", guarded=True)
TOKEN = _management("Token", "tokens")
USER = _management("User", "users", guarded=True)
AUTH_CONFIG = _management("AuthConfig", "authconfigs", guarded=True)
CLUSTER = _management("Cluster", "clusters", guarded=True)
REGISTRATION_TOKEN = _management("ClusterRegistrationToken", "clusterregistrationtokens", namespaced=True)
NODE = _management("Node", "nodes", namespaced=True)
PROJECT = _management("Project", "projects", namespaced=True, guarded=True)
GLOBAL_ROLE = _management("GlobalRole", "globalroles", guarded=True)
ROLE_TEMPLATE = _management("RoleTemplate", "roletemplates", guarded=True)
GLOBAL_BINDING = _management("GlobalRoleBinding", "globalrolebindings", guarded=True)
CLUSTER_BINDING = _management(
    "ClusterRoleTemplateBinding", "clusterroletemplatebindings", namespaced=True, guarded=True
)
PROJECT_BINDING = _management(
    "ProjectRoleTemplateBinding", "projectroletemplatebindings", namespaced=True, guarded=True
)
BINDINGS = (GLOBAL_BINDING, CLUSTER_BINDING, PROJECT_BINDING)
POD_SECURITY_TEMPLATE = _management(
    "PodSecurityAdmissionConfigurationTemplate", "podsecurityadmissionconfigurationtemplates", guarded=True
)
NODE_DRIVER = _management("NodeDriver", "nodedrivers", guarded=True)
CLUSTER_DRIVER = _management("KontainerDriver", "kontainerdrivers", open_status=True)
PROXY_CONFIG = _management("ClusterProxyConfig", "clusterproxyconfigs", namespaced=True, guarded=True)
OIDC_CLIENT = _management("OIDCClient", "oidcclients")
FLEET_WORKSPACE = _management("FleetWorkspace", "fleetworkspaces")

PROVISIONING_CLUSTER = Kind("provisioning.cattle.io", "v1", "Cluster", "clusters", namespaced=True, guarded=True)
ETCD_SNAPSHOT = Kind("rke.cattle.io", "v1", "ETCDSnapshot", "etcdsnapshots", namespaced=True)
CONTROL_PLANE = Kind("rke.cattle.io", "v1", "RKEControlPlane", "rkecontrolplanes", namespaced=True)
MACHINE = Kind("cluster.x-k8s.io", "v1beta2", "Machine", "machines", namespaced=True, other_versions=("v1beta1",))
MACHINE_BEFORE_2_14 = Kind("cluster.x-k8s.io", "v1beta1", "Machine", "machines", namespaced=True)
GIT_REPO = Kind("fleet.cattle.io", "v1alpha1", "GitRepo", "gitrepos", namespaced=True)
MACHINE_CONFIG_GROUP = "rke-machine-config.cattle.io"


def machine_config(driver: str) -> Kind:
    """Served while that node driver is active."""
    name, plural = f"{driver.capitalize()}Config", f"{driver}configs"
    return Kind(MACHINE_CONFIG_GROUP, "v1", name, plural, namespaced=True, guarded=True)


ACTIVE_DRIVERS = ("amazonec2", "azure", "digitalocean", "harvester", "linode", "vmwarevsphere")
OPTIONAL_KINDS = (PROXY_CONFIG, OIDC_CLIENT)
"""Served in the local cluster from some release on, or with a feature."""
LOCAL_ONLY_KINDS = (
    SETTING,
    FEATURE,
    TOKEN,
    USER,
    AUTH_CONFIG,
    CLUSTER,
    REGISTRATION_TOKEN,
    NODE,
    PROJECT,
    GLOBAL_ROLE,
    ROLE_TEMPLATE,
    *BINDINGS,
    POD_SECURITY_TEMPLATE,
    NODE_DRIVER,
    CLUSTER_DRIVER,
    FLEET_WORKSPACE,
    PROVISIONING_CLUSTER,
    ETCD_SNAPSHOT,
    CONTROL_PLANE,
    MACHINE,
    GIT_REPO,
    *map(machine_config, ACTIVE_DRIVERS),
)
