import contextlib

import pytest

from rancher_components import cattle
from rancher_providers.client.transport import Client
from rancher_providers.lifecycle import waiting
from rancher_providers.lifecycle.waiting import Console
from rancher_sim import Simulator
from rancher_sim.clock import Timing
from tests.support.admin import Admin, eventually
from tests.support.direct import Direct

QUICK = Timing(startup=0.2, settle=0.02, app_install=0.04, removal=0.02)
NFS = {"NFS_SERVER": "nfs.example.test", "MOUNT_DIR": "/"}


class Killed(BaseException):
    """As after `kill -9`: no handler runs, and nothing is saved."""


@contextlib.contextmanager
def killed_after(method, ending):
    """The operation dies once Rancher has applied the request whose path or action ends so."""
    send, is_dead = Client.send, False

    def send_or_die(client, sent_method, target, waiter, **options):
        nonlocal is_dead
        if not is_dead:
            response = send(client, sent_method, target, waiter, **options)
            action = (options["params"] or {}).get("action")
            is_dead = sent_method == method and (action or target).endswith(ending)
        if is_dead:
            raise Killed
        return response

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Client, "send", send_or_die)
        yield


class Site:
    """A started server's Default environment, with a provider for it and someone at its UI."""

    def __init__(self, sim):
        self.sim, self.steer = sim, sim.cattle
        self.provider, self.admin = Direct.on(sim), Admin.of(sim)
        self.id = sim.cattle.default_environment_id
        sim.clock.advance(5)

    def make(self, resource, resource_name, /, provider=None, **args):
        here = {"environment_id": self.id} if "environment_id" in resource.arguments else {}
        return (provider or self.provider).create(resource, resource_name, **{"timeout": 10, **here, **args})

    def fail(self, message, resource, resource_name, /, provider=None, **args):
        here = {"environment_id": self.id} if "environment_id" in resource.arguments else {}
        return (provider or self.provider).fail(message, resource, resource_name, **{"timeout": 10, **here, **args})

    def nfs(self, name="nfs", **args):
        return self.make(cattle.Stack, name, **{"catalog_id": "library:infra*nfs", "answers": NFS, **args})

    def wiki(self, version="0", answers=(), **args):
        answers = {"ADMIN_PASSWORD": "correct horse", **dict(answers)}
        return self.make(cattle.Stack, "wiki", catalog_id=f"community:wiki:{version}", answers=answers, **args)

    def row(self, type_, **fields):
        (row,) = self.steer.rows(type_, **fields)
        return row

    def path(self, *segments):
        return "/".join((f"/v2-beta/projects/{self.id}", *segments))

    def await_state(self, path, state):
        eventually(lambda: self.admin.get(path)["state"] == state, seconds=10)

    def use_volume(self, name):
        assert self.steer.mount_volume(self.id, name)
        self.steer.unmount_volume(self.id, name)

    def writes(self):
        return [f"{each.method} {each.query.get('action') or each.path}" for each in self.sim.requests if each.is_write]


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(waiting, "SHORTEST_PAUSE", 0.01)


@pytest.fixture
def sim():
    with Simulator(generation=1, timing=QUICK) as simulator:
        yield simulator


@pytest.fixture
def site(sim):
    return Site(sim)


@pytest.fixture
def warned(monkeypatch):
    """The warnings that the provider has shown."""
    warnings = []
    monkeypatch.setattr(Console, "warn", lambda _, urn, text: warnings.append(text))
    return warnings
