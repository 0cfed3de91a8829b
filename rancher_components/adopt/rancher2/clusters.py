"""Reading clusters: imported, hosted, of a team's own nodes, or of machine pools."""

from dataclasses import replace
from typing import Any

import rancher_components as rancher
from rancher_providers.lifecycle.object_kind import ObjectKind
from rancher_providers.rancher2.clusters.cluster_config import API_SERVER_ARGUMENTS, GLOBAL_CONFIG, SELECTOR_ENTRY
from rancher_providers.rancher2.clusters.drains import DRAINS
from rancher_providers.rancher2.clusters.hosted.clouds import CLOUDS, cloud_of
from rancher_providers.rancher2.clusters.hosted.settings import Cloud
from rancher_providers.rancher2.clusters.pool_configs import pools_of
from rancher_providers.rancher2.clusters.pools import POOLS, ConfigId
from rancher_providers.rancher2.clusters.provisioning import ProvisioningKind
from rancher_providers.rancher2.clusters.triggers import TRIGGERS
from rancher_providers.rancher2.clusters.workspaces import DEFAULT_WORKSPACE
from rancher_providers.schema.trees import Json, dig, patched

from ..arguments import Spelling, pruned, without_zeros
from ..program import Declaration
from ..reader import Candidate
from ..survey import RANCHERS_OWN, Skip, Survey
from .base import LOCAL, NormanReader, kube_objects
from .projects import built_in_role

_OF_A_DRIVER = ("EngineConfig", "ServiceConfig")
"""How the key of its settings ends, in a cluster that RKE1 or a cluster driver made."""
_VERSION_MANAGEMENT = ("rancher.io/imported-cluster-version-management", "system-default")
"""The annotation that Rancher gives every imported cluster."""
_CHOSEN_IN_V3 = (
    *("enableNetworkPolicy", "defaultClusterRoleForProjectMembers", "importedConfig", "localClusterAuthEndpoint"),
    *("defaultPodSecurityAdmissionConfigurationTemplateName", "desiredAgentImage", "desiredAuthImage"),
    "windowsPreferedCluster",
)
"""`/v3` shows a cluster's spec mixed with its status, and with what Rancher fills in."""


class Clusters(NormanReader):
    resource, noun, collection, lookup = rancher.Cluster, "cluster", "clusters", rancher.ClusterLookup
    protects = True

    def __init__(self, survey: Survey) -> None:
        super().__init__(survey)
        made = kube_objects(survey, LOCAL, ProvisioningKind.api_version, ProvisioningKind.plural)
        self._provisioning = {dig(each, "status", "clusterName"): each for each in made}
        self._set_up = {each["clusterId"] for each in survey.listing("projects") if built_in_role(each) == "system"}
        self.note_namesakes(self.listing())

    def homes_of_machine_configs(self) -> dict[str, str]:
        """By a config's id, that of the cluster whose pools use it."""
        return {pool["machine_config_id"]: id_ for id_, each in self._provisioning.items() for pool in _pools(each)}

    def lookup_arguments(self, live: Json) -> Json | None:
        return self.identity(live) if live["id"] != LOCAL.id and live["id"] in self._set_up else None

    def why_not(self, live: Json) -> str:
        return RANCHERS_OWN if live["id"] == LOCAL.id else ""

    def take(self, candidate: Candidate) -> Declaration:
        live, made = candidate.live, self._provisioning.get(candidate.live["id"])
        if any(live[key] for key in live if key.endswith(_OF_A_DRIVER)):
            raise Skip("RKE1 or a cluster driver made it, and `Cluster` takes neither")
        if live["id"].startswith("c-m-") and not made:
            raise Skip("this key may not read its provisioning object")
        if made and dig(made, "spec", "rkeConfig") is not None:
            pools = {"machine_pools": pools} if (pools := _pools(made)) else {}
            place = {"name": made["metadata"]["name"], "fleet_workspace": made["metadata"]["namespace"]}
            form = place | {"kubernetes_version": made["spec"].get("kubernetesVersion") or "unknown"} | pools
            return self.declare(self.resource, replace(candidate, kept_as=made), form)
        hosted = {cloud.argument: {"imported": True} for cloud in CLOUDS if live.get(cloud.field)}
        return self.declare(self.resource, candidate, self.identity(live) | hosted)

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        args = super().arguments(kind, candidate)
        if candidate.kept_as:
            args |= _provisioned(args, kind.declared)
        else:
            args["spec"] = _without_types({key: candidate.live.get(key) for key in _CHOSEN_IN_V3})
        if cloud := cloud_of(kind.declared):
            args[cloud.argument] = _hosted(cloud, kind.seen(candidate.live)[cloud.argument], args["name"])
            if unversioned := _unversioned_groups(cloud, args[cloud.argument]):
                candidate.options["ignore_changes"] = unversioned
                candidate.notes.append("To have every node follow an upgrade, take `ignore_changes` out.")
        args["annotations"] = dict(each for each in args.get("annotations", {}).items() if each != _VERSION_MANAGEMENT)
        args["spec"] = without_zeros(args.get("spec", {}))
        if args.get("fleet_workspace") in (DEFAULT_WORKSPACE, "fleet-local"):
            args["fleet_workspace"] = None
        return {name: value or None for name, value in args.items()}

    def spelt(self, spelling: Spelling, name: str, value: Any) -> Any:
        if name == "chart_values":
            return spelling.document(name, value)
        return super().spelt(spelling, name, value)


def _pools(made: Json) -> list[Json]:
    pools = POOLS.from_wire([each for each in pools_of(made) if each.get("machineConfigRef")])
    for pool in pools:
        config = ConfigId.parse(pool["machine_config_id"])._replace(workspace=made["metadata"]["namespace"])
        pool["machine_config_id"] = str(config)
        if "autoscale" in pool:
            pool.pop("quantity", None)
    return list(pruned(POOLS, pools))


def _provisioned(args: Json, declared: Json) -> Json:
    """Without what another argument says, and without the operations that were run in the past."""
    config = {key: value for key, value in args.get("config", {}).items() if key != "cni" and value is not None}
    if isinstance(flags := config.get(API_SERVER_ARGUMENTS), list):
        own = [flag for flag in flags if not GLOBAL_CONFIG.member(API_SERVER_ARGUMENTS).is_foreign(flag)]
        config = patched(config, {API_SERVER_ARGUMENTS: own or None})
    strategy = dict(args.get("upgrade_strategy", {}))
    for name in strategy.keys() & DRAINS:
        # A drain that leaves these out would be given other values than the zeros that it has.
        zeros = {"delete_empty_dir_data": False, "grace_period": 0, "ignore_daemon_sets": False, "timeout": 0}
        strategy[name] = strategy[name] | zeros | strategy[name] if strategy[name].get("enabled") else None
    return {
        "machine_pools": declared.get("machine_pools"),
        "cni": args.get("cni") if "rke2" in declared["kubernetes_version"] else None,
        "config": config,
        "selector_config": [_selector_entry(each) for each in args.get("selector_config", [])],
        "upgrade_strategy": patched({}, strategy),
        "spec": patched(args.get("spec", {}), {"rkeConfig": dict.fromkeys(each.field for each in TRIGGERS)}),
    }


def _selector_entry(stored: Json) -> Json:
    """It is stored in Rancher's spelling, which type checkers do not know."""
    entry = SELECTOR_ENTRY.from_wire(without_zeros(stored))
    return entry | ({"config": stored["config"]} if stored.get("config") else {})


def _hosted(cloud: Cloud, observed: Json, name: str) -> Json:
    settings: Json = pruned(cloud, observed)
    if settings.get(cloud.name_key) == name:
        del settings[cloud.name_key]
    for group in settings.get(cloud.groups_key, []):
        if group.get("enable_auto_scaling"):
            group.pop("count", None)  # It is the autoscaler's.
    return settings | ({"public_access": False} if observed.get("public_access") is False else {})  # On if left out.


def _unversioned_groups(cloud: Cloud, settings: Json) -> list[str]:
    """The path of each group's version that Rancher has none for, and that would be given the cluster's."""
    groups = enumerate([] if settings.get("imported") else settings.get(cloud.groups_key, []))
    indexes = [index for index, group in groups if cloud.follows(group) and cloud.group_version not in group]
    return [f"{cloud.argument}.{cloud.groups_key}[{index}].{cloud.group_version}" for index in indexes]


def _without_types(shown: Json) -> Json:
    """Norman labels every struct with its schema."""
    return {
        key: _without_types(item) if isinstance(item, dict) else item for key, item in shown.items() if key != "type"
    }
