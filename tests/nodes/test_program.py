"""`Rke2Cluster` through the real CLI."""

import yaml

from tests.support.fake_rke2 import ETC

PROGRAM = """
from rancher_providers.generated import GeneratedPassword

def late(node):
    # As from a machine that is made in the same run: unknown in the preview that adds it.
    machine = GeneratedPassword(node["address"])
    address = pulumi.Output.unsecret(machine.value.apply(lambda _: node["address"]))
    return {**node, "address": address, "private_key": pulumi.Output.secret(node["private_key"])}

cluster = rancher.Rke2Cluster("main", nodes=[late(node) for node in p.nodes], **p.args)
cluster.kubeconfig.apply(lambda text: pathlib.Path("kubeconfig").write_text(text))
# A provider stands for what is built on the cluster: were its input unknown, it would preview as changed.
pulumi.ProviderResource("pulumi-python", "on-cluster", {"test:kubeconfig": cluster.kubeconfig})
pulumi.export("version", cluster.version)
"""
PASSWORD, SESSION_TOKEN, BY_HAND = "registry-password-1234", "session-token-1234", "typed-on-the-node-1234"


def test_a_clusters_life(new_stack, new_hosts):
    first, second, third = machines = new_hosts(3)
    rke2 = machines.rke2
    args = {
        "version": "v1.33.4+rke2r1",
        "timeout": 100,
        "config": {"etcd-s3-session-token": SESSION_TOKEN},
        "registries": {"configs": {"registry.example.test": {"auth": {"username": "u", "password": PASSWORD}}}},
    }
    nodes = [second.node("agent"), first.node("server", user="ubuntu", host_key=first.host_key)]
    stack = new_stack(PROGRAM, nodes=nodes, args=args)
    written = stack.directory / "kubeconfig"

    assert stack.preview().steps["Rke2Nodes:main"] == "create"
    assert not written.exists() and not rke2.commands

    created = stack.up()
    kubeconfig = written.read_text()
    assert yaml.safe_load(kubeconfig)["clusters"][0]["cluster"]["server"] == f"https://{first.address}:6443"
    assert rke2.cluster.admin_key in kubeconfig
    assert any(f"host-1 ([{first.address}]:{first.port}): install RKE2" in text for _, text in created.statuses)
    assert stack.resources()["Rke2Nodes:main"]["inputs"]["nodes"][0]["address"] == second.address

    rke2.events.clear()
    assert stack.up("--refresh").changes == {}

    written.unlink()
    rke2.commands.clear()
    stack.set(nodes=[*nodes, third.node("agent")], args={**args, "version": "v1.34.1+rke2r1"})
    assert stack.preview().changes == {"Rke2Nodes:main": "update", f"GeneratedPassword:{third.address}": "create"}
    assert written.read_text() == kubeconfig
    assert not rke2.commands and not rke2.events

    assert stack.up().changes == {"Rke2Nodes:main": "update", f"GeneratedPassword:{third.address}": "create"}
    assert [node.version for node in rke2.cluster.nodes.values()] == ["v1.34.1+rke2r1"] * 3

    stack.set(args={**stack.params["args"], "config": {"etcd-extra-env": ["TZ=UTC"]}})
    edited = stack.up("--diff")
    assert "TZ=UTC" in stack.resources()["Rke2Nodes:main"]["outputs"]["config"]
    for name, old, new in [("config", "TZ=UTC", f"API_TOKEN={BY_HAND}"), ("registries", PASSWORD, BY_HAND)]:
        file = first.path(f"{ETC}/{name}.yaml")
        file.write_text(file.read_text().replace(old, new))
    refreshed = stack.refresh("--diff")
    assert stack.run("stack", "export", "--show-secrets").stdout.count(BY_HAND) == 2
    made = (rke2.cluster.token[-32:], rke2.cluster.admin_key, first.private_key.splitlines()[2])
    for secret in (PASSWORD, SESSION_TOKEN, BY_HAND, *made):
        assert secret not in stack.state_text() + created.output + edited.output + refreshed.output

    stack.set(args={**stack.params["args"], "cni": "cilium"})
    refused = stack.preview(fails=True).output
    assert "`cni` cannot change on a running cluster" in refused and "Traceback" not in refused

    third.stop()
    assert f"Skipped host-3 ([{third.address}]" in stack.destroy().output
    assert sorted(rke2.happened("uninstall")) == ["uninstall host-1", "uninstall host-2"]
    assert stack.resources() == {}
