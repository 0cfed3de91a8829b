"""Clusters, their registration tokens, and cloud credentials."""

from __future__ import annotations

import json
from urllib.parse import urlsplit

from rancher_sim.rancher2 import accounts, kinds
from rancher_sim.rancher2.controllers.provisioning_spec import machine_pools
from rancher_sim.rancher2.controllers.registration import revealed_status
from rancher_sim.rancher2.errors import ApiError, denied, missing, not_allowed
from rancher_sim.rancher2.norman import hosted
from rancher_sim.rancher2.norman.fields import Field, Struct, string_map
from rancher_sim.rancher2.norman.resource import NAME, Actions, Resource, check_dns_label
from rancher_sim.rancher2.objects import decode, dig, encode, id_of, is_removing, name_of, namespace_of
from rancher_sim.rancher2.summary import Summary
from rancher_sim.web import Json, Response

GLOBAL_DATA = "cattle-global-data"
_SECRET_CREDENTIAL_FIELDS = (
    "secretKey",
    "clientSecret",
    "accessToken",
    "password",
    "token",
    "kubeconfigContent",
    "authEncodedJson",
)
_AGENTS = ("clusterAgentDeploymentCustomization", "fleetAgentDeploymentCustomization")
_AGENT = Struct(
    "agentDeploymentCustomization",
    dict.fromkeys(("appendTolerations", "overrideAffinity", "schedulingCustomization"))
    | {"overrideResourceRequirements": Struct("resourceRequirements", dict.fromkeys(("limits", "requests")))},
)


class Cluster(Resource):
    type, kind, prefix, stateful = "cluster", kinds.CLUSTER, "c-", True
    fields = (
        Field("name", "spec.displayName", required=True),
        Field("description", "spec.description", default=""),
        Field("agentEnvVars", "spec.agentEnvVars", list),
        Field("dockerRootDir", "spec.dockerRootDir", default="/var/lib/docker"),
        Field("enableNetworkPolicy", "spec.enableNetworkPolicy", bool, default=False),
        Field("fleetWorkspaceName", "spec.fleetWorkspaceName"),
        Field("rke2Config", "spec.rke2Config", dict),
        Field("importedConfig", "spec.importedConfig", dict),
        Field("defaultClusterRoleForProjectMembers", "spec.defaultClusterRoleForProjectMembers", reference=True),
        *(Field(name, f"spec.{name}", _AGENT) for name in _AGENTS),
        Field("clusterSecrets", "spec.clusterSecrets", Struct("clusterSecrets", {}), computed=True),
        Field("windowsWorkerCount", "status.windowsWorkerCount", default=0, computed=True),
        Field(
            "defaultPodSecurityAdmissionConfigurationTemplateName",
            "spec.defaultPodSecurityAdmissionConfigurationTemplateName",
        ),
        Field("internal", "spec.internal", bool, default=False, fixed=True),
        Field("windowsPreferedCluster", "spec.windowsPreferedCluster", bool, default=False, fixed=True),
        Field("conditions", "status.conditions", computed=True, reference=True),
        Field("nodeCount", "status.nodeCount", default=0, computed=True),
        *(Field(name, f"status.{name}", default="", computed=True) for name in ("driver", "provider", "agentImage")),
        Field("version", "status.version", Struct("info", {}), computed=True),
        Field("apiEndpoint", "status.apiEndpoint", computed=True),
        *(
            Field(name, f"status.{name}", default={"cpu": "0", "memory": "0", "pods": "0"}, computed=True)
            for name in ("capacity", "allocatable", "requested", "limits")
        ),
    )

    def prepare(self, obj: Json, body: Json, old: Json | None) -> None:
        if not body.get("name"):
            raise missing("name")
        check_dns_label(name := obj["spec"]["displayName"])
        for other in self.store.select(self.kind):
            if name_of(other) != name_of(obj) and other["spec"]["displayName"].lower() == name:
                raise ApiError(422, "NotUnique", field="Cluster name")
        if dig(old, "spec", "fleetWorkspaceName") and not obj["spec"].get("fleetWorkspaceName"):
            raise denied("once set, field FleetWorkspaceName cannot be made empty")
        hosted.take_config(self.store, obj, body)

    def check_removal(self, obj: Json) -> None:
        if name_of(obj) == "local":
            raise not_allowed("cannot delete the local cluster")

    def summary(self, obj: Json) -> Summary:
        if dig(obj, "status", "conditions") or is_removing(obj) or self.world.since(2, 15):
            return super().summary(obj)
        return Summary("initializing", transitioning=True)

    def present(self, obj: Json, shown: Json) -> None:
        shown |= hosted.shown_config(obj)
        root = f"{self.call.request.base_url}/v3"
        shown["links"]["namespaces"] = f"{root}/cluster/{name_of(obj)}/namespaces"
        for plural in ("projects", "clusterRegistrationTokens", "clusterRoleTemplateBindings"):
            shown["links"][plural] = f"{root}/{plural.lower()}?clusterId={name_of(obj)}"
        if name_of(obj) == "local":
            del shown["links"]["remove"]

    def actions(self, obj: Json) -> Actions:
        return {"generateKubeconfig": lambda body: self._generate_kubeconfig(obj)}

    def _generate_kubeconfig(self, cluster: Json) -> Response:
        """Every call leaves one more token behind."""
        name = json.dumps(cluster["spec"]["displayName"])
        host = urlsplit(self.world.setting("server-url")).netloc or urlsplit(self.call.request.base_url).netloc
        lines = ["apiVersion: v1", "kind: Config", "clusters:", f"- name: {name}", "  cluster:"]
        lines.append(f'    server: "https://{host}/k8s/clusters/{name_of(cluster)}"')
        if authority := self.world.setting("cacerts"):
            lines.append(f'    certificate-authority-data: "{encode(authority)}"')
        lines += ["", "users:", f"- name: {name}", "  user:"]
        if self.world.setting("kubeconfig-generate-token") == "true":
            lines.append(f'    token: "{accounts.bearer(accounts.issue_kubeconfig_token(self.world, self.caller.id))}"')
        else:
            lines += ["    exec:", "      apiVersion: client.authentication.k8s.io/v1beta1", "      command: rancher"]
            lines.append(f'      args: ["token", "--server={host}", "--user={self.caller.id}"]')
        lines += ["", "contexts:", f"- name: {name}", "  context:", f"    user: {name}", f"    cluster: {name}"]
        lines += ["", f"current-context: {name}", ""]
        output = "generateKubeConfigOutput"
        return Response.json({"type": output, "baseType": output, "config": "\n".join(lines)})


class RegistrationToken(Resource):
    type, kind, prefix, stateful = "clusterRegistrationToken", kinds.REGISTRATION_TOKEN, "crt-", True
    fields = (NAME, Field("clusterId", "spec.clusterName", required=True, fixed=True))

    def prepare(self, obj: Json, body: Json, old: Json | None) -> None:
        obj["metadata"]["namespace"] = obj["spec"]["clusterName"]

    def present(self, obj: Json, shown: Json) -> None:
        unfilled = ("token", "manifestUrl", "command", "insecureCommand", "nodeCommand", "windowsNodeCommand")
        shown.update(dict.fromkeys(unfilled, "") | revealed_status(self.world, obj), namespaceId=None)


class Node(Resource):
    """Rancher's copy of a cluster's node. No kubelet is simulated, so the collection is empty."""

    type, kind = "node", kinds.NODE
    collection_methods, resource_methods = ("GET",), ("GET",)


class CloudCredential(Resource):
    """Kept as a Secret, with one key `<driver>credentialConfig-<field>` for each field."""

    type, kind, prefix = "cloudCredential", kinds.SECRET, "cc-"
    fields = (Field("name", "@"), Field("description", "@"))

    def includes(self, obj: Json) -> bool:
        return namespace_of(obj) == GLOBAL_DATA and any("credentialConfig-" in key for key in obj.get("data", ()))

    def prepare(self, obj: Json, body: Json, old: Json | None) -> None:
        configs = [key for key in body if key.endswith("credentialConfig") and body[key]]
        if not configs:
            raise ApiError(422, "MissingRequired", "a Config field must be set")
        obj["metadata"]["namespace"] = GLOBAL_DATA
        for config in configs:
            sent = {f"{config}-{key}": encode(value) for key, value in string_map(body, config).items()}
            obj["data"] = obj.get("data", {}) | sent

    def check_removal(self, obj: Json) -> None:
        for cluster in self.store.select(kinds.PROVISIONING_CLUSTER):
            users = (cluster.get("spec") or {}, *machine_pools(cluster))
            if any(each.get("cloudCredentialSecretName") == id_of(obj) for each in users):
                message = f"Cloud credential is currently referenced by provisioning cluster {name_of(cluster)}"
                raise ApiError(422, "InvalidAction", message)

    def present(self, obj: Json, shown: Json) -> None:
        for key, value in obj["data"].items():
            config, _, field = key.partition("-")
            shown.setdefault(config, {}).update({} if field in _SECRET_CREDENTIAL_FIELDS else {field: decode(value)})
