"""The examples that have no suite of their own."""

import runpy

import pulumi

from tests.faults.engine import Engine
from tests.support.admin import Admin
from tests.support.pulumi_cli import ROOT


def test_first_boot(new_stack, rancher_sim):
    sim, stack = rancher_sim, new_stack(ROOT / "examples" / "first-boot")
    stack.configure({"url": sim.url, "ca_certs": sim.ca_certs}, secrets={"initial_password": sim.initial_password})
    stack.up()
    assert len(sim.rancher.objects("apps")) == 1
    stack.preview("--expect-no-changes")
    stack.destroy()
    assert (sim.rancher.objects("apps"), sim.rancher.tokens(), sim.rancher.get("namespaces", "web")) == ([], [], None)


def test_pulumi_rancher2_is_given_credentials_that_work(rancher_sim):
    """On mocks, because that provider's plugin cannot be had from a package registry."""
    sim, registered = rancher_sim, {}

    class Recording(Engine):
        def new_resource(self, args):
            registered[args.typ] = args.inputs
            return super().new_resource(args)

    def program():
        config = {"url": sim.url, "ca_certs": sim.ca_certs, "initial_password": sim.initial_password}
        pulumi.runtime.set_all_config({f"tests:{key}": value for key, value in config.items()})
        runpy.run_path(str(ROOT / "examples/pulumi-rancher2/__main__.py"))

    Recording().up(program)
    given = registered["pulumi:providers:rancher2"]
    assert Admin(given["apiUrl"], given["tokenKey"]["value"], given["caCerts"]).list("/v3/clusters")
    assert "rancher2:index/project:Project" in registered
