"""A node of a custom cluster, which is taken out of that cluster before its instance goes."""

from typing import TypedDict

from pulumi import Input

from ...client.http import path
from ...errors import InputError
from ...lifecycle.values import GeneratedKind
from ...schema.formats import FLAG, SECONDS, TEXT, Choice, ListOf, Whole
from ...schema.trees import Json
from ...schema.typed_dicts import record_of
from ...sdk.fields import Bool, Int, NestedList, Str, arg
from ..api.formats import CLUSTER_ID
from ..api.provider import OnRancher, RancherKind
from .capi_machines import is_connected, machines_of
from .node_removal import NodeRemoval


class LaunchedServer(TypedDict):
    instance_id: Input[str]
    address: Input[str]


class CustomNode(OnRancher, token="rancher:CustomNode"):
    """An instance that joins a cluster by itself. Deleting this drains its node and removes it from Rancher."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster.", replaces=True)
    cluster_name: Str = arg(TEXT, "The cluster's name.", diff=False)
    instance_id: Str = arg(TEXT, "The instance, as the node's label names it.", replaces=True)
    address: Str = arg(TEXT, "Its private address.", diff=False)
    role: Str = arg(Choice("server", "worker"), "A server runs etcd.", diff=False)
    number: Int = arg(Whole(1), "Its place among the nodes of that role, which its successor takes.", diff=False)
    servers: Int = arg(Whole(1), "How many servers the cluster has.", diff=False)
    earlier_servers: NestedList[LaunchedServer] = arg(
        ListOf(record_of(LaunchedServer)), "The servers that were launched before it.", default=None, diff=False
    )
    is_old_stack: Bool = arg(FLAG, "Whether it may have nodes with no record.", default=False, diff=False)
    timeout: Int = arg(SECONDS, "Seconds that its removal may take.", default=1800, diff=False)


class _CustomNode(GeneratedKind, RancherKind, resource=CustomNode):
    def obtain(self) -> Json:
        is_last_server = (self.declared["role"], self.declared["number"]) == ("server", self.declared["servers"])
        if self.declared["is_old_stack"] and is_last_server and not self.op.predecessor:
            self._refuse_unrecorded_servers()
        return {"id": self.declared["instance_id"]}

    def forget(self) -> None:
        NodeRemoval(self.op, self.api).run()

    def _refuse_unrecorded_servers(self) -> None:
        """An earlier release recorded no nodes, so a server that this same run drops would never leave etcd."""
        cluster = self.api.get(path("v3", "clusters", self.declared["cluster_id"]))
        if cluster is None or not is_connected(cluster):
            return
        declared = [self.declared, *self.declared.get("earlier_servers", [])]
        for machine in machines_of(self.api, cluster["fleetWorkspaceName"], self.declared["cluster_name"]):
            is_unrecorded = not machine.instance_id and not any(map(machine.runs_on, declared))
            if is_unrecorded and machine.is_in_etcd and machine.is_up:
                raise InputError(
                    f"The server {machine.name} is in etcd but not in the program, and this stack has no record by "
                    "which to drain it; put `nodes` back for one `pulumi up`, or first delete that node in Rancher."
                )
