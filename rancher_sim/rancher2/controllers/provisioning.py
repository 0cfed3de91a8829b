"""Provisioning clusters: imported, made of custom nodes, or made of machine pools."""

from __future__ import annotations

import re

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.controllers import provisioning_spec
from rancher_sim.rancher2.controllers.clusters import Clusters
from rancher_sim.rancher2.controllers.planner import Planner, Waiting
from rancher_sim.rancher2.controllers.provisioning_checks import check_spec
from rancher_sim.rancher2.controllers.provisioning_spec import machine_pools
from rancher_sim.rancher2.controllers.snapshots import restore_spec
from rancher_sim.rancher2.errors import denied
from rancher_sim.rancher2.objects import (
    CREATOR,
    annotate,
    annotations_of,
    clone,
    condition_status,
    dig,
    encode,
    label,
    labels_of,
    name_of,
    namespace_of,
    new_object,
    random_suffix,
    section,
)
from rancher_sim.rancher2.validation import is_dns_label
from rancher_sim.web import Json

NODE_ROLES = {"etcd": "etcdRole", "controlplane": "controlPlaneRole", "worker": "workerRole"}
_NO_NODES = "waiting for at least one control plane, etcd, and worker node to be registered"


class ProvisioningClusters(Controller):
    """After an edit the old conditions stand until it has been noticed; `status.ready` never turns false again."""

    finalizer = "wrangler.cattle.io/provisioning-cluster-remove"

    def admit_dry_run(self, obj: Json, user: str | None) -> None:
        self.require_creator(obj, user)

    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        spec = section(obj, "spec")
        if old:
            self._check_unchanged(obj, old)
        elif user:
            name = name_of(obj)
            if len(name) < 2 or not is_dns_label(name) or re.fullmatch(r"local|c-[a-z0-9]{5}", name):
                raise denied('the name must be 2 to 63 of [-a-z0-9], and neither "local" nor "c-xxxxx"', 422, "Invalid")
            annotate(obj, {CREATOR: user})
        if spec.get("rkeConfig") is None:
            return
        provisioning_spec.drop_unknown_fields(obj)
        check_spec(self.store, obj, old)
        provisioning_spec.restore_driver_schemas(obj, old)
        provisioning_spec.apply_pod_security(obj)

    def settle(self, obj: Json) -> None:
        before = clone(obj["spec"])
        provisioning_spec.rewrite_through_go_types(obj)
        for pool in machine_pools(obj):
            pool.setdefault("dynamicSchemaSpec", provisioning_spec.driver_schema(pool))
        self._move_harvester_configs(obj)
        annotate(obj, {"provisioning.cattle.io/management-cluster-display-name": name_of(obj)})
        status = section(obj, "status")
        if "clusterName" not in status:
            status.update(clusterName=f"c-m-{random_suffix(8)}", fleetWorkspaceName=namespace_of(obj))
            self._create_management_cluster(obj)
        asked = dig(obj, "spec", "rkeConfig", "etcdSnapshotRestore")
        if asked and asked != Planner(self.store, obj).status().get("etcdSnapshotRestore"):
            restore_spec(self.store, obj)
        if status["clusterName"] != name_of(obj):
            self._copy_to_management_cluster(obj)
        # The rewrite above is itself a new generation, once saved.
        generation = obj["metadata"]["generation"] + (obj["spec"] != before)
        if status.get("observedGeneration") != generation:
            status["observedGeneration"] = generation
            self.set_conditions(obj, "True", "Created")
            self.set_conditions(obj, "Unknown", "Updated", "Ready", message="configuring control plane")
        self.later(self.world.settle_time, obj, self._provision)

    def lingers(self, obj: Json) -> bool:
        return True

    def finalize(self, obj: Json) -> bool:
        self.store.discard(kinds.CLUSTER, [self._management_cluster(obj)])
        for kind in (kinds.CONTROL_PLANE, kinds.ETCD_SNAPSHOT, self.store.kinds[kinds.MACHINE.resource]):
            for each in self.store.select(kind, namespace_of(obj)):
                if dig(each, "spec", "clusterName") == name_of(obj):
                    with self.store.editing(kind, each) as draft:
                        draft["metadata"]["finalizers"] = []
                    self.store.discard(kind, [each])
        for kind in self._machine_config_kinds().values():
            configs = self.store.select(kind, namespace_of(obj))
            self.store.discard(kind, [config for config in configs if _owner_uid(config) == obj["metadata"]["uid"]])
        return True

    def _check_unchanged(self, obj: Json, old: Json) -> None:
        config, old_config = dig(obj, "spec", "rkeConfig"), dig(old, "spec", "rkeConfig")
        if (config is None) != (old_config is None):
            raise denied("rkeConfig cannot be added to or removed from an existing cluster")
        if (dig(config, "dataDirectories") or {}) != (dig(old_config, "dataDirectories") or {}):
            raise denied("data directories cannot be changed after cluster creation")
        if annotations_of(obj).get(CREATOR) not in (None, annotations_of(old).get(CREATOR)):
            raise denied("the creatorID annotation cannot be changed")

    def _move_harvester_configs(self, obj: Json) -> None:
        """Only once for a cluster, so text that is written later stays in its spec."""
        configs, moved = provisioning_spec.harvester_configs(obj), "HarvesterCloudProviderConfigMigrated"
        if not configs or condition_status(obj, moved) == "True":
            return
        for config in configs:
            if (text := config.get("cloud-provider-config")) and not text.startswith("secret://"):
                name = f"harvester-cloud-provider-config-{random_suffix()}"
                secret = new_object(name, "fleet-default", type="Opaque", data={"credential": encode(text)})
                annotate(secret, {"v2prov-secret-authorized-for-cluster": name_of(obj)})
                self.store.create(kinds.SECRET, secret)
                config["cloud-provider-config"] = f"secret://fleet-default:{name}"
        self.set_conditions(obj, "True", moved)

    def _provision(self, obj: Json) -> None:
        status, cluster = obj["status"], self._management_cluster(obj)
        if cluster is None or status["observedGeneration"] != obj["metadata"]["generation"]:
            return
        if problem := self._claim_machine_configs(obj):
            self.set_conditions(obj, "False", "Updated", "Ready", message=problem)
        elif waiting := self._plan(obj, cluster):
            self.set_conditions(obj, "Unknown", "Updated", "Ready", message=waiting.message)
            if not waiting.is_stuck:
                self.later(self.world.settle_time, obj, self._provision)
        elif condition_status(cluster, "Connected") == "True":
            status.update(ready=True, agentDeployed=True, clientSecretName=f"{name_of(obj)}-kubeconfig")
            self.set_conditions(obj, "True", "Provisioned", "Updated", "Ready", "Connected")
        elif status.get("ready"):
            self.set_conditions(obj, "False", "Ready", "Connected", message="Cluster agent is not connected")
        elif self._roles(obj) >= NODE_ROLES.keys():
            Clusters(self.store, kinds.CLUSTER).connect(name_of(cluster))
        else:
            self.set_conditions(obj, "Unknown", "Provisioned", "Updated", "Ready", message=_NO_NODES)
            with self.store.editing(kinds.CLUSTER, cluster) as draft:
                section(draft, "status")["nodeCount"] = len(self._roles(obj))

    def _plan(self, obj: Json, cluster: Json) -> Waiting | None:
        """Nothing is carried out on a cluster that has never been up."""
        if obj["spec"].get("rkeConfig") is None or "version" not in cluster["status"]:
            return None
        if waiting := Planner(self.store, obj).advance():
            return waiting
        with self.store.editing(kinds.CLUSTER, cluster) as draft:
            draft["status"]["version"]["gitVersion"] = obj["spec"].get("kubernetesVersion", "")
        return None

    def _roles(self, obj: Json) -> set[str]:
        pools = [pool for pool in machine_pools(obj) if pool.get("quantity", 1)]
        pooled = {role for role, flag in NODE_ROLES.items() if any(pool.get(flag) for pool in pools)}
        return pooled | self.world.node_roles[obj["status"]["clusterName"]]

    def _claim_machine_configs(self, obj: Json) -> str | None:
        """Each belongs to one cluster only, and is deleted with it. Returns what stands in the way, if anything."""
        owner = {
            "apiVersion": obj["apiVersion"],
            "kind": "Cluster",
            "name": name_of(obj),
            "uid": obj["metadata"]["uid"],
        }
        for pool in machine_pools(obj):
            kind_name, name = (dig(pool, "machineConfigRef", key) for key in ("kind", "name"))
            kind = self._machine_config_kinds().get(kind_name)
            config = self.store.find(kind, name, namespace_of(obj)) if kind else None
            if kind is None or config is None:
                return f'{kind_name} "{name}" not found'
            if _owner_uid(config) not in (None, owner["uid"]):
                return f'{kind_name} "{name}" is already owned by another cluster'
            with self.store.editing(kind, config) as draft:
                draft["metadata"]["ownerReferences"] = [owner]
        return None

    def _machine_config_kinds(self) -> dict[str, kinds.Kind]:
        return {kind.name: kind for kind in self.store.kinds.values() if kind.group == kinds.MACHINE_CONFIG_GROUP}

    def _management_cluster(self, obj: Json) -> Json | None:
        return self.store.find(kinds.CLUSTER, dig(obj, "status", "clusterName") or "")

    def _create_management_cluster(self, obj: Json) -> None:
        spec = {"displayName": name_of(obj), "fleetWorkspaceName": namespace_of(obj), "internal": False}
        self.store.create(kinds.CLUSTER, new_object(obj["status"]["clusterName"], spec=spec))

    def _copy_to_management_cluster(self, obj: Json) -> None:
        if cluster := self._management_cluster(obj):
            with self.store.editing(kinds.CLUSTER, cluster) as draft:
                label(draft, labels_of(obj))
                annotate(draft, annotations_of(obj))
                draft["spec"]["description"] = annotations_of(obj).get("field.cattle.io/description", "")
                draft["spec"]["enableNetworkPolicy"] = obj["spec"].get("enableNetworkPolicy", False)
                draft["spec"]["agentEnvVars"] = obj["spec"].get("agentEnvVars", [])
                if registry := self._registry(dig(obj, "spec", "rkeConfig") or {}):
                    draft["spec"]["clusterSecrets"] = {"privateRegistryURL": registry}
                else:
                    draft["spec"].pop("clusterSecrets", None)

    def _registry(self, rke: Json) -> str:
        for_all = [each for each in rke.get("machineSelectorConfig") or [] if each.get("machineLabelSelector") is None]
        configs = [rke.get("machineGlobalConfig"), *(each.get("config") for each in for_all)]
        given = (dig(config, "system-default-registry") for config in configs)
        return next((each for each in given if isinstance(each, str)), self.world.setting("system-default-registry"))


def _owner_uid(config: Json) -> str | None:
    owners = config["metadata"].get("ownerReferences")
    return owners[0].get("uid") if owners else None
