"""All the state of one simulated Rancher 2."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from rancher_sim.clock import Clock, Timing
from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.charts.library import Chart, ChartLibrary
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.forwarding import ApiServer
from rancher_sim.rancher2.objects import PROJECT_ID, annotations_of, dig, labels_of, name_of
from rancher_sim.rancher2.store import Store
from rancher_sim.web import Json

KUBERNETES_VERSION = "v1.33.4+rke2r1"
KUBERNETES_BUILD = {
    "major": "1",
    "minor": "33",
    "gitVersion": KUBERNETES_VERSION,
    "gitCommit": "simulated",
    "gitTreeState": "clean",
    "buildDate": "2025-08-13T00:00:00Z",
    "goVersion": "go1.24",
    "compiler": "gc",
    "platform": "linux/amd64",
}


@dataclass
class Downstream:
    """A cluster whose agent has connected at least once."""

    store: Store
    tunnel_up: bool = True
    api_server: ApiServer | None = None


@dataclass
class World:
    version: str
    timing: Timing
    clock: Clock
    ca_certs: str | None
    controllers: Mapping[kinds.Kind | str, type[Controller]]
    started: bool = False
    """Whether start-up is over, the last stage of which is the admission webhook."""
    auto_join: bool = False
    passwords: dict[str, str] = field(default_factory=dict, repr=False)
    node_roles: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By cluster id, the roles that its registered nodes cover."""
    obstacles: dict[tuple[str, str], str] = field(default_factory=dict)
    """By a cluster's id and a step of its planner, `hang` or `fail`. By its name and `cloud`, an error or none."""
    carried_out: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """By cluster id, what its planner has done."""
    failed_plans: set[tuple[str, str, str]] = field(default_factory=set)
    unlisted_releases: set[str] = field(default_factory=set)
    cloud: dict[str, Json] = field(default_factory=dict)
    """The clusters in EKS, AKS and GKE, by name."""
    directory: list[tuple[str, str, str]] = field(default_factory=list)
    """Who the external auth providers know of: provider, `user` or `group`, and name."""
    library: ChartLibrary = field(default_factory=ChartLibrary)
    indexes: dict[str, tuple[Chart, ...]] = field(default_factory=dict)
    """By the repository's uid, what it offered when last fetched."""
    logs: dict[str, list[str]] = field(default_factory=dict)
    """By the operation's uid, Helm's output."""

    def __post_init__(self) -> None:
        self.release = _parse_release(self.version)
        self.local = Store(self, "local", (*kinds.KUBERNETES_KINDS, *kinds.CATALOG_KINDS, *kinds.LOCAL_ONLY_KINDS))
        if self.since(2, 9):
            self.local.kinds[kinds.PROXY_CONFIG.resource] = kinds.PROXY_CONFIG
        self.clusters = {"local": Downstream(self.local)}

    @property
    def settle_time(self) -> float:
        """During start-up its stages set the pace."""
        return self.timing.settle if self.started else 0

    def since(self, *release: int) -> bool:
        return self.release >= release

    def setting(self, name: str) -> str:
        setting = self.local.find(kinds.SETTING, name) or {}
        return str(setting.get("value") or setting.get("default") or "")

    def feature(self, name: str) -> bool | None:
        """The effective value, or `None` if this release lacks the feature."""
        feature = self.local.find(kinds.FEATURE, name)
        choices = (
            dig(feature, "status", "lockedValue"),
            dig(feature, "spec", "value"),
            dig(feature, "status", "default"),
        )
        return next((bool(choice) for choice in choices if choice is not None), None)

    def store_of(self, cluster_id: str) -> Store | None:
        """The cluster's objects, if Rancher can reach them just now."""
        cluster = self.clusters.get(cluster_id)
        return cluster.store if cluster and cluster.tunnel_up else None

    def project(self, project_id: str) -> Json | None:
        cluster_id, _, name = project_id.partition(":")
        return self.local.find(kinds.PROJECT, name, cluster_id)

    def built_in_project(self, cluster_id: str, which: str) -> Json | None:
        """A cluster's `system` or `default` project."""
        projects = self.local.select(kinds.PROJECT, cluster_id)
        return next((each for each in projects if built_in_project_label(which) in labels_of(each)), None)

    def project_backed_by(self, namespace: str) -> Json | None:
        if "p-" not in namespace:
            return None
        return next((each for each in self.local.select(kinds.PROJECT) if backing_namespace(each) == namespace), None)

    def namespaces_of(self, project_id: str) -> list[Json]:
        store = self.store_of(project_id.partition(":")[0])
        namespaces = store.select(kinds.NAMESPACE) if store else []
        return [each for each in namespaces if annotations_of(each).get(PROJECT_ID) == project_id]


def built_in_project_label(which: str) -> str:
    return f"authz.management.cattle.io/{which}-project"


def backing_namespace(project: Json) -> str:
    """The namespace in the local cluster that holds a project's secrets and bindings."""
    return dig(project, "status", "backingNamespace") or name_of(project)


def _parse_release(version: str) -> tuple[int, ...]:
    if version == "dev":
        return (2, 99, 0)
    if not (found := re.match(r"v2\.(\d+)(?:\.(\d+))?", version)):
        raise ValueError(f"{version!r} is not a Rancher 2 version such as v2.15.0")
    return (2, int(found[1]), int(found[2] or 0))
