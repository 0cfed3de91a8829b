"""All the state of one simulated server."""

from dataclasses import dataclass, field
from typing import Literal

from rancher_sim.cattle.catalog.catalogs import Catalogs
from rancher_sim.cattle.settings import SECURITY, Settings
from rancher_sim.cattle.store import Row, Store
from rancher_sim.clock import Clock, Timing


@dataclass(frozen=True)
class ErasedData:
    """A volume's directory that a storage driver deleted from the file server."""

    environment_id: str
    volume: str
    cause: Literal["volume removed", "mount failed"]


@dataclass
class Steering:
    """The departures from a smooth run that a test has asked for."""

    hosts_join: bool = True
    create_failure: str | None = None
    upgrade_failure: str | None = None
    crashing_stacks: set[str] = field(default_factory=set)
    driver_removal_seconds: float | None = None


@dataclass(frozen=True)
class Session:
    account_id: str
    expires: float


class World:
    def __init__(self, version: str, timing: Timing, clock: Clock) -> None:
        self.version, self.timing, self.clock = version, timing, clock
        self.store = Store(clock, timing)
        self.settings = Settings(version, self._setting_changed)
        self.catalogs = Catalogs()
        self.steering = Steering()
        self.sessions: dict[str, Session] = {}
        self.erased: list[ErasedData] = []
        self.security_history: list[Literal["open", "closed"]] = ["open"]
        self.admin = self.store.add("account", None, "active", {"name": "admin", "kind": "admin", "uuid": "admin"})

    @property
    def is_closed(self) -> bool:
        return (self.settings[SECURITY] or "").lower() == "true"

    @property
    def has_executor(self) -> bool:
        return bool(self.store.live("externalHandler", state="active"))

    def active_hosts(self, environment_id: str) -> list[Row]:
        return self.store.live("host", accountId=environment_id, state="active")

    def load_global_catalogs(self) -> None:
        self.catalogs.configure_global(self.settings["catalog.url"] or "")

    def _setting_changed(self, name: str) -> None:
        if name == "catalog.url":
            self.clock.after(self.timing.settle, self.load_global_catalogs)
        elif self.is_closed != (self.security_history[-1] == "closed"):
            self.security_history.append("closed" if self.is_closed else "open")
