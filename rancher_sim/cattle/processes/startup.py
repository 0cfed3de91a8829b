"""First boot. `/ping` answers long before the server is fit for use.

By share of `Timing.startup`:

- 20%: `/ping` and `/v2-beta` answer. Until then connections are refused.
- 35%: `/v1-catalog` answers. Until then it is a 503.
- 50%: the catalog has templates.
- 75%: project templates exist. An environment that is made earlier never gets system stacks.
- 100%: the compose executor is registered. A stack that is made earlier turns `active` with no services.
"""

from rancher_sim.cattle.processes import environments
from rancher_sim.cattle.world import World

CATALOG_REFRESH_SECONDS = 300
_CATTLE_STACKS = ("network-services", "ipsec", "scheduler", "healthcheck")
_OTHER_TEMPLATES = ("Kubernetes", "Mesos", "Swarm", "Windows")


def boot(world: World) -> None:
    default = world.store.add("project", None, "active", {"name": "Default", "uuid": "adminProject"})
    owner = {"externalId": world.admin.id, "externalIdType": "rancher_id", "role": "owner"}
    environments.set_members(world, default, [owner])

    def start_catalog_service() -> None:
        world.catalogs.is_serving = True

    def refresh_catalogs() -> None:
        world.load_global_catalogs()
        world.catalogs.refresh(world.catalogs.all)
        world.clock.after(CATALOG_REFRESH_SECONDS, refresh_catalogs)

    def load_project_templates() -> None:
        stacks = [{"name": name, "templateId": f"library:infra*{name}"} for name in _CATTLE_STACKS]
        for name in ("Cattle", *_OTHER_TEMPLATES):
            values = {"name": name, "isPublic": True, "stacks": stacks if name == "Cattle" else []}
            world.store.add("projectTemplate", world.admin.id, "active", values)
        default.fields["projectTemplateId"] = environments.default_template_id(world)
        if default.state == "active":
            environments.furnish(world, default)

    def start_executor() -> None:
        world.store.add("externalHandler", None, "active", {"name": "rancher-compose-executor"})
        world.store.wake()

    stages = {0.35: start_catalog_service, 0.5: refresh_catalogs, 0.75: load_project_templates, 1: start_executor}
    for share, stage in stages.items():
        world.clock.after(world.timing.startup * share, stage)
