"""Taking a node out of a custom cluster.

Deleting its Machine has Rancher drain it and then remove it from etcd. Rancher does that for any number of nodes at
once, and for the last server too, so the order and the care for etcd's majority are ours.
"""

import contextlib
import threading
from dataclasses import dataclass, field

from ...client.http import path
from ...client.sessions import Api
from ...errors import NotFound, NotYet, TimedOut, listing
from ...lifecycle import ownership
from ...lifecycle.operation import Operation
from ...lifecycle.waiting import Grace
from ...schema.trees import Json
from ..api.kube import ClusterApi, is_in_cluster
from .capi_machines import SKIP_DRAIN, CapiMachine, is_connected, machines_of

TEARDOWN_DRAIN_SECONDS = 40
"""How long a drain may take when the whole cluster is going. A pod has 30 s to stop unless it asks for more."""
TEARDOWN_SECONDS = 180
"""How long the whole removal of one node may take then."""


@dataclass
class _Turns:
    """Shared by the removals from one cluster in one run."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    deleted: set[str] = field(default_factory=set)
    """The uids of Machines, since Steve's lists come from a cache that may not show a delete yet."""


class NodeRemoval:
    """A run that declares nothing in the cluster is tearing it down, and then no obstacle holds the instance back.

    Nodes still leave in order there, because a run with `--target` looks the same to a provider.
    """

    def __init__(self, op: Operation, api: Api) -> None:
        self._op, self._node = op, op.declared
        self._is_teardown = not self._declared_in_cluster()
        self._waiter = op.waiter.fresh(min(op.waiter.seconds, TEARDOWN_SECONDS)) if self._is_teardown else op.waiter
        self._api = Api(api.session, self._waiter)
        self._local = ClusterApi(self._api, "local")
        self._drain = Grace(self._waiter, TEARDOWN_DRAIN_SECONDS)
        self._turns = api.remember(("node removals", self._node["cluster_id"]), _Turns)

    def run(self) -> None:
        if any(each["instance_id"] == self._node["instance_id"] for each in self._declared_nodes()):
            return  # Only the record is being replaced.
        try:
            self._waiter.until(self._step, slow=True)
        except TimedOut as error:
            if not self._is_teardown:
                raise ownership.with_way_out(self._op, error) from None
            self._waiter.warn(f"{error} Its instance goes all the same.")

    def _step(self) -> None:
        with self._turns.lock:
            cluster = self._api.get(path("v3", "clusters", self._node["cluster_id"]))
            if (
                cluster is None
                or cluster.get("state") == "removing"
                or (self._is_teardown and not is_connected(cluster))
            ):
                return
            machines = machines_of(self._api, cluster["fleetWorkspaceName"], self._node["cluster_name"])
            for each in machines:
                each.is_leaving |= each.uid in self._turns.deleted
            if (machine := self._next(machines)) is None:
                return
            if not machine.is_leaving:
                if obstacle := self._obstacle(machine, machines, cluster):
                    if self._is_teardown:
                        return
                    raise NotYet(obstacle)
                self._local.delete(machine.url)
                self._turns.deleted.add(machine.uid)
            elif self._is_teardown and not machine.skips_drain and self._drain.over():
                with contextlib.suppress(NotFound):
                    self._local.merge(machine.url, {"metadata": {"annotations": SKIP_DRAIN}})
        raise NotYet(f"Rancher to drain and remove {machine.name} ({machine.deletion_progress})")

    def _next(self, machines: list[CapiMachine]) -> CapiMachine | None:
        """Ours, but first any server that is down and that this run removes later.

        Pulumi deletes the last node first, but while a member is down etcd takes no new one and has fewer to spare.
        """
        ours = next((each for each in machines if each.runs_on(self._node)), None)
        down = [each for each in machines if each.is_in_etcd and not each.is_up]
        return ours and next((each for each in down if any(map(each.runs_on, self._doomed_servers()))), ours)

    def _obstacle(self, machine: CapiMachine, machines: list[CapiMachine], cluster: Json) -> str | None:
        if not machine.has_joined:
            return None
        members = [each for each in machines if each.is_in_etcd]
        others = [each for each in members if each is not machine]
        down = ", ".join(each.name for each in members if not each.is_up)
        if not is_connected(cluster):
            return f"the cluster to connect to Rancher, which cannot drain {machine.name} until then"
        successor = self._in_place(self._node["role"], self._node["number"])
        if machine.is_up and successor and not any(each.is_up and each.runs_on(successor) for each in machines):
            why = f" (etcd takes no new member while {down} is down)" if down and machine.is_in_etcd else ""
            return f"{successor['instance_id']} to join the cluster in place of {machine.name}{why}"
        if not machine.is_in_etcd:
            return None
        if leaving := [each.name for each in others if each.is_leaving]:
            return f"{listing(leaving)} to leave etcd first"
        if not others:
            return f"another server to join, since {machine.name} holds the only copy of etcd"
        if not (_has_majority(members) and _has_majority(others)):
            return f"{down} to be started or deleted in Rancher, since etcd has no majority to spare {machine.name}"
        return None

    def _doomed_servers(self) -> list[Json]:
        """Of the servers before ours, those that the program is known to have dropped or replaced."""

        def is_doomed(number: int, server: Json) -> bool:
            is_dropped = any(each["servers"] < number for each in self._declared_nodes())
            return is_dropped or (self._in_place("server", number) or server)["instance_id"] != server["instance_id"]

        earlier = enumerate(self._node.get("earlier_servers", []), start=1)
        return [server for number, server in earlier if is_doomed(number, server)]

    def _in_place(self, role: str, number: int) -> Json | None:
        return next((each for each in self._declared_nodes() if (each["role"], each["number"]) == (role, number)), None)

    def _declared_nodes(self) -> list[Json]:
        return [args for args in self._declared_in_cluster() if "instance_id" in args]

    def _declared_in_cluster(self) -> list[Json]:
        return [args for args in list(self._op.program.values()) if is_in_cluster(args, self._node["cluster_id"])]


def _has_majority(members: list[CapiMachine]) -> bool:
    return 2 * sum(each.is_up for each in members) > len(members)
