"""Environments, the system stacks that their template gives them, and their hosts."""

from collections.abc import Mapping

from rancher_sim.cattle.processes import containers, services, stacks
from rancher_sim.cattle.store import ID_LETTERS, Row
from rancher_sim.cattle.world import World
from rancher_sim.web import Json

_AGENT_LABELS = {
    "io.rancher.host.agent_image": "rancher/agent:v1.2.11",
    "io.rancher.host.docker_version": "18.09",
    "io.rancher.host.linux_kernel_version": "4.15",
    "io.rancher.host.os": "linux",
}


def create(world: World, values: Json, members: list[Json]) -> Row:
    project = world.store.register("project", None, values, then=lambda: furnish(world, project))
    project.fields["projectTemplateId"] = project["projectTemplateId"] or default_template_id(world)
    set_members(world, project, members)
    return project


def default_template_id(world: World) -> str | None:
    """None until the built-in templates have loaded, and an environment made before then never gets one."""
    name = world.settings["project.template.default.name"]
    return next((template.id for template in world.store.live("projectTemplate", name=name, isPublic=True)), None)


def set_members(world: World, project: Row, members: list[Json]) -> None:
    for member in world.store.live("projectMember", projectId=project.id):
        world.store.drop(member)
    for wanted in members:
        world.store.add("projectMember", project.id, "active", {**wanted, "projectId": project.id})


def furnish(world: World, project: Row) -> None:
    """Give a new environment its template's stacks and, unless a test says otherwise, a host."""

    def install_stacks() -> None:
        template = world.store.get("projectTemplate", project["projectTemplateId"])
        for entry in (template["stacks"] or ()) if template else ():
            _install_system_stack(world, project, entry)

    def join() -> None:
        if world.steering.hosts_join:
            add_host(world, project.id).private["is_automatic"] = True

    world.store.later(project, world.timing.settle, install_stacks, once=lambda: world.has_executor)
    world.store.later(project, world.timing.settle, join)


def remove(world: World, project: Row) -> None:
    def purge_contents() -> None:
        for type in ID_LETTERS:
            for row in world.store.live(type, accountId=project.id):
                world.store.drop(row)

    world.store.remove(project, then=purge_contents)


def add_host(world: World, environment_id: str, hostname: str = "", labels: Mapping[str, str] | None = None) -> Row:
    number = 1 + sum(host["accountId"] == environment_id for host in world.store.all("host"))
    values = {
        "hostname": hostname or f"host-{number}",
        "agentState": "active",
        "labels": {**_AGENT_LABELS, **(labels or {})},
    }
    return world.store.register("host", environment_id, values, lambda: containers.reconcile(world, environment_id))


def _install_system_stack(world: World, project: Row, entry: Json) -> None:
    found = world.catalogs.find_template(project.id, entry.get("templateVersionId") or entry.get("templateId") or "")
    if not found or world.store.live("stack", accountId=project.id, name=entry.get("name")):
        return
    catalog, template, selector = found
    if not (revision := template.revision(selector) if selector else template.best_for(world.version)):
        return
    values = {
        "name": entry.get("name"),
        "system": True,
        "externalId": f"catalog://{template.id_in(catalog.name)}:{revision.folder}",
        "dockerCompose": revision.docker_compose,
        "rancherCompose": revision.rancher_compose,
        "environment": entry.get("answers") or {},
    }
    stack = stacks.create(world, project.id, values)

    def start_services() -> None:
        for service in services.services_of(world, stack):
            services.activate(world, service)

    world.store.when(lambda: stack.state != "activating" and world.active_hosts(project.id), start_services)
