"""The machine configs that a cluster's pools name. Rancher makes the cluster their owner."""

import contextlib

from ...errors import InputError, NotFound
from ...schema.trees import Json, dig
from ..api.kube import ClusterApi
from .machine_config import is_driver_active, machine_config_url
from .pools import POOLS, ConfigId


def existing_config(local: ClusterApi, pool: Json) -> Json:
    if config := _get(local, ConfigId.parse(pool["machine_config_id"])):
        return config
    raise InputError(f"{_config_of(pool)} does not exist; if it was deleted, run `pulumi up --refresh`.")


def check_configs(local: ClusterApi, args: Json) -> None:
    """Rancher accepts a pool that can never start, and leaves us to wait for it."""
    for pool in args.get("machine_pools", []):
        for owner in existing_config(local, pool)["metadata"].get("ownerReferences") or []:
            if owner["kind"] == "Cluster" and owner["name"] != args["name"]:
                raise InputError(f'{_config_of(pool)} belongs to cluster "{owner["name"]}"; give each cluster its own.')


def disown_configs(local: ClusterApi, cluster: Json) -> None:
    for pool in POOLS.from_wire([each for each in pools_of(cluster) if each.get("machineConfigRef")]):
        id_ = ConfigId.parse(pool["machine_config_id"])._replace(workspace=cluster["metadata"]["namespace"])
        owners = dig(_get(local, id_), "metadata", "ownerReferences") or []
        others = [owner for owner in owners if owner["uid"] != cluster["metadata"]["uid"]]
        if others != owners:
            with contextlib.suppress(NotFound):
                local.merge(machine_config_url(id_), {"metadata": {"ownerReferences": others or None}})


def pools_of(cluster: Json) -> list[Json]:
    return dig(cluster, "spec", "rkeConfig", "machinePools") or []


def _get(local: ClusterApi, id_: ConfigId) -> Json | None:
    return local.get(machine_config_url(id_)) if is_driver_active(local, id_.driver) else None


def _config_of(pool: Json) -> str:
    return f'The machine config {pool["machine_config_id"]} of pool "{pool["name"]}"'
