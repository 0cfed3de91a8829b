"""Lost nodes, failed steps, and machines that are not what they should be."""

import shutil
import threading
from dataclasses import replace

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from rancher_providers.lifecycle.waiting import Console
from rancher_providers.nodes import fleet
from rancher_providers.nodes.kube import KubeNode
from tests.nodes.driving import NEW, OLD, create, declare, failure, nodes, servers
from tests.support.fake_rke2 import DATA, ETC
from tests.support.hosts import key_pair


@pytest.fixture(autouse=True)
def _little_patience(monkeypatch):
    monkeypatch.setattr(fleet, "DEAD_SECONDS", 0.3)
    monkeypatch.setattr(fleet, "FIRST_BOOT_SECONDS", 0.3)


@pytest.fixture
def ctrl_c_at(monkeypatch):
    """`ctrl_c_at(text, action)`: interrupts once the status line shows the text, to spare a time-out."""

    def interrupted(text, action, *args, **kwargs):
        pressed = []

        def press(console, _urn, status):
            if text in status:
                pressed.append(console.cancelled)
                console.cancelled.set()

        with monkeypatch.context() as patch:
            patch.setattr(Console, "status", press)
            assert "Cancelled" in failure(action, *args, **kwargs)
        pressed[0].clear()

    return interrupted


def test_a_server_lost_mid_upgrade_stops_it_short_of_the_quorum(new_hosts, ctrl_c_at, warnings, monkeypatch):
    first, second, third, spare = machines = new_hosts(4)
    rke2 = machines.rke2
    cluster = create(*servers(first, second, third))
    rke2.hooks["drain host-2"] = third.stop

    ctrl_c_at("would lose its quorum without host-2 (down: host-3)", cluster.update, version=NEW)
    assert rke2.happened("stop") == ["stop host-1"]

    monkeypatch.setattr(fleet, "BOOT_SECONDS", 0.3)
    assert "drop it from `nodes`" in failure(cluster.update, version=NEW)

    cluster.update(version=NEW, **nodes(*servers(first, second, spare)))
    assert rke2.happened("stop", "quorum-lost") == ["stop host-1", "stop host-2"]
    assert rke2.cluster.members == {first, second, spare}
    assert {(node.version, node.cordoned) for node in rke2.cluster.nodes.values()} == {(NEW, False)}
    assert any("Skipped host-3" in warning for warning in warnings)


def test_an_upgrade_does_not_pass_for_done_while_the_node_that_lacks_it_is_silent(new_hosts, ctrl_c_at, monkeypatch):
    server, agent = machines = new_hosts(2)
    cluster = create(server.node("server"), agent.node("agent"))
    machines.rke2.hooks["drain host-2"] = agent.stop
    ctrl_c_at(f"waiting for SSH on [{agent.address}]", cluster.update, version=NEW)
    assert [node.version for node in machines.rke2.cluster.nodes.values()] == [NEW, OLD]

    monkeypatch.setattr(fleet, "BOOT_SECONDS", 0.3)
    assert "drop it from `nodes`" in failure(cluster.update, version=NEW)


def test_a_release_candidate_turns_ready_under_its_final_name(new_hosts, monkeypatch):
    parse = KubeNode.parse  # The stand-in's kubelet repeats the release's name, which a real one does not.
    monkeypatch.setattr(KubeNode, "parse", lambda node: replace(parse(node), version="v1.35.7+rke2r1"))

    assert create(*servers(*new_hosts(1)), version="v1.35.7-rc1+rke2r1").refresh().plan() == "same"


def test_a_server_is_not_removed_while_the_rest_need_its_vote(new_hosts, ctrl_c_at):
    first, second, third = machines = new_hosts(3)
    cluster = create(*servers(*machines))
    machines.rke2.hooks["drain host-3"] = second.stop
    ctrl_c_at("would lose its quorum without host-3", cluster.update, **nodes(*servers(first, second)))
    assert third in machines.rke2.cluster.members


def test_a_create_carries_on_without_a_node_that_it_lost(new_hosts, ctrl_c_at):
    server, lost, agent = machines = new_hosts(3)
    rke2 = machines.rke2
    rke2.hooks["start host-2"] = lost.stop
    ctrl_c_at(f"waiting for SSH on [{lost.address}]", create, server.node("server"), lost.node("agent"))

    create(server.node("server"), agent.node("agent"))
    assert list(rke2.cluster.nodes) == ["host-1", "host-3"]
    assert rke2.happened("start").count("start host-1") == 1


def test_an_interrupted_join_is_finished_not_repeated(new_hosts, ctrl_c_at):
    machines = new_hosts(2)
    ctrl_c_at(f"host-2 ([{machines[1].address}]:{machines[1].port}): note what runs", create, *servers(*machines))
    assert create(*servers(*machines)).refresh().plan() == "same"
    assert machines.rke2.happened("start", "stop") == ["start host-1", "start host-2"]


def test_it_waits_for_a_machine_to_boot_and_rides_out_a_broken_connection(new_hosts):
    (machine,) = machines = new_hosts(1)
    machine.stop()
    threading.Timer(1, machine.start).start()
    machines.rke2.hooks["install host-1"] = lambda: (machine.stop(), machine.start())
    create(machine.node("server"))
    assert machines.rke2.happened("start") == ["start host-1"]


def test_a_bad_setting_stops_at_the_first_server_and_leaks_nothing(new_hosts):
    machines = new_hosts(3)
    rke2 = machines.rke2
    snapshots = {"s3": {"bucket": "backups", "secret_key": "s3-secret-key"}}
    bad = {"kubelet-arg": ["no-such-flag"]}
    cluster = declare(*servers(*machines), config=bad)
    assert "RKE2 does not start on host-1" in failure(cluster.up)
    cluster.update(config=None, etcd_snapshots=snapshots)

    rke2.events.clear()
    message = failure(cluster.update, config=bad, **nodes(*servers(*reversed(machines))))
    assert "RKE2 does not start on host-3" in message and "unknown flag" in message
    assert "s3-secret-key" not in message and rke2.cluster.token[-32:] not in message
    assert rke2.happened("stop", "quorum-lost") == ["stop host-3"]

    cluster.update()  # The edit is undone.
    assert rke2.happened("stop", "quorum-lost") == ["stop host-3", "stop host-3"]
    assert not any(node.cordoned for node in rke2.cluster.nodes.values())


def test_a_failed_download_or_drain_stops_nothing(new_hosts, ctrl_c_at):
    server, agent = machines = new_hosts(2)
    rke2 = machines.rke2
    cluster = create(server.node("server"), agent.node("agent"))
    rke2.unreleased.add(NEW)
    message = failure(cluster.update, version=NEW)
    assert f"Could not install RKE2 {NEW} on host-1" in message and "download failed" in message
    assert not rke2.cluster.nodes["host-1"].cordoned

    rke2.undrainable.add("host-1")
    ctrl_c_at("disruption budget", cluster.update, version=NEW)
    assert rke2.cluster.nodes["host-1"].cordoned and not rke2.happened("stop")

    rke2.undrainable.clear()
    cluster.refresh().update()
    assert {(node.version, node.cordoned) for node in rke2.cluster.nodes.values()} == {(OLD, False)}


def test_a_changed_host_key_is_refused_until_it_is_declared(new_hosts, warnings):
    server, agent = machines = new_hosts(2)
    rke2 = machines.rke2
    assert "shows the host key SHA256:" in failure(create, server.node("server", host_key=key_pair()[1]))
    assert not rke2.commands

    cluster = create(server.node("server"), agent.node("agent"))
    rke2.erase(agent)  # Rebuilt, at the same address.
    agent.use_host_key(key_pair()[0])
    rke2.events.clear()
    assert "give its new key as `host_key`" in failure(cluster.update, version=NEW)
    assert rke2.events == []
    assert cluster.refresh().preview().paths == {}
    assert "shows the host key" in warnings[-1]

    cluster.update(**nodes(server.node("server"), agent.node("agent", host_key=agent.host_key)))
    assert rke2.events == ["delete host-2", "install host-2", "start host-2"]

    agent.use_host_key(key_pair()[0])
    cluster.delete()
    assert rke2.happened("uninstall") == ["uninstall host-1"]


def test_a_wrong_key_or_no_sudo_is_named(new_hosts):
    (machine,) = new_hosts(1)
    assert "check `user` and `private_key`" in failure(create, machine.node("server", private_key=key_pair()[0]))
    machine.write("/usr/local/bin/sudo", "#!/bin/sh\necho 'sudo: a password is required' >&2; exit 1\n")
    message = failure(create, machine.node("server", user="ubuntu"))
    assert "a password is required" in message and "needs sudo without a password" in message


def test_through_a_bastion_whose_key_is_pinned_too(new_hosts):
    bastion, server = machines = new_hosts(2)
    rsa_key = rsa.generate_private_key(65537, 2048).private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption())
    server.use_host_key(rsa_key.decode())
    jump = bastion.login()
    cluster = create(server.node("server", host_key=server.host_key), bastion_key=jump.pop("private_key"), bastion=jump)
    assert list(machines.rke2.cluster.nodes) == ["host-2"]
    bastion.use_host_key(key_pair()[0])
    assert f"[{bastion.address}]:{bastion.port} shows the host key" in failure(cluster.update, version=NEW)


def test_what_is_not_ours_is_never_touched(new_hosts, warnings):
    ours, theirs, by_hand = machines = new_hosts(3)
    rke2 = machines.rke2
    create(theirs.node("server"), stack="other")
    by_hand.write(f"{DATA}/server/db/etcd/name", "precious")
    assert "belongs to tests/other/main" in failure(create, *servers(ours, theirs))
    assert "already has Kubernetes on it" in failure(create, *servers(ours, by_hand))
    ours.write(f"{ETC}/registries.yaml", "mirrors: {docker.io: {}}")
    assert "pass it as `registries=`" in failure(create, ours.node("server"))
    shutil.rmtree(ours.path(ETC))

    cluster = create(ours.node("server"))
    rke2.erase(by_hand)
    assert "have the same name" in failure(
        cluster.update, **nodes(ours.node("server"), by_hand.node("agent", name="host-1"))
    )
    cluster.update(**nodes(ours.node("server"), by_hand.node("agent")))
    by_hand.path(f"{ETC}/pulumi-owner").unlink()  # As after someone installed their own.
    cluster.delete()
    assert rke2.happened("uninstall") == ["uninstall host-1"]
    assert by_hand.path(f"{ETC}/config.yaml").exists()
    assert "not this cluster's" in warnings[-1]


def test_a_forced_replacement_keeps_the_cluster(new_hosts):
    machines = new_hosts(1)
    old = create(machines[0].node("server"))
    new = create(machines[0].node("server"))
    old.delete()
    assert machines.rke2.events == ["install host-1", "start host-1"]
    new.delete()
    assert machines.rke2.happened("uninstall")


def test_a_rename_through_an_alias_moves_the_mark(new_hosts):
    (machine,) = machines = new_hosts(1)
    cluster = create(machine.node("server"))
    cluster.name = "renamed"
    cluster.update(version=NEW)
    assert "/renamed:" in machine.path(f"{ETC}/pulumi-owner").read_text()
    cluster.delete()
    assert machines.rke2.happened("uninstall")


def test_dead_nodes_neither_drop_the_cluster_from_state_nor_block_destroy(new_hosts, warnings):
    server, agent = machines = new_hosts(2)
    cluster = create(server.node("server"), agent.node("agent"))
    kubeconfig = cluster["admin_kubeconfig"]
    server.stop()
    agent.stop()
    assert cluster.refresh()["admin_kubeconfig"] == kubeconfig
    assert cluster.plan() == "same"

    agent.start()
    machines.rke2.hooks["uninstall host-2"] = agent.stop
    cluster.delete()
    assert sum("If it comes back, run rke2-uninstall.sh" in warning for warning in warnings) == 2


def test_a_namesake_stack_is_a_stranger_to_the_machines(new_hosts):
    machines = new_hosts(1)
    create(*servers(*machines), lineage="one")
    assert "belongs to tests/test/main" in failure(create, *servers(*machines), lineage="another")
    assert machines.rke2.happened("uninstall") == []
