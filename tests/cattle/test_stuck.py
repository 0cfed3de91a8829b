"""A destroy that cannot finish says what holds it up, and what to do."""

import pytest

from rancher_components import cattle
from rancher_sim.web import Response
from tests.support.direct import ProviderError

DEAD_HOST = r"is dead, remove it in Rancher: host-1 \(1h"


def impatient(managed):
    managed.outputs["timeout"] = 1
    return managed


def lose_the_host(site):
    host = site.row("host", accountId=site.id) | {"agentState": "disconnected"}
    site.sim.faults.respond(Response.json({"data": [host]}), path="/hosts($|\\?)", times=None)


def test_a_stack_names_its_services_and_the_dead_host(site):
    nfs = impatient(site.nfs())
    site.steer.hold_removal("nfs")
    lose_the_host(site)
    for _ in range(2):
        with pytest.raises(ProviderError, match=rf"still has nfs-driver \(1s.*{DEAD_HOST}.*pulumi state delete"):
            nfs.delete()


def test_a_volume_names_its_mounts_and_the_dead_host(site):
    data = impatient(site.make(cattle.Volume, "data", driver_stack_id=site.nfs().id))
    site.steer.mount_volume(site.id, "data")
    mounts = [{"instanceId": "1i7", "instanceName": "app-web-1", "path": "/data"}]  # Cattle's `MountEntry`.
    mounted = site.admin.get(site.path("volumes", data.id)) | {"mounts": mounts}
    site.sim.faults.respond(Response.json(mounted), path=f"volumes/{data.id}", times=None)
    lose_the_host(site)

    with pytest.raises(ProviderError, match=rf"mount it to stop \(app-web-1\).*{DEAD_HOST}"):
        data.delete()


def test_a_second_destroy_still_waits_for_the_driver(site):
    nfs = impatient(site.nfs())
    site.steer.slow_driver_removal(600)
    for _ in range(2):
        with pytest.raises(ProviderError, match=r"what it ran to go: rancher-nfs \(1sd"):
            nfs.delete()

    site.sim.clock.advance(600)
    nfs.delete()


@pytest.mark.parametrize(
    ("resource", "name", "args"),
    [(cattle.Environment, "prod", {}), (cattle.Host, "host-1", {"remove_on_destroy": True})],
)
def test_what_waits_only_for_rancher_says_where_to_look(site, resource, name, args):
    managed = impatient(site.make(resource, name, **args))
    site.steer.hold_removal(managed.id)

    with pytest.raises(ProviderError, match=r"removing.*Admin > Processes"):
        managed.delete()
