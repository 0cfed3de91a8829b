"""Where Rancher reports on an RKE2 or K3s cluster: its conditions, its `RKEControlPlane` and its Machines."""

from ...client.http import path
from ...client.sessions import Api
from ...schema.trees import Json, dig
from ..api.kube import ClusterApi, kube_path
from ..api.norman import condition


def unsettled(cluster: Json) -> str | None:
    """`status.ready` is no use here: it never turns false again."""
    if dig(cluster, "status", "observedGeneration") != cluster["metadata"]["generation"]:
        return "Rancher to take up the change"
    for type_ in ("Updated", "Ready"):
        if (state := condition(dig(cluster, "status", "conditions"), type_)).get("status") != "True":
            return f"the cluster to settle ({state.get('message') or f'not {type_} yet'})"
    return None


class ControlPlane:
    def __init__(self, rancher: Api, cluster: Json) -> None:
        self._rancher = rancher
        self._workspace, self._name = cluster["metadata"]["namespace"], cluster["metadata"]["name"]

    def status(self) -> Json:
        url = kube_path("rke.cattle.io/v1", "rkecontrolplanes", self._workspace, self._name)
        return dig(ClusterApi(self._rancher, "local").get(url), "status") or {}

    def machines(self) -> list[Json]:
        return objects_of_cluster(self._rancher, "cluster.x-k8s.io.machines", self._workspace, self._name)

    def machine_failure(self) -> str | None:
        """When a node fails a step, the control plane goes on saying that it waits, and only the Machine tells."""
        for machine in self.machines():
            applied = condition(dig(machine, "status", "conditions"), "PlanApplied")
            if applied.get("status") == "False":
                node = dig(machine, "status", "nodeRef", "name") or machine["metadata"]["name"]
                return f"node {node}: {applied.get('message')}"
        return None


def objects_of_cluster(rancher: Api, steve_type: str, workspace: str, cluster_name: str) -> list[Json]:
    """Through Steve, since a cluster's owner may read these only by name, and so cannot list them otherwise."""
    found = rancher.list(path("v1", steve_type, workspace))
    return [each for each in found if dig(each, "spec", "clusterName") == cluster_name]
