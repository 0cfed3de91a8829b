"""The etcd snapshots of an RKE2 or K3s cluster."""

import base64
import gzip
import json
import zlib
from typing import Any

from ...client.http import path
from ...client.sessions import Api
from ...lifecycle.values import LookupKind
from ...schema.formats import FLAG, SCALAR, TEXT, ListOf, Record, Whole
from ...schema.trees import Json, dig
from ...sdk.fields import Out, Str, arg, out
from ...sdk.resource import Lookup
from ..api.formats import CLUSTER_ID
from ..api.kube import existing_cluster
from ..api.provider import OnRancher, RancherKind
from .control_plane import objects_of_cluster


class Snapshot:
    def __init__(self, live: Json) -> None:
        self._file = live.get("snapshotFile") or {}
        self.name: str = live["metadata"]["name"]
        self.file_name: str = self._file.get("name") or ""
        self.created: str = self._file.get("createdAt") or ""
        self.is_on_demand = self.file_name.startswith("on-demand")
        self.problem: str = ""
        if self._file.get("status") == "failed":
            self.problem = self._file.get("message") or "it failed"
        elif dig(live, "status", "missing"):
            self.problem = "its file is missing"

    @property
    def cluster_spec(self) -> Json | None:
        """The cluster's spec when it was taken, unless that is not on record."""
        try:
            packed = json.loads(base64.b64decode(self._file["metadata"]))["provisioning-cluster-spec"]
            spec: Json = json.loads(gzip.decompress(base64.b64decode(packed)))
        except (KeyError, TypeError, ValueError, OSError, EOFError, zlib.error):
            return None
        return spec

    def summary(self) -> Json:
        return {
            "name": self.name,
            "created": self.created,
            "node": self._file.get("nodeName") or "",
            "in_s3": self._file.get("s3") is not None,
            "size": self._file.get("size") or 0,
            "kubernetes_version": dig(self.cluster_spec, "kubernetesVersion") or "",
        }


def snapshots_of(rancher: Api, workspace: str, cluster_name: str) -> list[Snapshot]:
    """Newest first."""
    found = map(Snapshot, objects_of_cluster(rancher, "rke.cattle.io.etcdsnapshots", workspace, cluster_name))
    return sorted(found, key=lambda each: (each.created, each.name), reverse=True)


_SUMMARY = Record(
    {"name": TEXT, "created": TEXT, "node": TEXT, "in_s3": FLAG, "size": Whole(), "kubernetes_version": TEXT}
)


class SnapshotLookup(OnRancher, Lookup, token="rancher:SnapshotLookup"):
    """Lists the etcd snapshots from which an RKE2 or K3s cluster can be restored. `pulumi refresh` lists them again."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster.", replaces=True)
    after: Str = arg(
        SCALAR, "A new text lists them again; pass the cluster's `.snapshot`.", default=None, replaces=True
    )
    snapshots: Out[list[dict[str, Any]]] = out(
        "Newest first, each with `name`, `created`, `node`, `in_s3`, `size` in bytes and `kubernetes_version`.",
        ListOf(_SUMMARY),
    )


class _SnapshotLookup(LookupKind, RancherKind, resource=SnapshotLookup):
    def obtain(self) -> Json:
        return existing_cluster(self.api, self.declared["cluster_id"])

    def get(self, id_: str) -> Json | None:
        return self.api.get(path("v3", "clusters", id_))

    def observe(self, live: Json) -> Json:
        workspace = live.get("fleetWorkspaceName")
        found = snapshots_of(self.api, workspace, live["name"]) if workspace else []
        return {"snapshots": [each.summary() for each in found if not each.problem]}
