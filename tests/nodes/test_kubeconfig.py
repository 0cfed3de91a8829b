"""Dropping the server that the kubeconfig points at, with a real API server and Kubernetes plugin."""

import json
import os
import subprocess
from contextlib import ExitStack
from urllib.parse import urlsplit

import yaml

from tests.kubernetes.rancher_stand_in import chart_repository
from tests.nodes.driving import create, failure, nodes, servers
from tests.support.kube import kube_api_server
from tests.support.tools import require

PROGRAM = """
import pulumi_kubernetes as k8s
from rancher_providers.generated import GeneratedPassword

def late(node):
    # As from a machine that is made in the same run: unknown in the preview that adds it.
    machine = GeneratedPassword(node["address"])
    return {**node, "address": pulumi.Output.unsecret(machine.value.apply(lambda _: node["address"]))}

cluster = rancher.Rke2Cluster("main", nodes=[late(node) for node in p.nodes], timeout=100, **p.args)
on_cluster = pulumi.ResourceOptions(provider=k8s.Provider("own", kubeconfig=cluster.kubeconfig))
k8s.core.v1.Namespace("data", metadata={"name": "data", "labels": {"run": p.run}}, opts=on_cluster)
values = {"run": p.run, "crds": {"enabled": False}}
k8s.helm.v3.Release("chart", chart="cert-manager", repository_opts={"repo": p.charts}, values=values, opts=on_cluster)
cluster.kubeconfig.apply(lambda text: pathlib.Path("kubeconfig").write_text(text))
"""


def on_cluster(run):
    return {name: step for name, step in run.changes.items() if name.startswith(("kubernetes", "Namespace", "Release"))}


def forget_endpoint(stack):
    """As earlier releases wrote the state."""
    export = json.loads(stack.run("stack", "export").stdout)
    for resource in export["deployment"]["resources"]:
        for side in ("inputs", "outputs"):
            resource.get(side, {}).pop("endpoint", None)
    (stack.directory / "earlier.json").write_text(json.dumps(export))
    stack.run("stack", "import", "--file", "earlier.json")


def test_nothing_on_the_cluster_is_replaced_when_its_first_server_goes(new_stack, new_hosts, tmp_path):
    with ExitStack() as running:
        kube = running.enter_context(kube_api_server())
        charts = running.enter_context(chart_repository(tmp_path / "charts", {"cert-manager": ["v1.0.0"]}))
        admin, api = yaml.safe_load(kube.kubeconfig), urlsplit(kube.url)
        admin["clusters"][0]["cluster"]["tls-server-name"] = api.hostname
        first, second, third = machines = new_hosts(3, kubeconfig=yaml.safe_dump(admin))
        for machine in machines:
            running.enter_context(machines.serving_api(machine, (api.hostname, api.port)))
        helm_home = {f"HELM_{kind}_HOME": str(tmp_path / "helm") for kind in ("CACHE", "CONFIG", "DATA")}
        stack = new_stack(PROGRAM, env={**helm_home, "KUBECONFIG": os.devnull}, charts=charts, args={})
        stack.env["PATH"] += os.pathsep + str(require("pulumi-resource-kubernetes").parent)
        written = stack.directory / "kubeconfig"

        def namespace():
            kubectl = [require("kubectl"), "--kubeconfig", written, "--cache-dir", tmp_path / "cache"]
            found = json.loads(subprocess.check_output([*kubectl, "get", "namespace", "data", "--output=json"]))
            return found["metadata"]["uid"], found["metadata"]["labels"]["run"]

        stack.set(nodes=servers(first, second), run="1")
        stack.up()
        uid, _ = namespace()
        forget_endpoint(stack)

        updates = dict.fromkeys(["kubernetes:own", "Namespace:data", "Release:chart"], "update")
        stack.set(nodes=servers(second), run="2")
        assert on_cluster(stack.preview()) == on_cluster(stack.up()) == updates
        assert namespace() == (uid, "2")
        assert stack.preview().changes == {}

        stack.set(nodes=servers(third))  # Whose address the preview does not know.
        assert on_cluster(stack.preview()) == on_cluster(stack.up()) == {"kubernetes:own": "update"}

        stack.set(args={"api_address": third.address}, run="3")
        assert on_cluster(stack.up()) == updates
        assert namespace() == (uid, "3")
        assert yaml.safe_load(written.read_text())["current-context"] == admin["current-context"]


def test_the_kubeconfig_stays_with_its_server_and_then_goes_to_one_that_runs(new_hosts):
    first, second, third = new_hosts(3)
    cluster = create(first.node("server"))
    cluster.update(**nodes(*servers(second, first)))
    assert (cluster["endpoint"]["host"], cluster["endpoint"]["moved"]) == (first.address, False)

    both_at_once = {"api_address": "lb.example.test", **nodes(*servers(third, second))}
    assert "add `api_address` in the next" in failure(cluster.plan, **both_at_once)
    cluster.update(**nodes(*servers(third, second))).refresh()
    assert (cluster["endpoint"]["host"], cluster["endpoint"]["moved"]) == (second.address, True)
    assert cluster.plan(**both_at_once) == "update"
