"""Whether a stack really works. Rancher calls a storage stack healthy even while its containers crash."""

from ..client.sessions import Api
from ..errors import listing
from ..schema.trees import Json, dig
from . import drivers
from .objects import progress
from .scope import is_active_host, is_removed, rows, url


def active_host_ids(api: Api) -> set[str]:
    return {host["id"] for host in rows(api, "hosts", state="active") if is_active_host(host)}


def awaited(api: Api, stack: Json, host_ids: set[str], *, started: bool) -> str | None:
    """What keeps the stack from working, or None. With no hosts, that is only what Rancher can do without one."""
    services = rows(api, "services", stackId=stack["id"])
    if stack["state"] == "activating" and (host_ids or not any(map(_needs_a_host, services))):
        busy = "".join(f"; {each['name']} is {progress(each)}" for each in services if each["state"] == "activating")
        return f"it to be active ({progress(stack)}{busy})"
    # People stop services on purpose, but storage that is stopped is of no use to what waits for it.
    stopped = [each["name"] for each in services if each["state"] == "inactive" and drivers.name_served_by(each)]
    if stopped and started and host_ids:
        return f"the storage service {listing(stopped)} to be started in Rancher"
    reasons = (_service_awaited(api, stack, each, host_ids) for each in services if each["state"] != "inactive")
    return next(filter(None, reasons), None)


def _needs_a_host(service: Json) -> bool:
    """A global service is content with none; one with a scale keeps its stack `activating` until one joins."""
    is_global = dig(service, "launchConfig", "labels", "io.rancher.scheduler.global") == "true"
    return service["state"] == "activating" and bool(service.get("scale")) and not is_global


def _service_awaited(api: Api, stack: Json, service: Json, host_ids: set[str]) -> str | None:
    driver_name = drivers.name_served_by(service)
    if driver_name and stack.get("system"):
        return _driver_awaited(api, service, driver_name) or _containers_awaited(api, service, host_ids)
    if host_ids and service.get("healthState") not in ("healthy", "started-once"):
        return _containers_awaited(api, service, host_ids) or (
            f"the service {service['name']} to be healthy ({service.get('healthState')})"
        )
    return None


def _driver_awaited(api: Api, service: Json, name: str) -> str | None:
    found = rows(api, "storagedrivers", name=name)
    if [(each["serviceId"], each["state"]) for each in found] == [(service["id"], "active")]:
        return None
    present = listing(f"{each['id']} of service {each['serviceId']}, {each['state']}" for each in found)
    return f"exactly one active driver named {name} (found: {present})"


def _containers_awaited(api: Api, service: Json, host_ids: set[str]) -> str | None:
    if not host_ids:
        return None
    instances = api.list(url("services", service["id"], "instances"))
    containers = [each for each in instances if not is_removed(each) and each.get("hostId") in host_ids]
    # Until an upgrade is finished, the old container stays beside the new one, stopped.
    served = {each["hostId"] for each in containers if each["state"] == "running"}
    down = [f"{each['name']} is {progress(each)}" for each in containers if each["hostId"] not in served]
    if served and not down:
        return None
    return f"the containers of {service['name']} to run ({listing(down, 3) if down else 'none is placed yet'})"
