"""Containers: where they are placed, and whether they stay up."""

from rancher_sim.cattle.compose import Mount, ServiceSpec
from rancher_sim.cattle.processes import volumes
from rancher_sim.cattle.store import Row
from rancher_sim.cattle.world import World


def reconcile(world: World, environment_id: str) -> None:
    """Bring an environment's containers in line with its services, hosts and drivers."""
    services = world.store.live("service", accountId=environment_id)
    # Drivers first, because other containers mount through them.
    for service in sorted(services, key=lambda each: each["kind"] != "storageDriverService"):
        reconcile_service(world, service)


def reconcile_service(world: World, service: Row) -> None:
    for container in containers_of(service):
        host = world.store.get("host", container["hostId"])
        if host is None or not host.is_live:
            discard(world, container)
        elif container.state != "starting":
            _run(world, service, container)
    if service.private["started"]:
        _place(world, service)


def containers_of(service: Row) -> list[Row]:
    return [container for container in service.private["containers"] if container.is_live]


def has_settled(service: Row) -> bool:
    """A global service is content with no hosts; one with a scale waits for somewhere to run."""
    spec: ServiceSpec = service.private["spec"]
    containers = containers_of(service)
    is_placed = spec.is_global or len(containers) >= spec.scale
    return is_placed and all(container.state != "starting" for container in containers)


def discard(world: World, container: Row) -> None:
    _unmount_all(world, container)
    world.store.drop(container)


def _place(world: World, service: Row) -> None:
    spec: ServiceSpec = service.private["spec"]
    stack = world.store.require("stack", service["stackId"])
    hosts = world.active_hosts(service["accountId"])
    taken = [container["hostId"] for container in containers_of(service)]
    if spec.is_global:
        targets = [host for host in hosts if host.id not in taken]
    else:
        targets = [hosts[index % len(hosts)] for index in range(len(taken), spec.scale)] if hosts else []
    for number, host in enumerate(targets, start=len(taken) + 1):
        values = {
            "name": f"{stack['name']}-{service['name']}-{number}",
            "serviceId": service.id,
            "serviceIds": [service.id],
            "hostId": host.id,
            "imageUuid": f"docker:{spec.image}",
            "environment": spec.environment,
            "labels": spec.labels,
            "system": service["system"],
        }
        container = world.store.add("container", service["accountId"], "starting", values)
        service.private["containers"].append(container)
        _start(world, service, container)


def _start(world: World, service: Row, container: Row) -> None:
    def come_up() -> None:
        _run(world, service, container)
        if service["kind"] == "storageDriverService":  # other containers may have been waiting to mount
            reconcile(world, service["accountId"])

    world.store.later(container, world.timing.app_install, come_up)


def _run(world: World, service: Row, container: Row) -> None:
    failure = _failure(world, service, container) if service.private["started"] else None
    if failure or not service.private["started"]:
        _unmount_all(world, container)
        container.enter("stopped", failure)
    else:
        container.enter("running")


def _failure(world: World, service: Row, container: Row) -> str | None:
    spec: ServiceSpec = service.private["spec"]
    stack = world.store.get("stack", service["stackId"])
    if stack is None or stack["name"] in world.steering.crashing_stacks:
        return "The container exited"
    if container.state == "running":
        return None  # the rest is checked only when a container starts
    if spec.storage_driver is not None:
        name = spec.storage_driver.get("name", spec.name)
        if (count := len(volumes.live_drivers(world, service["accountId"], name))) != 1:
            return f"The plugin exited: it needs exactly one driver named {name} and found {count}"
    for mount in spec.mounts:
        if not volumes.mount(world, _volume_for(world, stack, mount), container.id):
            return f"Failed to mount the volume {mount.name}"
    return None


def _volume_for(world: World, stack: Row, mount: Mount) -> Row:
    """Cattle picks a volume by its name alone, whichever driver it is bound to."""
    name = mount.name if mount.external else f"{stack['name']}_{mount.name}_{stack['uuid'][:5]}"
    if existing := world.store.live("volume", accountId=stack["accountId"], name=name):
        return existing[0]
    values: dict[str, object] = {"name": name, "driver": mount.driver, "stackId": None if mount.external else stack.id}
    return volumes.create_volume(world, stack["accountId"], values)


def _unmount_all(world: World, container: Row) -> None:
    for volume in world.store.live("volume", accountId=container["accountId"], state="active"):
        volumes.unmount(world, volume, container.id)
