"""Volumes. Rancher binds one to the id of its storage driver when it is made, and never again."""

import threading
from typing import Any

from ..errors import InputError, NotYet, listing
from ..lifecycle.waiting import Grace
from ..schema.fields import RESOURCE_NAME, UNKNOWN
from ..schema.formats import SCALAR, TEXT, TEXT_MAP, Choice, Format, MapOf, Text
from ..schema.quantities import QUANTITY
from ..schema.trees import Json, dig
from ..sdk.fields import Out, Str, StrMap, arg, out
from . import drivers, nfs_sharing
from .blockers import way_out
from .objects import DescribedKind, InEnvironment
from .scope import read_row, rows

DRIVER_SECONDS = 30
"""How long a volume waits for a driver that is not registered at all."""

VOLUME_NAME = Text(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,254}", "letters, digits and `_.-`, starting with a letter or digit")
PURGE_LAST = "purge-last"
_STACK_ID = Text(r"1st[0-9]+", "a stack's id, such as `1st7`")


_ONE_PURGE = threading.Lock()
"""Two volumes that were deleted at once would each leave the directory to the other."""


class _OnRemove(Choice):
    """With `purge-last` Rancher is told to retain, so that only this resource's own delete can erase the data."""

    def to_wire(self, value: Any) -> Any:
        return "retain" if value == PURGE_LAST else value

    def matches(self, live: Any, declared: Any) -> bool:
        return bool(live == self.to_wire(declared))


class _DriverOptions(MapOf):
    def member(self, key: str) -> Format:
        return QUANTITY if key == "size" else SCALAR

    def parse(self, value: Any) -> dict[str, str]:
        return TEXT_MAP.parse(value)  # Each driver has its own way to write a size.


class Volume(InEnvironment, token="cattle:Volume"):
    """A named volume of a storage driver. It is replaced along with that driver, and by default keeps its data."""

    name: Str = arg(VOLUME_NAME, "What services mount it by.", default=RESOURCE_NAME, wire="name", delete_first=True)
    driver_stack_id: Str = arg(_STACK_ID, "The `.id` of the stack with its driver.", default=None, delete_first=True)
    driver: Str = arg(TEXT, "Or the name of a driver managed elsewhere.", default=None, delete_first=True)
    driver_options: StrMap = arg(_DriverOptions(SCALAR), "Options for the driver.", default=None, wire="driverOpts")
    on_remove: Str = arg(
        _OnRemove("retain", "purge", PURGE_LAST),
        "Whether deleting it erases its data; never while another environment has a volume in its NFS directory. "
        "With `purge-last`, a removal in Rancher does not. If the driver cannot retain, a used volume is not deleted.",
        default="retain",
        wire="driverOpts.onRemove",
    )
    storage_driver_id: Out[str] = out("The driver it is bound to.", wire="storageDriverId")

    @classmethod
    def validate(cls, args: Json) -> None:
        if ("driver_stack_id" in args) == ("driver" in args):
            raise InputError("give either `driver_stack_id` or `driver`.")
        if args.get("driver_options") is not UNKNOWN and "onRemove" in args.get("driver_options", {}):
            raise InputError("pass `on_remove=` instead of the key `onRemove` in `driver_options`.")


class _Volume(DescribedKind, resource=Volume):
    collection = "volumes"
    at_rest = ("inactive", "active", "detached")

    def find(self) -> list[Json]:
        namesakes = super().find()
        for existing in namesakes:
            if self.is_ours(existing) or self.removing(existing) or existing.get("driver") in (None, "local"):
                continue
            if not self._service(existing):
                raise InputError(
                    f"A volume of this name ({existing['id']}) has lost its driver and will never mount. It was left "
                    "alone; remove it in Rancher, which cannot touch its data now, and run again."
                )
        return namesakes

    def prove(self) -> None:
        self._await_driver()

    def create(self) -> Json:
        driver = self._await_driver()
        return self.post({**self.body(), "driver": driver["name"], "storageDriverId": driver["id"]})

    def delete(self, live: Json) -> None:
        if live["state"] == "active":
            mounters = sorted({each.get("instanceName") or each["instanceId"] for each in live.get("mounts") or []})
            wait = "the containers that mount it to stop" + (f" ({listing(mounters)})" if mounters else "")
            raise NotYet(self.explained(wait, lambda: self.blockers(live)))
        if self.declared["on_remove"] == "retain":
            self._protect_data(live)
            super().delete(live)
            return
        with _ONE_PURGE:
            if others := self._sharers(live):
                self._protect_data(live)
                self.op.waiter.inform(f"Its data is kept, since other environments may use it: {listing(others)}.")
            elif dig(live, "driverOpts", "onRemove") == "retain" and self.declared["on_remove"] == PURGE_LAST:
                self.put(live, {"driverOpts": {"onRemove": "purge"}})
            super().delete(live)

    def blockers(self, live: Json) -> str:
        return way_out(self.api)

    def observe(self, live: Json) -> Json:
        # An orphan shows no driver, and so the next `up` replaces it.
        service = self._service(live)
        bound = {"driver": service and live["driver"], "driver_stack_id": service and service["stackId"]}
        return super().observe(live) | bound

    def _service(self, live: Json) -> Json | None:
        """The service behind its driver; None for an orphan."""
        driver_id = live.get("storageDriverId")
        driver = read_row(self.api, "storagedrivers", driver_id) if driver_id else None
        return read_row(self.api, "services", driver["serviceId"]) if driver else None

    def _sharers(self, live: Json) -> list[str]:
        if live.get("driver") != nfs_sharing.DRIVER or not (service := self._service(live)):
            return []
        return nfs_sharing.users_of(self.server, live, service) + nfs_sharing.unreadable(self.server)

    def _await_driver(self) -> Json:
        grace = Grace(self.op.waiter, DRIVER_SECONDS)
        return self.op.waiter.until(lambda: self._driver(grace))

    def _driver(self, grace: Grace) -> Json:
        present = rows(self.api, "storagedrivers")
        if stack_id := self.declared.get("driver_stack_id"):
            sought = f"in the stack {stack_id}"
            found = drivers.of_services(self.api, [each["id"] for each in rows(self.api, "services", stackId=stack_id)])
        else:
            sought = f'named "{self.declared["driver"]}"'
            found = [each for each in present if each["name"] == self.declared["driver"]]
        if [each["state"] for each in found] == ["active"]:
            return found[0]
        if found or not grace.over():
            raise NotYet(f"exactly one active storage driver {sought}")
        names = listing(each["name"] for each in present)
        raise InputError(
            f"There is no storage driver {sought}; only system stacks have one. This environment has: {names}."
        )

    def _protect_data(self, live: Json) -> None:
        service = self._service(live)
        if service is None:
            return  # No plugin is left to erase anything.
        if "ON_REMOVE" in (dig(service, "launchConfig", "environment") or {}):
            if dig(live, "driverOpts", "onRemove") != "retain":
                self.put(live, {"driverOpts": {"onRemove": "retain"}})
        elif live["state"] != "inactive":  # It has been mounted.
            raise InputError(
                f"The driver {live['driver']} erases the data of a volume that is deleted; "
                'to allow that, first apply `on_remove="purge"`.'
            )
