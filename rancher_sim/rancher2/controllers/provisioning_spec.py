"""What the webhook and the controllers add to, and drop from, the spec of a provisioning cluster."""

from __future__ import annotations

import hashlib
import json
from typing import Any

from rancher_sim.rancher2.objects import dig, merge_patch, name_of, section
from rancher_sim.web import Json

_API_SERVER_ARGUMENTS = "kube-apiserver-arg"
_ADMISSION_FLAG = "admission-control-config-file="
_FREE_FORM = (
    "machineGlobalConfig",
    "chartValues",
    "config",
    "labels",
    "matchLabels",
    "machineDeploymentLabels",
    "machineDeploymentAnnotations",
)
_POINTERS = ("enableNetworkPolicy",)
_SPEC_FIELDS = (
    *("cloudCredentialSecretName", "kubernetesVersion", "clusterAPIConfig", "rkeConfig", "localClusterAuthEndpoint"),
    *("agentEnvVars", "clusterAgentDeploymentCustomization", "fleetAgentDeploymentCustomization"),
    *("webhookDeploymentCustomization", "defaultPodSecurityAdmissionConfigurationTemplateName"),
    *("defaultClusterRoleForProjectMembers", "enableNetworkPolicy", "redeploySystemAgentGeneration"),
)
_ZEROED_DRAIN = {
    **dict.fromkeys(("enabled", "force", "deleteEmptyDirData", "disableEviction"), False),
    **dict.fromkeys(("gracePeriod", "timeout", "skipWaitForDeleteTimeoutSeconds"), 0),
}


def machine_pools(cluster: Json | None) -> list[Json]:
    return dig(cluster, "spec", "rkeConfig", "machinePools") or []


def driver_schema(pool: Json) -> str:
    """A pool's `dynamicSchemaSpec`."""
    field = {"type": "string", "create": True, "update": True, "description": dig(pool, "machineConfigRef", "kind")}
    return json.dumps({"resourceFields": dict.fromkeys(("region", "instanceType", "sshUser"), field)})


def drop_unknown_fields(cluster: Json) -> None:
    cluster["spec"] = {key: value for key, value in cluster["spec"].items() if key in _SPEC_FIELDS}


def restore_driver_schemas(cluster: Json, old: Json | None) -> None:
    known = {pool.get("name"): pool.get("dynamicSchemaSpec") for pool in machine_pools(old)}
    for pool in machine_pools(cluster):
        if schema := known.get(pool.get("name")):
            pool["dynamicSchemaSpec"] = pool.get("dynamicSchemaSpec") or schema


def apply_pod_security(cluster: Json) -> None:
    """Point the API server at the admission configuration if a template is named, and undo that if none is."""
    spec, secret_name = cluster["spec"], f"{name_of(cluster)}-admission-configuration-psact"
    config = spec["rkeConfig"]
    distribution = "k3s" if "k3s" in spec.get("kubernetesVersion", "") else "rke2"
    path = f"/etc/rancher/{distribution}/config/rancher-psact.yaml"
    given = dig(config, "machineGlobalConfig", _API_SERVER_ARGUMENTS) or []
    arguments = [each for each in ([given] if isinstance(given, str) else given) if each != _ADMISSION_FLAG + path]
    files = [each for each in config.pop("machineSelectorFiles", None) or [] if secret_name not in json.dumps(each)]
    if template := spec.get("defaultPodSecurityAdmissionConfigurationTemplateName"):
        arguments.append(_ADMISSION_FLAG + path)
        item = {"key": "admission-config-psact", "path": path, "hash": hashlib.sha256(template.encode()).hexdigest()}
        selector = {"matchLabels": {"rke.cattle.io/control-plane-role": "true"}}
        sources = [{"configMap": {"name": ""}, "secret": {"name": secret_name, "items": [item]}}]
        files.append({"machineLabelSelector": selector, "fileSources": sources})
    if arguments:
        section(config, "machineGlobalConfig")[_API_SERVER_ARGUMENTS] = arguments
    elif config.get("machineGlobalConfig"):
        config["machineGlobalConfig"].pop(_API_SERVER_ARGUMENTS, None)
    if files:
        config["machineSelectorFiles"] = files


def harvester_configs(cluster: Json) -> list[Json]:
    configs = [entry.get("config") or {} for entry in dig(cluster, "spec", "rkeConfig", "machineSelectorConfig") or []]
    return [config for config in configs if str(config.get("cloud-provider-name")).lower() == "harvester"]


def rewrite_through_go_types(cluster: Json) -> None:
    """A controller's write loses `false` and `""`, and spells out structs that were left out."""
    spec = cluster["spec"] = _without_zero_values(cluster.get("spec") or {})
    spec.setdefault("localClusterAuthEndpoint", {})
    if (config := spec.get("rkeConfig")) is None:
        return
    zeroed = {"controlPlaneDrainOptions": _ZEROED_DRAIN, "workerDrainOptions": _ZEROED_DRAIN}
    config["upgradeStrategy"] = merge_patch(zeroed, config.get("upgradeStrategy") or {})
    for key in ("dataDirectories", "machinePoolDefaults"):
        config.setdefault(key, {})
    for key in ("chartValues", "machineGlobalConfig"):
        config.setdefault(key, None)


def _without_zero_values(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_zero_values(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: item if key in (*_FREE_FORM, "upgradeStrategy", "fileSources") else _without_zero_values(item)
        for key, item in value.items()
        if (item is not False or key in _POINTERS) and item not in ("", None, [])
    }
