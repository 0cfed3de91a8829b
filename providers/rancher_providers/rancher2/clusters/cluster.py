"""Clusters: imported, hosted, of the user's own nodes, or of machine pools."""

import functools
import re
from collections.abc import Mapping
from typing import Any

import pulumi

from ...client.http import path
from ...errors import InputError
from ...lifecycle.kind import Kind
from ...lifecycle.operation import Operation
from ...schema.fields import RESOURCE_NAME, UNKNOWN
from ...schema.formats import SECONDS, TEXT
from ...schema.paths import parse_path
from ...schema.trees import Json
from ...sdk import inputs
from ...sdk.fields import (
    Arg,
    Doc,
    Int,
    Nested,
    NestedList,
    Str,
    StrMap,
    arg,
)
from ..api import cloud_config
from ..api.formats import DNS_LABEL, DNS_NAME, NORMAN_TEXT
from ..api.norman import NormanObject
from ..api.provider import RancherKind
from . import cluster_formats as formats
from . import management, provisioning
from .agents import AGENT, ENVIRONMENT, AgentDeployment
from .cluster_config import CHART_VALUES, GLOBAL_CONFIG, SELECTOR_CONFIG, SelectorConfig
from .hosted import clouds
from .hosted.aks import AksConfig
from .hosted.eks import EksConfig
from .hosted.gke_config import GkeConfig
from .hosted.kind import HostedKind
from .hosted.settings import Cloud
from .hosted.writing import in_force
from .pools import POOLS, MachinePool, check_etcd_stays, check_pools
from .registration import DELETED, AgentManifest, BuiltInProject, Registration
from .restoring import RESTORE, SnapshotRestore
from .spec import SPEC, refuse_covered
from .triggers import OCCASION
from .workspaces import WORKSPACE_NAME, changes_workspace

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


def _moves_provisioned(stored: Json, declared: Json) -> bool:
    return _is_provisioned(stored, declared) and changes_workspace(stored, declared)


def _hosted(cloud: Cloud, doc: str) -> Any:
    return arg(cloud, doc, default=None, replaces=clouds.needs_rebuild, delete_first=True)


def _with_selector_config(entries: list[Json]) -> Json:
    return {"spec": {"rkeConfig": {"machineSelectorConfig": entries}}}


class Cluster(NormanObject, token="rancher:Cluster"):
    """A cluster: imported; hosted; or with `kubernetes_version`, RKE2 or K3s on your own nodes or on `machine_pools`.

    A create waits for one that is hosted or has pools; the others need `registration_command` or `node_command` first.
    Its id is what `cluster_id` takes elsewhere. The outputs that others key on stay known in the preview of an edit.
    """

    irreplaceable = True

    name: Str = arg(
        DNS_LABEL,
        "The name. An RKE2 or K3s cluster cannot be renamed.",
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
    machine_pools: NestedList[MachinePool] = arg(
        POOLS,
        "Machines for Rancher to make. A cluster cannot gain its first pool or lose its last.",
        default=None,
        wire=f"{_RKE}.machinePools",
        replaces=_changes_who_makes_nodes,
        delete_first=True,
    )
    cloud_credential_id: Str = arg(
        formats.CREDENTIAL_ID,
        "For a hosted cluster, and for the pools that name none.",
        default=None,
        wire="spec.cloudCredentialSecretName",
    )
    eks: Nested[EksConfig] = _hosted(clouds.EKS, "An Amazon EKS cluster to make, or with `imported` to register.")
    aks: Nested[AksConfig] = _hosted(clouds.AKS, "The same for Azure AKS.")
    gke: Nested[GkeConfig] = _hosted(clouds.GKE, "The same for Google GKE.")
    fleet_workspace: Str = arg(
        WORKSPACE_NAME,
        "`fleet-default` if left out. An RKE2 or K3s cluster cannot move.",
        default=None,
        replaces=_moves_provisioned,
        delete_first=True,
    )
    config: Doc = arg(
        GLOBAL_CONFIG, "Keys of `config.yaml`, for all nodes.", default=None, wire=f"{_RKE}.machineGlobalConfig"
    )
    selector_config: NestedList[SelectorConfig] = arg(
        SELECTOR_CONFIG,
        "Keys of `config.yaml`, for some nodes only.",
        default=None,
        wire=f"{_RKE}.machineSelectorConfig",
    )
    chart_values: Doc = arg(
        CHART_VALUES, "Values for the built-in charts, by chart name.", default=None, wire=f"{_RKE}.chartValues"
    )
    additional_manifest: Str = arg(
        TEXT, "YAML that the servers apply.", default=None, wire=f"{_RKE}.additionalManifest"
    )
    etcd: Nested[formats.Etcd] = arg(
        formats.ETCD, "Snapshots, on the nodes and in S3.", default=None, wire=f"{_RKE}.etcd"
    )
    registries: Nested[formats.ClusterRegistries] = arg(
        formats.REGISTRIES, "Mirrors and private registries, by host.", default=None, wire=f"{_RKE}.registries"
    )
    upgrade_strategy: Nested[formats.UpgradeStrategy] = arg(
        formats.UPGRADE_STRATEGY, "How nodes are drained and upgraded.", default=None, wire=f"{_RKE}.upgradeStrategy"
    )
    data_directories: Arg[formats.DataDirectories, dict[str, str]] = arg(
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
    authorized_endpoint: Nested[formats.AuthorizedEndpoint] = arg(
        formats.AUTHORIZED_ENDPOINT, "Access that bypasses Rancher.", default=None, wire="spec.localClusterAuthEndpoint"
    )
    agent_env: StrMap = arg(
        ENVIRONMENT, "Variables for the agents, such as `HTTPS_PROXY`.", default=None, wire="spec.agentEnvVars"
    )
    cluster_agent: Nested[AgentDeployment] = arg(
        AGENT, "How Rancher's agent is scheduled.", default=None, wire="spec.clusterAgentDeploymentCustomization"
    )
    fleet_agent: Nested[AgentDeployment] = arg(
        AGENT, "The same for Fleet's agent.", default=None, wire="spec.fleetAgentDeploymentCustomization"
    )
    spec: Doc = arg(SPEC, "Any field of Rancher's spec that has no argument, spelt as in its YAML.", default=None)
    snapshot: Str = arg(
        OCCASION, "Each new text takes an etcd snapshot, ahead of the rest of the same edit.", default=None, fires=True
    )
    restore: Nested[SnapshotRestore] = arg(
        RESTORE,
        "Each new value restores a snapshot.",
        default=None,
        fires=True,
    )
    certificate_rotation: Str = arg(OCCASION, "Each new text rotates the certificates.", default=None, fires=True)
    encryption_key_rotation: Str = arg(
        OCCASION, "Each new text rotates the key that encrypts secrets.", default=None, fires=True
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
    def inputs_under(cls, opts: pulumi.ResourceOptions, props: Json) -> Json:
        ignored = [parse_path(each) for each in opts.ignore_changes or []]
        for cloud in [each for each in clouds.CLOUDS if each.argument in props]:
            if any([cloud.argument, key] in ignored for key in ("kubernetes_version", "kubernetesVersion")):
                settings = inputs.as_output(props[cloud.argument])
                props = props | {cloud.argument: settings.apply(cloud.without_following)}
        return props

    @classmethod
    def validate(cls, args: Json) -> None:
        forms = [name for name in ("kubernetes_version", "eks", "aks", "gke") if name in args]
        if len(forms) > 1:
            inside = f"; a hosted cluster's version goes inside `{forms[1]}`" if "kubernetes_version" in forms else ""
            raise InputError(f"give only one of `{forms[0]}` and `{forms[1]}`{inside}.")
        if "kubernetes_version" in args:
            cls._validate_provisioned(args)
        else:
            cls._validate_managed(args)

    @classmethod
    def _validate_provisioned(cls, args: Json) -> None:
        if isinstance(name := args.get("name"), str) and re.fullmatch(r".|local|c-[a-z0-9]{5}", name):
            raise InputError("`name` must have two characters or more, and be neither `local` nor like `c-abcde`.")
        if "cni" in args and "+k3s" in str(args["kubernetes_version"]):
            raise InputError("`cni` is for RKE2; for K3s, set `flannel-backend` in `config`.")
        refuse_covered(args.get("spec"), provisioning.covered_fields(cls))
        check_pools(args)

    @classmethod
    def _validate_managed(cls, args: Json) -> None:
        cloud = clouds.cloud_of(args)
        allowed = (*management.SHARED_ARGUMENTS, *(["cloud_credential_id"] if cloud else []))
        misplaced = [name for name in args if provisioning.is_spec(cls.arguments[name]) and name not in allowed]
        if isinstance(spec := args.get("spec"), dict):
            misplaced += [f"spec.{key}" for key in ("rkeConfig", "kubernetesVersion") if key in spec]
        if misplaced and cloud:
            raise InputError(f"`{misplaced[0]}` is for RKE2 and K3s clusters; leave it out with `{cloud.argument}`.")
        if misplaced:
            raise InputError(f"`{misplaced[0]}` needs `kubernetes_version`; without it the cluster is imported.")
        refuse_covered(spec, management.covered_fields(cls))
        if cloud:
            clouds.check_arguments(cloud, args)

    @classmethod
    def check_edit(cls, stored: Json, declared: Json) -> None:
        check_etcd_stays(stored, declared)
        if (entries := declared.get("selector_config", [])) is not UNKNOWN:
            cloud_config.refuse_new_text(*map(_with_selector_config, (stored.get("selector_config", []), entries)))

    @classmethod
    def check_create(cls, args: Json) -> None:
        clouds.check_new(args)

    def add_children(self, resource_name: str) -> None:
        child = pulumi.ResourceOptions(parent=self, protect=False)
        self._project = functools.cache(
            lambda role: BuiltInProject(f"{resource_name}-{role}", cluster_id=self.id, role=role, opts=child)
        )
        self._registration = functools.cache(lambda: Registration(resource_name, cluster_id=self.id, opts=child))
        if not self._only_reads:
            self._project("system")
            self._project("default")
            self._registration()
        # A second reading, since the state of the first may be from before it had these outputs.
        self._details = functools.cache(
            lambda: Registration(f"{resource_name}-details", cluster_id=self.id, opts=child)
        )
        self._manifest = functools.cache(
            lambda: AgentManifest(
                resource_name,
                cluster_id=self.id,
                agent=pulumi.Output.json_dumps([self.agent_env, self.cluster_agent], sort_keys=True),
                opts=child,
            )
        )

    @property
    def system_project_id(self) -> pulumi.Output[str]:
        """The id of its System project."""
        return self._project("system").id

    @property
    def default_project_id(self) -> pulumi.Output[str]:
        """The id of its Default project; empty if that was deleted."""
        return self._project("default").id.apply(lambda id_: "" if id_ == DELETED else id_)

    @property
    def registration_command(self) -> pulumi.Output[str]:
        """The `kubectl apply` that imports the cluster. Secret."""
        return self._registration().command

    @property
    def insecure_registration_command(self) -> pulumi.Output[str]:
        """The same for a Rancher whose CA `kubectl` does not trust. Secret."""
        return self._registration().insecure_command

    @property
    def manifest_url(self) -> pulumi.Output[str]:
        """The manifest that the command applies. Secret."""
        return self._registration().manifest_url

    @property
    def registration_manifest(self) -> pulumi.Output[str]:
        """That manifest's text, for pulumi-kubernetes to apply. It is fetched only if the program uses it. Secret."""
        return self._manifest().text

    @property
    def node_command(self) -> pulumi.Output[str]:
        """The shell command that joins a node, once you append `--etcd`, `--controlplane` or `--worker`. Secret."""
        return self._registration().node_command

    @property
    def insecure_node_command(self) -> pulumi.Output[str]:
        """The same for a Rancher whose CA the node's `curl` does not trust. Secret."""
        return self._registration().insecure_node_command

    @property
    def windows_node_command(self) -> pulumi.Output[str]:
        """The PowerShell command that joins a Windows worker. Secret."""
        return self._details().windows_node_command

    @property
    def insecure_windows_node_command(self) -> pulumi.Output[str]:
        """The same for a Rancher whose CA the node does not trust. Secret."""
        return self._details().insecure_windows_node_command

    @property
    def registration_token(self) -> pulumi.Output[str]:
        """The token in those commands, for a command of your own. Secret."""
        return self._details().token


class _ImportedCluster(management.ManagementKind, resource=Cluster):
    @classmethod
    def variant(cls, args: Json) -> type[Kind]:
        if args.get("kubernetes_version"):
            return _ProvisionedCluster
        return _HostedCluster if clouds.cloud_of(args) else cls

    @classmethod
    def arguments_for(cls, op: Operation, id_: str) -> Json:
        api = RancherKind(op).api
        live = api.json("GET", path("v3", cls.collection, id_))
        if "rkeConfig" in (spec := provisioning.spec_of(api, live)):
            place = {"name": live["name"], "fleet_workspace": live["fleetWorkspaceName"]}
            return place | {"kubernetes_version": spec["kubernetesVersion"]}
        return {each.argument: each.from_wire(config) for each in clouds.CLOUDS if (config := in_force(each, live))}


class _HostedCluster(HostedKind):
    resource = Cluster


class _ProvisionedCluster(provisioning.ProvisioningKind):
    resource = Cluster
