"""examples/bare-machines: real sshd, API server and Kubernetes plugin, with the simulator as Rancher."""

import os
from urllib.parse import urlsplit

from tests.compatibility.released_state import swap_in_released_state
from tests.kubernetes.rancher_stand_in import RancherPod, chart_repository
from tests.support.kube import kube_api_server
from tests.support.pulumi_cli import ROOT
from tests.support.tools import require


def test_one_run_from_machines_to_an_app(new_stack, new_hosts, rancher_sim, tmp_path):
    helm_home = {f"HELM_{kind}_HOME": str(tmp_path / "helm") for kind in ("CACHE", "CONFIG", "DATA")}
    stack = new_stack(ROOT / "examples" / "bare-machines", env={**helm_home, "KUBECONFIG": os.devnull})
    stack.env["PATH"] += os.pathsep + str(require("pulumi-resource-kubernetes").parent)
    with (
        kube_api_server() as kube,
        RancherPod(kube, rancher_sim).running(),
        chart_repository(tmp_path / "charts", {"rancher": ["2.15.0"], "cert-manager": ["v1.0.0"]}) as charts,
    ):
        (machine,) = new_hosts(1, kubeconfig=kube.kubeconfig)
        settings = {
            "version": "v1.33.4+rke2r1",
            "nodes[0].address": machine.address,
            "nodes[0].port": machine.port,
            "nodes[0].roles[0]": "server",
            "api_address": urlsplit(kube.url).hostname,
            "server.hostname": "localhost",
            "server.port": urlsplit(rancher_sim.url).port,
            "server.version": "2.15.0",
            "server.repository": charts,
            "server.cert_manager_repository": charts,
            "server.cert_manager_version": "v1.0.0",
            "server.timeout": 120,
        }
        stack.configure(settings, {"private_key": machine.private_key})

        chain = {"Rke2Nodes:main", "Release:rancher-rancher", "App:nfs"}
        assert chain <= stack.preview().changes.keys()
        assert chain <= stack.up().changes.keys()
        swap_in_released_state(stack, "bare-machines")

        stack.configure({"version": "v1.34.1+rke2r1"})
        planned = {name: step for name, step in stack.preview().changes.items() if step != "read"}
        assert planned == {"Rke2Nodes:main": "update"}

        stack.destroy()
        assert (stack.resources(), rancher_sim.rancher.objects("apps")) == ({}, [])
