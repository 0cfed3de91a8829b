"""What a `Cluster` keeps in child resources, so that it stays known while the cluster itself updates."""

import contextlib
from dataclasses import replace

from ...client.http import not_from_the_api, path
from ...errors import InputError, NotYet, RancherError
from ...lifecycle.operation import Operation
from ...lifecycle.values import LookupKind
from ...lifecycle.waiting import Grace
from ...schema.formats import FLAG, TEXT, Choice
from ...schema.trees import UNKNOWN, Json, dig
from ...sdk.fields import Bool, Out, Str, arg, out
from ...sdk.resource import Lookup
from ..api.formats import CLUSTER_ID
from ..api.kube import existing_cluster
from ..api.provider import OnRancher, RancherKind
from ..objects.project import built_in_project, default_project
from .capi_machines import is_connected

SERVER_URL_SECONDS = 20
"""How long to allow for a `Setting` in the same run to set `server-url`."""
_GLANCE_SECONDS = 10

DELETED = "deleted"
"""The id of a `BuiltInProject` that the cluster no longer has."""


class BuiltInProject(OnRancher, Lookup, token="rancher:BuiltInProject"):
    """A cluster's System or Default project."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster.", replaces=True)
    role: Str = arg(Choice("system", "default"), "Which of the two.", replaces=True)


class _BuiltInProject(LookupKind, RancherKind, resource=BuiltInProject):
    def obtain(self) -> Json:
        if self.declared["role"] == "system":
            return built_in_project(self.api, self.declared["cluster_id"], "system")
        return default_project(self.api, existing_cluster(self.api, self.declared["cluster_id"])) or {"id": DELETED}

    def get(self, id_: str) -> Json | None:
        return {"id": id_} if id_ == DELETED else self.api.get(path("v3", "projects", id_))


class Registration(OnRancher, Lookup, token="rancher:Registration"):
    """The commands that join a cluster or its nodes to Rancher."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster.", replaces=True)
    live: Bool = arg(FLAG, "Whether each run checks that the token is still Rancher's.", default=None, diff=False)
    command: Out[str] = out("Imports the cluster.", wire="command", secret=True)
    insecure_command: Out[str] = out("The same without TLS verification.", wire="insecureCommand", secret=True)
    manifest_url: Out[str] = out("What the command applies.", wire="manifestUrl", secret=True)
    node_command: Out[str] = out("Joins a node.", wire="nodeCommand", secret=True)
    insecure_node_command: Out[str] = out("The same without TLS verification.", wire="insecureNodeCommand", secret=True)
    windows_node_command: Out[str] = out("Joins a Windows node.", wire="windowsNodeCommand", secret=True)
    insecure_windows_node_command: Out[str] = out(
        "The same without TLS verification.", wire="insecureWindowsNodeCommand", secret=True
    )
    token: Out[str] = out("The token in each command.", wire="token", secret=True)


class _Registration(LookupKind, RancherKind, resource=Registration):
    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._server_url = Grace(op.waiter, SERVER_URL_SECONDS)

    @classmethod
    def is_spent(cls, op: Operation) -> bool:
        """It asks once, and goes on without an answer, so that a Rancher that is down can still be repaired."""
        if UNKNOWN in op.declared.values() or not cls._may_be_stale(op):
            return False
        kind = cls(replace(op, waiter=op.waiter.fresh(_GLANCE_SECONDS)))
        kind.op.waiter.may_wait = False
        with contextlib.suppress(RancherError), kind.api.session.borrowed(kind.op.waiter):
            return kind._is_stale()
        return False

    @staticmethod
    def _may_be_stale(op: Operation) -> bool:
        return bool(op.declared.get("live"))

    def _is_stale(self) -> bool:
        token = dig(self._default_token(), "token")
        return bool(token) and token not in self.stored["node_command"]

    def _default_token(self) -> Json | None:
        return self.get(f"{self.declared['cluster_id']}:default-token")

    def obtain(self) -> Json:
        live = self._default_token()
        if live and live.get("token") and live.get("nodeCommand"):
            return live
        if not self.api.json("GET", "/v3/settings/server-url")["value"] and self._server_url.over():
            raise InputError(
                "Rancher makes no registration command until `server-url` is set; use Bootstrap or Setting."
            )
        raise NotYet("the registration command")

    def get(self, id_: str) -> Json | None:
        return self.api.get(path("v3", "clusterregistrationtokens", id_))


class AgentManifest(OnRancher, Lookup, token="rancher:AgentManifest"):
    """What the registration command applies."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster.", replaces=True)
    agent: Str = arg(TEXT, "The settings that go into it.", secret=True, diff=False)
    text: Out[str] = out("YAML documents.", secret=True)


class _AgentManifest(_Registration, resource=AgentManifest):
    @staticmethod
    def _may_be_stale(op: Operation) -> bool:
        return bool(op.declared["agent"] != op.stored["agent"])

    def _is_stale(self) -> bool:
        """Rancher itself updates an agent that it can reach."""
        return not is_connected(existing_cluster(self.api, self.declared["cluster_id"]))

    def observe(self, live: Json) -> Json:
        """From the provider's own address, since `server-url` may be one that only the clusters can reach."""
        if not live.get("token"):
            raise NotYet("the registration token")
        self.op.waiter.redact.add([live["token"]])
        file = f"{live['token']}_{self.declared['cluster_id']}.yaml"
        response = self.api.request("GET", path("v3", "import", file), authorization="")
        if b"cattle-system" not in response.content:
            raise not_from_the_api(response)
        return {"text": response.content.decode()}
