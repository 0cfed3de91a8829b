"""Every kind, from first boot to destroy, killed after each write and given short pages.

tests/faults has the network faults for every kind, but kills only the main program.
"""

import contextlib
import json
import math

import httpx
import pytest

from rancher_components import cattle
from rancher_providers.cattle.admin import AdminKey, CattleAdminSetup
from rancher_providers.client.transport import Client
from rancher_providers.lifecycle import waiting
from rancher_sim import Simulator
from rancher_sim.clock import Timing
from tests.cattle.conftest import NFS, Killed
from tests.cattle.pem import certificate
from tests.support.direct import Direct

REPOSITORY = "https://git.example.test/catalog.git"
KINDS = {
    cattle.Catalog: ({"url": REPOSITORY}, {"branch": "next"}),
    cattle.Certificate: (certificate("one.example.test"), certificate("two.example.test", 2)),
    cattle.Host: ({"hostname": "host-1", "labels": {"a": "b"}}, {"labels": {"c": "d"}}),
    cattle.RegistrationToken: ({}, {"host_labels": {"a": "b"}}),
    cattle.Registry: ({"server_address": "r.example.test", "username": "u", "password": "first"}, {"password": "next"}),
    cattle.Secret: ({"value": "text"}, {"description": "next"}),
    cattle.Stack: ({"docker_compose": "web: {image: one}"}, {"docker_compose": "web: {image: two}", "name": "next"}),
}
ROW_TYPES = ("stack", "volume", "storageDriver", "certificate", "registry", "registryCredential", "secret")


def whole_life(sim, run):
    """`run(operation)` performs one create, update or delete."""
    login = {"url": sim.url, "username": "admin", "password": "first password", "timeout": 20}
    admin = run(lambda: Direct().create(CattleAdminSetup, "admin", **login))
    key = run(lambda: Direct().create(AdminKey, "admin", **login))
    provider = Direct("cattle", url=sim.url, token=f"{key['access_key']}:{key['secret_key']}")
    made = []

    def make(resource, name, **args):
        made.append(run(lambda: provider.create(resource, name, timeout=20, **args)))
        return made[-1]

    user = sim.cattle.add_user("user")
    prod = make(cattle.Environment, "prod", members={user: "member"})
    nfs = make(cattle.Stack, "nfs", environment_id=prod.id, catalog_id="library/nfs", answers=NFS)
    edits = [
        (admin, {"password": "second password"}),
        (prod, {"members": {user: "owner"}}),
        (nfs, {"answers": NFS | {"MOUNT_OPTS": "soft"}}),
        (make(cattle.Volume, "data", environment_id=prod.id, driver_stack_id=nfs.id), {"driver_options": {"a": "b"}}),
        (make(cattle.Catalog, "global", url=REPOSITORY), {"branch": "next"}),
        (make(cattle.Setting, "ui.pl", value="first"), {"value": "next"}),
        *((make(kind, "one", environment_id=prod.id, **args), edit) for kind, (args, edit) in KINDS.items()),
    ]
    for managed, edit in edits:
        run(lambda managed=managed, edit=edit: managed.update(**edit))
        assert run(managed.refresh).plan() == "same"

    def counts():
        sim.clock.advance(5)
        return [len(sim.cattle.rows(type_, accountId=prod.id)) for type_ in ROW_TYPES]

    assert len(sim.cattle.rows("project", name="prod")) == 1
    assert counts() == [6, 1, 1, 1, 1, 1, 1]
    assert sim.cattle.rows("registryCredential")[0]["secretValue"] == "next"
    assert sim.cattle.rows("service", name="web")[0]["launchConfig"]["imageUuid"] == "docker:two"

    for managed in reversed(made[1:]):
        run(managed.delete)
    assert counts() == [4, 0, 0, 0, 0, 0, 0]
    assert sim.cattle.rows("registrationToken") == []
    run(prod.delete)
    run(key.delete)

    assert sim.cattle.rows("project", name="prod") == sim.cattle.rows("apiKey", state="active") == []
    assert (sim.cattle.security_history, sim.cattle.setting("ui.pl")) == (["open", "closed"], "rancher")
    assert json.loads(sim.cattle.setting("catalog.url"))["catalogs"].keys() == {"library", "community"}
    sim.faults.clear()
    assert httpx.post(f"{sim.url}/v2-beta/token", json={"code": "admin:second password"}).status_code == 201


@pytest.fixture
def sim(monkeypatch):
    monkeypatch.setattr(waiting, "SHORTEST_PAUSE", 0.001)
    with Simulator(generation=1, timing=Timing.instant()) as simulator:
        yield simulator


@pytest.mark.parametrize("writes", [1, 2, 3, 4, 5, 6])
def test_a_kill_after_each_write(sim, monkeypatch, writes):
    """Every operation is killed after that many writes, and then run again."""
    writes_left, send = math.inf, Client.send

    def send_or_die(client, method, *args, **options):
        nonlocal writes_left
        if writes_left:
            response = send(client, method, *args, **options)
            writes_left -= method != "GET"
        if not writes_left:
            raise Killed
        return response

    def run(operation):
        nonlocal writes_left
        writes_left = writes
        with contextlib.suppress(Killed):
            return operation()
        writes_left = math.inf
        return operation()

    monkeypatch.setattr(Client, "send", send_or_die)
    whole_life(sim, run)


def test_short_pages_that_link_to_another_host(sim):
    with Simulator(generation=1) as elsewhere:
        sim.page_size, sim.link_base = 1, elsewhere.url
        whole_life(sim, lambda operation: operation())
        assert elsewhere.requests == []
