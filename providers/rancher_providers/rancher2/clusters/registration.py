"""What a `Cluster` keeps in child resources, so that it stays known while the cluster itself updates."""

from ...client.http import path
from ...errors import InputError, NotYet
from ...lifecycle.operation import Operation
from ...lifecycle.values import LookupKind
from ...lifecycle.waiting import Grace
from ...schema.formats import Choice
from ...schema.trees import Json
from ...sdk.fields import Out, Str, arg, out
from ...sdk.resource import Lookup
from ..api.formats import CLUSTER_ID
from ..api.provider import OnRancher, RancherKind
from ..objects.project import built_in_project

SERVER_URL_SECONDS = 20
"""How long to allow for a `Setting` in the same run to set `server-url`."""


class BuiltInProject(OnRancher, Lookup, token="rancher:BuiltInProject"):
    """A cluster's System or Default project."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster.", replaces=True)
    role: Str = arg(Choice("system", "default"), "Which of the two.", replaces=True)


class _BuiltInProject(LookupKind, RancherKind, resource=BuiltInProject):
    def obtain(self) -> Json:
        return built_in_project(self.api, self.declared["cluster_id"], self.declared["role"])

    def get(self, id_: str) -> Json | None:
        return self.api.get(path("v3", "projects", id_))


class Registration(OnRancher, Lookup, token="rancher:Registration"):
    """The commands that join a cluster or its nodes to Rancher."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster.", replaces=True)
    command: Out[str] = out("Imports the cluster.", wire="command", secret=True)
    insecure_command: Out[str] = out("The same without TLS verification.", wire="insecureCommand", secret=True)
    manifest_url: Out[str] = out("What the command applies.", wire="manifestUrl", secret=True)
    node_command: Out[str] = out("Joins a node.", wire="nodeCommand", secret=True)
    insecure_node_command: Out[str] = out("The same without TLS verification.", wire="insecureNodeCommand", secret=True)


class _Registration(LookupKind, RancherKind, resource=Registration):
    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._server_url = Grace(op.waiter, SERVER_URL_SECONDS)

    def obtain(self) -> Json:
        live = self.get(f"{self.declared['cluster_id']}:default-token")
        if live and live.get("token") and live.get("nodeCommand"):
            return live
        if not self.api.json("GET", "/v3/settings/server-url")["value"] and self._server_url.over():
            raise InputError(
                "Rancher makes no registration command until `server-url` is set; use Bootstrap or Setting."
            )
        raise NotYet("the registration command")

    def get(self, id_: str) -> Json | None:
        return self.api.get(path("v3", "clusterregistrationtokens", id_))
