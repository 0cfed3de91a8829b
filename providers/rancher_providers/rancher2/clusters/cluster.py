"""Clusters: imported, of the user's own nodes, or of machine pools."""

import re
from collections.abc import Mapping
from typing import Any

import pulumi

from ...errors import InputError, listing
from ...lifecycle import ownership
from ...lifecycle.kind import Kind
from ...schema.fields import RESOURCE_NAME, UNKNOWN
from ...schema.formats import SECONDS, TEXT
from ...schema.trees import Json
from ...sdk import inputs
from ...sdk.fields import AnyMap, AnyMapList, Doc, Int, Str, StrMap, arg
from ..api.formats import DNS_LABEL, DNS_NAME, NORMAN_TEXT
from ..api.kube import is_in_cluster
from ..api.norman import NormanKind, NormanObject
from . import cluster_formats as formats
from .cluster_config import CHART_VALUES, GLOBAL_CONFIG, SELECTOR_CONFIG
from .provisioning import ProvisioningKind, is_spec
from .registration import BuiltInProject, Registration

_RKE = "spec.rkeConfig"


def _is_provisioned(stored: Json, _declared: Json) -> bool:
    return bool(stored.get("kubernetes_version"))


def _changes_distribution(stored: Json, declared: Json) -> bool:
    """Between imported, RKE2 and K3s. A version that is not known yet may be any of them."""
    old, new = stored.get("kubernetes_version"), declared.get("kubernetes_version")
    return not old or not new or new is UNKNOWN or ("+k3s" in old) != ("+k3s" in new)


def _changes_who_makes_nodes(stored: Json, declared: Json) -> bool:
    """Pools that are not known yet are still pools, since none at all is refused."""
    return ("machine_pools" in stored) != ("machine_pools" in declared)


def _etcd_pools(args: Json) -> set[str]:
    return {
        pool["name"] for pool in args.get("machine_pools", []) if "etcd" in pool["roles"] and pool.get("quantity", 1)
    }


class Cluster(NormanObject, token="rancher:Cluster"):
    """A cluster: imported; or with `kubernetes_version`, RKE2 or K3s on your own nodes or on `machine_pools`.

    Only one with pools is waited for on create, since the others need `registration_command` or `node_command` first.
    Its id is what `cluster_id` takes elsewhere. The outputs that others key on stay known in the preview of an edit.
    """

    irreplaceable = True

    name: Str = arg(
        DNS_LABEL,
        "The name. Only an imported cluster can be renamed.",
        default=RESOURCE_NAME,
        wire="name",
        replaces=_is_provisioned,
        delete_first=True,  # Its machine configs can serve only one cluster at a time.
    )
    description: Str = arg(NORMAN_TEXT, "Free text.", default=None, wire="description")
    kubernetes_version: Str = arg(
        formats.VERSION,
        "Such as `v1.33.4+rke2r1`. A new version is an upgrade in place; the distribution cannot change.",
        default=None,
        wire="spec.kubernetesVersion",
        replaces=_changes_distribution,
        delete_first=True,
    )
    cni: Str = arg(
        formats.CNI, "RKE2's network plugin; Rancher picks calico.", default=None, delete_first=True, sticky=True
    )
    machine_pools: AnyMapList = arg(
        formats.POOLS,
        "Machines for Rancher to make. A cluster cannot gain its first pool or lose its last.",
        default=None,
        wire=f"{_RKE}.machinePools",
        replaces=_changes_who_makes_nodes,
        delete_first=True,
    )
    cloud_credential_id: Str = arg(
        formats.CREDENTIAL_ID, "For the pools that name none.", default=None, wire="spec.cloudCredentialSecretName"
    )
    config: Doc = arg(
        GLOBAL_CONFIG, "Keys of `config.yaml`, for all nodes.", default=None, wire=f"{_RKE}.machineGlobalConfig"
    )
    selector_config: AnyMapList = arg(
        SELECTOR_CONFIG,
        "For some nodes only: each has `machineLabelSelector` and `config`.",
        default=None,
        wire=f"{_RKE}.machineSelectorConfig",
    )
    chart_values: Doc = arg(
        CHART_VALUES, "Values for the built-in charts, by chart name.", default=None, wire=f"{_RKE}.chartValues"
    )
    additional_manifest: Str = arg(
        TEXT, "YAML that the servers apply.", default=None, wire=f"{_RKE}.additionalManifest"
    )
    etcd: AnyMap = arg(formats.ETCD, "Snapshots, on the nodes and in S3.", default=None, wire=f"{_RKE}.etcd")
    registries: AnyMap = arg(
        formats.REGISTRIES, "Mirrors and private registries, by host.", default=None, wire=f"{_RKE}.registries"
    )
    upgrade_strategy: AnyMap = arg(
        formats.UPGRADE_STRATEGY, "How nodes are drained and upgraded.", default=None, wire=f"{_RKE}.upgradeStrategy"
    )
    data_directories: StrMap = arg(
        formats.DATA_DIRECTORIES,
        "Where nodes keep their data.",
        default=None,
        wire=f"{_RKE}.dataDirectories",
        delete_first=True,
    )
    pod_security_template: Str = arg(
        DNS_NAME,
        "The name of a pod security admission template.",
        default=None,
        wire="spec.defaultPodSecurityAdmissionConfigurationTemplateName",
    )
    authorized_endpoint: AnyMap = arg(
        formats.AUTHORIZED_ENDPOINT, "Access that bypasses Rancher.", default=None, wire="spec.localClusterAuthEndpoint"
    )
    agent_env: StrMap = arg(
        formats.ENVIRONMENT, "Variables for the agents, such as `HTTPS_PROXY`.", default=None, wire="spec.agentEnvVars"
    )
    timeout: Int = arg(SECONDS, "Seconds that one create, update or delete may take.", default=1800)

    @classmethod
    def inputs_from(cls, resource_name: str, given: Mapping[str, Any]) -> Json:
        pools = given.get("machine_pools")
        if inputs.is_deferred(pools) and not isinstance(pools, list | tuple):
            # Resolving to None would replace the cluster after a preview that said update.
            pools = inputs.as_output(pools).apply(lambda known: known or [], run_with_unknowns=True)
        return super().inputs_from(resource_name, {**given, "machine_pools": pools})

    @classmethod
    def validate(cls, args: Json) -> None:
        version, name = args.get("kubernetes_version"), args.get("name")
        if version is None:
            if misplaced := [each for each in args if is_spec(cls.arguments[each])]:
                raise InputError(f"`{misplaced[0]}` needs `kubernetes_version`; without it the cluster is imported.")
        elif isinstance(name, str) and re.fullmatch(r".|local|c-[a-z0-9]{5}", name):
            raise InputError("`name` must have two characters or more, and be neither `local` nor like `c-abcde`.")
        elif "cni" in args and version is not UNKNOWN and "+k3s" in version:
            raise InputError("`cni` is for RKE2; for K3s, set `flannel-backend` in `config`.")

    @classmethod
    def check_edit(cls, stored: Json, declared: Json) -> None:
        if (
            declared.get("machine_pools") is not UNKNOWN
            and (old := _etcd_pools(stored))
            and not old & _etcd_pools(declared)
        ):
            raise InputError(
                f"`machine_pools` would remove every etcd machine at once ({listing(sorted(old))}); "
                "add the new pool in one run, and remove the old one in the next."
            )

    def add_children(self, resource_name: str) -> None:
        child = pulumi.ResourceOptions(parent=self, protect=False)
        self._system = BuiltInProject(f"{resource_name}-system", cluster_id=self.id, role="system", opts=child)
        self._default = BuiltInProject(f"{resource_name}-default", cluster_id=self.id, role="default", opts=child)
        self._registration = Registration(resource_name, cluster_id=self.id, opts=child)

    @property
    def system_project_id(self) -> pulumi.Output[str]:
        """The id of its System project."""
        return self._system.id

    @property
    def default_project_id(self) -> pulumi.Output[str]:
        """The id of its Default project."""
        return self._default.id

    @property
    def registration_command(self) -> pulumi.Output[str]:
        """The `kubectl apply` that imports the cluster. Secret."""
        return self._registration.command

    @property
    def insecure_registration_command(self) -> pulumi.Output[str]:
        """The same for a Rancher whose CA `kubectl` does not trust. Secret."""
        return self._registration.insecure_command

    @property
    def manifest_url(self) -> pulumi.Output[str]:
        """The manifest that the command applies. Secret."""
        return self._registration.manifest_url

    @property
    def node_command(self) -> pulumi.Output[str]:
        """The shell command that joins a node, once you append `--etcd`, `--controlplane` or `--worker`. Secret."""
        return self._registration.node_command

    @property
    def insecure_node_command(self) -> pulumi.Output[str]:
        """The same for a Rancher whose CA the node's `curl` does not trust. Secret."""
        return self._registration.insecure_node_command


class _ImportedCluster(NormanKind, resource=Cluster):
    collection = "clusters"
    in_every_put = ("name",)

    @classmethod
    def variant(cls, args: Json) -> type[Kind]:
        return _ProvisionedCluster if args.get("kubernetes_version") else cls

    def delete(self, live: Json) -> None:
        ownership.refuse_while_needed(self.op, lambda args: is_in_cluster(args, live["id"]))
        super().delete(live)

    def pending(self, live: Json) -> str | None:
        return None


class _ProvisionedCluster(ProvisioningKind):
    resource = Cluster
