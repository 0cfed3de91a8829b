"""The life of a stack: the compose executor's work, from create through upgrades to removal."""

from collections.abc import Mapping

from rancher_sim.cattle import compose
from rancher_sim.cattle.processes import services, volumes
from rancher_sim.cattle.store import Row, Step
from rancher_sim.cattle.world import World
from rancher_sim.web import Json


def create(world: World, environment_id: str, values: Json, *, failure: str | None = None) -> Row:
    stack = world.store.add("stack", environment_id, "activating", values)
    # With no executor to hand the files to, the stack simply turns active.
    is_hollow = not (world.has_executor and stack["dockerCompose"])

    def build() -> None:
        try:
            if failure:
                raise compose.ComposeError(failure)
            specs = [] if is_hollow else _read(world, stack, stack.fields, stack["environment"] or {})
        except compose.ComposeError as error:
            reason = str(error)
            world.store.move(stack, "erroring", "error", then=lambda: stack.enter("error", reason))
            return
        for spec in specs:
            service = services.create(world, stack, spec)
            if stack["startOnCreate"]:
                services.activate(world, service)
        _once_services_rest(world, stack, lambda: stack.enter("active"))

    world.store.later(stack, world.timing.settle, build)
    return stack


def upgrade(world: World, stack: Row, request: Json) -> None:
    failure, world.steering.upgrade_failure = world.steering.upgrade_failure, None
    defaults = compose.question_defaults(request.get("rancherCompose") or "")
    answers = {**defaults, **(stack["environment"] or {}), **(request.get("environment") or {})}

    def apply() -> None:
        existing = {service["name"]: service for service in services.services_of(world, stack)}
        try:
            specs = _read(world, stack, request, answers)
            if failure:
                for service in existing.values():
                    services.hang_in_upgrade(world, service)
                raise compose.ComposeError(failure)
        except compose.ComposeError as error:
            stack.enter("upgrading", str(error))  # a failed upgrade is retried for ever and never reaches `error`
            return
        for spec in specs:
            if spec.name in existing:
                services.upgrade(world, existing[spec.name], spec)
            else:
                services.activate(world, services.create(world, stack, spec))
        _once_services_rest(world, stack, succeed)

    def succeed() -> None:
        stack.fields.update(
            previousExternalId=stack["externalId"],
            previousEnvironment=stack["environment"],
            externalId=request.get("externalId") or "",
            environment=answers,
        )
        stack.enter("upgraded")

    if stack["dockerCompose"]:
        world.store.begin(stack, "upgrading")
        world.store.later(stack, world.timing.settle, apply)
    else:
        world.store.move(stack, "upgrading", "upgraded")


def finish_upgrade(world: World, stack: Row) -> None:
    def forget_previous() -> None:
        stack.fields.update(previousExternalId=None, previousEnvironment=None)
        for service in services.services_of(world, stack):
            services.finish_upgrade(service)

    world.store.move(stack, "finishing-upgrade", "active", then=forget_previous)


def roll_back(world: World, stack: Row) -> None:
    def restore_previous() -> None:
        stack.fields.update(
            externalId=stack["previousExternalId"] or stack["externalId"],
            environment=stack["previousEnvironment"] or stack["environment"],
            previousExternalId=None,
            previousEnvironment=None,
        )
        stack.enter("active")

    world.store.begin(stack, "rolling-back")
    for service in services.services_of(world, stack):
        if service.state == "upgraded":  # The executor only waits for one that is still upgrading, however long.
            services.roll_back(world, service)
    _once_services_rest(world, stack, restore_previous, busy=("rolling-back", "upgrading", "upgraded"))


def remove(world: World, stack: Row) -> None:
    """Removal of the contents is only scheduled, so the stack is `removed` before they are."""

    def remove_contents() -> None:
        for service in services.services_of(world, stack):
            services.remove(world, service)
        world.store.when(lambda: not services.services_of(world, stack), remove_volumes)

    def remove_volumes() -> None:
        for volume in world.store.live("volume", stackId=stack.id):
            volumes.remove_volume(world, volume)

    world.store.remove(stack, then=remove_contents)


def _read(world: World, stack: Row, files: Json, answers: Mapping[str, str]) -> list[compose.ServiceSpec]:
    return compose.read_services(
        files.get("dockerCompose") or "",
        files.get("rancherCompose") or "",
        answers,
        stack=stack["name"],
        environment=world.store.require("project", stack["accountId"])["name"] or "",
    )


def _once_services_rest(
    world: World, stack: Row, step: Step, busy: tuple[str, ...] = ("activating", "upgrading")
) -> None:
    def at_rest() -> bool:
        return all(service.state not in busy for service in services.services_of(world, stack))

    world.store.later(stack, world.timing.settle, step, once=at_rest)
