"""Storage drivers. A plugin starts only if exactly one driver has its name, and serves only that driver's volumes."""

from ..client.sessions import Api
from ..errors import InputError, NotYet, listing
from ..schema.formats import Invalid
from ..schema.go_yaml import load_yaml
from ..schema.trees import Json, dig
from .scope import read_row, rows

_DRIVER_SERVICE = "storageDriverService"


def declared_in(*compose_files: str) -> set[str]:
    """The names of the drivers that these files would register."""
    names = set()
    for text in compose_files:
        try:
            document = load_yaml(text) if "storage_driver" in text else None
        except Invalid:
            continue  # A Go template. Its services will show their drivers once Rancher has rendered it.
        services = dig(document, "services") or document
        for name, service in services.items() if isinstance(services, dict) else ():
            if (driver := dig(service, "storage_driver")) is not None:
                names.add(str(dig(driver, "name") or name))
    return names


def name_served_by(service: Json) -> str | None:
    is_driver = _DRIVER_SERVICE in (service.get("type"), service.get("kind"))
    return str(dig(service, "storageDriver", "name") or service["name"]) if is_driver else None


def of_services(api: Api, service_ids: list[str]) -> list[Json]:
    return [each for each in rows(api, "storagedrivers") if each["serviceId"] in service_ids] if service_ids else []


def volumes_of(api: Api, drivers: list[Json]) -> list[Json]:
    return [volume for driver in drivers for volume in rows(api, "volumes", storageDriverId=driver["id"])]


def require_free(api: Api, name: str) -> None:
    """A driver outlives its stack for a while."""
    for driver in rows(api, "storagedrivers", name=name):
        service = read_row(api, "services", driver["serviceId"])
        stack = read_row(api, "stacks", service["stackId"]) if service else None
        if stack and stack["state"] != "removing":
            raise InputError(
                f'The stack "{stack["name"]}" already provides the driver {name} here, and with two neither starts; '
                f'remove it, or take it over with `name="{stack["name"]}", adopt=True`.'
            )
        raise NotYet(f"the {name} driver of an earlier stack ({driver['id']}) to go")


def warn_of_orphans(api: Api, name: str) -> None:
    """Call it while no driver has that name: every volume that asks for one is then bound to a dead driver."""
    if orphans := rows(api, "volumes", driver=name):
        api.waiter.warn(
            f"These volumes belong to an earlier {name} driver and will never mount: {named(orphans)}. "
            "They were left alone; remove them in Rancher and make them again under the same names."
        )


def fate_of_data(volumes: list[Json]) -> str:
    """The NFS plugin copies `ON_REMOVE` into a volume that it makes, and from then on obeys the copy."""
    if at_risk := [volume for volume in volumes if dig(volume, "driverOpts", "onRemove") != "retain"]:
        return (
            f"That can erase the data of {named(at_risk)}, whatever `ON_REMOVE` says now; to keep NFS data, first "
            "set `onRemove` to `retain` in their `driverOpts`."
        )
    return "Each has `onRemove: retain`, so Rancher NFS keeps their data."


def named(found: list[Json]) -> str:
    return listing(f"{row['name']} ({row['id']})" for row in found)
