"""The AWS components over the years, under the real engine. `aws` is a stand-in plugin, and Rancher the simulator."""

import json
import os

import pytest

from tests.aws.account import Account
from tests.aws.plugin import AwsPlugin
from tests.aws.workload_nodes import WorkloadNodes, join_token
from tests.support.pulumi_cli import label

WORKLOAD = """
    from rancher_components.aws import WorkloadCluster, ingress, workload

    workload.DEFAULT_VERSION, ingress._FIRST_WITH_TRAEFIK = p.default_version, p.first_with_traefik
    provider = rancher.Provider("given", url=p.url, ca_certs=p.ca_certs, token=p.token)
    opts = pulumi.ResourceOptions(provider=provider, delete_before_replace=True)
    apps = WorkloadCluster("apps", **p.arguments, vpc_id="vpc-own", subnet_ids=["subnet-own"], opts=opts)
    rancher.Project("web", cluster_id=apps.cluster_id, opts=pulumi.ResourceOptions(provider=provider))
"""

FIREWALL = """
    from unittest import mock
    from rancher_components.aws import rancher as on_aws

    with mock.patch.object(on_aws, "Rke2Cluster"), mock.patch.object(on_aws, "RancherServer") as server:
        server.return_value.url = "https://localhost"
        on_aws.RancherOnAws("r", admin_cidrs=["127.0.0.1"], web_cidrs=p.web)
"""

OLD, NEW = "v1.33.4+rke2r1", "v1.34.1+rke2r1"


@pytest.fixture
def aws():
    return AwsPlugin(Account())


@pytest.fixture
def on_aws(aws, new_stack, tmp_path):
    with aws.installed(tmp_path / "plugins") as stand_in:

        def make(program, **params):
            stack = new_stack(program, **params)
            stack.env["PATH"] = os.pathsep.join([str(stand_in), stack.env["PATH"]])
            return stack

        yield make


@pytest.fixture
def nodes(aws, rancher_sim):
    nodes = WorkloadNodes(rancher_sim, "apps")
    aws.on_create, aws.on_delete = nodes.boot, nodes.terminate
    return nodes


@pytest.fixture
def stack(on_aws, nodes, rancher_sim):
    sim = rancher_sim
    sim.rancher.patch("settings", "server-url", {"value": sim.url})
    release = {"default_version": OLD, "first_with_traefik": OLD}
    return on_aws(WORKLOAD, url=sim.url, ca_certs=sim.ca_certs, token=sim.admin_token(), **release)


def as_an_earlier_release_left_it(stack):
    """Take out of the state what no earlier release stored."""
    export = json.loads(stack.run("stack", "export").stdout)
    resources = export["deployment"]["resources"]
    gone = {each["urn"] for each in resources if label(each["urn"]).startswith(("CustomNode:", "FixedDefault:"))}
    resources[:] = [each for each in resources if each["urn"] not in gone]
    for each in resources:
        for urns in (each.get("dependencies"), *each.get("propertyDependencies", {}).values()):
            if urns:
                urns[:] = set(urns) - gone
        for side in ("inputs", "outputs"):
            each[side] = {k: v for k, v in each.get(side, {}).items() if k not in ("defaults_are_recorded", "live")}
    (stack.directory / "earlier.json").write_text(json.dumps(export))
    stack.run("stack", "import", "--file", "earlier.json")


def version_and_ingress(sim):
    spec = sim.rancher.get("clusters.provisioning.cattle.io", "fleet-default/apps")["spec"]
    return spec["kubernetesVersion"], spec["rkeConfig"]["machineGlobalConfig"].get("ingress-controller")


def urn(stack, name):
    return stack.resources()[name]["urn"]


def test_an_earlier_releases_cluster_keeps_its_defaults_and_shrinks_safely(stack, aws, nodes, rancher_sim):
    nodes.are_labelled = False
    stack.set(arguments={"nodes": 3, "workers": 1, "cni": "calico"}, first_with_traefik="v9.0.0")
    stack.up()
    as_an_earlier_release_left_it(stack)
    nodes.are_labelled = True

    stack.set(default_version=NEW, first_with_traefik=OLD)
    records = [f"CustomNode:apps-{name}" for name in ("server-1", "server-2", "server-3", "worker-1")]
    assert (
        stack.preview().changes
        == stack.up().changes
        == dict.fromkeys(["FixedDefault:apps-ingress", *records], "create")
    )
    assert version_and_ingress(rancher_sim) == (OLD, None)

    # The second server has died, and Pulumi comes to the third first.
    rancher_sim.rancher.stop_node(nodes.joined[aws.named("Instance")["apps-server-2"].id])
    stack.set(arguments={"cni": "calico"})
    stack.up()

    assert (list(aws.named("Instance")), nodes.lost) == (["apps-server-1"], [])
    assert len(rancher_sim.rancher.objects("machines")) == 1


def test_a_new_cluster_has_its_only_server_replaced_and_is_rebuilt(stack, aws, nodes, rancher_sim):
    rancher = rancher_sim.rancher
    stack.set(arguments={"kubernetes_version": OLD, "workers": 1, "cni": "calico"})
    stack.up()
    first = aws.named("Instance")["apps-server-1"]

    # The pin is removed as the default moves on, and the token has been rotated.
    stack.set(arguments={"workers": 1, "cni": "calico"}, default_version=NEW)
    rancher.rotate_registration_token("apps")
    replace = ("--replace", urn(stack, "Instance:apps-server-1"))
    replaced = ["Instance:apps-server-1", "CustomNode:apps-server-1"]
    replaced += ["Registration:apps-server-1", "Registration:apps-worker-1"]
    assert stack.preview(*replace).changes == stack.up(*replace).changes == dict.fromkeys(replaced, "replace")

    second = aws.named("Instance")["apps-server-1"]
    assert join_token(second.inputs["userData"]) != join_token(first.inputs["userData"])
    assert (len(rancher.objects("machines")), nodes.lost) == (2, [])
    assert version_and_ingress(rancher_sim) == (OLD, "traefik")

    aws.account.image = "ami-newer"
    stack.set(arguments={"cni": "cilium"})
    stack.up("--replace", urn(stack, "Cluster:apps"))

    (third,) = aws.named("Instance").values()
    assert nodes.lost == ["apps-server-1"], "only the last server stays in its cluster to the end"
    assert third.inputs["ami"] == "ami-newer"
    assert join_token(third.inputs["userData"]) != join_token(second.inputs["userData"])
    assert version_and_ingress(rancher_sim) == (NEW, "traefik")


def test_a_rancher_that_was_open_stays_open_until_web_cidrs_closes_it(on_aws, aws):
    def on_443():
        rules = aws.named("SecurityGroupIngressRule").values()
        return {each.inputs.get("cidrIpv4") for each in rules if each.inputs.get("fromPort") == 443} - {None}

    stack = on_aws(FIREWALL, web=["0.0.0.0/0"])
    stack.up()
    as_an_earlier_release_left_it(stack)

    stack.set(web=None)
    assert stack.preview().changes == stack.up().changes == {"FixedDefault:r-web": "create"}
    assert on_443() == {"0.0.0.0/0"}

    stack.set(web=[])
    stack.up()
    stack.set(web=None)
    assert stack.preview().changes == {}
    assert on_443() == {"127.0.0.1/32", "127.0.1.1/32"}
