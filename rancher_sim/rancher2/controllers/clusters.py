"""Management clusters, and the coming and going of their agents."""

from __future__ import annotations

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.controllers.clouds import provider_of
from rancher_sim.rancher2.controllers.hosted import Operator
from rancher_sim.rancher2.controllers.projects import make_creator_owner, system_namespace
from rancher_sim.rancher2.objects import (
    CREATOR,
    annotate,
    annotations_of,
    condition_status,
    dig,
    is_removing,
    label,
    mark_lifecycle,
    name_of,
    new_object,
    random_suffix,
    section,
)
from rancher_sim.rancher2.store import Store
from rancher_sim.rancher2.world import KUBERNETES_BUILD, KUBERNETES_VERSION, Downstream, World, built_in_project_label
from rancher_sim.web import Json

DEFAULT_TOKEN = "default-token"
CLUSTER_NAMESPACES = ("default", "kube-system", "kube-public", "kube-node-lease", "cattle-system")
_NODE_SIZE = {"cpu": "4", "memory": "16Gi", "pods": "110"}
_BUILT_IN_REPOS = ("rancher-charts", "rancher-partner-charts", "rancher-rke2-charts")


class Clusters(Controller):
    finalizer = "controller.cattle.io/cluster-scoped-gc"

    def react(self, obj: Json) -> None:
        """With only this condition a new cluster reads as `active` for a moment, before it turns `pending`."""
        self.set_conditions(obj, "True", "CreatorMadeOwner")

    def settle(self, obj: Json) -> None:
        if operator := self.operator(obj):
            self.later(self.world.settle_time, obj, operator.reconcile)
        if condition_status(obj, "SystemProjectCreated"):
            return
        cluster_id, spec = name_of(obj), obj["spec"]
        self.store.ensure(kinds.NAMESPACE, system_namespace(cluster_id))
        self.set_conditions(obj, "True", "BackingNamespaceCreated")
        for which in ("default", "system"):
            self._create_project(obj, which)
        make_creator_owner(self, obj, "cluster", cluster_id, clusterName=cluster_id)
        self.set_conditions(obj, "True", "DefaultProjectCreated", "SystemProjectCreated", "InitialRolesPopulated")
        mark_lifecycle(obj, "mgmt-cluster-rbac-remove", "cluster-scoped-gc", "cluster-provisioner-controller")
        spec["fleetWorkspaceName"] = spec.get("fleetWorkspaceName") or "fleet-default"
        ensure_default_token(self.store, cluster_id)
        if provisioning_cluster_of(self.world, cluster_id) is None:
            mirror = new_object(cluster_id, spec["fleetWorkspaceName"], spec={}, status={"clusterName": cluster_id})
            self.store.ensure(kinds.PROVISIONING_CLUSTER, mirror)
        if provider := provider_of(obj):
            message = f"Waiting on {provider.name} crd to be initialized"
            self.set_conditions(obj, "Unknown", "Provisioned", message=message)
            return
        if cluster_id not in self.world.clusters:
            self.set_conditions(obj, "Unknown", "Pending", "Provisioned")
            self.set_conditions(obj, "Unknown", "Waiting", message="Waiting for API to be available")
        if self.world.auto_join or cluster_id == "local":
            self.world.clock.after(self.world.settle_time, lambda: self.connect(cluster_id))

    def operator(self, obj: Json) -> Operator | None:
        provider = provider_of(obj)
        return Operator(self.store, provider, self.connect) if provider else None

    def lingers(self, obj: Json) -> bool:
        return True

    def finalize(self, obj: Json) -> bool:
        """The cluster is gone before its projects are."""
        self.world.clusters.pop(name_of(obj), None)
        if operator := self.operator(obj):
            operator.remove(obj)
        self.store.discard(kinds.PROVISIONING_CLUSTER, [provisioning_cluster_of(self.world, name_of(obj))])
        self.store.discard(kinds.NAMESPACE, [self.store.find(kinds.NAMESPACE, name_of(obj))])
        return True

    def connect(self, cluster_id: str) -> None:
        """The tunnel opens at once; the cluster turns `active`, and serves charts, when it has settled."""
        cluster = self.store.find(kinds.CLUSTER, cluster_id)
        if cluster is None or is_removing(cluster):
            return
        if cluster_id not in self.world.clusters:
            store = Store(self.world, cluster_id, kinds.KUBERNETES_KINDS)
            self.world.clusters[cluster_id] = Downstream(store)
            for name in CLUSTER_NAMESPACES:
                store.create(kinds.NAMESPACE, new_object(name))
            self.store.apply(self.kind, cluster, self._register)
        self.world.clusters[cluster_id].tunnel_up = True
        self.later(self.world.settle_time, cluster, self._activate)

    def disconnect(self, cluster_id: str) -> None:
        self.world.clusters[cluster_id].tunnel_up = False
        with self.store.editing(self.kind, new_object(cluster_id)) as cluster:
            self.set_conditions(cluster, "False", "Connected")
            self.set_conditions(cluster, "False", "Ready", message="Cluster agent is not connected")
        self._tell_provisioning(cluster_id)

    def _register(self, cluster: Json) -> None:
        self.set_conditions(cluster, "True", "Pending", "Provisioned")
        self.set_conditions(cluster, "Unknown", "Waiting", message="Waiting for API to be available")

    def _activate(self, cluster: Json) -> None:
        cluster_id = name_of(cluster)
        if (store := self.world.store_of(cluster_id)) is None:
            return
        self.set_conditions(cluster, "True", "Waiting", "Ready", "Connected")
        hosted, status = provider_of(cluster), section(cluster, "status")
        label(cluster, {"provider.cattle.io": hosted.name if hosted else "rke2"})
        status.update(provider=hosted.name if hosted else "rke2", nodeCount=1, apiEndpoint="https://10.43.0.1:443")
        status.update(agentImage=f"rancher/rancher-agent:{self.world.version}")
        status.update(version=status.get("version") or dict(KUBERNETES_BUILD))
        status.update(capacity=_NODE_SIZE, allocatable=_NODE_SIZE)
        if hosted:
            self.store.resettle(self.kind, cluster)
        else:
            self.set_conditions(cluster, "True", "Updated")
            status["driver"] = "imported" if cluster_id.startswith("c-m-") else "rke2"
        if status["driver"] == "rke2":
            strategy = {"serverConcurrency": 1, "workerConcurrency": 1}
            config = {"kubernetesVersion": KUBERNETES_VERSION, "rke2upgradeStrategy": strategy}
            cluster["spec"].setdefault("rke2Config", config)
            annotate(cluster, {"rancher.io/imported-cluster-version-management": "system-default"})
        for namespace in store.select(kinds.NAMESPACE):
            store.resettle(kinds.NAMESPACE, namespace)
        if kinds.CLUSTER_REPO.resource not in store.kinds:
            store.kinds |= {kind.resource: kind for kind in kinds.CATALOG_KINDS}
            add_built_in_repos(store)
        self._tell_provisioning(cluster_id)

    def _tell_provisioning(self, cluster_id: str) -> None:
        if provisioning := provisioning_cluster_of(self.world, cluster_id):
            self.store.resettle(kinds.PROVISIONING_CLUSTER, provisioning)

    def _create_project(self, cluster: Json, which: str) -> None:
        spec = {
            "displayName": which.capitalize(),
            "description": f"{which.capitalize()} project created for the cluster",
            "clusterName": name_of(cluster),
        }
        labels = {built_in_project_label(which): "true", "cattle.io/creator": "norman"}
        project = new_object(f"p-{random_suffix()}", name_of(cluster), labels=labels, spec=spec)
        if creator := annotations_of(cluster).get(CREATOR):
            annotate(project, {CREATOR: creator})
        self.store.ensure(kinds.PROJECT, project)


def provisioning_cluster_of(world: World, cluster_id: str) -> Json | None:
    clusters = world.local.select(kinds.PROVISIONING_CLUSTER)
    return next((each for each in clusters if dig(each, "status", "clusterName") == cluster_id), None)


def ensure_default_token(local: Store, cluster_id: str) -> None:
    local.ensure(kinds.REGISTRATION_TOKEN, new_object(DEFAULT_TOKEN, cluster_id, spec={"clusterName": cluster_id}))


def add_built_in_repos(store: Store) -> None:
    for name in _BUILT_IN_REPOS:
        spec = {"gitRepo": f"https://git.rancher.test/{name}", "gitBranch": "main"}
        store.ensure(kinds.CLUSTER_REPO, new_object(name, spec=spec))
