"""EfsStorage on Pulumi's mocks."""

import json

import pytest

from rancher_components import InputError
from rancher_components.aws import EfsStorage, RancherOnAws, WorkloadCluster
from rancher_providers.rancher2.apps.app import App
from tests.aws.mocked import Mocked, on_rancher

NETWORK = {"vpc_id": "vpc-own", "subnet_ids": ["subnet-a", "subnet-b"], "client_security_group_ids": ["sg-hosts"]}


def alone(account=None, **arguments):
    def program():
        files = EfsStorage("files", **{**NETWORK, "cluster_id": "c-1", **arguments}, opts=on_rancher())
        return {"server": files.server, "storage_class": files.storage_class}

    return Mocked(program, **account or {})


@pytest.fixture(scope="module")
def mocked():
    def program():
        cluster = WorkloadCluster("wc", opts=on_rancher())
        EfsStorage("files", cluster=cluster, driver_values={"controller": {"logLevel": 5}})

    return Mocked(program)


def test_the_file_system_is_encrypted_protected_and_holds_nothing_else_back(mocked):
    file_system = mocked["FileSystem:files"]

    assert (file_system["encrypted"], file_system.request.protect) == (True, True)
    assert mocked.needs("FileSystem:files") == set()
    assert not alone(protect="false")["FileSystem:files"].request.protect


def test_each_zone_has_a_mount_target_that_only_the_nodes_reach(mocked):
    targets = mocked.all("MountTarget").values()

    assert [each["subnetId"] for each in targets] == [subnet.id for subnet in mocked.all("Subnet").values()]
    assert {each["securityGroups"][0] for each in targets} == {mocked["SecurityGroup:files-efs"].id}
    assert mocked.admitted("files-efs") == {2049: {"wc-nodes"}}


def test_the_driver_is_a_system_app_that_needs_no_second_hop_to_the_metadata_service(mocked):
    app = mocked["App:files-driver"]
    controller = App.values.format.from_state(app["values"])["controller"]

    assert (app["chart"], app["namespace"], app["system"]) == ("aws-efs-csi-driver", "kube-system", True)
    assert (controller["hostNetwork"], controller["replicaCount"], controller["logLevel"]) == (True, 1, 5)
    assert mocked["Instance:wc-server-1"]["metadataOptions"]["httpPutResponseHopLimit"] == 1


def test_the_class_comes_after_the_driver_and_that_after_all_it_needs(mocked):
    assert mocked["StorageClass:files"]["parameters"] == {
        "provisioningMode": "efs-ap",
        "fileSystemId": mocked["FileSystem:files"].id,
        "directoryPerms": "700",
    }
    assert "App:files-driver" in mocked.needs("StorageClass:files")
    in_aws = {label for label, each in mocked.declared.items() if each.token.startswith("aws:")}
    assert {"Catalog:files-driver", *in_aws} - mocked.needs("App:files-driver") == set()


def test_the_nodes_may_manage_only_the_drivers_access_points(mocked):
    policy, arn = mocked["RolePolicy:files"], mocked["FileSystem:files"].outputs["arn"]
    statements = {action: each for each in json.loads(policy["policy"])["Statement"] for action in each["Action"]}

    assert policy["role"] == mocked["Role:wc-nodes"].outputs["name"]
    assert statements["elasticfilesystem:CreateAccessPoint"]["Resource"] == [arn]
    assert [action for action, each in statements.items() if "*" in each["Resource"]] == [
        "ec2:DescribeAvailabilityZones"
    ]
    assert all("Describe" in action or "Condition" in each for action, each in statements.items())


@pytest.mark.parametrize(
    ("vpc_dns", "asked", "by_address"),
    [(True, None, False), (False, None, True), (True, True, True), (False, False, False)],
)
def test_it_mounts_by_address_where_the_name_would_not_resolve(vpc_dns, asked, by_address):
    mocked = alone({"vpc_dns": vpc_dns}, mount_by_address=asked)
    address, name = mocked["MountTarget:files-1"].outputs["ipAddress"], mocked["FileSystem:files"].outputs["dnsName"]

    assert mocked.outputs["server"] == (address if by_address else name)
    assert mocked["StorageClass:files"]["mount_options"] == ([f"mounttargetip={address}"] if by_address else [])


def test_a_cluster_with_its_own_driver_and_credentials_gets_only_the_class():
    mocked = alone(install_driver=False, storage_class="shared", client_cidrs=["10.9.0.0/16"])

    assert not mocked.all("App") | mocked.all("Catalog") | mocked.all("RolePolicy")
    assert mocked.outputs["storage_class"] == mocked["StorageClass:files"]["name"] == "shared"
    assert "MountTarget:files-2" in mocked.needs("StorageClass:files")
    assert mocked.admitted("files-efs") == {2049: {"sg-hosts", "10.9.0.0/16"}}


def test_ranchers_own_cluster_can_have_it():
    def program():
        EfsStorage("files", cluster=RancherOnAws("r", admin_cidrs=["203.0.113.7"]))

    mocked = Mocked(program)

    assert mocked["App:files-driver"]["cluster_id"] == "local"
    assert "Release:r-rancher" in mocked.needs("StorageClass:files")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"cluster_id": None}, "give exactly one of `cluster`"),
        ({"environment_ids": ["1a5"]}, "give exactly one of `cluster`"),
        ({"cluster_id": None, "cluster": "c-1"}, "give any other as `cluster_id`"),
        ({"vpc_id": None, "subnet_ids": None}, "say where the mount targets go"),
        ({"client_security_group_ids": []}, "nothing could mount it"),
        ({"client_security_group_ids": ["hosts"]}, "`client_security_group_ids[0]` must be the id of a security group"),
        ({"nfs_args": {"mount_dir": "/"}}, "`nfs_args` is for Rancher 1.6"),
        ({"throughput_mode": "fast"}, '`throughput_mode` must be "elastic" or "bursting"'),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError) as refusal:
        alone(**arguments)

    assert message in str(refusal.value)
