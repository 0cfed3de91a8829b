"""The lookup of a cluster. It is apart from the others, since it imports all that a `Cluster` does."""

import functools
from typing import Any

import pulumi

from ...schema.documents import DOCUMENT
from ...schema.fields import RESOURCE_NAME
from ...schema.formats import FLAG
from ...schema.trees import Json, dig
from ...sdk.fields import Out, Str, arg, out, shown
from ..api.formats import BASE64, DISPLAY_NAME
from ..api.lookup import NormanLookupKind, ObjectLookup
from ..objects.project import built_in_project, default_project
from .cluster import Cluster
from .hosted.clouds import CLOUDS
from .hosted.writing import in_force
from .provisioning import spec_of
from .registration import Registration


class ClusterLookup(ObjectLookup, token="rancher:ClusterLookup"):
    """Finds a cluster by name; `.id` is its id. For access to it, give that to a `Kubeconfig`."""

    name: Str = arg(DISPLAY_NAME, "The cluster's name.", default=RESOURCE_NAME, replaces=True)
    fleet_workspace: Str = arg(
        Cluster.fleet_workspace.format,
        "Its workspace.",
        default=None,
        wire="fleetWorkspaceName",
        replaces=True,
        sticky=True,
    )
    system_project_id: Out[str] = out("The id of its System project.")
    default_project_id: Out[str] = out("The id of its Default project; empty if that was deleted.")
    description: Out[str] = shown(Cluster.description)
    driver: Out[str] = shown(out("Such as `imported`, `rke2` or `EKS`.", wire="driver"))
    ca_certs: Out[str] = shown(out("Its API server's CA, as PEM text.", BASE64, wire="caCert"))
    kubernetes_version: Out[str] = shown(Cluster.kubernetes_version, "The one in its spec, or else the one it runs.")
    cloud_credential_id: Out[str] = shown(Cluster.cloud_credential_id, "Its cloud credential.")
    agent_env: Out[dict[str, str]] = shown(Cluster.agent_env, secret=True)
    authorized_endpoint: Out[dict[str, Any]] = shown(Cluster.authorized_endpoint)
    pod_security_template: Out[str] = shown(Cluster.pod_security_template)
    enable_network_policy: Out[bool] = shown(
        out("Whether its projects are isolated.", FLAG, wire="spec.enableNetworkPolicy")
    )
    default_cluster_role_for_project_members: Out[str] = shown(
        out("The cluster role that project members get.", wire="spec.defaultClusterRoleForProjectMembers")
    )
    machine_pools: Out[list[dict[str, Any]]] = shown(Cluster.machine_pools, "Its pools.")
    rke_config: Out[dict[str, Any]] = shown(
        out("All of `rkeConfig`, or an imported cluster's `rke2Config` or `k3sConfig`.", DOCUMENT), secret=True
    )
    private_registry_url: Out[str] = shown(
        out("The registry of an imported cluster.", wire="importedConfig.privateRegistryURL")
    )
    oke: Out[dict[str, Any]] = shown(
        out("Its settings, if it is on OKE.", DOCUMENT, wire="okeEngineConfig"), secret=True
    )
    eks: Out[dict[str, Any]] = shown(Cluster.eks, "Its settings, if it is on EKS.", secret=True)
    aks: Out[dict[str, Any]] = shown(Cluster.aks, "The same for AKS.", secret=True)
    gke: Out[dict[str, Any]] = shown(Cluster.gke, "The same for GKE.", secret=True)

    def add_children(self, resource_name: str) -> None:
        child = pulumi.ResourceOptions(parent=self, protect=False)
        self._registration = functools.cache(lambda: Registration(resource_name, cluster_id=self.id, opts=child))

    @property
    def registration(self) -> Registration:
        """Has `command`, `manifest_url`, `node_command` and `token`, all secret. Read only if the program uses it."""
        return self._registration()


class _ClusterLookup(NormanLookupKind, resource=ClusterLookup):
    collection = "clusters"

    def candidates(self) -> list[Json]:
        workspace = self.declared.get("fleet_workspace")
        return [each for each in super().candidates() if workspace in (None, each.get("fleetWorkspaceName"))]

    def obtain(self) -> Json:
        cluster = super().obtain()
        cluster["system_project_id"] = built_in_project(self.api, cluster["id"], "system")["id"]
        if project := default_project(self.api, cluster):
            cluster["default_project_id"] = project["id"]
        return cluster

    def observe(self, live: Json) -> Json:
        """`/v3` shows the fields of the spec at the top."""
        spec = {"kubernetesVersion": dig(live, "version", "gitVersion")} | live | spec_of(self.api, live)
        observed = super().observe(live | {"spec": spec})
        observed["rke_config"] = spec.get("rkeConfig") or live.get("rke2Config") or live.get("k3sConfig")
        for cloud in CLOUDS:
            observed[cloud.argument] = cloud.from_wire(config) if (config := in_force(cloud, live)) else None
            observed["cloud_credential_id"] = config.get(cloud.credential_field, observed["cloud_credential_id"])
        return observed | {name: live[name] for name in ("system_project_id", "default_project_id") if name in live}
