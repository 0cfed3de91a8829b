"""WorkloadCluster on Pulumi's mocks."""

import json

import pulumi
import pulumi_aws
import pytest

from rancher_components import InputError, Project
from rancher_components.aws import RancherOnAws, WorkloadCluster
from tests.aws.mocked import NODE_COMMAND, RANCHER_CA, Mocked, on_rancher
from tests.aws.test_user_data import LABEL, files_of

OFFICE = "203.0.113.0/24"


def beside_rancher(web_cidrs=None, **arguments):
    def program():
        server = RancherOnAws("r", admin_cidrs=[OFFICE], web_cidrs=web_cidrs)
        cluster = WorkloadCluster("wc", rancher=server, **arguments)
        Project("web", cluster_id=cluster.cluster_id, opts=pulumi.ResourceOptions(provider=server.provider))

    return Mocked(program)


def alone(**arguments):
    return Mocked(lambda: {"id": WorkloadCluster("wc", **arguments, opts=on_rancher()).cluster_id})


def files_on(node):
    return files_of(node["userData"]["value"])  # Only a secret has this wrapper.


@pytest.fixture(scope="module")
def mocked():
    return beside_rancher(nodes=3, workers=2, cni="cilium")


def test_servers_and_workers_join_with_their_roles_and_ranchers_ca(mocked):
    nodes = {name: files_on(node) for name, node in mocked.all("Instance").items() if name.startswith("wc-")}

    assert {
        name: files["command"].removeprefix(f"{NODE_COMMAND.strip()} {LABEL}") for name, files in nodes.items()
    } == {
        **{f"wc-server-{number}": " --etcd --controlplane --worker\n" for number in (1, 2, 3)},
        **{f"wc-worker-{number}": " --worker\n" for number in (1, 2)},
    }
    assert {files["ca.pem"] for files in nodes.values()} == {RANCHER_CA}
    assert "userData" in mocked["Instance:wc-worker-1"].request.additionalSecretOutputs
    assert mocked["Cluster:wc"]["cni"] == "cilium"


def test_it_shares_ranchers_network_and_admins_but_not_its_key_role_or_group(mocked):
    assert list(mocked.all("Vpc")) == ["r"]
    assert mocked.admitted("wc-nodes") == {None: {"wc-nodes"}, 22: {OFFICE}, 6443: {OFFICE}}
    ours, ranchers = mocked["Instance:wc-server-1"], mocked["Instance:r-server-1"]
    for name in ("keyName", "iamInstanceProfile", "vpcSecurityGroupIds"):
        assert ours[name] != ranchers[name]


def test_rancher_admits_each_nodes_public_address(mocked):
    addresses = {f"{node.outputs['publicIp']}/32" for name, node in mocked.all("Instance").items() if name[0] == "w"}

    assert mocked.admitted("r-balancer")[443] == {OFFICE, "127.0.1.1/32", *addresses}


def test_the_cluster_does_not_wait_for_its_nodes_but_what_runs_on_it_does(mocked):
    of_nodes = {label for label, each in mocked.declared.items() if each.token.startswith("aws:") and ":wc-" in label}

    assert {"Instance:wc-worker-2", "SecurityGroupIngressRule:wc-worker-2-to-rancher"} <= of_nodes
    assert of_nodes & mocked.needs("Cluster:wc") == set()
    assert of_nodes <= mocked.needs("Project:web")


def test_an_open_rancher_needs_no_rules_and_a_cluster_may_have_a_vpc_of_its_own():
    mocked = beside_rancher(web_cidrs=["0.0.0.0/0"], vpc_cidr="10.1.0.0/16", admin_cidrs=[])

    assert mocked.admitted("r-balancer")[443] == {"0.0.0.0/0"}
    assert mocked.admitted("wc-nodes") == {None: {"wc-nodes"}}
    assert mocked["Instance:wc-server-1"]["subnetId"] == mocked["Subnet:wc-1"].id


def test_alone_it_makes_a_vpc_and_uses_the_provider_in_opts():
    mocked = alone(web_cidrs=["198.51.100.0/24"])

    assert mocked.outputs == {"id": "c-m-1"}
    assert mocked["Cluster:wc"].request.provider.split("::")[3] == "given"
    assert {"Route:wc", "InternetGateway:wc", "RouteTableAssociation:wc-1"} <= mocked.needs("Instance:wc-server-1")
    assert mocked.admitted("wc-nodes") == {None: {"wc-nodes"}, 80: {"198.51.100.0/24"}, 443: {"198.51.100.0/24"}}
    assert "ca.pem" not in files_on(mocked["Instance:wc-server-1"])


def test_a_node_leaves_after_the_apps_and_before_its_instance_and_its_way_to_rancher(mocked):
    assert {f"CustomNode:{name}" for name in mocked.all("CustomNode")} <= mocked.needs("Project:web")
    assert {"Instance:wc-server-2", "SecurityGroupIngressRule:wc-server-2-to-rancher"} <= mocked.needs(
        "CustomNode:wc-server-2"
    )
    assert list(mocked["SecurityGroupIngressRule:wc-server-2-to-rancher"].request.replaceOnChanges) == ["cidrIpv4"]


def test_a_cluster_in_another_account_is_admitted_in_ranchers():
    def program():
        elsewhere = pulumi.ResourceOptions(providers=[pulumi_aws.Provider("elsewhere", region="eu-west-1")])
        WorkloadCluster("wc", rancher=RancherOnAws("r", admin_cidrs=[OFFICE]), vpc_cidr="10.1.0.0/16", opts=elsewhere)

    mocked = Mocked(program)

    assert "elsewhere" in mocked["Instance:wc-server-1"].request.provider
    assert mocked["SecurityGroupIngressRule:wc-server-1-to-rancher"].request.provider == ""


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, {"ingress-controller": "traefik"}),
        ({"cluster_args": {"config": "profile: cis"}}, {"ingress-controller": "traefik", "profile": "cis"}),
        ({"cluster_args": {"config": {"ingress-controller": "none"}}}, {"ingress-controller": "none"}),
        ({"cluster_args": {"config": {"disable": ["rke2-ingress-nginx"]}}}, {"disable": ["rke2-ingress-nginx"]}),
        ({"cluster_args": {"adopt": True}}, None),
        ({"kubernetes_version": "v1.30.2+rke2r1"}, None),
        ({"kubernetes_version": "v1.33.4+k3s1"}, None),
    ],
)
def test_a_new_rke2_cluster_gets_traefik_unless_it_says_otherwise(arguments, expected):
    assert json.loads(alone(**arguments)["Cluster:wc"].inputs.get("config", "null")) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"nodes": 2}, "`nodes` must be 1 or 3 or 5"),
        ({"workers": -1}, "`workers` must be a whole number, 0 or more"),
        ({"rancher": "https://localhost"}, "`rancher` must be a RancherOnAws"),
        ({"ca_certs": "ca.pem"}, "`ca_certs` must be PEM text"),
        ({"cluster_args": {"cni": "canal"}}, "`cluster_args` must not set `cni`"),
        ({"cluster_args": {"label": {}}}, "did you mean `labels`?"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError) as refusal:
        alone(**arguments)

    assert message in str(refusal.value)
