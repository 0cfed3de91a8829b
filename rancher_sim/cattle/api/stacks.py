"""Stacks, and the services and containers that are made from them."""

import re
from typing import ClassVar

from rancher_sim.cattle.api.fields import Field
from rancher_sim.cattle.api.kind import COLUMNS, NAMED, WORKLOAD_ROLES, Call, Kind, ReadOnlyKind
from rancher_sim.cattle.compose import ServiceSpec, export
from rancher_sim.cattle.errors import ApiError, invalid
from rancher_sim.cattle.processes import containers, services, stacks, volumes
from rancher_sim.cattle.store import Row
from rancher_sim.web import Json, Response

_UPGRADE_FIELDS = {
    "dockerCompose": Field("cr"),
    "rancherCompose": Field("cr"),
    "environment": Field("cr", "map[string]"),
    "externalId": Field(),
}
_UPGRADE_STATES = ("upgrading", "upgraded", "finishing-upgrade", "canceling-upgrade", "canceled-upgrade")
_LIVE_STATES = ("activating", "active", "updating-active", "erroring", "error", "rolling-back", *_UPGRADE_STATES)


class Stacks(Kind):
    type = "stack"
    plural = "stacks"
    fields = NAMED | {
        **_UPGRADE_FIELDS,
        "name": Field(required=True),
        "system": Field(type="boolean", nullable=False, default=False, only_role="owner"),
        "startOnCreate": Field("cr", "boolean"),
        "answers": Field("cr", "map[json]"),
        "templates": Field("cr", "map[string]"),
        "group": Field(),
        "outputs": Field(type="map[string]"),
        "binding": Field(type="map[json]"),
        "previousExternalId": Field(),
        "previousEnvironment": Field(type="map[string]"),
    }
    columns = (*COLUMNS, "system", "externalId", "group")
    links: ClassVar = {"services": ("service", "stackId")}
    writers = WORKLOAD_ROLES
    actions: ClassVar = {
        "upgrade": ("active", "canceled-upgrade"),
        "finishupgrade": ("upgraded",),
        "cancelupgrade": ("upgrading", "finishing-upgrade"),
        "rollback": ("upgrading", "upgraded", "canceled-upgrade"),
        "activateservices": _LIVE_STATES,
        "deactivateservices": _LIVE_STATES,
        "exportconfig": _LIVE_STATES,
        "remove": _LIVE_STATES,
    }

    def create(self, call: Call, values: Json) -> Row:
        self._check_name(call, values["name"])
        failure, self.world.steering.create_failure = self.world.steering.create_failure, None
        return stacks.create(self.world, call.account_id, values, failure=failure)

    def update(self, call: Call, row: Row, values: Json) -> None:
        self._require_access(call, row)
        if values.get("name", row["name"]) != row["name"]:
            self._check_name(call, values["name"], row)
            if row.state == "active":
                self.store.move(row, "updating-active", "active")
        super().update(call, row, values)

    def delete(self, call: Call, row: Row) -> None:
        self._require_access(call, row)
        self._require_idle_drivers(row)
        super().delete(call, row)

    def remove(self, row: Row) -> None:
        stacks.remove(self.world, row)

    def available_actions(self, call: Call, row: Row) -> list[str]:
        return [] if row["system"] and call.role == "restricted" else super().available_actions(call, row)

    def act(self, call: Call, row: Row, action: str) -> Response | None:
        match action:
            case "upgrade":
                stacks.upgrade(self.world, row, call.accept(_UPGRADE_FIELDS))
            case "finishupgrade":
                stacks.finish_upgrade(self.world, row)
            case "cancelupgrade":
                self.store.move(row, "canceling-upgrade", "canceled-upgrade")
            case "rollback":
                stacks.roll_back(self.world, row)
            case "remove":
                self.delete(call, row)
            case "exportconfig":
                docker, rancher = export(each.private["spec"] for each in services.services_of(self.world, row))
                config = {"type": "composeConfig", "dockerComposeConfig": docker, "rancherComposeConfig": rancher}
                return Response.json(config)
            case _:
                return self._switch_services(call, row, on=action == "activateservices")
        return None

    def snapshot(self, row: Row) -> Json:
        service_ids = [service.id for service in services.services_of(self.world, row)]
        health = services.stack_health(self.world, row)
        return {**super().snapshot(row), "serviceIds": service_ids or None, "healthState": health}

    def _switch_services(self, call: Call, row: Row, *, on: bool) -> Response:
        if not on:
            self._require_idle_drivers(row)
        for service in services.services_of(self.world, row):
            (services.activate if on else services.deactivate)(self.world, service)
        return Response.json(self.show(call, row))

    def _check_name(self, call: Call, name: str, itself: Row | None = None) -> None:
        if not 1 <= len(name) <= 63:
            raise invalid("MaxLengthExceeded" if name else "MinLengthExceeded", "name")
        if not re.fullmatch(r"(?!-)[a-zA-Z0-9-]+(?<!-)", name):
            raise invalid("InvalidCharacters", "name")
        self.refuse_twin("name", name, itself=itself, accountId=call.account_id)

    def _require_access(self, call: Call, row: Row) -> None:
        if row["system"] and call.role == "restricted":
            raise ApiError(403)

    def _require_idle_drivers(self, row: Row) -> None:
        for service in services.services_of(self.world, row):
            if in_use := volumes.volumes_using(self.world, service):
                ids = ",".join(volume.id for volume in in_use)
                raise ApiError(409, "DRIVER_IN_USE", "Volumes still use the service's driver.", detail=ids)


class Services(Kind):
    type = "service"
    plural = "services"
    columns = (*COLUMNS, "stackId", "system")
    links: ClassVar = {"instances": ("container", "serviceId")}
    writers = WORKLOAD_ROLES
    write_methods = ()
    actions: ClassVar = {"rollback": ("upgrading", "upgraded")}

    def act(self, call: Call, row: Row, action: str) -> Response | None:
        services.roll_back(self.world, row)
        return None

    def snapshot(self, row: Row) -> Json:
        spec: ServiceSpec = row.private["spec"]
        instance_ids = [container.id for container in containers.containers_of(row)]
        launch_config = {"imageUuid": f"docker:{spec.image}", "labels": spec.labels, "environment": spec.environment}
        return {
            **super().snapshot(row),
            "type": row["kind"],
            "launchConfig": launch_config,
            "storageDriver": spec.storage_driver,
            "scale": spec.scale,
            "currentScale": len(instance_ids),
            "instanceIds": instance_ids or None,
            "healthState": services.service_health(row),
        }


class Containers(ReadOnlyKind):
    type = "container"
    plural = "instances"
    base_type = "instance"
    columns = (*COLUMNS, "system")
