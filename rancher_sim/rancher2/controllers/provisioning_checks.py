"""What the CRD and the webhook refuse in the spec of a provisioning cluster. Much else is accepted unseen."""

from __future__ import annotations

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.controllers.provisioning_spec import machine_pools
from rancher_sim.rancher2.controllers.snapshots import OPERATIONS
from rancher_sim.rancher2.errors import denied, invalid, webhook_crash
from rancher_sim.rancher2.objects import dig, name_of, namespace_of
from rancher_sim.rancher2.store import Store
from rancher_sim.web import Json


def check_spec(store: Store, cluster: Json, old: Json | None) -> None:
    config, old_config = cluster["spec"]["rkeConfig"], dig(old, "spec", "rkeConfig")
    if any(type(dig(config, each, "generation") or 0) is not int for each in OPERATIONS):
        raise webhook_crash(cluster)
    for index, pool in enumerate(machine_pools(cluster)):
        if problem := _autoscaling_problem(pool):
            kind = f"{cluster['kind']}.{kinds.PROVISIONING_CLUSTER.group}"
            raise invalid(kind, name_of(cluster), f"spec.rkeConfig.machinePools[{index}]: {problem}")
    template = cluster["spec"].get("defaultPodSecurityAdmissionConfigurationTemplateName")
    if template and not store.find(kinds.POD_SECURITY_TEMPLATE, template):
        raise denied(f'{kinds.POD_SECURITY_TEMPLATE.resource} "{template}" not found')
    credential = dig(config, "etcd", "s3", "cloudCredentialName")
    if credential and credential != dig(old_config, "etcd", "s3", "cloudCredentialName"):
        namespace, _, name = credential.rpartition(":")
        if not store.find(kinds.SECRET, name, namespace or namespace_of(cluster)):
            raise denied(f"etcd s3 cloud credential secret {namespace}/{name} is not found")
    restore = config.get("etcdSnapshotRestore") or {}
    if restore != dig(old_config, "etcdSnapshotRestore") and restore.get("restoreRKEConfig") not in (None, "", "none"):
        _check_snapshot(store, restore.get("name") or "", namespace_of(cluster))


def _autoscaling_problem(pool: Json) -> str | None:
    least, most = pool.get("autoscalingMinSize"), pool.get("autoscalingMaxSize")
    if least is None or most is None:
        is_half = least != most
        return "AutoscalingMinSize and AutoscalingMaxSize must both be set" if is_half else None
    if least > most:
        return "AutoscalingMinSize must be less than or equal to AutoscalingMaxSize"
    is_vital = pool.get("etcdRole") or pool.get("controlPlaneRole")
    return "AutoscalingMinSize must be greater than 0" if is_vital and not least else None


def _check_snapshot(store: Store, name: str, namespace: str) -> None:
    if (snapshot := store.find(kinds.ETCD_SNAPSHOT, name, namespace)) is None:
        raise denied(f"etcd restore references missing snapshot {name} in namespace {namespace}")
    if not dig(snapshot, "snapshotFile", "metadata"):
        raise denied(f"invalid ETCD snapshot metadata for {namespace}/{name}: metadata map is empty")
