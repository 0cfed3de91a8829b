"""The life of a service, and the health that Cattle derives from it."""

from rancher_sim.cattle.compose import ServiceSpec
from rancher_sim.cattle.processes import containers, volumes
from rancher_sim.cattle.store import Row
from rancher_sim.cattle.world import World


def services_of(world: World, stack: Row) -> list[Row]:
    return world.store.live("service", stackId=stack.id)


def create(world: World, stack: Row, spec: ServiceSpec) -> Row:
    values = {"name": spec.name, "kind": spec.kind, "stackId": stack.id, "system": stack["system"]}
    service = world.store.add("service", stack["accountId"], "inactive", values)
    service.private.update(spec=spec, started=False, containers=[])
    return service


def activate(world: World, service: Row) -> None:
    if service.state == "inactive":
        service.private["started"] = True
        _roll_out(world, service, "activating", "active")


def deactivate(world: World, service: Row) -> None:
    if service.state in ("active", "activating"):
        service.private["started"] = False
        world.store.move(service, "deactivating", "inactive", then=lambda: containers.reconcile_service(world, service))


def upgrade(world: World, service: Row, spec: ServiceSpec) -> None:
    """The executor also starts what is stopped."""
    if spec == service.private["spec"]:
        activate(world, service)
        return
    service.private["started"] = True
    service.private.setdefault("previous_spec", service.private["spec"])
    _replace_containers(world, service, spec, "upgrading", "upgraded")


def hang_in_upgrade(world: World, service: Row) -> None:
    service.private.setdefault("previous_spec", service.private["spec"])
    world.store.begin(service, "upgrading")


def finish_upgrade(service: Row) -> None:
    if service.private.pop("previous_spec", None):
        service.enter(_resting_state(service))


def roll_back(world: World, service: Row) -> None:
    if previous := service.private.pop("previous_spec", None):
        _replace_containers(world, service, previous, "rolling-back", _resting_state(service))


def remove(world: World, service: Row) -> None:
    """The service goes first; its driver follows, and counts against a new plugin until it has."""
    environment_id = service["accountId"]

    def remove_what_it_ran() -> None:
        for container in containers.containers_of(service):
            containers.discard(world, container)
        for driver in world.store.live("storageDriver", serviceId=service.id):
            seconds = world.steering.driver_removal_seconds
            world.store.remove(driver, seconds=seconds, then=lambda: containers.reconcile(world, environment_id))

    service.private["started"] = False
    world.store.remove(service, then=remove_what_it_ran)


def service_health(service: Row) -> str:
    if service.state == "inactive":
        return "unhealthy"
    if service["kind"] not in ("service", "loadBalancerService"):
        return "healthy"  # however its containers fare
    spec: ServiceSpec = service.private["spec"]
    if spec.labels.get("io.rancher.container.start_once") == "true":
        return "started-once"
    health_of = {"running": "healthy", "starting": "initializing"}
    states = {health_of.get(each.state, "unhealthy") for each in containers.containers_of(service)}
    return _combined(states or {"healthy" if spec.scale == 0 else "unhealthy"})


def stack_health(world: World, stack: Row) -> str:
    return _combined({service_health(service) for service in services_of(world, stack)} or {"healthy"})


def _combined(states: set[str]) -> str:
    if len(states) == 1:
        return next(iter(states))
    if states == {"healthy", "started-once"}:
        return "healthy"
    return "degraded" if states & {"unhealthy", "degraded"} else "initializing"


def _resting_state(service: Row) -> str:
    return "active" if service.private["started"] else "inactive"


def _replace_containers(world: World, service: Row, spec: ServiceSpec, via: str, to: str) -> None:
    service.private["spec"] = spec
    for container in containers.containers_of(service):
        containers.discard(world, container)
    _roll_out(world, service, via, to)


def _roll_out(world: World, service: Row, via: str, to: str) -> None:
    def is_done() -> bool:
        return not service.private["started"] or containers.has_settled(service)

    world.store.begin(service, via)
    volumes.register_driver(world, service)
    containers.reconcile_service(world, service)
    world.store.later(service, world.timing.settle, lambda: service.enter(to), once=is_done)
