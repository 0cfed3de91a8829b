"""`destroy` after a run that failed removes what that installed."""

import os
import signal
import threading

from rancher_providers.lifecycle.waiting import Console
from tests.nodes.driving import declare, failure, nodes, servers
from tests.support.fake_rke2 import DATA, ETC
from tests.support.hosts import key_pair

PROGRAM = """
cluster = rancher.Rke2Cluster("main", nodes=p.nodes, **p.args)
pulumi.export("kubeconfig", cluster.kubeconfig)
"""
BAD_CONFIG = {"kubelet-arg": ["no-such-flag"]}


def with_traces(machines):
    paths = (ETC, DATA, "/usr/local/bin/rke2")
    return [machine.name for machine in machines if any(machine.path(path).exists() for path in paths)]


def test_a_first_up_can_be_destroyed_wherever_it_failed(new_stack, new_hosts):
    server, agent = machines = new_hosts(2)
    rke2 = machines.rke2
    both = [server.node("server"), agent.node("agent")]
    stack = new_stack(PROGRAM)

    def destroy(installed):
        assert with_traces(machines) == installed
        stack.destroy()
        assert (with_traces(machines), rke2.services, stack.resources()) == ([], {}, {})

    stack.set(nodes=[both[0], agent.node("agent", private_key=key_pair()[0])], args={"timeout": 20})
    assert "check `user` and `private_key`" in stack.up(fails=True).output
    destroy([])

    agent.stop()
    stack.set(nodes=both, args={"timeout": 3})
    assert "Gave up" in stack.up(fails=True).output
    destroy([])
    agent.start()

    stack.set(args={"timeout": 100, "config": BAD_CONFIG})
    assert "RKE2 does not start on host-1" in stack.up(fails=True).output
    stack.set(args={"timeout": 100})
    assert stack.preview().changes["Rke2Nodes:main"] == "update"
    destroy(["host-1"])

    ended = threading.Event()
    rke2.hooks["install host-2"] = lambda: (os.killpg(up.pid, signal.SIGINT), ended.wait(60))
    up = stack.start("up", "--yes", "--skip-preview")
    output, _ = up.communicate(timeout=300)
    ended.set()
    assert "Cancelled" in output
    destroy(["host-1", "host-2"])


def test_destroy_waits_for_an_installer_that_outlived_its_run(new_hosts, monkeypatch):
    (machine,) = machines = new_hosts(1)
    cluster, awaited = declare(machine.node("server")), threading.Event()
    ctrl_c = cluster.provider.console.cancelled
    machines.rke2.hooks["install host-1"] = lambda: (ctrl_c.set(), awaited.wait(30))
    assert "Cancelled" in failure(cluster.up)
    ctrl_c.clear()

    monkeypatch.setattr(Console, "status", lambda _, _urn, text: "of an earlier run" in text and awaited.set())
    cluster.delete()
    assert awaited.is_set() and with_traces(machines) == []


def test_destroy_finds_the_machines_of_every_attempt(new_hosts):
    first, second, third = machines = new_hosts(3)
    cluster = declare(*servers(first), config=BAD_CONFIG)
    ctrl_c = cluster.provider.console.cancelled
    assert "does not start on host-1" in failure(cluster.up)
    machines.rke2.hooks["start host-2"] = ctrl_c.set
    assert "Cancelled" in failure(cluster.update, **nodes(*servers(second)))
    assert "Cancelled" in failure(cluster.delete)
    ctrl_c.clear()
    assert "does not start on host-3" in failure(cluster.update, **nodes(*servers(third)))

    assert len(with_traces(machines)) == 3
    cluster.delete()
    assert with_traces(machines) == []
