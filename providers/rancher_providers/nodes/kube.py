"""The cluster's Kubernetes API, through kubectl on whichever server answers. Port 6443 need not be open to us."""

import json
from dataclasses import dataclass

from ..errors import NotYet
from ..lifecycle.waiting import Waiter
from ..schema.trees import Json, dig
from .machine import Machine, last_lines
from .ssh import Unreachable

JOINED_BY_US = "rancher-components/joined"
_ETCD_ROLE = "node-role.kubernetes.io/etcd"
_REMOVE_MEMBER = "etcd.rke2.cattle.io/remove"
_MEMBER_REMOVED = "etcd.rke2.cattle.io/removed-node-name"
_CORDONED_BY_US = "rancher-components/cordoned"
_BRIEFLY = "--request-timeout=15s"


@dataclass(frozen=True)
class KubeNode:
    version: str
    ready: bool
    votes: bool
    """Whether it is a member of etcd."""
    joined_by_us: bool
    cordoned: bool
    cordoned_by_us: bool

    @classmethod
    def parse(cls, node: Json) -> "KubeNode":
        labels, annotations = (node["metadata"].get(key) or {} for key in ("labels", "annotations"))
        conditions = dig(node, "status", "conditions") or []
        return cls(
            version=dig(node, "status", "nodeInfo", "kubeletVersion"),
            ready=any(each["type"] == "Ready" and each["status"] == "True" for each in conditions),
            votes=_ETCD_ROLE in labels and _MEMBER_REMOVED not in annotations,
            joined_by_us=JOINED_BY_US in labels,
            cordoned=bool(dig(node, "spec", "unschedulable")),
            cordoned_by_us=_CORDONED_BY_US in annotations,
        )


class Kube:
    def __init__(self, servers: list[Machine], waiter: Waiter) -> None:
        self.servers = servers
        self._waiter = waiter

    def nodes(self) -> dict[str, KubeNode]:
        listed = self._waiter.until(lambda: self._run("the Kubernetes API", "get", "nodes", "--output=json", _BRIEFLY))
        return {node["metadata"]["name"]: KubeNode.parse(node) for node in json.loads(listed)["items"]}

    @staticmethod
    def is_serving(server: Machine) -> bool:
        """Asks the server itself, which asks its own etcd. A node's Ready condition outlives it by most of a minute."""
        try:
            return server.attempt("kube", "get", "--raw=/readyz", _BRIEFLY).code == 0
        except Unreachable:
            return False

    def drain(self, name: str) -> None:
        def attempt() -> None:
            nodes = self.nodes()
            node = nodes.pop(name, None)
            # Pods never finish leaving a dead node, nor one that has no other to go to.
            if not (node and node.ready and any(other.ready for other in nodes.values())):
                return
            if not node.cordoned:
                self._run(f"{name} to be cordoned", "annotate", "node", name, f"{_CORDONED_BY_US}=true", "--overwrite")
            options = ("--ignore-daemonsets", "--delete-emptydir-data", "--force", "--timeout=45s")
            self._run(f"{name} to drain", "drain", name, *options)

        self._waiter.status(f"draining {name}")
        self._waiter.until(attempt)

    def uncordon(self, name: str) -> None:
        """A node that an operator had cordoned stays so."""
        if (node := self.nodes().get(name)) and node.cordoned_by_us:
            for call in (("uncordon", name), ("annotate", "node", name, f"{_CORDONED_BY_US}-")):
                self._do(f"{name} to be uncordoned", *call)

    def remove_member(self, name: str) -> None:
        """As Rancher does it: etcd lowers its quorum first, and only then may the server stop."""

        def removed() -> None:
            if (node := self.nodes().get(name)) and node.votes:
                raise NotYet(f"{name} to leave etcd")

        self._do(f"{name} to leave etcd", "annotate", "node", name, f"{_REMOVE_MEMBER}=true", "--overwrite")
        self._waiter.until(removed)

    def delete(self, name: str) -> None:
        self._do(f"the node {name} to go", "delete", "node", name, "--ignore-not-found", "--timeout=45s")

    def _do(self, waiting_for: str, *arguments: str) -> None:
        self._waiter.until(lambda: self._run(waiting_for, *arguments))

    def _run(self, waiting_for: str, *arguments: str) -> str:
        problem = "no server is left"
        for server in list(self.servers):
            try:
                result = server.attempt("kube", *arguments)
            except Unreachable as error:
                problem = str(error)
                self.servers = sorted(self.servers, key=lambda each: each is server)  # Last in line from now on.
                continue
            if result.code == 0:
                return result.stdout
            problem = last_lines(result.stderr, 2)
        raise NotYet(f"{waiting_for}: {problem}")
