"""examples/import-cluster through the real CLI, plugin and API server. No pod runs, so the test plays the agent."""

import base64
import os
import threading

from tests.support.admin import eventually
from tests.support.kube import kube_api_server
from tests.support.pulumi_cli import ROOT
from tests.support.tools import require

SYSTEM = "namespaces/cattle-system"
AGENT = f"/apis/apps/v1/{SYSTEM}/deployments/cattle-cluster-agent"


def test_one_up_imports_the_cluster(new_stack, rancher_sim):
    sim = rancher_sim
    sim.rancher.patch("settings", "server-url", {"value": "https://rancher.example.test"})
    env = {"RANCHER_URL": sim.url, "RANCHER_TOKEN_KEY": sim.admin_token(), "RANCHER_CA_CERTS": sim.ca_certs}
    stack = new_stack(ROOT / "examples" / "import-cluster", env=env | {"KUBECONFIG": os.devnull})
    stack.env["PATH"] = os.pathsep.join([str(require("pulumi-resource-kubernetes").parent), stack.env["PATH"]])
    with kube_api_server() as server, server.client() as kube:

        def connect_once_applied():
            eventually(lambda: kube.get(AGENT).is_success, seconds=300)
            sim.rancher.connect_agent("edge")

        def variables():
            (container,) = kube.get(AGENT).json()["spec"]["template"]["spec"]["containers"]
            return {each["name"]: each["value"] for each in container["env"]}

        stack.configure(secrets={"kubeconfig": server.kubeconfig})
        stack.preview()
        threading.Thread(target=connect_once_applied, daemon=True).start()
        output = stack.up().output
        assert sim.rancher.get("namespaces", "web", cluster="edge")
        (secret,) = kube.get(f"/api/v1/{SYSTEM}/secrets").json()["items"]
        token = secret["data"]["token"]
        assert not any(each in stack.state_text() + output for each in (token, base64.b64decode(token).decode()))
        assert stack.preview().changes == {}

        stack.configure({"proxy": "http://proxy.example.test:3128"})
        assert stack.preview().changes == {"Cluster:edge": "update"}
        sim.rancher.disconnect_agent("edge")
        stack.up()
        assert variables()["HTTPS_PROXY"] == "http://proxy.example.test:3128"

        sim.rancher.connect_agent("edge")
        stack.destroy()
        assert "deletionTimestamp" not in kube.get(f"/api/v1/{SYSTEM}").json()["metadata"]
        assert len(sim.rancher.objects("clusters.management.cattle.io")) == 1
