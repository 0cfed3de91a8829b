"""A renamed AWS component changes nothing in AWS. The engine is real, and `aws` is a stand-in plugin."""

import copy
import os

from tests.aws.account import Account
from tests.aws.plugin import AwsPlugin

PROGRAM = """
    from rancher_components.aws import EfsStorage, WorkloadCluster

    provider = rancher.Bootstrap("admin", url=p.url, ca_certs=p.ca_certs, initial_password=p.first).provider
    formerly = lambda name: pulumi.ResourceOptions(provider=provider, aliases=[pulumi.Alias(name=name)])
    WorkloadCluster(f"apps{p.suffix}", tags={"team": "web"}, opts=formerly("apps"))
    files = EfsStorage(
        f"files{p.suffix}", cluster_id="local", install_driver=False, node_role="nodes",
        vpc_id="vpc-own", subnet_ids=["subnet-own"], client_cidrs=["10.0.0.0/8"], opts=formerly("files"),
    )
    pulumi.export("storage_class", files.storage_class)
"""


def test_an_alias_or_a_new_stack_name_changes_nothing_in_aws(new_stack, rancher_sim, tmp_path):
    aws, sim = AwsPlugin(Account()), rancher_sim
    with aws.installed(tmp_path / "plugins") as stand_in:
        stack = new_stack(PROGRAM, url=sim.url, ca_certs=sim.ca_certs, first=sim.initial_password, suffix="")
        stack.env["PATH"] = os.pathsep.join([str(stand_in), stack.env["PATH"]])
        stack.up()
        before = copy.deepcopy(aws.held)

        stack.set(suffix="-renamed")
        runs = [stack.preview(), stack.up()]
        stack.run("stack", "rename", "another")
        runs.append(stack.up())

    assert aws.held == before
    assert stack.outputs() == {"storage_class": "files"}
    for run in runs:
        # What is in Rancher may be updated, since its owner mark follows the URN.
        assert run.changes.items() <= {("Cluster:apps-renamed", "update"), ("StorageClass:files-renamed", "update")}
