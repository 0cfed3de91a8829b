"""Reading a Rancher 2, in an order in which every reference points back."""

from collections import defaultdict
from collections.abc import Callable

from rancher_providers.rancher2.api.norman import condition, progress
from rancher_providers.schema.trees import Json

from ..program import Heading
from ..reader import Location, Reader
from ..survey import Skip, Survey
from . import charts, configuration, contents, extensions, fleet, machines, people, projects, secrets
from .base import LOCAL, namespace_of
from .clusters import Clusters

_SHARED: dict[str, list[type[Reader]]] = {
    "Settings and sign-in": [
        configuration.ServerSettings,
        configuration.Features,
        configuration.SignIn,
        extensions.OidcClients,
    ],
    "Users and roles": [people.Users, people.RoleTemplates, people.GlobalRoles, people.GlobalBindings],
    "Drivers": [extensions.NodeDrivers, extensions.ClusterDrivers],
    "What clusters share": [fleet.Workspaces, configuration.PodSecurityTemplates, machines.CloudCredentials],
}


def read(survey: Survey) -> None:
    for title, readers in _SHARED.items():
        survey.enter(Heading(title))
        for reader in readers:
            reader(survey).read()
    inventory = _Inventory(survey)
    machines.MachineConfigs(survey, LOCAL).read(inventory.machine_configs[""])
    for number, cluster in enumerate(inventory.clusters, 1):
        section = Heading(f"Cluster {cluster['name']}", ("clusters", cluster["name"]))
        survey.enter(section, f" ({number} of {len(inventory.clusters)})")
        inventory.read(cluster)


class _Inventory:
    """What Rancher lists for all clusters at once, sorted by cluster."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self.clusters = sorted(survey.listing("clusters"), key=lambda each: (each["id"] != "local", each["name"]))
        self._reader = Clusters(survey)
        self._projects = _grouped(projects.Projects(survey).listing(), lambda each: each["clusterId"])
        self._cluster_bindings, self._project_bindings = (
            _grouped(survey.listing(reader.collection), reader.cluster_of)
            for reader in (people.ClusterBindings, people.ProjectBindings)
        )
        self._proxy_configs = _grouped(extensions.local_objects(survey, extensions.ProxyConfigs), namespace_of)
        homes = self._reader.homes_of_machine_configs()
        self.machine_configs = _grouped(machines.all_configs(survey), lambda each: homes.get(machines.id_of(each), ""))
        self._ranchers = projects.RanchersNamespaces(survey)

    def read(self, cluster: Json) -> None:
        survey, site = self._survey, Location(cluster["id"], cluster["name"])
        machines.MachineConfigs(survey, LOCAL).read(self.machine_configs[site.id])
        self._reader.consider(cluster)
        extensions.ProxyConfigs(survey, site).read(self._proxy_configs[site.id])
        projects.Projects(survey, site).read(self._projects[site.id])
        people.ClusterBindings(survey, site).read(self._cluster_bindings[site.id])
        people.ProjectBindings(survey, site).read(self._project_bindings[site.id])
        namespaces = projects.Namespaces(survey, site, self._ranchers)
        catalogs = charts.Catalogs(survey, site)
        inside = [
            namespaces,
            secrets.ProjectSecrets(survey, site, self._projects[site.id]),
            secrets.Secrets(survey, site, namespaces, catalogs),
            contents.ConfigMaps(survey, site, namespaces),
            contents.StorageClasses(survey, site),
            catalogs,
            charts.Apps(survey, site, catalogs),
            *([fleet.ClusterGroups(survey, site), fleet.GitRepos(survey, site)] if site.id == LOCAL.id else []),
        ]
        if not survey.estate or any(survey.estate.has_any(each.resource, site.id) for each in inside):
            with survey.considering("what is inside", f"cluster {site.name}"):
                _require_connected(cluster)
                for reader in inside:
                    reader.read()


def _grouped(objects: list[Json], key: Callable[[Json], str]) -> dict[str, list[Json]]:
    groups = defaultdict(list)
    for each in objects:
        groups[key(each)].append(each)
    return groups


def _require_connected(cluster: Json) -> None:
    ready, connected = (condition(cluster.get("conditions"), each) for each in ("Ready", "Connected"))
    if ready.get("status") != "True" or connected.get("status") == "False":
        raise Skip(f"the cluster is not connected (its state is {progress(cluster)})")
