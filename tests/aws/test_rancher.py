"""RancherOnAws on Pulumi's mocks."""

import json

import pulumi
import pulumi_aws
import pytest

from rancher_components import InputError, Project
from rancher_components.aws import RancherOnAws
from rancher_components.clusters.rke2 import DEFAULT_VERSION
from tests.aws.mocked import Mocked

OFFICE = "203.0.113.0/24"
ANYWHERE = "0.0.0.0/0"
OWN_VPC = {"vpc_id": "vpc-own", "subnet_ids": ["subnet-a", "subnet-b"]}


def deploy(name="r", account=None, **arguments):
    def program():
        given = {key: value() if callable(value) else value for key, value in arguments.items()}
        server = RancherOnAws(name, **{"admin_cidrs": [OFFICE], **given})
        Project("web", cluster_id=server.cluster_id, opts=pulumi.ResourceOptions(provider=server.provider))
        return {"url": server.url, "addresses": server.node_addresses, "kubeconfig": server.kubeconfig}

    return Mocked(program, **account or {})


@pytest.fixture(scope="module")
def three():
    return deploy(nodes=3, hostname="Rancher.Example.Test.", zone_id="Z123", tags={"team": "ops"})


def test_admin_cidrs_alone_give_one_node_and_a_url():
    one = deploy(account={"balancer_hostname": "Balancer.localhost"})

    assert (one.outputs["url"], one.outputs["addresses"]) == ("https://balancer.localhost", ["127.0.1.1"])
    assert (list(one.all("Instance")), one.all("Record")) == (["r-server-1"], {})
    assert one["Release:r-rancher"]["values"]["replicas"] == 1
    assert one["LoadBalancer:r"]["enableCrossZoneLoadBalancing"] is True


def test_nodes_are_spread_over_zones_that_offer_their_type(three):
    zones = {subnet.id: subnet["availabilityZone"] for subnet in three.all("Subnet").values()}

    assert [zones[node["subnetId"]][-2:] for node in three.all("Instance").values()] == ["1b", "1c", "1d"]
    assert [each["cidrBlock"] for each in three.all("Subnet").values()] == [f"10.0.{n}.0/19" for n in (0, 32, 64)]
    assert list(three["Subnet:r-1"].request.ignoreChanges) == ["availabilityZone", "tags.Name"]


def test_the_kubeconfig_leads_to_the_balancer_or_to_a_lone_node(three):
    assert "server: https://localhost:6443" in three.outputs["kubeconfig"]
    assert "server: https://127.0.1.1:6443" in deploy().outputs["kubeconfig"]


def test_more_arguments_reach_rke2_and_the_chart():
    mocked = deploy(rke2_args={"cni": "cilium", "tls_san": ["k8s.test"]}, server_args={"values": {"debug": True}})

    assert mocked["Rke2Nodes:r"]["cni"] == ["cilium"]
    assert set(mocked["Rke2Nodes:r"]["tls_san"]) == {"k8s.test", "localhost"}
    assert mocked["Release:r-rancher"]["values"]["debug"] is True


def test_the_release_and_the_ingress_are_left_to_rke2_clusters_defaults(three):
    assert three["Rke2Nodes:r"]["version"] == DEFAULT_VERSION
    with pytest.raises(KeyError):
        three["Rke2Nodes:r"]["ingress"]
    assert deploy(rke2_args={"ingress": "none"})["Rke2Nodes:r"]["ingress"] == ["none"]


def test_everything_is_open_only_to_admins_and_the_nodes(three):
    assert three.admitted("r-nodes") == {
        None: {"r-nodes"},
        22: {OFFICE},
        80: {"r-balancer"},
        443: {"r-balancer"},
        6443: {OFFICE, "r-balancer"},
    }
    nodes = {f"127.0.1.{number}/32" for number in (1, 2, 3)}
    assert three.admitted("r-balancer") == {80: {OFFICE}, 443: {OFFICE, *nodes}, 6443: {OFFICE}}
    assert three["SecurityGroupEgressRule:r-nodes-out"]["cidrIpv4"] == ANYWHERE
    to_nodes = three["SecurityGroupEgressRule:r-balancer-out"]
    assert to_nodes["referencedSecurityGroupId"] == three["SecurityGroup:r-nodes"].id


def test_web_cidrs_close_rancher_to_all_but_admins_nodes_and_lets_encrypt():
    closed = deploy(
        admin_cidrs=[" 203.0.113.7\r\n", "203.0.113.7/32"],
        web_cidrs=["198.51.100.0/24", "203.0.113.7"],
        hostname="rancher.example.test",
        lets_encrypt_email="ops@example.test",
    )

    assert closed.admitted("r-balancer") == {
        80: {ANYWHERE},
        443: {"203.0.113.7/32", "198.51.100.0/24", "127.0.1.1/32"},
        6443: {"203.0.113.7/32"},
    }


def test_nodes_are_hardened_and_their_role_may_do_nothing(three):
    for node in three.all("Instance").values():
        assert node["metadataOptions"] == {
            "httpEndpoint": "enabled",
            "httpTokens": "required",
            "httpPutResponseHopLimit": 1,
        }
        assert node["rootBlockDevice"] == {"encrypted": True, "volumeType": "gp3", "volumeSize": 50}
        assert node["iamInstanceProfile"] == three["InstanceProfile:r-nodes"].outputs["name"]
    (trust,) = json.loads(three["Role:r-nodes"]["assumeRolePolicy"])["Statement"]
    assert trust["Principal"] == {"Service": "ec2.amazonaws.com"}
    assert not three.all("RolePolicy") | three.all("RolePolicyAttachment")


def test_every_node_is_behind_each_listener_and_can_reach_itself_through_it(three):
    nodes = {node.id for node in three.all("Instance").values()}
    groups = {group.outputs["arn"]: group for group in three.all("TargetGroup").values()}
    forwarded = {}
    for listener in three.all("Listener").values():
        arn = listener["defaultActions"][0]["targetGroupArn"]
        forwarded[listener["port"]] = groups[arn]["port"]
        targets = [each for each in three.all("TargetGroupAttachment").values() if each["targetGroupArn"] == arn]
        assert {target["targetId"] for target in targets} == nodes
        assert groups[arn]["preserveClientIp"] == "false"
    assert forwarded == {80: 80, 443: 443, 6443: 6443}


def test_a_host_name_in_route_53(three):
    record = three["Record:r"]

    assert three.outputs["url"] == "https://rancher.example.test"
    assert (record["zoneId"], record["name"], record["type"]) == ("Z123", "rancher.example.test", "A")
    assert record["aliases"] == [{"name": "localhost", "zoneId": "ZBALANCER", "evaluateTargetHealth": False}]


def test_a_host_name_in_other_dns_comes_with_where_to_point_it(caplog):
    with caplog.at_level("INFO"):
        mocked = deploy(hostname="rancher.example.test")

    assert (mocked.outputs["url"], mocked.all("Record")) == ("https://rancher.example.test", {})
    assert "The DNS name rancher.example.test must lead to localhost." in caplog.messages


def test_a_resource_on_rancher_needs_everything_in_aws(three):
    in_aws = {label for label, each in three.declared.items() if each.token.startswith("aws:")}

    assert len(in_aws) > 40
    assert in_aws - three.needs("Project:web") == set()


def test_a_new_instance_type_reaches_one_node_at_a_time(three):
    assert {"Instance:r-server-1", "Instance:r-server-2"} <= three.needs("Instance:r-server-3")


def test_the_sdk_knows_every_nested_key_and_every_ignored_property(three):
    """The SDK turns the keys that it knows into camelCase, and passes any other through."""

    def keys(value):
        if isinstance(value, dict):
            yield from value
        for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
            yield from keys(item)

    in_aws = [each for each in three.declared.values() if each.token.startswith("aws:")]
    assert [key for each in in_aws for key in keys(each.inputs) if "_" in key] == []
    properties = {name.replace("_", "") for name in dir(pulumi_aws.ec2.InstanceArgs)}
    assert {path.lower().partition(".")[0] for path in three["Instance:r-server-1"].request.ignoreChanges} <= properties


def test_tags_reach_resources_and_disks(three):
    node = three["Instance:r-server-2"]

    assert node["tags"] == node["volumeTags"] == {"Name": "r-server-2", "team": "ops"}
    assert three["Vpc:r"]["tags"]["team"] == three["Role:r-nodes"]["tags"]["team"] == "ops"


def test_a_long_odd_name_still_fits_aws_and_a_certificate():
    name = "sg-Prod / Zürich " + "x" * 90

    balancer = deploy(name)[f"LoadBalancer:{name}"]["name"]  # The account refuses what AWS would.

    assert len(f"{balancer}-0123456789abcdef.elb.cn-northwest-1.amazonaws.com.cn") <= 64


def test_the_users_own_vpc_and_image_need_no_network_and_no_image_lookup():
    own = deploy(nodes="3", ami="ami-own", **OWN_VPC)

    assert not own.all("Vpc") | own.all("Subnet") | own.all("Route")
    assert [node["subnetId"] for node in own.all("Instance").values()] == ["subnet-a", "subnet-b", "subnet-a"]
    assert {group["vpcId"] for group in own.all("SecurityGroup").values()} == {"vpc-own"}
    assert own["Instance:r-server-1"]["ami"] == "ami-own"
    assert [name for name, _ in own.account.calls] == ["getInstanceType"]


def test_an_arm_instance_type_gets_canonicals_arm_image():
    search = dict(deploy(instance_type="t4g.large").account.calls)["getAmi"]

    assert search["owners"] == ["099720109477"]
    assert {"name": "architecture", "values": ["arm64"]} in search["filters"]


def test_a_region_with_two_zones_says_how_to_go_on():
    small = {"zones": "ab", "zones_with_instance_type": "ab"}
    with pytest.raises(InputError, match=r"only 2 of .* `zones=\['test-north-1a', 'test-north-1b'\]`"):
        deploy(account=small)

    assert len(deploy(account=small, zones=["test-north-1a", "test-north-1b"]).all("Subnet")) == 2


def test_an_explicit_aws_provider_serves_every_resource():
    def program():
        provider = pulumi_aws.Provider("other", region="eu-west-1")
        RancherOnAws("r", admin_cidrs=[OFFICE], opts=pulumi.ResourceOptions(providers=[provider]))

    in_aws = [each for each in Mocked(program).declared.values() if each.token.startswith("aws:")]

    assert {each.request.provider.split("::")[3] for each in in_aws} == {"other"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"admin_cidrs": []}, "`admin_cidrs` must hold the address that Pulumi runs from"),
        ({"admin_cidrs": OFFICE}, "`admin_cidrs` must be a list, not str"),
        ({"admin_cidrs": ["203.0.113.7/24"]}, "write 203.0.113.7/32 for one address or 203.0.113.0/24"),
        ({"admin_cidrs": [OFFICE, "2001:db8::/32"]}, "`admin_cidrs[1]` must be an IPv4 address or range"),
        ({"admin_cidrs": lambda: [pulumi.Output.from_input(OFFICE)]}, "must be a plain value, not an Output"),
        ({"nodes": 2}, "`nodes` must be 1 or 3"),
        ({"zone_id": "Z123"}, "`zone_id` needs a DNS name of your own"),
        ({"zone_id": "example.test", "hostname": "r.example.test"}, "`zone_id` must be the id of a Route 53"),
        ({"lets_encrypt_email": "ops@example.test"}, "`lets_encrypt_email` needs a DNS name of your own"),
        ({"hostname": "r" * 60 + ".test"}, "`hostname` must be at most 64 characters"),
        ({"hostname": lambda: pulumi.Output.from_input("https://r.test")}, "with no scheme or port"),
        ({"vpc_id": "vpc-own"}, "`vpc_id` and `subnet_ids` go together"),
        ({**OWN_VPC, "subnet_ids": "subnet-a"}, "`subnet_ids` must be a plain list"),
        ({**OWN_VPC, "subnet_ids": ["subnet-a", "subnet-a"]}, "names a subnet twice"),
        ({**OWN_VPC, "vpc_cidr": "10.1.0.0/16"}, "describe a new VPC"),
        ({"vpc_cidr": "10.43.0.0/16"}, "which RKE2 uses for pods and services"),
        ({"vpc_cidr": "10.0.0.0/8"}, "must be from /16 to /24"),
        ({"zones": ["a"]}, "`zones[0]` must be the name of an availability zone"),
        ({"disk_size": "50GB"}, "`disk_size` must be a whole number of GiB"),
        ({"instance_type": "large"}, "such as t3.large"),
        ({"server_args": {"hostname": "r.test"}}, "`server_args` must not set `hostname`"),
        ({"server_args": {"value": {}}}, "did you mean `values`?"),
        ({"rancher_version": "2.12.3"}, "chart refuses kubernetes_version"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError) as refusal:
        deploy(**arguments)

    assert message in str(refusal.value)
