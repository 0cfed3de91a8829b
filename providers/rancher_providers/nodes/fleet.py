"""The machines of one operation: those declared, and those that only the state still lists."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Self

from ..errors import Failed, InputError, TimedOut
from ..lifecycle.operation import Operation
from ..schema.trees import Json
from ..schema.versions import check_step
from . import defaults, fixed, refusals
from .formats import NODE
from .machine import Machine, in_parallel
from .settings import NodeSettings, settings_for
from .ssh import Login, Refused, Shell, Unreachable

BOOT_SECONDS = 600
"""How long a declared machine may take to answer."""
FIRST_BOOT_SECONDS = 120
"""How long a new machine may turn us away, while cloud-init sets up its keys."""
DEAD_SECONDS = 20
"""How long a machine may stay silent before we do without it."""


class Fleet:
    """As a context manager, it closes its connections; they open again on use."""

    def __init__(self, op: Operation, default_version: str) -> None:
        self._op = op
        self._default_version = default_version
        self._pins: dict[str, str] = op.memo.get("host_keys", {})
        self._names: dict[str, str] = op.memo.get("names", {})
        bastion = op.declared.get("bastion")
        self._bastion = self._login(bastion, op.declared["bastion_key"]) if bastion else None
        self.declared = self._machines(op.declared)
        endpoints = {machine.endpoint for machine in self.declared}
        self.dropped = [machine for machine in self._machines(op.stored) if machine.endpoint not in endpoints]
        self.everyone = self.declared + self.dropped

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for machine in self.everyone:
            machine.shell.close()

    def owns(self, machine: Machine) -> bool:
        return self._op.recognises(machine.mark)

    @property
    def ours(self) -> list[Machine]:
        return [machine for machine in self.everyone if self.owns(machine)]

    @property
    def datastores(self) -> list[Machine]:
        """The servers that hold a copy of etcd."""
        return [machine for machine in self.ours if machine.fact("datastore")]

    @property
    def former_names(self) -> set[str]:
        return set(self._names.values())

    @property
    def args(self) -> Json:
        """The declared arguments, with a value for each that was left to default."""
        return defaults.filled_in(self._op, self.datastores, self._default_version)

    def settings(self, machine: Machine) -> NodeSettings:
        """A node is not restarted only to say the same thing in other words."""
        wanted, found = settings_for(self.args, machine.node, machine.name), machine.file("config")
        return replace(wanted, config=found) if fixed.is_respelling(found, wanted.config) else wanted

    def is_settled(self, machine: Machine) -> bool:
        settings = self.settings(machine)
        return self.owns(machine) and machine.runs(settings) and machine.fact("applied") == settings.digest

    def survey(self) -> None:
        """Look at every machine, without insisting on an answer."""
        patience = self._share(DEAD_SECONDS)
        in_parallel(lambda machine: machine.inspect(patience=patience, if_refused=0), self.everyone)

    def await_declared(self) -> None:
        def insist(machine: Machine) -> None:
            if_refused = 0 if machine.known_as else self._share(FIRST_BOOT_SECONDS)
            machine.inspect(patience=BOOT_SECONDS, if_refused=if_refused)
            if isinstance(machine.problem, Refused):
                raise Failed(f"{machine.problem}.")
            if machine.problem:
                raise TimedOut(f"Gave up waiting for {machine.problem}. If it is gone for good, drop it from `nodes`.")

        in_parallel(insist, [machine for machine in self.declared if machine.problem])

    def check(self) -> None:
        """Refuse, before anything is touched, what only the machines can reveal."""
        by_name: dict[str, Machine] = {}
        for machine in self.declared:
            if self.owns(machine):
                self._check_member(machine)
            else:
                _check_newcomer(machine, self.settings(machine))
            if (existing := by_name.setdefault(machine.name, machine)) is not machine:
                raise InputError(f"{existing} and {machine} have the same name; give each node its own `name`.")

    def wipe(self, machine: Machine) -> None:
        """Uninstall RKE2 if it is ours. A machine that is dead, or dies meanwhile, is only a warning."""
        waiter = self._op.waiter
        problem = machine.problem
        if self.owns(machine):
            try:
                machine.do("uninstall RKE2", "uninstall", machine.fact("owner"), patience=self._share(DEAD_SECONDS))
            except Unreachable as error:
                problem = error
        elif machine.mark or machine.fact("traces"):
            waiter.warn(f"Left {machine.endpoint} alone: what runs there now is not this cluster's.")
        if problem:
            waiter.warn(f"Skipped {machine}: {problem}. If it comes back, run rke2-uninstall.sh on it.")

    def remember(self) -> None:
        logins = [machine.shell.login for machine in self.declared] + ([self._bastion] if self._bastion else [])
        self._op.memo["host_keys"] = {login.endpoint: login.host_key for login in logins if login.host_key}
        self._op.memo["names"] = {machine.endpoint: machine.name for machine in self.declared}

    def store_claimed(self) -> None:
        """A failed update keeps the stored nodes. Add those that it took, or nothing would uninstall them."""
        stored = self._op.stored
        listed = {machine.endpoint for machine in self._machines(stored)}
        for machine in self.declared:
            if stored and self.owns(machine) and machine.endpoint not in listed:
                stored["nodes"] = [*stored["nodes"], machine.node]
                stored["private_keys"] = [*stored["private_keys"], machine.shell.login.private_key]

    def _check_member(self, machine: Machine) -> None:
        found, wanted = machine.file("config"), self.settings(machine)
        is_server = bool(machine.fact("datastore"))
        if (machine.fact("active") or ("server" if is_server else machine.role)) != machine.role:
            raise refusals.not_in_place(str(machine), "roles")
        if not (found and (is_server or machine.fact("active") or machine.known_as)):
            return  # It never ran, so it may still become anything.
        if found.get("node-name", machine.name) != machine.name:
            raise refusals.not_in_place(machine.endpoint, "name")
        if is_server:
            if found.get("node-ip") != wanted.config.get("node-ip"):  # etcd knows its members by address.
                raise refusals.not_in_place(str(machine), "internal_address")
            refusals.check_fixed(found, wanted.config)
        if machine.fact("version"):
            check_step("version", machine.fact("version"), wanted.version)

    def _share(self, seconds: float) -> float:
        """A short `timeout` shortens these waits too."""
        return min(seconds, self._op.waiter.seconds / 20)

    def _machines(self, args: Json) -> list[Machine]:
        pairs: Iterable[tuple[Json, str]] = zip(args.get("nodes", []), args.get("private_keys", []), strict=True)
        shells = [(node, Shell(self._login(node, key), self._bastion, self._op.waiter)) for node, key in pairs]
        return [
            Machine(node, shell, self._op.waiter, self._names.get(shell.login.endpoint, "")) for node, shell in shells
        ]

    def _login(self, host: Json, private_key: str) -> Login:
        login = Login(host["address"], host.get("port", 22), host["user"], private_key, host.get("host_key"))
        login.host_key = login.host_key or self._pins.get(login.endpoint)
        return login


def _check_newcomer(machine: Machine, settings: NodeSettings) -> None:
    if machine.mark or machine.fact("traces") or machine.fact("active"):
        holder = f"belongs to {machine.mark.label}" if machine.mark else "already has Kubernetes on it"
        raise InputError(f"{machine.endpoint} {holder}, so it is left alone; uninstall that, or use another machine.")
    if machine.file("registries") and not settings.registries:
        raise InputError(f"{machine.endpoint} has a registries.yaml that would be lost; pass it as `registries=`.")
    try:
        NODE.members["name"].parse(machine.name)
    except ValueError:
        raise InputError(f"The host name of {machine.endpoint} is no valid node name; give it a `name`.") from None
