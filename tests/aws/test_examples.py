"""The AWS examples under the real engine. `aws` is a stand-in plugin, and every address is on loopback."""

import contextlib
import itertools
import os
import re
import shlex
from urllib.parse import urlsplit

import pytest
import yaml

from tests.aws.test_user_data import files_of
from tests.aws.workload_nodes import join_token
from tests.compatibility.released_state import swap_in_released_state
from tests.kubernetes.rancher_stand_in import RancherPod, chart_repository
from tests.kubernetes.test_runbook import CHARTS, follow
from tests.support.hosts import hosts
from tests.support.kube import kube_api_server
from tests.support.pulumi_cli import ROOT, label
from tests.support.tools import require

BEFORE_TRAEFIK = """
from rancher_components.aws import ingress

ingress.has_traefik = lambda _: False  # So that the cluster is as the released state has it.
"""
NEWER_DEFAULTS = """
from rancher_components.clusters import rke2
from rancher_components.server import rancher_server

rke2.DEFAULT_VERSION, rancher_server.RANCHER_VERSION = "v1.36.2+rke2r1", "2.15.1"
"""


@pytest.fixture
def example(aws, new_stack, tmp_path):
    with aws.installed(tmp_path / "plugins") as stand_in:

        def make(name, *more_plugins):
            helm_home = {f"HELM_{kind}_HOME": str(tmp_path / "helm") for kind in ("CACHE", "CONFIG", "DATA")}
            stack = new_stack(ROOT / "examples" / name, env={**helm_home, "KUBECONFIG": os.devnull})
            # First on PATH, so that a developer's real plugin is never started.
            stack.env["PATH"] = os.pathsep.join(map(str, [stand_in, *more_plugins, stack.env["PATH"]]))
            return stack

        yield make


@contextlib.contextmanager
def ranchers_hosts(aws, sim, count, port=None):
    """The machines behind Rancher's next Elastic IPs. They accept its key, and lead to a real API server."""
    with kube_api_server() as kube, (pod := RancherPod(kube, sim)).running():
        kubeconfig = yaml.safe_load(kube.kubeconfig)
        kubeconfig["clusters"][0]["cluster"]["tls-server-name"] = "127.0.0.1"  # The balancer's name is `localhost`.
        with hosts(count, port=port, kubeconfig=yaml.safe_dump(kubeconfig)) as machines:
            aws.account.elastic_ips, machines.pod, boot_others = [each.address for each in machines], pod, aws.on_create

            def boot(held):
                boot_others(held)
                if held.kind == "Instance" and held.name.startswith("rancher-"):
                    for machine in machines:
                        machine.authorize(aws.named("KeyPair")["rancher-nodes"].inputs["publicKey"])

            aws.on_create = boot
            yield machines
            aws.on_create = boot_others


@pytest.fixture
def servers(aws, nodes, rancher_sim):
    with ranchers_hosts(aws, rancher_sim, 3) as machines:
        yield machines


def on_this_machine(sim, machines, charts):
    return {
        "rancher.admin_cidrs[0]": "127.0.0.0/8",
        "rancher.nodes": len(machines),
        "rancher.ssh_port": machines[0].port,
        "rancher.rke2_args.timeout": 120,
        "rancher.server_args.port": urlsplit(sim.url).port,
        "rancher.server_args.repository": charts,
        "rancher.server_args.cert_manager_repository": charts,
        "rancher.server_args.cert_manager_version": "v1.0.0",
        "rancher.server_args.timeout": 120,
        "protect": "false",
    }


def changes(run):
    """Reading Rancher's CA is a step of every run, and changes nothing."""
    return {name: step for name, step in run.changes.items() if step != "read"}


def assert_in_order(run, *stages):
    """Each stage is a pattern of labels, all of which finish before any of the next stage starts."""

    def moments(event, pattern):
        steps = [(number, each[event]["metadata"]) for number, each in enumerate(run.events) if event in each]
        found = [number for number, step in steps if re.fullmatch(pattern, label(step["urn"]))]
        assert found, f"nothing matches {pattern}"
        return found

    for earlier, later in itertools.pairwise(stages):
        assert max(moments("resOutputsEvent", earlier)) < min(moments("resourcePreEvent", later)), (earlier, later)


def test_from_an_empty_account_to_apps_and_back(example, aws, servers, rancher_sim, tmp_path):
    with chart_repository(tmp_path / "charts", {"rancher": ["2.15.0", "2.15.1"], "cert-manager": ["v1.0.0"]}) as charts:
        stack = example("aws", require("pulumi-resource-kubernetes").parent)
        stack.configure(on_this_machine(rancher_sim, servers, charts) | {"rancher.web_cidrs[0]": "198.51.100.0/24"})
        program = stack.directory / "__main__.py"
        program.write_text(BEFORE_TRAEFIK + (text := program.read_text()))

        planned = changes(stack.preview())
        assert {"Vpc:rancher", "Rke2Nodes:rancher", "Release:rancher-rancher", "App:files-driver"} <= set(planned)
        assert (aws.held, servers.rke2.commands, rancher_sim.requests) == ({}, [], [])

        up = stack.up()
        outputs, rancher = stack.outputs(), rancher_sim.rancher
        assert changes(up) == planned
        assert outputs["url"] == rancher_sim.url.replace("127.0.0.1", "localhost")
        assert outputs["password"] == rancher.password()
        assert len(servers.rke2.cluster.nodes) == 3
        (release,) = rancher.releases("kube-system", "aws-efs-csi-driver", "apps")
        assert release["config"]["controller"]["hostNetwork"] is True
        storage_class = rancher.get("storageclasses", outputs["storage_class"], "apps")
        assert aws.held[storage_class["parameters"]["fileSystemId"]].kind == "FileSystem"
        first_boot = aws.named("Instance")["apps-worker-1"].inputs["userData"]
        assert files_of(first_boot)["ca.pem"].strip() == rancher_sim.ca_certs.strip()
        for secret in (join_token(first_boot), outputs["password"], "OPENSSH PRIVATE KEY"):
            assert secret not in stack.state_text() + up.output

        # A month on: a release with newer defaults, a newer image, another zone, and a new registration token.
        program.write_text(NEWER_DEFAULTS + text)
        aws.account.image, aws.account.zones_with_instance_type = "ami-newer", "abcd"
        rancher.rotate_registration_token("apps")
        stack.configure({"workers": 2})
        added = [
            "Registration:apps-worker-2",
            "Instance:apps-worker-2",
            "SecurityGroupIngressRule:apps-worker-2-to-rancher",
            "CustomNode:apps-worker-2",
        ]
        looked_up_again = dict.fromkeys(["Registration:apps-server-1", "Registration:apps-worker-1"], "replace")
        grown = dict.fromkeys(added, "create") | looked_up_again
        assert changes(stack.preview()) == changes(stack.up()) == grown
        newest = aws.named("Instance")["apps-worker-2"].inputs
        assert newest["ami"] == "ami-newer"
        assert join_token(newest["userData"]) != join_token(first_boot)

        assert changes(stack.up("--refresh")) == {}
        assert aws.named("Instance")["apps-worker-1"].inputs["userData"] == first_boot

        swap_in_released_state(stack, "aws")
        destroy = stack.destroy()

    apps = "App:.*|StorageClass:.*|Catalog:.*|Project:web|Namespace:web"
    assert_in_order(destroy, apps, "(Instance|CustomNode):apps-.*", "Cluster:apps", "Release:.*", "Rke2Nodes:.*")
    assert_in_order(destroy, apps, "SecurityGroup.*Rule:apps-.*")
    assert_in_order(destroy, "App:.*", "MountTarget:.*|RolePolicy:.*|SecurityGroup.*Rule:files-.*")
    ways_in = "(Eip|Listener|TargetGroupAttachment|SecurityGroup.*Rule):rancher-.*"
    assert_in_order(destroy, "Rke2Nodes:.*", ways_in)
    assert_in_order(
        destroy, "Instance:.*|Eip:.*|LoadBalancer:.*", "Route:.*|RouteTableAssociation:.*|InternetGateway:.*"
    )
    assert len(servers.rke2.happened("uninstall")) == 3
    assert (aws.held, stack.resources()) == ({}, {})


def test_losing_ranchers_nodes_and_getting_it_back(example, aws, nodes, rancher_sim, tmp_path):
    """By the commands in docs/aws.md."""
    sim, page = rancher_sim, (ROOT / "docs" / "aws.md").read_text()
    forget, restore, reconcile = (
        re.findall(r"(?m)^ +(\S.*)$", each) for each in re.findall(r"(?s)```sh\n(.*?)```", page)
    )
    with chart_repository(tmp_path / "charts", CHARTS) as charts:
        stack = example("aws", require("pulumi-resource-kubernetes").parent)
        with ranchers_hosts(aws, sim, 3) as old:
            stack.configure(on_this_machine(sim, old, charts) | {"rancher.backup": "true", "workers": 0})
            stack.up()
        bucket, (login,) = sim.rancher.bucket(stack.outputs()["backup_bucket"]), aws.named("AccessKey").values()
        bucket.logins = [(login.id, login.computed["secret"])]
        file, ids = list(bucket.files)[-1], {name: each.get("id") for name, each in stack.resources().items()}
        for name, instance in aws.named("Instance").items():
            if name.startswith("rancher-"):
                del aws.held[instance.id]

        follow(stack, forget)
        with ranchers_hosts(aws, sim, 3, old[0].port) as new:
            stack.configure({"rancher.server_args.restore.repository": charts})
            follow(stack, restore[:-1], FILE=file.removeprefix("rancher/"))
            flags = shlex.split(restore[-1])[2:]
            planned, restoring = changes(stack.preview(*flags)), stack.up(*flags)
            assert {step for name, step in planned.items() if ":apps" in name or ":web" in name} <= {"update"}
            assert (new.pod.restored, len(new.rke2.cluster.nodes)) == (bucket.files[file], 3)
            follow(stack, reconcile)

    kept = ["Cluster:apps", "Project:web", "Instance:apps-server-1", "CustomNode:apps-server-1", "LoadBalancer:rancher"]
    assert [stack.resources()[name]["id"] for name in kept] == [ids[name] for name in kept]
    assert len(sim.rancher.objects("backups")) == 2, "the schedule and its check are back"
    for secret in (login.computed["secret"], aws.named("Parameter")["rancher-backup-key"].inputs["value"]):
        assert secret not in stack.state_text() + restoring.output


def test_efs_as_rancher_nfs_in_each_environment(example, aws, cattle_sim):
    aws.account.vpc_dns = False
    stack = example("efs-cattle")
    stack.configure(
        {
            "url": cattle_sim.url,
            "vpc_id": "vpc-own",
            "subnet_ids[0]": "subnet-a",
            "subnet_ids[1]": "subnet-b",
            "host_security_group_ids[0]": "sg-hosts",
            "environments[0]": "prod",
            "environments[1]": "staging",
        },
        secrets={"password": "a-password-for-the-admin"},
    )

    stack.up()

    address = aws.named("MountTarget")["files-1"].computed["ipAddress"]
    installed = cattle_sim.cattle.rows("stack", name="nfs")
    assert [(each["system"], each["environment"]["NFS_SERVER"]) for each in installed] == [(True, address)] * 2

    swap_in_released_state(stack, "efs-cattle")
    destroy = stack.destroy("--exclude-protected")

    assert_in_order(destroy, "Stack:files.*", "MountTarget:.*|SecurityGroupIngressRule:.*")
    assert [each.kind for each in aws.held.values()] == ["FileSystem"]
