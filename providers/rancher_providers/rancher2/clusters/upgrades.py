"""Which versions an RKE2 or K3s cluster can go to. Rancher accepts any, and the nodes then fail."""

from ...client.http import path
from ...client.sessions import Api
from ...schema.trees import Json, dig
from ...schema.versions import check_step
from .capi_machines import machines_of
from .control_plane import place_of, unsettled


def check_upgrade(rancher: Api, cluster: Json, new: str, *, may_call_off: bool) -> None:
    """`may_call_off` is for our own unfinished upgrade, which can be taken back while no node has made it."""
    asked = cluster["spec"]["kubernetesVersion"]
    if new == asked:
        return
    is_midway = bool(unsettled(cluster))
    running = _running_versions(rancher, cluster) if is_midway else []
    for version in running if is_midway and may_call_off else [asked, *running]:
        check_step("kubernetes_version", version, new)


def _running_versions(rancher: Api, cluster: Json) -> list[str]:
    cluster_id = dig(cluster, "status", "clusterName")
    api_server = dig(rancher.get(path("v3", "clusters", cluster_id)), "version", "gitVersion") if cluster_id else None
    kubelets = [each.kubelet_version for each in machines_of(rancher, *place_of(cluster))]
    return sorted(filter(None, {api_server, *kubelets}))
