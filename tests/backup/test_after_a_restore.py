"""The state still fits a server whose objects have all come back with new uids."""

from functools import partial

import pytest

import rancher_components as rancher
from rancher_providers.rancher2.access.admin import AdminSetup
from tests.backup.site import Site, new_site
from tests.contract.row import all_rows
from tests.faults.engine import Engine
from tests.faults.test_sweeps import site_of
from tests.support.direct import Direct

# The rows make these on the local cluster, where no resource set selects them.
LEFT_OUT = ("App", "Certificate", "ConfigMap", "Manifest", "Namespace", "RegistrySecret", "Secret", "StorageClass")


def back_up_and_restore(site):
    site.up(nightly={})
    *_, newest = site.bucket.files.values()
    site.sim.rancher.restore(newest)


def is_backed_up(row):
    return row.family == "rancher" and row.resource.__name__ not in LEFT_OUT


@pytest.mark.parametrize("row", [*filter(is_backed_up, all_rows())], ids=lambda row: row.name)
def test_no_resource_is_lost_or_made_again(row):
    with site_of(row) as (sim, program):
        engine = Engine()
        engine.up(partial(program, {}))
        back_up_and_restore(Site(sim))

        engine.refresh()
        sim.requests.clear()
        engine.up(partial(program, {}))

        assert sim.requests == []


def test_the_restored_server_is_known_at_a_later_address():
    with new_site() as site:
        project = Direct.on(site.sim, token=site.token).create(rancher.Project, "web", cluster_id="local")
        back_up_and_restore(site)
        project.provider = Direct.on(site.sim, token=site.token)
        assert project.refresh()

        site.sim.rancher.delete("projects", project.id)
        project.provider = Direct.on(site.sim, url=site.sim.url.replace("127.0.0.1", "localhost"))

        assert project.refresh() is None


def test_the_admin_does_not_take_it_for_another_rancher():
    with new_site() as site:
        login = {"username": "admin", "initial_password": site.sim.initial_password, "password": "the first password"}
        provider, warnings = Direct(), []
        provider.console.warn = lambda *told: warnings.append(told)
        admin = provider.create(AdminSetup, "admin", url=site.sim.url, **login)
        back_up_and_restore(site)

        admin.refresh().update(password="the second password")

        assert (site.sim.rancher.password(), warnings) == ("the second password", [])
