"""Each page's Python blocks run, as one program. Unless a page is listed here, that is a `pulumi up`."""

import json
import subprocess
import sys

import pulumi
import pytest

from tests.aws.mocked import Mocked
from tests.docs.pages import PYTHON_PAGES, blocks, program
from tests.support.hosts import key_pair
from tests.support.pulumi_cli import ROOT

ON_MOCKS = {
    "docs/aws.md": {"Instance:apps-worker-2", "StorageClass:files", "Bucket:rancher-backup"},
    "docs/kubernetes-objects.md": {"Namespace:batch"},
    "docs/rancher-server.md": {"Release:rancher-rancher", "Project:web"},
    "docs/rke2.md": {"Rke2Nodes:main"},
    "docs/runbook.md": {"Manifest:nightly", "SnapshotLookup:prod"},
}
"""The pages that need machines or another provider's plugin, and some of what each must declare."""
SCRIPTS = ["docs/internals/architecture.md", "docs/internals/simulator.md"]
WITH_A_TEST_OF_THEIR_OWN = [
    "README.md",
    "docs/previews.md",
    "docs/rancher-1.6.md",
    "docs/testing.md",
    "docs/kubernetes-objects.md",
]
DEPLOYED = [page for page in PYTHON_PAGES if page not in [*ON_MOCKS, *SCRIPTS, *WITH_A_TEST_OF_THEIR_OWN]]

SECRETS = "backup_key db_password deployer_password git_token github_client_secret hello_password registry_password"
CONFIG = {
    **dict.fromkeys([*SECRETS.split(), "secret_key", "wiki_password"], "a-secret-that-is-long-enough"),
    "access_key": "me",
    "github_client_id": "rancher",
    "hostname": "rancher.example.test",
    "kubeconfig": "{}",
}
APP_YAML = """
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {replicas: 1}}
"""
CERT_MANAGER = """
rancher.Manifest("crd", cluster_id="local", manifest={
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "clusterissuers.cert-manager.io"},
    "spec": {
        "group": "cert-manager.io",
        "scope": "Cluster",
        "names": {"kind": "ClusterIssuer", "plural": "clusterissuers"},
        "versions": [{"name": "v1", "served": True, "storage": True}],
    },
})
"""


def deploy(new_stack, text, env=None, **config):
    stack = new_stack(text, env=env)
    (stack.directory / "app.yaml").write_text(APP_YAML)
    values = {f"tests:{key}": value for key, value in (CONFIG | config).items() if f'"{key}"' in text}
    with (stack.directory / "Pulumi.test.yaml").open("a") as file:
        file.write(f"config: {json.dumps(values)}\n")
    return stack


@pytest.mark.parametrize("page", DEPLOYED)
def test_a_page_deploys(page, new_stack, sim, signed_in):
    sim.rancher.join_automatically()
    sim.rancher.patch("settings", "server-url", {"value": sim.url})
    server = {"url": sim.url, "ca_certs": sim.ca_certs, "initial_password": sim.initial_password}
    staging = {"staging_url": sim.url, "staging_token": sim.admin_token()}
    (system,) = (each for each in sim.rancher.objects("projects") if each["spec"]["displayName"] == "System")
    text = program(page).replace("p-fghij", system["metadata"]["name"])
    steps = deploy(new_stack, text, signed_in, **server, **staging).up().steps
    assert len(steps) > len(blocks(page, "python"))


def test_the_page_on_rancher_1_6_deploys(new_stack, cattle_sim):
    deploy(new_stack, program("docs/rancher-1.6.md"), url=cattle_sim.url).up()
    assert cattle_sim.cattle.rows("stack", name="wiki") and cattle_sim.cattle.rows("volume", name="uploads")


def test_the_kubernetes_objects_that_need_no_plugin_deploy(new_stack, sim, signed_in):
    def report(condition, kind, object_id):
        status = {"conditions": [{"type": condition, "status": "True"}]}
        hook = lambda _: sim.rancher.patch(kind, object_id, {"status": status})  # noqa: E731
        sim.faults.after(hook, method="POST", path=f".*/{kind}")

    report("Ready", "clusterissuers", "internal")
    report("Available", "deployments", "shop/web")
    text = "".join(each for each in blocks("docs/kubernetes-objects.md", "python") if "pulumi_kubernetes" not in each)
    deploy(new_stack, CERT_MANAGER + text, signed_in).up()
    assert sim.rancher.get("configmaps", "default/settings")["data"] == {"level": "info"}


@pytest.mark.parametrize("page", ON_MOCKS)
def test_a_page_runs_on_mocks(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "app.yaml").write_text(APP_YAML)
    config = CONFIG | {"private_key": key_pair()[0], "url": "https://127.0.0.1:1", "token": "token-a:b"}

    def run():
        pulumi.runtime.set_all_config({f"{pulumi.get_project()}:{key}": value for key, value in config.items()})
        exec(compile(program(page), page, "exec"), {})

    monkeypatch.setenv("RANCHER_URL", config.pop("url"))
    monkeypatch.setenv("RANCHER_TOKEN_KEY", config.pop("token"))
    assert ON_MOCKS[page] <= Mocked(run).declared.keys()


@pytest.mark.parametrize("page", SCRIPTS)
def test_a_page_runs_as_a_script(page, tmp_path):
    done = subprocess.run([sys.executable, "-c", program(page)], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_tests_on_the_page_about_testing_pass(new_stack):
    stack, text = new_stack(ROOT / "examples" / "first-boot", name="dev"), program("docs/testing.md")
    (stack.directory / "test_program.py").write_text(text)
    command = [sys.executable, "-m", "pytest", "-q", "test_program.py"]
    done = subprocess.run(command, cwd=stack.directory, env=stack.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{text.count('def test_')} passed" in done.stdout
