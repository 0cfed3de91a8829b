"""Where Rancher reports on an RKE2 or K3s cluster: its conditions, its `RKEControlPlane` and its other objects."""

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


def place_of(cluster: Json) -> tuple[str, str]:
    """Its workspace and its name."""
    return cluster["metadata"]["namespace"], cluster["metadata"]["name"]


def control_plane_status(rancher: Api, cluster: Json) -> Json:
    url = kube_path("rke.cattle.io/v1", "rkecontrolplanes", *place_of(cluster))
    return dig(ClusterApi(rancher, "local").get(url), "status") or {}


def objects_of_cluster(rancher: Api, steve_type: str, workspace: str, cluster_name: str) -> list[Json]:
    """Through Steve, since a cluster's owner may read these only by name, and so cannot list them otherwise."""
    found = rancher.list(path("v1", steve_type, workspace))
    return [each for each in found if dig(each, "spec", "clusterName") == cluster_name]
