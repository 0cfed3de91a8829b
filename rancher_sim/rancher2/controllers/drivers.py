"""Node drivers and cluster drivers. Nothing is fetched: a download works unless its address was steered to fail."""

from __future__ import annotations

import re

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.controllers.provisioning_spec import machine_pools
from rancher_sim.rancher2.errors import denied, webhook_crash
from rancher_sim.rancher2.objects import dig, mark_lifecycle, section
from rancher_sim.web import Json

_DOWNLOAD = ("Downloaded", "Installed")


class NodeDrivers(Controller):
    finalizer = "controller.cattle.io/node-driver-controller"

    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        if old and not obj["spec"].get("active"):
            self.admit_removal(old, user)

    def admit_removal(self, obj: Json, user: str | None) -> None:
        """The webhook lists an active driver's machines, a kind that exists only once it has been downloaded."""
        if not obj["spec"].get("active"):
            return
        kind = _machine_config_kind(obj)
        if kind.resource not in self.store.kinds:
            raise webhook_crash(obj)
        clusters = self.store.select(kinds.PROVISIONING_CLUSTER)
        if kind.name in {dig(pool, "machineConfigRef", "kind") for each in clusters for pool in machine_pools(each)}:
            raise denied("This driver is in use by existing nodes and cannot be disabled")

    def react(self, obj: Json) -> None:
        if obj["spec"].get("active"):
            self.set_conditions(obj, "Unknown", *_DOWNLOAD)

    def settle(self, obj: Json) -> None:
        """A download that fails is tried again for ever, and says nothing."""
        spec = obj["spec"]
        if not spec.get("active"):
            self.finalize(obj)
        elif spec["url"] in self.world.library.outages:
            self.set_conditions(obj, "Unknown", *_DOWNLOAD)
            return
        else:
            self._install(obj)
        self.set_conditions(obj, "True", "Active", "Inactive")  # Both, whichever way the switch stands.
        mark_lifecycle(obj, "node-driver-controller")

    def finalize(self, obj: Json) -> bool:
        """The CRD goes, and every machine config with it."""
        kind = _machine_config_kind(obj)
        self.store.discard(kind, self.store.select(kind))
        self.store.kinds.pop(kind.resource, None)
        return True

    def _install(self, obj: Json) -> None:
        spec = obj["spec"]
        self.set_conditions(obj, "True", *_DOWNLOAD)
        if not spec.get("builtin"):
            spec["displayName"] = _binary_name("docker-machine-driver-", spec["url"]) or spec.get("displayName", "")
            obj["status"].update(appliedURL=spec["url"], appliedChecksum=spec.get("checksum", ""))
        kind = _machine_config_kind(obj)
        self.store.kinds.setdefault(kind.resource, kind)


class ClusterDrivers(Controller):
    finalizer = "controller.cattle.io/mgmt-kontainer-driver-lifecycle"

    def settle(self, obj: Json) -> None:
        spec, status = obj["spec"], section(obj, "status")
        if not spec.get("active"):
            status["conditions"] = [each for each in status.get("conditions") or [] if each["type"] != "Active"]
            self.set_conditions(obj, "True", "Inactive")
        elif spec["url"] in self.world.library.outages:
            self.set_conditions(obj, "Unknown", "Downloaded")
        else:
            self.set_conditions(obj, "True", *_DOWNLOAD, "Active")
            if not spec.get("builtIn"):
                name = _binary_name("kontainer-engine-driver-", spec["url"]) or status.get("displayName", "")
                status.update(displayName=name, actualUrl=spec["url"])


def _machine_config_kind(driver: Json) -> kinds.Kind:
    return kinds.machine_config(driver["spec"].get("displayName", ""))


def _binary_name(prefix: str, url: str) -> str | None:
    """An archive is taken to be named after the binary in it."""
    found = re.search(rf"/{prefix}([^-_./]+)[^/]*$", url)
    return found[1] if found else None
