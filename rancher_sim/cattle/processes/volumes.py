"""Storage drivers and their volumes, including what the plugin on a host does with the data."""

from rancher_sim.cattle.store import Row
from rancher_sim.cattle.world import ErasedData, World


def live_drivers(world: World, environment_id: str, name: str) -> list[Row]:
    """Driver names are not unique."""
    return world.store.live("storageDriver", accountId=environment_id, name=name)


def register_driver(world: World, service: Row) -> None:
    declared = service.private["spec"].storage_driver
    in_system_stack = world.store.require("stack", service["stackId"])["system"]
    if declared is None or not in_system_stack or world.store.live("storageDriver", serviceId=service.id):
        return
    values = {"name": declared.get("name", service["name"]), "serviceId": service.id, "scope": declared.get("scope")}
    world.store.register("storageDriver", service["accountId"], values).private["service"] = service


def volumes_using(world: World, service: Row) -> list[Row]:
    """The volumes that block the removal of a driver's service: only those that were ever mounted."""
    return [
        volume
        for driver in world.store.live("storageDriver", serviceId=service.id)
        for volume in world.store.live("volume", storageDriverId=driver.id)
        if volume.private.get("was_mounted")
    ]


def create_volume(world: World, environment_id: str, values: dict[str, object]) -> Row:
    """The volume is bound to its driver now, and never again."""
    volume = world.store.add("volume", environment_id, "registering", values)
    by_name = live_drivers(world, environment_id, volume["driver"])
    driver = world.store.get("storageDriver", volume["storageDriverId"]) or next(iter(by_name), None)
    if driver:
        volume.fields.update(storageDriverId=driver.id, driver=driver["name"])
    world.store.move(volume, "registering", "inactive")
    return volume


def mount(world: World, volume: Row, user: str) -> bool:
    """Mount the volume for `user`. The plugin knows a volume only by its name together with its own driver id."""
    drivers = live_drivers(world, volume["accountId"], volume["driver"])
    driver = next((each for each in drivers if _plugin_runs(world, each)), None)
    if driver is None or volume.is_leaving:
        return False
    if volume["storageDriverId"] != driver.id:
        # The plugin gives up and runs its delete step, on a directory that an earlier driver may have filled.
        erased = ErasedData(volume["accountId"], volume["name"], "mount failed")
        if _purges(driver, volume) and erased not in world.erased:
            world.erased.append(erased)
        return False
    if not volume.private.get("was_mounted") and (default := _on_remove_of(driver)):
        volume.fields["driverOpts"] = {"onRemove": default, **(volume["driverOpts"] or {})}  # As the plugin saves it.
    volume.private["was_mounted"] = True
    volume.private.setdefault("users", set()).add(user)
    world.store.begin(volume, "active")
    return True


def unmount(world: World, volume: Row, user: str) -> None:
    users = volume.private.get("users", set())
    users.discard(user)
    if not users and volume.state == "active":
        world.store.begin(volume, "detached")


def remove_volume(world: World, volume: Row) -> None:
    def delete_data() -> None:
        driver = world.store.get("storageDriver", volume["storageDriverId"])
        if volume.private.get("was_mounted") and driver and driver.is_live and _purges(driver, volume):
            world.erased.append(ErasedData(volume["accountId"], volume["name"], "volume removed"))

    world.store.remove(volume, then=delete_data)


def _plugin_runs(world: World, driver: Row) -> bool:
    return bool(world.store.live("container", serviceId=driver["serviceId"], state="running"))


def _on_remove_of(driver: Row) -> str | None:
    on_remove: str | None = driver.private["service"].private["spec"].environment.get("ON_REMOVE")
    return on_remove


def _purges(driver: Row, volume: Row) -> bool:
    on_remove = (volume["driverOpts"] or {}).get("onRemove") or _on_remove_of(driver)
    return on_remove != "retain"
