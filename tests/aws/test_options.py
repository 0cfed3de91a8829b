"""Which options each component hands to which of its children, on mocks."""

import pulumi
import pytest
from google.protobuf import json_format

from rancher_components import Bootstrap, InputError, RancherServer, Rke2Cluster, Team, cattle
from rancher_components.aws import EfsStorage, RancherOnAws, WorkloadCluster
from rancher_providers.sdk.options import META
from tests.aws.mocked import Mocked, on_rancher
from tests.support.hosts import key_pair

NODE = {"address": "127.0.0.1", "user": "root", "private_key": key_pair()[0], "roles": ["server"]}
MEMBERS = {"lead": {"user_id": "u-1"}, "ann@example.test": {"user_id": "u-2"}}
NETWORK = {"vpc_id": "vpc-1", "subnet_ids": ["subnet-1"], "client_cidrs": ["10.0.0.0/8"]}

# Versions are pinned, since one that is not is ignored anyway.
ARGUMENTS = {
    Team: {"cluster_id": "local", "namespaces": ["shop"], "members": MEMBERS},
    Bootstrap: {"url": "https://localhost"},
    cattle.Bootstrap: {"url": "https://localhost"},
    cattle.NfsStorage: {"environment_ids": ["1a5"], "server": "localhost", "volumes": ["data"]},
    Rke2Cluster: {"nodes": [NODE], "version": "v1.35.7+rke2r1"},
    RancherServer: {
        "kubeconfig": "{}",
        "hostname": "localhost",
        "version": "2.15.0",
        "cert_manager_version": "v1.21.1",
    },
    RancherOnAws: {"admin_cidrs": ["127.0.0.1"], "rancher_version": "2.15.0"},
    WorkloadCluster: {"name": "apps"},
    EfsStorage: {"cluster_id": "local", "node_role": "nodes", **NETWORK},
}
NEEDS_A_PROVIDER = (Team, cattle.NfsStorage, WorkloadCluster, EfsStorage)
NO_OBJECTS = (
    *("AdminSetup", "AdminToken", "AdminKey", "pulumi-python", "kubernetes"),
    *("GeneratedPassword", "nodes.KeyPair", "LastKnown", "Registration", "BuiltInProject", "FixedDefault", "Settled"),
)


def children(component, arguments=None, **options):
    """The request for each resource inside the component, by label."""

    def program():
        provider = on_rancher() if component in NEEDS_A_PROVIDER else None
        opts = pulumi.ResourceOptions.merge(provider, pulumi.ResourceOptions(**options))
        component("c", **{**ARGUMENTS[component], **(arguments or {})}, opts=opts)

    requests = {label: each.request for label, each in Mocked(program).declared.items() if not label.endswith(":given")}
    return {label: request for label, request in requests.items() if request and request.custom}


def paths_in(request, option):
    """Our own resources tell their provider of a path inside an argument, and not the engine."""
    if option == "replace_on_changes":
        return set(request.replaceOnChanges)
    return {*request.ignoreChanges, *json_format.MessageToDict(request.object).get(META, {}).get("ignore", [])}


def added(component, option, paths):
    """The paths that the option adds to those that each child has anyway."""
    plain, given = children(component), children(component, **{option: paths})
    found = {label: paths_in(given[label], option) - paths_in(plain[label], option) for label in given}
    return {label: paths for label, paths in found.items() if paths}


def name_of(value):
    return f"{value.__module__.split('.')[1]}.{value.__name__}" if isinstance(value, type) else None


@pytest.mark.parametrize("component", ARGUMENTS, ids=name_of)
def test_every_object_is_retained_and_no_credential_is(component):
    timeouts = pulumi.CustomTimeouts(delete="7m")
    made = children(
        component, retain_on_delete=True, delete_before_replace=True, protect=True, custom_timeouts=timeouts
    )

    assert made
    for label, request in made.items():
        kind = label.partition(":")[0]
        is_object = kind not in NO_OBJECTS
        outlasts_its_successors_start = kind in ("Instance", "CustomNode") or label.endswith("-to-rancher")
        assert request.retainOnDelete == is_object, label
        assert request.deleteBeforeReplace == (is_object and not outlasts_its_successors_start), label
        if is_object:
            assert (request.protect, request.customTimeouts.delete) == (True, "7m"), label
        if kind in ("AdminToken", "AdminKey"):
            assert (request.protect, request.customTimeouts.delete) == (False, "7m"), label


@pytest.mark.parametrize(
    ("component", "paths", "expected"),
    [
        (Team, ["resource_quota.pods"], {"Project:c": {"resource_quota.pods"}}),
        (Team, ['members["ann@example.test"].role'], {"RoleBinding:c/ann@example.test": {"role"}}),
        (Bootstrap, ["token_ttl"], {"AdminToken:c": {"ttl"}}),
        (cattle.Bootstrap, ["key_rotation"], {"AdminKey:c": {"rotation"}}),
        (cattle.NfsStorage, ["on_remove"], {"Stack:c-1a5": {"answers.ON_REMOVE"}, "Volume:c-1a5/data": {"on_remove"}}),
        (Rke2Cluster, ["nodes", "version"], {"Rke2Nodes:c": {"nodes", "private_keys", "version"}}),
        (RancherServer, ["replicas", "values.debug"], {"Release:c-rancher": {"values.replicas", "values.debug"}}),
        (RancherServer, ["cert_manager_version"], {"Release:c-cert-manager": {"version"}}),
        (
            RancherOnAws,
            ["rancher_version", "server_args.replicas", "rke2_args.cni"],
            {"Release:c-rancher": {"version", "values.replicas"}, "Rke2Nodes:c": {"cni"}},
        ),
        (WorkloadCluster, ["cluster_args.description"], {"Cluster:c": {"description"}}),
        (EfsStorage, ["driver_version", "default_class"], {"App:c-driver": {"version"}, "StorageClass:c": {"default"}}),
    ],
    ids=name_of,
)
@pytest.mark.parametrize("option", ["ignore_changes", "replace_on_changes"])
def test_a_path_reaches_only_the_children_that_take_the_argument(component, option, paths, expected):
    assert added(component, option, paths) == expected


def test_an_ignored_tag_is_ignored_on_all_that_has_tags():
    ignoring = added(RancherOnAws, "ignore_changes", ["tags.owner", "disk_size"])
    tagged = {
        label
        for label, request in children(RancherOnAws, {"tags": {"owner": "us"}}).items()
        if "tags" in request.object
    }

    assert set(ignoring) == tagged
    assert ignoring["Instance:c-server-1"] == {"tags.owner", "volumeTags.owner", "rootBlockDevice.volumeSize"}


def test_a_name_tag_of_the_users_own_can_be_edited():
    assert list(children(WorkloadCluster, {"tags": {"Name": "ours"}})["Vpc:c"].ignoreChanges) == []


@pytest.mark.parametrize(
    ("component", "options", "expected"),
    [
        (RancherServer, {"ignore_changes": ["values"]}, "cannot be applied to `values`.*values.<key>"),
        (RancherOnAws, {"ignore_changes": ["server_args.port"]}, "cannot be applied to `port`"),
        (RancherOnAws, {"replace_on_changes": ["instance_type"]}, "cannot be applied to `instance_type`"),
        (Bootstrap, {"replace_on_changes": ["password"]}, "cannot be applied to `password`"),
        (Team, {"ignore_changes": "labels"}, "must be a plain list"),
        (cattle.NfsStorage, {"import_": "1st1"}, 'this is several; pass `adopt="own"` instead'),
        (Rke2Cluster, {"import_": "cluster"}, "this is several; leave it out"),
    ],
    ids=name_of,
)
def test_an_option_that_cannot_be_handed_down_is_refused(component, options, expected):
    with pytest.raises(InputError, match=expected):
        children(component, **options)


def test_a_team_is_not_both_imported_and_borrowed():
    with pytest.raises(InputError, match="keep one"):
        children(Team, {"adopt": True}, import_="local:p-abcde")


@pytest.mark.parametrize(
    ("component", "arguments"),
    [
        (RancherOnAws, {"zones": []}),
        (RancherOnAws, {"vpc_cidr": ""}),
        (RancherOnAws, {"rke2_args": {"tls_san": ""}}),
        (EfsStorage, {"driver_values": False}),
        (EfsStorage, {"client_security_group_ids": ""}),
    ],
    ids=name_of,
)
def test_an_empty_value_is_not_taken_for_the_default(component, arguments):
    with pytest.raises(InputError, match=f"`{next(iter(arguments))}"):
        children(component, arguments)


@pytest.mark.parametrize(
    ("ids", "driver", "volume"), [(["1a5"], "purge", "purge"), (["1a5", "1a6"], "retain", "purge-last")]
)
def test_a_driver_purges_only_an_export_that_is_its_alone(ids, driver, volume):
    arguments = ARGUMENTS[cattle.NfsStorage] | {"environment_ids": ids, "on_remove": "purge"}
    mocked = Mocked(lambda: {"driver": cattle.NfsStorage("c", **arguments, opts=on_rancher()).driver})
    assert driver in str(mocked["Stack:c-1a5"]["answers"])
    assert mocked["Volume:c-1a5/data"]["on_remove"] == volume
