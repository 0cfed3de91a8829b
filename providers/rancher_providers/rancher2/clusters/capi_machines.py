"""The Cluster API Machines by which Rancher knows a cluster's nodes: `v1beta1`, and from 2.14 `v1beta2`."""

from ...client.sessions import Api
from ...schema.trees import Json, dig
from ..api.kube import kube_path
from ..api.norman import condition
from .control_plane import objects_of_cluster

INSTANCE_LABEL = "rancher-components/instance"
"""A node gives it to the registration command. Rancher learns a node's address only once that has joined."""

SKIP_DRAIN = {
    "machine.cluster.x-k8s.io/exclude-node-draining": "true",
    "machine.cluster.x-k8s.io/exclude-wait-for-node-volume-detach": "true",
}

_DELETION_CONDITIONS = ("Deleting", "DrainingSucceeded", "VolumeDetachSucceeded", "PreTerminateDeleteHookSucceeded")


class CapiMachine:
    def __init__(self, live: Json) -> None:
        metadata, self._conditions = live["metadata"], dig(live, "status", "conditions")
        labels, node_name = metadata.get("labels") or {}, dig(live, "status", "nodeRef", "name")
        self.url = kube_path(live["apiVersion"], "machines", metadata["namespace"], metadata["name"])
        self.uid: str = metadata["uid"]
        self.name: str = node_name or metadata["name"]
        self.instance_id: str | None = labels.get(INSTANCE_LABEL)
        self.has_joined = bool(node_name)
        self.is_in_etcd = self.has_joined and "rke.cattle.io/etcd-role" in labels
        self.is_leaving = bool(metadata.get("deletionTimestamp"))
        self.skips_drain = SKIP_DRAIN.keys() <= (metadata.get("annotations") or {}).keys()
        health = condition(self._conditions, "NodeReady") or condition(self._conditions, "NodeHealthy")
        self.is_up = self.has_joined and health.get("status") == "True"
        self.kubelet_version: str | None = dig(live, "status", "nodeInfo", "kubeletVersion")
        plan = condition(self._conditions, "PlanApplied")
        self.failure = f"node {self.name}: {plan.get('message')}" if plan.get("status") == "False" else None
        self._addresses = {each["address"] for each in dig(live, "status", "addresses") or []}

    def runs_on(self, instance: Json) -> bool:
        """Only the nodes that an earlier release launched lack the label."""
        if self.instance_id:
            return bool(self.instance_id == instance["instance_id"])
        return instance["address"] in self._addresses

    @property
    def deletion_progress(self) -> str:
        messages = (condition(self._conditions, each).get("message") for each in _DELETION_CONDITIONS)
        return next(filter(None, messages), "in progress")


def machines_of(rancher: Api, workspace: str, cluster_name: str) -> list[CapiMachine]:
    return list(map(CapiMachine, objects_of_cluster(rancher, "cluster.x-k8s.io.machines", workspace, cluster_name)))


def is_connected(cluster: Json) -> bool:
    return condition(cluster.get("conditions"), "Connected").get("status") == "True"
