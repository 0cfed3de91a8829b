"""The runbook's own program and commands, on two real API servers, with the simulator as Rancher."""

import contextlib
import os
import re
import signal
import subprocess
from urllib.parse import urlsplit

from tests.kubernetes.rancher_stand_in import RancherPod, chart_repository, helm_environment
from tests.support.kube import kube_api_server
from tests.support.pulumi_cli import ROOT

PAGE = (ROOT / "docs" / "runbook.md").read_text()
PROGRAM = re.search(r"(?s)```python\n(.*?)```", PAGE)[1]
FORGET, RESTORE, RECONCILE = (
    re.findall(r"(?m)^ +(\S.*)$", block) for block in re.findall(r"(?s)```sh\n(.*?)```", PAGE)
)
KEY, SECRET_KEY = "the key of the backups", "the-secret-half"
CHARTS = {
    "rancher": ["2.15.0"],
    "cert-manager": ["v1.0.0"],
    **{name: ["110.0.0+up11.0.0", "111.0.0+up12.0.0"] for name in ("rancher-backup", "rancher-backup-crd")},
}

ON_THIS_MACHINE = """
import functools
from rancher_components.server import rancher_server, restore
rancher_server.RANCHER_VERSION, restore.OPERATOR_REPOSITORY = p.default_version, p.server["repository"]
rancher.RancherServer = functools.partial(rancher.RancherServer, **p.server)
"""
ESTATE = """
edge = rancher.Cluster("edge", opts=opts)
web = rancher.Project("web", cluster_id=edge.id, opts=opts)
shop = rancher.Namespace("shop", project_id=web.id, opts=opts)
rancher.App("shop", cluster_id=edge.id, chart="hello", namespace=shop.name, opts=opts)
rancher.Project("tools", cluster_id="local", opts=opts)
rancher.App("tools", cluster_id="local", chart="hello", namespace="tools", opts=opts)
"""


def follow(stack, commands, **variables):
    """Gives the run of the last command if that is an `up`."""
    for command in commands:
        if command.startswith("pulumi up"):
            return stack.up(*command.split()[2:])
        env = stack.env | variables | {"PULUMI_SKIP_CONFIRMATIONS": "true"}
        done = subprocess.run(["sh", "-c", command], cwd=stack.directory, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    return None


def interrupt_at(stack, status):
    with stack.start("up", "--yes", "--skip-preview") as up:
        assert any(status in line for line in up.stdout)
        os.killpg(up.pid, signal.SIGINT)
        up.communicate()


@contextlib.contextmanager
def cluster(sim):
    with kube_api_server() as kube, (pod := RancherPod(kube, sim)).running():
        yield kube, pod


def inventory(server):
    return {
        kind: [(each["metadata"].get("namespace"), each["metadata"]["name"]) for each in server.objects(kind)]
        for kind in ("clusters.management.cattle.io", "projects", "users", "clusterregistrationtokens", "backups")
    }


def test_losing_the_server_and_getting_it_back(new_stack, tmp_path, rancher_sim):
    sim = rancher_sim
    sim.faults.before(lambda _: sim.rancher.join_automatically(), times=None)
    with chart_repository(tmp_path / "charts", CHARTS) as charts:
        local = {"repository": charts, "cert_manager_repository": charts, "cert_manager_version": "v1.0.0"}
        local |= {"port": urlsplit(sim.url).port, "timeout": 120}
        program, env = ON_THIS_MACHINE + PROGRAM + ESTATE, helm_environment(tmp_path / "helm")
        stack = new_stack(program, env=env, server=local, default_version="2.15.0")
        with cluster(sim) as (old, _):
            secrets = {"backup_key": KEY, "secret_key": SECRET_KEY, "kubeconfig": old.kubeconfig}
            stack.configure({"hostname": "localhost", "access_key": "me"}, secrets)
            stack.up()
        bucket = sim.rancher.bucket("example-rancher-backups")
        bucket.logins = [("me", SECRET_KEY)]
        sim.clock.advance(86400)
        files, before, uid = list(bucket.files), inventory(sim.rancher), sim.rancher.get("settings", "server-url")
        ids = {
            name: each["id"] for name, each in stack.resources().items() if "rancher:" in each["type"] and "id" in each
        }
        stack.set(default_version="2.16.0")

        follow(stack, FORGET)
        with cluster(sim) as (new, pod):
            (stack.directory / "new-kubeconfig.yaml").write_text(new.kubeconfig)
            sim.requests.clear()
            follow(stack, RESTORE[:-1], FILE=files[-1].removeprefix("prod/"))
            planned = stack.preview().changes
            assert {name: planned[name] for name in ids if planned.get(name, "update") != "update"} == {
                "AdminToken:rancher": "replace"
            }
            stack.configure(secrets={"backup_key": "not the key of the backups"})
            interrupt_at(stack, "error decrypting encrypted resource")
            assert pod.requests_before_ready is None
            stack.configure(secrets={"backup_key": KEY})
            restoring = follow(stack, RESTORE[-1:])
            assert (pod.restored, pod.requests_before_ready) == (bucket.files[files[-1]], 0)
            assert sim.rancher.get("settings", "server-url")["metadata"]["uid"] != uid["metadata"]["uid"]
            assert restoring.changes.keys().isdisjoint(ids.keys() - {"Provider:rancher"})
            assert stack.resources()["Release:rancher-rancher-backup"]["outputs"]["version"] == "110.0.0+up11.0.0"

            sim.rancher.revoke_tokens()  # As if the admin's had been renewed since the backup.
            reconciling = follow(stack, RECONCILE)
            made = {name for name, step in reconciling.changes.items() if step in ("create", "replace")}
            on_the_old_cluster = {
                "App:tools",
                "App:rancher-backup-operator",
                "Manifest:nightly",
                "Manifest:nightly-check",
            }
            assert made == {*on_the_old_cluster, "AdminToken:rancher"}
            stack.preview("--refresh", "--expect-no-changes")

    assert inventory(sim.rancher) == before
    assert {name for name, id_ in ids.items() if stack.resources()[name]["id"] != id_} == {"AdminToken:rancher"}
    assert len(sim.rancher.releases("shop", "shop", cluster="edge")) == 1
    assert set(files) < bucket.files.keys()
    assert not any(secret in stack.state_text() + restoring.output for secret in (KEY, SECRET_KEY))
