"""The AWS components over the years, under the real engine. `aws` is a stand-in plugin, and Rancher the simulator."""

import itertools
import json
import os

import pytest

from tests.aws.workload_nodes import join_token
from tests.support.pulumi_cli import label

# RancherOnAws makes only its part in AWS here, and hands out the simulator as its Rancher.
PROGRAM = """
    from unittest import mock
    from rancher_components.aws import WorkloadCluster, workload
    from rancher_providers.schema import versions
    from rancher_components.aws import rancher as on_aws

    workload.DEFAULT_VERSION, versions.FIRST_WITH_TRAEFIK = p.default_version, p.first_with_traefik
    provider = rancher.Provider("given", url=p.url, ca_certs=p.ca_certs, token=p.token)
    on_aws.Rke2Cluster, on_aws.RancherServer = mock.Mock(), mock.Mock()
    on_aws.RancherServer.return_value = mock.Mock(url=p.url, ca_certs=p.ca_certs, provider=provider)
    network = {"vpc_id": "vpc-own", "subnet_ids": ["subnet-own"]}
    server = on_aws.RancherOnAws("r", admin_cidrs=["127.0.0.1"], web_cidrs=p.web, **network)
    opts = pulumi.ResourceOptions(delete_before_replace=True)
    apps = WorkloadCluster("apps", rancher=server, **p.arguments, opts=opts)
    rancher.Project("web", cluster_id=apps.cluster_id, opts=pulumi.ResourceOptions(provider=provider))
"""

MACHINES = "cluster.x-k8s.io.machines"
NEWER_KINDS = ("CustomNode:", "FixedDefault:", "Settled:")
OLD, NEW = "v1.33.4+rke2r1", "v1.34.1+rke2r1"


@pytest.fixture
def stack(aws, nodes, new_stack, rancher_sim, tmp_path):
    sim = rancher_sim
    sim.rancher.patch("settings", "server-url", {"value": sim.url})
    stack = new_stack(PROGRAM, url=sim.url, ca_certs=sim.ca_certs, token=sim.admin_token(), web=None)
    stack.set(default_version=OLD, first_with_traefik=OLD)
    with aws.installed(tmp_path / "plugins") as stand_in:
        stack.env["PATH"] = os.pathsep.join([str(stand_in), stack.env["PATH"]])
        yield stack


def as_an_earlier_release_left_it(stack):
    """Take out of the state what no earlier release stored."""
    export = json.loads(stack.run("stack", "export").stdout)
    resources = export["deployment"]["resources"]
    gone = {each["urn"] for each in resources if label(each["urn"]).startswith(NEWER_KINDS)}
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
    return spec["kubernetesVersion"], (spec["rkeConfig"]["machineGlobalConfig"] or {}).get("ingress-controller")


def urn(stack, name):
    return stack.resources()[name]["urn"]


def instances(aws):
    return {name: each for name, each in aws.named("Instance").items() if name.startswith("apps-")}


def on_443(aws):
    rules = aws.named("SecurityGroupIngressRule").values()
    return {each.inputs.get("cidrIpv4") for each in rules if each.inputs.get("fromPort") == 443} - {None}


def test_an_earlier_releases_stack_keeps_its_defaults_and_shrinks_safely(stack, aws, nodes, rancher_sim):
    nodes.are_labelled = False
    stack.set(arguments={"nodes": 3, "workers": 1}, first_with_traefik="v9.0.0", web=["0.0.0.0/0"])
    stack.up()
    as_an_earlier_release_left_it(stack)

    stack.set(default_version=NEW, first_with_traefik=OLD, web=None)
    added = [f"CustomNode:{name}" for name in instances(aws)] + ["FixedDefault:apps-ingress", "FixedDefault:r-web"]
    added += ["Settled:r", "Settled:apps"]
    assert stack.preview().changes == stack.up().changes == dict.fromkeys(added, "create")
    assert stack.resources()["CustomNode:apps-server-3"]["inputs"]["is_old_stack"]
    assert (version_and_ingress(rancher_sim), on_443(aws)) == ((OLD, None), {"0.0.0.0/0"})

    # The second server has died, and Pulumi comes to the third first.
    rancher_sim.rancher.stop_node(nodes.joined[instances(aws)["apps-server-2"].id])
    stack.set(arguments={}, web=[])
    stack.up()

    (server,) = instances(aws).values()
    assert (len(rancher_sim.rancher.objects("machines")), nodes.lost) == (1, [])
    assert on_443(aws) == {"127.0.0.1/32", "127.0.1.1/32", f"{server.computed['publicIp']}/32"}
    stack.set(web=None)
    assert stack.preview().changes == {}, "once closed, it stays closed"


def test_a_new_cluster_has_its_only_server_replaced_and_is_rebuilt(stack, aws, nodes, rancher_sim):
    sim = rancher_sim
    stack.set(arguments={"kubernetes_version": OLD, "cni": "calico"})
    stack.up()
    (first,) = instances(aws).values()
    assert "0.0.0.0/0" not in on_443(aws)

    # The pin is removed as the default moves on, and the token has been rotated. The run fails as the old node leaves.
    stack.set(arguments={"cni": "calico"}, default_version=NEW)
    sim.rancher.rotate_registration_token("apps")
    launched = []
    aws.on_create, refusal = launched.append, sim.faults.echo(path=MACHINES, times=None)
    failed = stack.up("--replace", urn(stack, "Instance:apps-server-1"), fails=True)
    replaced = [f"{kind}:apps-server-1" for kind in ("Instance", "CustomNode", "Registration")]
    assert failed.changes == dict.fromkeys([*replaced, "SecurityGroupIngressRule:apps-server-1-to-rancher"], "replace")
    assert f"{first.computed['publicIp']}/32" in json.dumps([each.inputs for each in aws.held.values()])

    # The next run waits for the successor, which is slow to join.
    refusal.cancel()
    polls, aws.on_create = itertools.count(), nodes.boot
    sim.faults.before(lambda _: next(polls) == 2 and list(map(nodes.boot, launched)), path=MACHINES, times=None)
    stack.up()

    (second,) = instances(aws).values()
    assert join_token(second.inputs["userData"]) != join_token(first.inputs["userData"])
    assert (len(sim.rancher.objects("machines")), nodes.lost) == (1, [])
    assert version_and_ingress(sim) == (OLD, "traefik")

    stack.set(arguments={"instance_type": "t4g.large"})
    assert "the processor of `instance_type` from x86 to Arm" in stack.preview(fails=True).output

    aws.account.image = "ami-newer"
    stack.set(arguments={"cni": "cilium"})
    stack.up("--replace", urn(stack, "Cluster:apps"))

    (third,) = instances(aws).values()
    assert third.inputs["ami"] == "ami-newer"
    assert join_token(third.inputs["userData"]) != join_token(second.inputs["userData"])
    assert version_and_ingress(sim) == (NEW, "traefik")
