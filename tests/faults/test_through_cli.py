"""Faults, kills and lost credentials, through the real CLI, for both generations."""

import os
import random
import re
import signal
import subprocess
import threading
import time
from dataclasses import dataclass

import pytest

from rancher_sim import Simulator, Timing
from tests.faults import programs
from tests.faults.steering import FAULTS, census, difference
from tests.support.admin import eventually
from tests.support.pulumi_cli import Stack

PROGRAM = """
from tests.faults import programs
programs.BY_GENERATION[p.generation](p.url, p.ca_certs, p.edited, p.initial_password)
"""


@dataclass
class Site:
    sim: Simulator
    stack: Stack

    def revoke_credentials(self):
        self.sim.rancher.revoke_tokens() if self.sim.generation == 2 else self.sim.cattle.revoke_keys()

    def set_password_in_the_ui(self, password):
        (self.sim.rancher.set_password if self.sim.generation == 2 else self.sim.cattle.set_admin_password)(password)

    def signs_in(self, password):
        if self.sim.generation == 2:
            return self.sim.rancher.password() == password
        return [row["secretValue"] for row in self.sim.cattle.rows("password")] == [password]

    def count(self, *kinds):
        """Of the kinds for Rancher 1.6 and 2, this generation's."""
        return len(census(self.sim)[kinds[self.sim.generation - 1]])

    @property
    def credentials(self):
        return self.count("apiKey", "tokens.management.cattle.io")

    @property
    def apps(self):
        return self.count("storageDriver", "apps.catalog.cattle.io")


@pytest.fixture(params=[2, 1], ids=["rancher2", "rancher1"])
def site(request, new_stack):
    with Simulator(request.param, timing=Timing.instant(), initial_password=programs.FIRST_PASSWORD) as sim:
        server = {"generation": sim.generation, "url": sim.url, "ca_certs": sim.ca_certs}
        yield Site(sim, new_stack(PROGRAM, **server, edited=False, initial_password=sim.initial_password))


def test_a_seeded_sample_of_faults(site):
    chance, faults = random.Random(5), []

    def strike(run):
        site.sim.requests.clear()
        site.sim.faults.clear()
        for number in chance.sample(range(1, 40), 10):
            faults.append(chance.choice(list(FAULTS.values()))(site.sim, number=number))
        run()

    strike(site.stack.up)
    made = census(site.sim)
    site.stack.set(edited=True)
    strike(site.stack.up)
    assert (site.credentials, site.apps) == (1, 1)
    assert site.signs_in(programs.PASSWORDS[True])
    assert census(site.sim).keys() == made.keys()
    strike(site.stack.destroy)
    assert (site.credentials, site.apps) == (0, 0)
    assert sum(fault.hits for fault in faults) >= 20


def unlock(stack):
    for torn in stack.directory.glob("state/.pulumi/stacks/*/*.attrs"):
        if not torn.stat().st_size:  # The local backend does not write this side file atomically.
            torn.unlink()
    stack.run("cancel", "--yes")  # The local backend's lock outlives the process.


def killed_after_each_write(site, command):
    """Every run dies after the first write that no earlier run got to, until one gets through. Gives the deaths."""
    seen, runs = set(), []

    def kill(request):
        path = re.sub(r"token-\w+", "", request.path)  # Each run ends the last one's login, whose id is always new.
        write = (request.method, path, request.query_string)
        if write not in seen:
            seen.add(write)
            subprocess.run(["pkill", "-9", "--session", str(runs[-1].pid)], check=False)

    site.sim.faults.after(kill, method="POST|PUT|PATCH|DELETE", times=None)
    while not runs or runs[-1].returncode == -9:
        unlock(site.stack)
        runs.append(site.stack.start(command, "--yes", "--skip-preview"))
        output, _ = runs[-1].communicate(timeout=120)
        assert len(runs) < 40
    assert runs[-1].returncode == 0, output
    site.sim.faults.clear()
    return len(runs) - 1


def test_kill_9_after_each_write(site):
    for edited in (False, True):  # The edit also changes the password and rotates the token.
        site.stack.set(edited=edited)
        assert killed_after_each_write(site, "up") >= 5
        assert site.apps == 1
        assert site.signs_in(programs.PASSWORDS[edited])
        site.stack.refresh("--clear-pending-creates")
        assert "pending operations" not in site.stack.preview("--expect-no-changes").output
    assert killed_after_each_write(site, "destroy") >= 3
    assert (site.credentials, site.apps) == (0, 0)
    assert site.signs_in(programs.PASSWORDS[True])


def test_the_way_back_from_a_killed_destroy(site):
    site.stack.up()
    before = census(site.sim)

    def kill(request):
        subprocess.run(["pkill", "-9", "--session", str(destroy.pid)], check=False)

    site.sim.faults.after(kill, method="POST|DELETE", path="action=uninstall|/stacks/")
    destroy = site.stack.start("destroy", "--yes", "--skip-preview")
    destroy.communicate(timeout=120)
    assert site.apps == 0
    unlock(site.stack)
    site.stack.up("--refresh")
    assert site.apps == 1
    assert census(site.sim).keys() == before.keys()
    assert "pending operations" not in site.stack.preview("--expect-no-changes").output


@pytest.mark.parametrize("server", ["fails", "hangs"])
def test_ctrl_c_ends_a_run_within_seconds(site, server):
    released, where = threading.Event(), {"method": "GET", "path": "/namespaces/|/stacks", "times": None}
    if server == "hangs":  # As Rancher's proxy does, for up to 40 s, when a cluster's agent has just gone.
        fault = site.sim.faults.before(lambda request: released.wait(60), **where)
    else:
        fault = site.sim.faults.bad_gateway(**where)
    up = site.stack.start("up", "--yes", "--skip-preview")
    eventually(lambda: fault.hits)
    pressed = time.monotonic()
    os.killpg(up.pid, signal.SIGINT)
    output, _ = up.communicate(timeout=60)
    assert time.monotonic() - pressed < 10
    assert "Cancelled; the next run picks up from here." in output

    fault.cancel()
    released.set()
    site.stack.up()
    assert site.apps == 1


def test_revoked_credentials_recover_through_the_password(site):
    site.stack.up()
    site.revoke_credentials()
    site.stack.refresh()
    assert set(site.stack.up().changes.values()) == {"create", "update"}  # The token, and the provider.
    assert site.credentials == 1

    site.sim.faults.before(lambda request: site.revoke_credentials(), method="PUT", path="/projects/")
    site.stack.set(edited=True)
    assert "using the password" in site.stack.up().output
    site.stack.destroy()
    assert (site.credentials, site.apps) == (0, 0)


def test_an_expired_token_stops_no_command(new_stack):
    with Simulator(timing=Timing.instant(), initial_password=programs.FIRST_PASSWORD) as sim:
        server = {"url": sim.url, "ca_certs": sim.ca_certs, "initial_password": sim.initial_password}
        stack = new_stack(PROGRAM, generation=2, edited=False, **server)
        stack.up()
        sim.rancher.expire_tokens()
        assert "using the password" in stack.refresh().output
        stack.up()

        sim.faults.before(lambda request: sim.rancher.expire_tokens(), method="POST", path="action=uninstall")
        assert "using the password" in stack.destroy().output
        assert not sim.rancher.objects("apps")
        assert not stack.resources()


def test_the_way_back_from_a_password_changed_in_the_ui(site):
    site.stack.up()
    site.set_password_in_the_ui("changed-in-the-ui")
    site.stack.refresh()
    assert "`initial_password`" in site.stack.up(fails=True).output
    site.stack.set(initial_password="changed-in-the-ui")
    site.stack.up()
    assert site.signs_in(programs.PASSWORDS[False])


def test_the_way_back_from_a_reinstall(site):
    site.stack.up()
    before = census(site.sim)
    site.sim.reinstall()
    site.stack.up("--refresh")
    assert census(site.sim) == before, difference(before, census(site.sim))
    assert site.signs_in(programs.PASSWORDS[False])
    site.stack.preview("--expect-no-changes")


def test_the_way_back_from_a_reinstall_with_a_new_ca_and_password(new_stack):
    with Simulator(timing=Timing.instant()) as old:
        server = {"url": old.url, "ca_certs": old.ca_certs, "initial_password": old.initial_password}
        stack = new_stack(PROGRAM, generation=2, edited=False, **server)
        stack.up()
        before = census(old)
    with Simulator(timing=Timing.instant(), port=int(old.url.rpartition(":")[2])) as new:
        stack.set(ca_certs=new.ca_certs, initial_password=new.initial_password)
        stack.up()
        stack.up("--refresh")
        assert census(new) == before, difference(before, census(new))
