"""What `sdk/host.py` gets from the private workings of Pulumi's host. A new SDK that breaks it fails here."""

import os
import signal
import time

from pulumi.runtime.settings import _get_rpc_manager

from rancher_providers.sdk.program import await_registrations_first
from rancher_sim import Simulator, Timing
from tests.faults.engine import Engine
from tests.support.admin import Admin, eventually

WAITING_APPS = """
on_rancher = pulumi.ResourceOptions(provider=rancher.Provider("r", url=p.url, token=p.token, ca_certs=p.ca))
edge = rancher.Cluster("edge", opts=on_rancher)
for n in range(p.apps):
    rancher.App(f"app-{n}", cluster_id=edge.id, chart="hello", namespace=f"ns-{n}", timeout=120, opts=on_rancher)
if p.join:
    slow = rancher.Project("slow", cluster_id=edge.id, opts=on_rancher)
    rancher.Setting("joins-the-cluster", value=slow.id, opts=on_rancher)
"""


def waiting_apps(new_stack, sim, **params):
    Admin.of(sim).put("/v3/settings/server-url", {"value": sim.url})
    return new_stack(WAITING_APPS, url=sim.url, token=sim.admin_token(), ca=sim.ca_certs, **params)


def test_forty_waiting_apps_do_not_starve_what_they_wait_for(new_stack):
    with Simulator(timing=Timing(settle=1.0, app_install=0.0)) as sim:
        stack = waiting_apps(new_stack, sim, apps=40, join=True)
        sim.faults.after(lambda request: sim.rancher.connect_agent("edge"), method="POST", path="/v3/settings")
        run = stack.up("--parallel", "48")
        assert len(sim.rancher.objects("apps", "edge")) == 40
        assert len({name for name, text in run.statuses if 'cluster "edge" to be ready' in text}) == 40


def test_ctrl_c_ends_a_wait_and_the_failure_is_one_line(new_stack, rancher_sim):
    sim = rancher_sim
    stack = waiting_apps(new_stack, sim, apps=1, join=False)
    up = stack.start("up", "--yes", "--skip-preview")
    eventually(lambda: sum(each.path.startswith("/v3/clusters/c-") for each in sim.requests) > 5)
    pressed = time.monotonic()
    os.killpg(up.pid, signal.SIGINT)
    output, _ = up.communicate(timeout=60)
    assert time.monotonic() - pressed < 10
    assert "Cancelled; the next run picks up from here." in output
    assert 'File "' not in output


def test_the_sdk_still_takes_the_call_that_keeps_its_final_wait_linear():
    def program():
        calls = _get_rpc_manager().rpcs
        before = len(calls)
        await_registrations_first()
        assert len(calls) == before + 1

    Engine().up(program)
