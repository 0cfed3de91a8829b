"""A default is fixed when the cluster is made."""

import os
import shutil

import pytest

from rancher_providers.nodes import cluster as cluster_module
from rancher_providers.nodes import defaults
from rancher_providers.nodes.cluster import DEFAULT_VERSION
from tests.nodes.driving import NEW, OLD, create, declare, failure, nodes
from tests.support.pulumi_cli import ROOT

PROGRAM = """
cluster = rancher.Rke2Cluster("main", nodes=p.nodes, timeout=100, **p.args)
cluster.version.apply(lambda text: pathlib.Path("version").write_text(text))
"""
UNPINNED = {"version": OLD, "default_version": OLD, "options": {"ignore": ["version"]}}
"""What the component makes of `version=None`."""


def use_release_with_default(stack, version):
    """The stack's next runs import a copy of this package that has another default."""
    copy = stack.directory / version
    shutil.copytree(ROOT / "providers" / "rancher_providers", copy / "rancher_providers")
    source = copy / "rancher_providers" / "nodes" / "cluster.py"
    assert source.read_text().count(DEFAULT_VERSION) == 1
    source.write_text(source.read_text().replace(DEFAULT_VERSION, version))
    stack.env["PYTHONPATH"] = os.pathsep.join([str(copy), str(ROOT)])


def test_a_new_default_upgrades_no_cluster(new_stack, new_hosts):
    server, agent = machines = new_hosts(2)
    rke2 = machines.rke2
    stack = new_stack(PROGRAM, nodes=[server.node("server")], args={})

    def version_in(run):
        written = stack.directory / "version"
        written.unlink(missing_ok=True)
        return run().changes.get("Rke2Nodes:main"), written.read_text()

    use_release_with_default(stack, OLD)
    assert version_in(stack.preview) == version_in(stack.up) == ("create", OLD)

    use_release_with_default(stack, NEW)
    rke2.events.clear()
    stack.set(nodes=[server.node("server"), agent.node("agent")])
    assert version_in(stack.preview) == version_in(stack.up) == ("update", OLD)
    assert rke2.events == ["install host-2", "start host-2"]
    assert rke2.services[agent].version == OLD

    pin = "v1.33.5+rke2r1"
    stack.set(args={"version": pin})
    assert version_in(stack.up) == ("update", pin)
    stack.set(args={})
    assert version_in(stack.up) == (None, pin)
    assert {node.version for node in rke2.cluster.nodes.values()} == {pin}


def test_a_create_that_finds_the_cluster_keeps_what_it_runs(new_hosts, monkeypatch):
    """As a forced replacement does, or the run after a killed one."""
    (machine,) = machines = new_hosts(1)
    create(machine.node("server"), ingress="ingress-nginx")
    monkeypatch.setattr(cluster_module, "DEFAULT_VERSION", NEW)
    again = create(machine.node("server"), version=None)
    assert (again["version"], again["ingress"]) == (OLD, ["ingress-nginx"])
    assert again.refresh().plan() == "same"
    assert machines.rke2.events == ["install host-1", "start host-1"]


def test_a_pin_that_never_installed_is_not_kept(new_hosts):
    (machine,) = machines = new_hosts(1)
    machines.rke2.unreleased.add(NEW)
    cluster = declare(machine.node("server"), version=NEW)
    assert "download failed" in failure(cluster.up)
    cluster.options = UNPINNED["options"]
    assert cluster.update(default_version=OLD)["version"] == machines.rke2.services[machine].version == OLD


def test_an_upgrade_made_by_hand_is_kept(new_hosts):
    server, agent = machines = new_hosts(2)
    rke2 = machines.rke2
    cluster = create(server.node("server"), agent.node("agent"), **UNPINNED)
    rke2.play(server, ["curl", "--install", "server", NEW])
    assert "`version` has changed outside Pulumi" in failure(cluster.update, restart="now")
    assert cluster.refresh()["version"] == cluster.refresh()["version"] == NEW
    cluster.update()
    assert {node.version for node in rke2.cluster.nodes.values()} == {NEW}
    assert cluster.refresh().plan() == "same"


@pytest.mark.parametrize(
    ("args", "ingress"),
    [
        ({"version": "v1.30.3+rke2r1", "config": {"disable": "rke2-metrics-server"}}, ["traefik"]),
        ({"version": "v1.30.2+rke2r1"}, None),
        ({"config": {"disable": "rke2-metrics-server, rke2-ingress-nginx"}}, None),
    ],
)
def test_the_ingress_of_a_new_cluster_is_chosen_once(new_hosts, args, ingress):
    (machine,) = machines = new_hosts(1)
    cluster = create(machine.node("server"), **args)
    assert machines.rke2.config(machine).get("ingress-controller") == ingress
    cluster.update(version="v1.31.0+rke2r1" if "version" in args else NEW, config=None)
    assert machines.rke2.config(machine).get("ingress-controller") == ingress


def test_a_cluster_from_an_earlier_release_keeps_its_ingress(new_hosts, monkeypatch):
    first, second = machines = new_hosts(2)
    rke2 = machines.rke2
    with monkeypatch.context() as earlier:
        earlier.setattr(defaults, "_first_ingress", lambda *_: [])
        cluster = create(first.node("server"))
    del cluster.outputs["ingress"]
    assert cluster.plan() == "same"

    rke2.events.clear()
    cluster.update(**nodes(first.node("server"), second.node("server")))
    assert rke2.events == ["install host-2", "start host-2"]
    assert "ingress-controller" not in rke2.config(second)

    cluster.update(**nodes(first.node("server")))
    cluster.update(ingress="traefik")
    assert cluster.up(ingress=None).refresh().plan() == "same"
    assert rke2.services[first].config["ingress-controller"] == cluster["ingress"] == ["traefik"]
