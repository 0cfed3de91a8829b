"""The root program with `aws` config, under the real engine. `aws` is a stand-in plugin, and nothing is created."""

import os

import pytest

from tests.aws.account import Account
from tests.aws.plugin import AwsPlugin
from tests.support.pulumi_cli import ROOT
from tests.support.tools import require


@pytest.fixture
def stack(new_stack, tmp_path):
    with AwsPlugin(Account()).installed(tmp_path / "plugins") as stand_in:
        stack = new_stack(ROOT, env={"KUBECONFIG": os.devnull})
        plugins = [stand_in, require("pulumi-resource-kubernetes").parent]
        stack.env["PATH"] = os.pathsep.join(map(str, [*plugins, stack.env["PATH"]]))
        yield stack


def test_the_first_preview_lists_the_nodes_and_the_app(stack):
    app = {"catalog": "rancher-charts", "chart": "longhorn", "namespace": "storage"}
    stack.configure(
        {"aws.admin_cidrs[0]": "127.0.0.1", "aws.nodes": 3, **{f"apps.disks.{key}": app[key] for key in app}},
        secrets={"aws.password": "a-secret-among-plain-values", "aws.server_args.values.token": "another"},
    )

    planned = stack.preview().changes

    instances = {name for name in planned if name.startswith("Instance:")}
    assert instances == {f"Instance:rancher-server-{number}" for number in (1, 2, 3)}
    for_rancher = ("balancer-443-from-127.0.0.1/32", "balancer-80-from-127.0.0.1/32", "server-3-to-rancher")
    assert {f"SecurityGroupIngressRule:rancher-{name}" for name in for_rancher} <= set(planned)
    assert not [name for name in planned if "0.0.0.0/0" in name]
    assert {planned[name] for name in ("Rke2Nodes:rancher", "Release:rancher-rancher", "App:disks")} == {"create"}


def test_a_misspelt_key_is_refused(stack):
    stack.configure({"aws.admin_cidr[0]": "127.0.0.1"})

    output = stack.preview(fails=True).output

    assert "Stack config `aws`: there is no key `admin_cidr`; did you mean `admin_cidrs`?" in output


def test_a_short_secret_password_is_refused_before_anything_in_aws_is_planned(stack):
    stack.configure({"aws.admin_cidrs[0]": "127.0.0.1"}, secrets={"aws.password": "hunter2"})

    output = stack.preview(fails=True).output

    assert 'RancherOnAws "rancher": `password` must have at least 12 characters' in output, output
    assert "hunter2" not in output and "Traceback" not in output and "aws:ec2" not in output


def test_a_workload_cluster_and_its_storage_by_name(stack):
    config = {"aws.admin_cidrs[0]": "127.0.0.1", "workload_clusters.apps.workers": 1, "projects.web.cluster": "apps"}
    stack.configure(config | {"efs_storages.files.cluster": "apps", "efs_storages.own.cluster": "local"})

    planned = stack.preview().changes

    made = {"Cluster:apps", "Project:web", "FileSystem:files", "StorageClass:files", "StorageClass:own"}
    assert made <= planned.keys()
    assert [name for name in planned if name.startswith("Vpc:")] == ["Vpc:rancher"]
