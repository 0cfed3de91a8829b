"""Volumes and storage drivers."""

from typing import ClassVar

from rancher_sim.cattle.api.fields import Field
from rancher_sim.cattle.api.kind import COLUMNS, NAMED, WORKLOAD_ROLES, Call, Kind, ReadOnlyKind
from rancher_sim.cattle.errors import ApiError
from rancher_sim.cattle.processes import volumes
from rancher_sim.cattle.store import Row
from rancher_sim.web import Json


class Volumes(Kind):
    type = "volume"
    plural = "volumes"
    fields = NAMED | {
        "name": Field("cr", required=True),
        "driver": Field("cr"),
        "storageDriverId": Field("cr"),
        "stackId": Field("cr"),
        "driverOpts": Field(type="map[string]"),
    }
    columns = (*COLUMNS, "storageDriverId", "stackId")
    writers = WORKLOAD_ROLES
    actions: ClassVar = {"remove": ("registering", "inactive", "detached")}

    def create(self, call: Call, values: Json) -> Row:
        if driver_id := values.get("storageDriverId"):
            driver = self.referenced(call, "storageDriver", "storageDriverId", driver_id)
            self.refuse_twin("name", values["name"], storageDriverId=driver.id)
        elif values.get("driver") is None:
            raise ApiError(422, "MissingRequired", "A volume needs driver or storageDriverId.")
        return volumes.create_volume(self.world, call.account_id, values)

    def remove(self, row: Row) -> None:
        volumes.remove_volume(self.world, row)


class StorageDrivers(ReadOnlyKind):
    type = "storageDriver"
    plural = "storagedrivers"
    columns = (*COLUMNS, "serviceId")
    links: ClassVar = {"volumes": ("volume", "storageDriverId")}
