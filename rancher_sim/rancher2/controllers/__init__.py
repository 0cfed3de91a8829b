"""Which controller looks after which kind, or which whole group. A kind not listed is merely stored."""

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.charts.repositories import ClusterRepos
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.controllers import backups
from rancher_sim.rancher2.controllers.clusters import Clusters
from rancher_sim.rancher2.controllers.configuration import (
    Features,
    FleetWorkspaces,
    PodSecurityTemplates,
    ProxyConfigs,
    Settings,
)
from rancher_sim.rancher2.controllers.drivers import ClusterDrivers, NodeDrivers
from rancher_sim.rancher2.controllers.fleet import GitRepos
from rancher_sim.rancher2.controllers.kubernetes import ConfigMaps, CustomResourceDefinitions, StorageClasses
from rancher_sim.rancher2.controllers.machines import MachineConfigs
from rancher_sim.rancher2.controllers.namespaces import Namespaces
from rancher_sim.rancher2.controllers.nodes import CustomNodes
from rancher_sim.rancher2.controllers.oidc_clients import OidcClients
from rancher_sim.rancher2.controllers.people import Bindings, GlobalRoles, RoleTemplates, Tokens, Users
from rancher_sim.rancher2.controllers.projects import Projects
from rancher_sim.rancher2.controllers.provisioning import ProvisioningClusters
from rancher_sim.rancher2.controllers.registration import RegistrationTokens
from rancher_sim.rancher2.controllers.secrets import Secrets

CONTROLLERS: dict[kinds.Kind | str, type[Controller]] = {
    kinds.NAMESPACE: Namespaces,
    kinds.SECRET: Secrets,
    kinds.CONFIG_MAP: ConfigMaps,
    kinds.STORAGE_CLASS: StorageClasses,
    kinds.CRD: CustomResourceDefinitions,
    kinds.CLUSTER_REPO: ClusterRepos,
    kinds.GIT_REPO: GitRepos,
    kinds.SETTING: Settings,
    kinds.POD_SECURITY_TEMPLATE: PodSecurityTemplates,
    kinds.NODE_DRIVER: NodeDrivers,
    kinds.CLUSTER_DRIVER: ClusterDrivers,
    kinds.PROXY_CONFIG: ProxyConfigs,
    kinds.FEATURE: Features,
    kinds.OIDC_CLIENT: OidcClients,
    kinds.FLEET_WORKSPACE: FleetWorkspaces,
    kinds.CLUSTER: Clusters,
    kinds.REGISTRATION_TOKEN: RegistrationTokens,
    kinds.PROVISIONING_CLUSTER: ProvisioningClusters,
    kinds.MACHINE: CustomNodes,
    kinds.MACHINE_BEFORE_2_14: CustomNodes,
    kinds.PROJECT: Projects,
    kinds.TOKEN: Tokens,
    kinds.USER: Users,
    kinds.GLOBAL_ROLE: GlobalRoles,
    kinds.ROLE_TEMPLATE: RoleTemplates,
    **dict.fromkeys(kinds.BINDINGS, Bindings),
    kinds.MACHINE_CONFIG_GROUP: MachineConfigs,
    **backups.CONTROLLERS,
}
