"""Takes the machines from what they run to what is declared. It plans from what it finds, so any run can resume."""

import re

from ..errors import Failed, InputError, NotYet, listing
from ..lifecycle.operation import Operation
from ..schema.trees import Json
from .fleet import Fleet
from .kube import JOINED_BY_US, Kube
from .machine import Machine, in_parallel, last_lines
from .settings import as_yaml, supervisor_url

CRASHES = 10
"""systemd restarts RKE2 for ever. A few failures are normal while it joins."""
_LABEL = {"node-label+": [f"{JOINED_BY_US}=true"]}  # The plus adds to the labels in `config`.


class Rollout:
    def __init__(self, op: Operation, fleet: Fleet) -> None:
        self._op = op
        self._waiter = op.waiter
        self._fleet = fleet
        self._version: str = fleet.args["version"]
        self._servers = [machine for machine in fleet.declared if machine.role == "server"]
        self._agents = [machine for machine in fleet.declared if machine.role == "agent"]
        # A machine that only changed its address is still there under its name.
        staying = {machine.name for machine in fleet.declared if fleet.owns(machine)}
        self._leavers = {each.name: each for each in fleet.dropped if fleet.owns(each) and each.name not in staying}
        self._leaving = (fleet.former_names | self._leavers.keys()) - staying
        servers = [each for each in fleet.datastores if each in fleet.declared or each.name not in staying]
        self._kube = Kube(servers, op.waiter)

    def run(self) -> None:
        if not self._kube.servers:
            self._found_cluster()
        self._resume_stopped_servers()
        nodes = self._kube.nodes()
        members = [each for each in self._fleet.declared if self._fleet.owns(each) and each.name in nodes]
        # A run that failed saved no state, so only the cluster remembers a node that it joined and then lost.
        lost = {name for name, node in nodes.items() if node.joined_by_us and not node.ready}
        self._leaving |= lost - {machine.name for machine in members}
        self._check(members)

        # etcd takes no new member while one is missing.
        for name in sorted(self._leaving - self._leavers.keys()):
            self._remove(name)
        stale = [machine for machine in members if not self._fleet.is_settled(machine)]
        stale_servers = [server for server in self._servers if server in stale]
        for server in sorted(stale_servers, key=lambda each: each.fact("active")):  # Those that are down come first.
            if not Kube.is_serving(server):
                self._apply(server)  # It has no vote to lose, and the others will need it.
                stale_servers.remove(server)
        self._snapshot_before_upgrade()
        for server in self._servers:
            if server not in members:
                self._make_way_for(server)
                self._join(server)
        for server in stale_servers:
            self._restart(server)
        self._repoint()
        self._remove_leavers("server")

        # Agents come last, because a kubelet must not be newer than any API server.
        newcomers = [agent for agent in self._agents if agent not in members]
        for agent in newcomers:
            self._make_way_for(agent)
        in_parallel(self._join, newcomers)
        for agent in self._agents:
            if agent in stale:
                self._restart(agent)
        self._remove_leavers("agent")

    def _found_cluster(self) -> None:
        if not self._op.is_new:
            raise InputError(
                "No server that holds this cluster's data answers, and new ones would start an empty cluster. "
                "Bring one back; or, to start again from nothing, destroy this Rke2Cluster first."
            )
        first = self._servers[0]
        first.claim(self._op.mark)
        first.do("prepare RKE2", "set_join", as_yaml(_LABEL))
        self._kube.servers = [first]
        self._apply(first)

    def _resume_stopped_servers(self) -> None:
        """All at once and without waiting: if they took the quorum with them, none can start alone."""
        for server in self._kube.servers:
            if not server.fact("active") and server in self._servers:
                if len(self._kube.servers) == 1:
                    self._apply(server)  # Its settings may be what stops it, and no API could tell us more.
                else:
                    server.do("start RKE2", "resume", "server")

    def _check(self, members: list[Machine]) -> None:
        nodes = self._kube.nodes()
        for machine in self._fleet.declared:
            if machine not in members and machine.name in nodes.keys() - self._leaving:
                raise InputError(f"The cluster already has another node named as {machine} is; give it a new `name`.")
        voters = {name for name, node in nodes.items() if node.votes}
        staying = (voters - self._leaving) | {server.name for server in self._servers}
        with_leavers = staying | (voters & self._leavers.keys())
        restarts = any(each in members and not each.runs(self._fleet.settings(each)) for each in self._servers)
        if len(with_leavers) == 2 and restarts and all(map(Kube.is_serving, self._kube.servers)):
            raise InputError("With two servers, restarting either loses etcd's quorum; add a third, or remove one.")
        if strangers := nodes.keys() - self._leaving - {machine.name for machine in self._fleet.declared}:
            self._waiter.warn(f"Not in `nodes`, so left as they are: {listing(sorted(strangers))}.")

    def _snapshot_before_upgrade(self) -> None:
        if all(server.fact("version") not in ("", self._version) for server in self._kube.servers):
            self._kube.servers[0].do("save a snapshot of etcd", "snapshot")

    def _make_way_for(self, machine: Machine) -> None:
        """A new machine can take an old one's name only once that has left."""
        if machine.name in self._leaving:
            self._remove(machine.name)

    def _join(self, machine: Machine) -> None:
        machine.claim(self._op.mark)
        self._point_at_cluster(machine)
        self._apply(machine)
        if machine.role == "server" and machine not in self._kube.servers:
            self._kube.servers = [*self._kube.servers, machine]

    def _point_at_cluster(self, machine: Machine) -> None:
        """Kept apart from config.yaml, since it can change without a restart."""
        others = [server for server in self._kube.servers if server is not machine and server.fact("token")]
        others.sort(key=lambda server: server not in self._servers)
        join: Json = {**_LABEL, "token": (others or [machine])[0].fact("token")}
        if others and (others[0] in self._servers or not machine.fact("datastore")):
            join["server"] = supervisor_url(others[0].node)
        machine.do("say which server to join", "set_join", as_yaml(join))

    def _repoint(self) -> None:
        """No node may be left to look for a server that is going."""
        urls = {supervisor_url(server.node) for server in self._servers}
        for machine in self._fleet.declared:
            if self._fleet.owns(machine) and machine.file("join").get("server") not in (None, *urls):
                self._point_at_cluster(machine)

    def _restart(self, machine: Machine) -> None:
        if machine.runs(self._fleet.settings(machine)):  # An earlier run ended while it waited for this node.
            self._finish(machine)
            return
        if machine.role == "server":
            self._await_quorum_without(machine.name)
        machine.do("note the restart", "record", "")  # So that a run that ends here leaves no node cordoned for good.
        self._kube.drain(machine.name)
        try:
            self._install(machine)
        except Failed:
            self._kube.uncordon(machine.name)  # It still runs what it did.
            raise
        if machine.role == "server":
            self._await_quorum_without(machine.name)  # Again, as draining may have taken long.
        self._start(machine)

    def _apply(self, machine: Machine) -> None:
        machine.do("note the start", "record", "")
        self._install(machine)
        self._start(machine)

    def _install(self, machine: Machine) -> None:
        machine.do(f"install RKE2 {self._version}", "install_rke2", machine.role, self._version)

    def _start(self, machine: Machine) -> None:
        settings = self._fleet.settings(machine)
        files = (as_yaml(settings.config), as_yaml(settings.registries))
        machine.do("start RKE2", "start", machine.role, *files, f"{settings.digest} starting")
        self._finish(machine)

    def _finish(self, machine: Machine) -> None:
        self._waiter.until(lambda: self._require_running(machine))
        self._waiter.until(lambda: self._require_ready(machine))
        self._kube.uncordon(machine.name)
        machine.do("note what runs", "record", self._fleet.settings(machine).digest)
        self._waiter.until(machine.refresh)

    def _require_running(self, machine: Machine) -> None:
        service = machine.report("service", machine.role)
        if service["state"].strip() == "active":
            return
        lines = self._waiter.redact(service["log"]).splitlines()
        said = last_lines("\n".join([line for line in lines if "level=fatal" in line] or lines), 1)
        if service["state"].strip() == "failed" or int(service["restarts"].strip() or 0) >= CRASHES:
            raise Failed(f"RKE2 does not start on {machine}: {said}\nSee `journalctl -u rke2-{machine.role}` there.")
        raise NotYet(f"RKE2 to start on {machine}: {said}")

    def _require_ready(self, machine: Machine) -> None:
        if machine.role == "server" and not Kube.is_serving(machine):
            raise NotYet(f"the API server and etcd on {machine}")
        node = self._kube.nodes().get(machine.name)
        version = re.sub(r"-rc\d+", "", self._version)  # A candidate's kubelet reports the final name.
        # With no CNI of RKE2's, nodes turn Ready only after the program has used our kubeconfig to install one.
        if not (node and node.version == version and (node.ready or "none" in self._op.declared["cni"])):
            raise NotYet(f"the node {machine} to be Ready")

    def _await_quorum_without(self, name: str, *, for_good: bool = False) -> None:
        def enough() -> None:
            voters = {voter: node for voter, node in self._kube.nodes().items() if node.votes}
            ours = {server.name: server for server in self._kube.servers}
            others = voters.keys() - {name}
            up = {each for each in others if (Kube.is_serving(ours[each]) if each in ours else voters[each].ready)}
            if others and len(up) <= len(others if for_good else voters) // 2:
                down = listing(sorted(others - up))
                raise NotYet(f"the other servers, as etcd would lose its quorum without {name} (down: {down})")

        self._waiter.until(enough)

    def _remove_leavers(self, role: str) -> None:
        for name in sorted(self._leaving):
            if self._leavers[name].role == role:
                self._remove(name)

    def _remove(self, name: str) -> None:
        machine, nodes = self._leavers.get(name), self._kube.nodes()
        votes = name in nodes and nodes[name].votes
        if votes:
            if sum(node.votes for node in nodes.values()) == 1:
                raise InputError(f"{name} is the only server, so its successor must join first; use another `name`.")
            self._await_quorum_without(name, for_good=True)
        self._kube.drain(name)
        self._kube.servers = [server for server in self._kube.servers if server is not machine]
        if votes:
            self._await_quorum_without(name, for_good=True)
            self._kube.remove_member(name)
        if machine:
            self._fleet.wipe(machine)
        elif silent := [each for each in self._fleet.dropped if each.known_as == name and each.problem]:
            self._fleet.wipe(silent[0])
        self._kube.delete(name)  # Last, or its kubelet would register again.
        self._leaving.remove(name)
