"""Creating, growing, shrinking and upgrading, against real sshd and the stand-in for RKE2."""

import threading

import pytest
import yaml

from tests.nodes.driving import NEW, OLD, create, failure, nodes, servers
from tests.support.direct import ProviderError
from tests.support.fake_rke2 import ETC

DISRUPTIONS = ("snapshot", "drain", "stop", "start", "uncordon", "leave-etcd", "uninstall", "delete", "quorum-lost")


def restart_of(*names):
    return [f"{verb} {name}" for name in names for verb in ("drain", "stop", "start", "uncordon")]


def test_create_no_op_upgrade_and_destroy(new_hosts):
    machines = new_hosts(4)
    rke2, agent = machines.rke2, machines[3]
    cluster = create(agent.node("agent"), *servers(*machines[:3]))
    assert rke2.happened("start") == ["start host-1", "start host-2", "start host-3", "start host-4"]
    assert rke2.cluster.members == set(machines[:3])
    assert cluster["token"] == rke2.cluster.token
    assert agent.path(f"{ETC}/config.yaml.d/10-join.yaml").stat().st_mode & 0o777 == 0o600

    rke2.events.clear()
    assert cluster.refresh().plan() == "same"
    assert cluster.plan(cni=["Canal"], version=OLD.removeprefix("v")) == "same"
    cluster.update(timeout=61)
    assert rke2.events == []

    cluster.update(version=NEW)
    assert rke2.happened(*DISRUPTIONS) == ["snapshot host-1", *restart_of("host-1", "host-2", "host-3", "host-4")]
    assert {(node.version, node.cordoned) for node in rke2.cluster.nodes.values()} == {(NEW, False)}

    cluster.delete()
    assert len(rke2.happened("uninstall")) == 4
    assert not any(machine.path(ETC).exists() for machine in machines)
    assert cluster.refresh() is None


def test_agents_join_in_parallel(new_hosts, monkeypatch):
    machines = new_hosts(3)
    both_installing, play = threading.Barrier(2, timeout=20), machines.rke2.play

    def meet(host, argv):
        if argv[:3] == ["curl", "--install", "agent"]:
            both_installing.wait()
        return play(host, argv)

    monkeypatch.setattr(machines.rke2, "play", meet)
    create(machines[0].node("server"), machines[1].node("agent"), machines[2].node("agent"))
    assert len(machines.rke2.cluster.nodes) == 3


def test_add_and_remove(new_hosts):
    first, second, third, agent = machines = new_hosts(4)
    rke2 = machines.rke2
    cluster = create(first.node("server"), agent.node("agent"))

    rke2.events.clear()
    cluster.update(**nodes(*servers(first, second, third), agent.node("agent")))
    assert rke2.happened(*DISRUPTIONS) == ["start host-2", "start host-3"]

    rke2.events.clear()
    cluster.update(**nodes(*servers(second, third), agent.node("agent")))
    assert rke2.happened(*DISRUPTIONS) == ["drain host-1", "leave-etcd host-1", "uninstall host-1", "delete host-1"]
    assert rke2.config(agent)["server"] == f"https://{second.address}:9345"

    rke2.events.clear()
    assert "With two servers" in failure(cluster.update, version=NEW)
    assert rke2.events == []

    cluster.update(**nodes(third.node("server")))
    assert rke2.happened("uninstall", "quorum-lost") == ["uninstall host-2", "uninstall host-4"]
    assert list(rke2.cluster.nodes) == ["host-3"]
    assert "server" not in rke2.config(third)
    assert cluster.refresh().plan() == "same"


def test_new_machines_take_over_the_names_of_old_ones_one_at_a_time(new_hosts):
    machines = new_hosts(5)
    rke2 = machines.rke2

    def named(*chosen):
        return [machine.node("server", name=name) for machine, name in zip(chosen, "abc", strict=True)]

    cluster = create(*named(*machines[:3]))
    rke2.events.clear()
    cluster.update(**nodes(*named(machines[3], machines[4], machines[2])))
    assert rke2.happened("leave-etcd", "start", "quorum-lost") == [
        "leave-etcd a",
        "start host-4",
        "leave-etcd b",
        "start host-5",
    ]
    assert rke2.cluster.members == set(machines[2:])


def test_the_only_server_can_hand_over_but_is_never_rebuilt(new_hosts):
    old, new = machines = new_hosts(2)
    cluster = create(old.node("server", name="a"))
    assert "its successor must join first" in failure(cluster.update, **nodes(new.node("server", name="a")))

    old.stop()
    assert "would start an empty cluster" in failure(cluster.update, timeout=20, **nodes(new.node("server")))
    assert not new.path(ETC).exists()

    old.start()
    cluster.update(**nodes(new.node("server")))
    assert machines.rke2.cluster.members == {new}
    assert not machines.rke2.happened("quorum-lost")


def test_settings_reach_the_right_nodes_and_restart_only_those(new_hosts):
    server, agent = machines = new_hosts(2)
    rke2 = machines.rke2
    config = {"kubelet-arg": ["max-pods=200"], "kube-apiserver-arg": ["audit-log-maxage=7"]}
    cluster = create(
        server.node("server", internal_address="127.0.9.1", name="Control"),
        agent.node("agent"),
        cni=["multus", "cilium"],
        ingress="traefik",
        tls_san=["k8s.example.test"],
        api_address="lb.example.test",
        etcd_snapshots={"schedule": "0 */6 * * *", "retention": 9, "s3": {"bucket": "b", "secret_key": "s3-secret"}},
        config=config,
    )
    label = {"node-label+": ["rancher-components/joined=true"]}
    assert rke2.config(server) == config | label | {
        "cni": ["multus", "cilium"],
        "ingress-controller": ["traefik"],
        "tls-san": [server.address, "k8s.example.test", "lb.example.test"],
        "etcd-snapshot-schedule-cron": "0 */6 * * *",
        "etcd-snapshot-retention": 9,
        "etcd-s3": True,
        "etcd-s3-bucket": "b",
        "etcd-s3-secret-key": "s3-secret",
        "node-name": "control",
        "node-ip": "127.0.9.1",
    }
    assert rke2.config(agent) == label | {
        "kubelet-arg": ["max-pods=200"],
        "node-name": "host-2",
        "server": "https://127.0.9.1:9345",
        "token": rke2.cluster.token,
    }

    rke2.events.clear()
    cluster.update(config={"kubelet-arg": config["kubelet-arg"]})
    assert rke2.events == ["drain control", "stop host-1", "start host-1", "uncordon control"]
    assert "kube-apiserver-arg" not in rke2.services[server].config

    rke2.events.clear()
    rke2.cluster.nodes["host-2"].cordoned = True  # By an operator, who expects to find it so.
    cluster.update(restart="2027")
    assert rke2.happened("start") == ["start host-1", "start host-2"]
    assert rke2.cluster.nodes["host-2"].cordoned


def test_drift_shows_by_field_and_is_mended(new_hosts):
    server, agent = machines = new_hosts(2)
    rke2 = machines.rke2
    registries = {"mirrors": {"docker.io": {"endpoint": ["https://mirror.example.test"]}}}
    config = {"kubelet-arg": ["max-pods=200"]}
    cluster = create(server.node("server"), agent.node("agent"), config=config, registries=registries)

    server.write(f"{ETC}/config.yaml.d/90-site.yaml", "debug: true\n")
    rke2.cluster.nodes["host-1"].labels["added"] = "by-rke2"
    assert cluster.refresh().plan() == "same"

    file = server.path(f"{ETC}/config.yaml")
    file.write_text(file.read_text().replace("200", "50"))
    agent.path(f"{ETC}/registries.yaml").unlink()
    cluster.refresh()
    assert (cluster["config"], cluster["registries"]) == ({"kubelet-arg": ["max-pods=50"]}, {})
    cluster.update()
    assert rke2.services[server].config["kubelet-arg"] == ["max-pods=200"]
    assert yaml.safe_load(agent.path(f"{ETC}/registries.yaml").read_text()) == registries

    rke2.services.clear()  # Both stopped by hand.
    cluster.refresh().update(registries=None)
    assert rke2.services.keys() == {server, agent}
    assert not agent.path(f"{ETC}/registries.yaml").exists()
    assert cluster.refresh().plan() == "same"


def test_what_cannot_change_is_refused_before_anything_is_touched(new_hosts):
    server, agent = machines = new_hosts(2)
    cluster = create(server.node("server"), agent.node("agent"), cni="none")  # Whose nodes never turn Ready.
    machines.rke2.events.clear()
    for edit, message in [
        ({"cni": "calico"}, "`cni` cannot change"),
        ({"cni": None}, "`cni` cannot change"),
        ({"config": {"cluster-cidr": "10.50.0.0/16"}}, "`cluster-cidr` cannot change"),
        ({"config": {"embedded-registry": True}}, "`embedded-registry` cannot change"),
        ({"version": "v1.32.9+rke2r1"}, "cannot go back"),
        ({"version": "v1.35.0+rke2r1"}, "upgrade to v1.34 first"),
        (nodes(*servers(server, agent)), "The `roles` of"),
    ]:
        with pytest.raises(ProviderError, match=message):
            cluster.plan(**edit)
    defaults = {"cluster-cidr": "10.42.0.0/16", "embedded-registry": False, "secrets-encryption-provider": "aescbc"}
    assert cluster.update(config=defaults).refresh().plan() == "same"
    for key, value in {"name": "other", "internal_address": "127.0.9.1"}.items():
        edit = nodes(server.node("server", **{key: value}), agent.node("agent"))
        assert f"The `{key}` of" in failure(cluster.update, **edit)
    # With no state to compare with, the machines are asked.
    assert "`cni` cannot change" in failure(create, server.node("server"), cni="calico")
    assert machines.rke2.events == []


def test_values_full_of_shell_characters_stay_text(new_hosts):
    server, agent = machines = new_hosts(2)
    text = "a'b\"c $(touch /run/ran) `touch /run/ran` $HOME; touch /run/ran #\\n\nEOF\n%s * é: [y]"
    registries = {"configs": {"registry.example.test:5000": {"auth": {"username": "1e3", "password": text}}}}
    cluster = create(
        server.node("server", user="ubuntu"),
        agent.node("agent"),
        config={"kubelet-arg": [text]},
        registries=registries,
        restart=text,
    )
    for machine in machines:
        assert machines.rke2.config(machine)["kubelet-arg"] == [text]
        assert yaml.safe_load(machine.path(f"{ETC}/registries.yaml").read_text()) == registries
        assert not machine.path("/run/ran").exists()
    commands = "\n".join(machines.rke2.commands)
    assert "sudo -n sh -s" in commands
    assert "touch" not in commands and machines.rke2.cluster.token[-32:] not in commands
    assert cluster.refresh().plan() == "same"
