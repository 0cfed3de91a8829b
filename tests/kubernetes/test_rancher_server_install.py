"""RancherServer through the real CLI, plugin and API server, with stand-in charts and the simulator as Rancher."""

import base64
import gzip
import json
from urllib.parse import urlsplit

import pytest
import trustme

from rancher_components.server.host_cluster import _files_of_nulls
from tests.kubernetes.rancher_stand_in import CATTLE_SYSTEM, RancherPod, chart_repository, helm_environment
from tests.support.kube import kube_api_server

PROGRAM = """
    from rancher_components.server import rancher_server
    from rancher_providers.generated import GeneratedPassword

    # Stands for a cluster made in the same run: its kubeconfig is unknown until it exists.
    kubeconfig = GeneratedPassword("cluster").id.apply(lambda _: p.kubeconfig)
    # As another release of this package would have them.
    rancher_server.RANCHER_VERSION, rancher_server.CERT_MANAGER_VERSION = p.defaults
    server = rancher.RancherServer("r", kubeconfig=kubeconfig, version=p.version, **p.arguments)
    rancher.Project("web", cluster_id="local", opts=pulumi.ResourceOptions(provider=server.provider))
    for output in ("url", "version", "ca_certs", "initial_password", "password", "token"):
        pulumi.export(output, getattr(server, output))
"""


@pytest.fixture
def kube():
    with kube_api_server() as server:
        yield server


@pytest.fixture
def pod(kube, rancher_sim):
    pod = RancherPod(kube, rancher_sim)
    with pod.running():
        yield pod


@pytest.fixture
def server_stack(new_stack, tmp_path, rancher_sim):
    env = helm_environment(tmp_path / "helm")
    offered = {"rancher": ["2.12.3", "2.14.4", "2.15.0"], "cert-manager": ["v1.0.0", "v1.1.0"]}
    with chart_repository(tmp_path / "charts", offered) as repository:

        def make(kubeconfig, **arguments):
            arguments |= {
                "hostname": "localhost",
                "port": urlsplit(rancher_sim.url).port,
                "repository": repository,
                "cert_manager_repository": repository,
                "timeout": 120,
            }
            stack = new_stack(PROGRAM, env=env, kubeconfig=kubeconfig, version=None, arguments=arguments)
            stack.set(defaults=["2.12.3", "v1.0.0"])
            return stack

        yield make


def helm_releases(kube):
    with kube.client() as api:
        records = api.get("/api/v1/secrets", params={"labelSelector": "owner=helm"}).json()["items"]
    return {record["metadata"]["labels"]["name"] for record in records}


def installed_values(kube):
    with kube.client() as api:
        record = api.get(f"{CATTLE_SYSTEM}/secrets/sh.helm.release.v1.rancher.v1").json()
    return json.loads(gzip.decompress(base64.b64decode(base64.b64decode(record["data"]["release"]))))["config"]


def changes(run):
    """Reading the CA is a step of every run, and changes nothing."""
    return {name: step for name, step in run.changes.items() if step != "read"}


def assert_hidden(secrets, *texts):
    for secret in secrets:
        for form in (secret, base64.b64encode(secret.encode()).decode()):
            assert not any(form in text for text in texts)


def test_from_an_unknown_kubeconfig_to_a_project_and_back(server_stack, kube, pod, rancher_sim):
    stack = server_stack(kube.kubeconfig, kubernetes_version="v1.33.3")

    planned = changes(stack.preview())
    assert {"Release:r-cert-manager", "Release:r-rancher", "Project:web"} <= set(planned)
    assert (helm_releases(kube), rancher_sim.requests) == (set(), [])

    up = stack.up()
    outputs = stack.outputs()
    assert changes(up) == planned
    assert helm_releases(kube) == {"cert-manager", "rancher"}
    assert pod.requests_before_ready == 0
    assert outputs["ca_certs"] == rancher_sim.ca_certs.strip()
    assert outputs["initial_password"] == rancher_sim.initial_password != outputs["password"]
    secrets = [kube.token, outputs["initial_password"], outputs["password"], outputs["token"]]
    assert_hidden(secrets, stack.state_text(), up.output)

    stack.refresh()
    stack.set(defaults=["2.15.0", "v1.1.0"])
    stack.up("--expect-no-changes")
    assert stack.outputs()["version"] == "2.12.3"

    # The new default would accept both edits. The first of them also previews an upgrade of the release.
    arguments = stack.params["arguments"]
    stack.set(arguments=arguments | {"kubernetes_version": "v1.34.0", "replicas": 1})
    assert "The Rancher 2.12.3 chart refuses kubernetes_version v1.34.0" in stack.preview(fails=True).output
    stack.set(arguments=arguments | {"password": "x" * 73})
    refused = stack.up(fails=True)
    assert "over the 72 bytes that Rancher 2.12.3 takes" in refused.output
    assert changes(refused) == {}

    stack.set(arguments=arguments, version="2.14.4")
    assert changes(stack.preview()) == {"Release:r-rancher": "update"}
    assert changes(stack.up()) == {"Release:r-rancher": "update"}

    stack.set(arguments=arguments | {"replicas": 1}, version=None)
    assert changes(stack.up()) == {"Release:r-rancher": "update"}
    assert stack.outputs()["version"] == "2.14.4"

    order = list(stack.destroy().steps)
    assert order.index("Project:web") < order.index("AdminToken:r") < order.index("Release:r-rancher")
    assert order.index("Release:r-rancher") < order.index("Release:r-cert-manager")
    assert (helm_releases(kube), pod.hooks_run) == (set(), 1)


def test_a_certificate_of_the_users_own_is_in_place_before_rancher_starts(server_stack, kube, pod, rancher_sim):
    issued = trustme.CA().issue_cert("localhost")
    private_key = issued.private_key_pem.bytes().decode()
    stack = server_stack(
        kube.kubeconfig,
        certificate=issued.cert_chain_pems[0].bytes().decode(),
        private_key=private_key,
        ca_certs=rancher_sim.ca_certs,  # The simulator serves its own certificate, not the one above.
        values="extra: {cpu: null, 80: http, none: []}",
    )

    up = stack.up()
    assert up.changes["Project:web"] == "create"
    assert helm_releases(kube) == {"rancher"}
    assert installed_values(kube)["extra"].items() >= {"80": "http", "none": []}.items()
    assert {"tls-rancher-provided", "tls-ca"} <= pod.secrets_at_start
    assert_hidden([private_key, private_key.splitlines()[1]], stack.state_text(), up.output)
    stack.preview("--expect-no-changes")

    stack.destroy()
    with kube.client() as api:
        assert api.get(f"{CATTLE_SYSTEM}/secrets").json()["items"] == []
        assert api.get(CATTLE_SYSTEM).json()["status"]["phase"] == "Active"


def test_only_the_nulls_of_the_values_go_in_a_file():
    """The plugin that these tests run is older than 4.30, and drops them even from there."""
    (file,) = _files_of_nulls({"password": "a", "limits": {"cpu": None, "memory": 1}, "other": {"a": {}}})
    assert json.loads(file.text) == {"limits": {"cpu": None}}
    assert _files_of_nulls({"password": "a"}) is None


def test_a_kubernetes_version_that_the_chart_refuses_fails_the_preview(server_stack):
    output = server_stack("no cluster yet", kubernetes_version="v1.36.1+rke2r1").preview(fails=True).output

    assert "The Rancher 2.12.3 chart refuses kubernetes_version v1.36.1+rke2r1" in output
    assert "Traceback" not in output
