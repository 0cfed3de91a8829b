"""etcd snapshots: the objects by which Rancher lists them, and the cluster's spec that each carries."""

from __future__ import annotations

import base64
import gzip
import json
from collections.abc import Callable

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.objects import (
    clone,
    decode,
    dig,
    encode,
    epoch,
    name_of,
    namespace_of,
    new_object,
    random_suffix,
)
from rancher_sim.rancher2.store import Store
from rancher_sim.web import Json

OPERATIONS = ("etcdSnapshotCreate", "etcdSnapshotRestore", "rotateCertificates", "rotateEncryptionKeys")

_SPEC_KEY = "provisioning-cluster-spec"
_RESTORED = (
    *("kubernetesVersion", "defaultPodSecurityAdmissionConfigurationTemplateName"),
    *("clusterAgentDeploymentCustomization", "fleetAgentDeploymentCustomization", "webhookDeploymentCustomization"),
)
_RESTORED_CONFIG = (
    *("machineGlobalConfig", "machineSelectorConfig", "chartValues", "registries"),
    *("upgradeStrategy", "additionalManifest", "networking"),
)


def take(store: Store, cluster: Json, upload_obstacle: str | None) -> Callable[[], None]:
    """Returns the step that lists it, which comes later. A copy goes to S3 if the cluster has a bucket."""
    spec, name, clock = clone(cluster["spec"]), name_of(cluster), store.world.clock
    spec["rkeConfig"] = {key: value for key, value in spec["rkeConfig"].items() if key not in OPERATIONS}
    packed = base64.b64encode(gzip.compress(json.dumps(spec).encode(), mtime=0)).decode()
    earlier = [dig(each, "snapshotFile", "createdAt") for each in store.select(kinds.ETCD_SNAPSHOT)]
    moment = int(max([clock.now(), *(epoch(each) + 1 for each in earlier if each)]))  # A real one takes over a second.
    file = {"name": f"on-demand-first-{moment}", "createdAt": clock.timestamp(moment), "size": 9437216}
    file |= {"nodeName": "first", "status": "successful", "metadata": encode(json.dumps({_SPEC_KEY: packed}))}
    copies = {"local": file | {"location": f"file:///var/lib/rancher/rke2/server/db/snapshots/{file['name']}"}}
    if bucket := dig(spec, "rkeConfig", "etcd", "s3", "bucket"):
        copies["s3"] = file | {"nodeName": "s3", "s3": {"bucket": bucket}, "location": f"s3://{bucket}/{file['name']}"}
        copies["s3"] |= {"status": "failed", "message": "Access Denied."} if upload_obstacle else {}

    def list_them() -> None:
        for storage, copy in copies.items():
            listed = f"{name}-{storage}-{file['name']}-{random_suffix(6)}"
            content = {"spec": {"clusterName": name}, "snapshotFile": copy, "status": {"missing": False}}
            labels = {"rke.cattle.io/cluster-name": name}
            store.ensure(kinds.ETCD_SNAPSHOT, new_object(listed, namespace_of(cluster), labels=labels, **content))

    return list_them


def restore_spec(store: Store, cluster: Json) -> None:
    """For as long as the planner has not taken up a restore, Rancher holds the spec to the snapshot's."""
    spec = cluster["spec"]
    asked = spec["rkeConfig"].get("etcdSnapshotRestore") or {}
    snapshot = store.find(kinds.ETCD_SNAPSHOT, asked.get("name", ""), namespace_of(cluster))
    if snapshot is None or (mode := asked.get("restoreRKEConfig")) not in ("kubernetesVersion", "all"):
        return
    packed = json.loads(decode(snapshot["snapshotFile"]["metadata"]))[_SPEC_KEY]
    recorded = json.loads(gzip.decompress(base64.b64decode(packed)))
    _copy(spec, recorded, _RESTORED if mode == "all" else ("kubernetesVersion",))
    _copy(spec["rkeConfig"], recorded["rkeConfig"], _RESTORED_CONFIG if mode == "all" else ())


def _copy(target: Json, source: Json, keys: tuple[str, ...]) -> None:
    for key in keys:
        target.pop(key, None)
        target |= {key: source[key]} if key in source else {}
