"""The etcd snapshots of an RKE2 or K3s cluster."""

from typing import Any

from ...client.sessions import Api
from ...lifecycle.values import LookupKind
from ...schema.trees import Json, dig
from ...sdk.fields import Out, Str, arg, out
from ...sdk.resource import Lookup
from ..api.formats import CLUSTER_ID
from ..api.kube import ClusterApi, existing_cluster, kube_path
from ..api.provider import OnRancher, RancherKind


def snapshots_of(rancher: Api, workspace: str, cluster_name: str) -> list[Json]:
    """Oldest first."""
    url = kube_path("rke.cattle.io/v1", "etcdsnapshots", workspace)
    found = ClusterApi(rancher, "local").list(url, {"labelSelector": f"rke.cattle.io/cluster-name={cluster_name}"})
    return sorted(found, key=lambda each: (dig(each, "snapshotFile", "createdAt") or "", each["metadata"]["name"]))


class SnapshotLookup(OnRancher, Lookup, token="rancher:SnapshotLookup"):
    """Lists the etcd snapshots of an RKE2 or K3s cluster. `pulumi refresh` reads them again."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster.", replaces=True)
    snapshots: Out[list[dict[str, Any]]] = out("Oldest first.")


class _SnapshotLookup(LookupKind, RancherKind, resource=SnapshotLookup):
    def obtain(self) -> Json:
        cluster = existing_cluster(self.api, self.declared["cluster_id"])
        return {
            "id": cluster["id"],
            "snapshots": snapshots_of(self.api, cluster["fleetWorkspaceName"], cluster["name"]),
        }
