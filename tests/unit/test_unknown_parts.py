"""An argument that holds Outputs is checked as far as it is known, and means what it would without them."""

import asyncio
import json
from types import MappingProxyType

import pulumi
import pytest

import rancher_components as rancher
from rancher_components import cattle
from rancher_providers.nodes import formats
from rancher_providers.schema.documents import DOCUMENT
from rancher_providers.sdk import inputs
from tests.nodes.test_inputs import SERVER, NotYetKnown, Rke2Nodes, nodes

LATER = NotYetKnown()
POOL = {"name": "a", "machine_config_id": "amazonec2/a", "roles": ["etcd", "controlplane", "worker"], "quantity": 1}
SELECTOR = {"matchLabels": {"a": "b"}, "matchExpressions": [{"key": "a", "operator": "In", "values": ["b"]}]}
SECRET = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a", "namespace": "a", "annotations": {"a": "b"}}}
LOCAL, QUOTA = {"cluster_id": "local"}, {"pods": 1, "extended": {"gpus": 1}}
GITHUB = {"name": "github", "settings": {"client_id": "a"}, "secrets": {"client_secret": "b"}}

RIGHT = {
    rancher.Cluster: {
        "kubernetes_version": "v1.33.4+rke2r1",
        "machine_pools": [
            POOL,
            POOL | {"name": "b", "roles": ["worker"], "taints": [{"key": "a", "effect": "NoExecute"}]},
        ],
        "config": {"write-kubeconfig-mode": "0640", "kube-apiserver-arg": ["v=2"]},
        "selector_config": [{"machineLabelSelector": SELECTOR, "config": {"profile": "cis"}}],
        "etcd": {"s3": {"bucket": "a"}},
    },
    rancher.MachineConfig: {"config": {"retries": 1, "tags2": ["a"]}, "tags": {"a": "b"}, "security_groups": ["a"]},
    rancher.Manifest: LOCAL | {"manifest": SECRET | {"data": {"a": "YQ=="}, "stringData": {"b": "c"}}},
    rancher.Project: LOCAL | {"resource_quota": QUOTA, "namespace_default_resource_quota": QUOTA},
    rancher.ApiObject: {"type": "nodeDriver", "body": {"name": "a"}, "identity": ["name"]},
    rancher.App: LOCAL | {"chart": "a", "namespace": "a", "values": {"global": {"cattle": {"url": ""}}, "a": [1]}},
    rancher.AuthConfig: GITHUB,
    rancher.GitRepo: {"repo": "https://git.test/a", "targets": [{"cluster_selector": SELECTOR}]},
    rancher.GlobalRole: {"rules": [{"verbs": ["get"], "api_groups": [""], "resources": ["pods"]}]},
    rancher.RegistrySecret: {"project_id": "local:p-a", "registries": {"a.test": {"username": "a", "password": "b"}}},
    cattle.Stack: {"environment_id": "1a5", "catalog_id": "library:nfs", "answers": {"A": "b"}},
    Rke2Nodes: nodes(SERVER) | {"cni": ["multus", "calico"], "etcd_snapshots": {"s3": {"bucket": "a"}}},
}


def unknown():
    return pulumi.Output.from_input(pulumi.UNKNOWN)


def with_each_part(value, replace):
    """Copies of the value, in each of which another part is replaced."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            for changed in (replace(item), *with_each_part(item, replace)):
                yield value | {key: changed} if isinstance(value, dict) else [*value[:key], changed, *value[key + 1 :]]


def resolved(make):
    """What the Output that `make` builds resolves to; None if it is unknown."""

    async def run():
        return await pulumi.Output.from_input(make()).future()

    return run_on_new_loop(run())


def run_on_new_loop(coroutine):
    loop = asyncio.new_event_loop()  # `asyncio.run` would leave the thread with none, which other tests need.
    try:
        return loop.run_until_complete(coroutine)
    finally:
        loop.close()


@pytest.mark.parametrize("resource", RIGHT, ids=lambda each: each.__name__)
def test_any_part_of_right_arguments_may_be_an_output(resource):
    async def sweep():
        plain = resource.inputs_from("name", RIGHT[resource])
        for args in with_each_part(RIGHT[resource], pulumi.Output.from_input):
            assert await pulumi.Output.from_input(resource.inputs_from("name", args)).future() == plain
        for args in with_each_part(RIGHT[resource], lambda _: unknown()):
            assert not await pulumi.Output.from_input(resource.inputs_from("name", args)).is_known()

    run_on_new_loop(sweep())


@pytest.mark.parametrize(
    ("resource", "edit", "message"),
    [
        (rancher.Cluster, {"machine_pools": [POOL | {"machine_config_id": LATER, "lables": {}}]}, "mean `labels`"),
        (rancher.Cluster, {"machine_pools": [{"name": "a", "machine_config_id": LATER}]}, "needs the key 'roles'"),
        (rancher.Cluster, {"machine_pools": [POOL | {"quantity": LATER, "roles": ["etcd"]}]}, "no controlplane"),
        (rancher.Cluster, {"machine_pools": [POOL, LATER, POOL]}, "two pools of one name"),
        (rancher.Cluster, {"etcd": {"s3": {"bucket": LATER, "retention": "a"}}}, "must be a whole number"),
        (rancher.Cluster, {"config": {"tls-san": [LATER], "write-kubeconfig-mode": 0o640}}, "a file mode in quotes"),
        (rancher.Cluster, {"selector_config": [{"confg": {"profile": LATER}}]}, "did you mean `config`"),
        (rancher.Manifest, {"manifest": {"apiVersion": "v1", "kind": "Pod", "spec": LATER}}, "needs `metadata.name`"),
        (rancher.Project, {"labels": {"a": LATER, "b": "two words"}}, "at most 63"),
        (rancher.Project, {"resource_quota": {"pods": LATER}}, "give 'extended' in both"),
        (rancher.AuthConfig, {"settings": {"client_id": LATER, "hostnme": "a"}}, "did you mean `hostname`"),
        (rancher.App, {"values": {"a": LATER, "b": {1}}}, "holds a set"),
        (cattle.Stack, {"answers": {"A": LATER, "B C": "d"}, "answers_file": LATER}, "a variable's name"),
    ],
)
def test_a_mistake_beside_an_unknown_value_stops_the_program_at_its_line(resource, edit, message):
    with pytest.raises(rancher.InputError, match=message):
        resource.inputs_from("name", RIGHT[resource] | edit)


def test_a_component_refuses_it_too():
    with pytest.raises(rancher.InputError, match=r"`bastion` needs the key 'private_key'"):
        rancher.Rke2Cluster("main", nodes=[SERVER], bastion={"address": LATER, "user": "root"})


def test_a_bad_secret_is_refused_in_a_preview_beside_an_unknown_value():
    def parse():
        node = SERVER | {"address": unknown(), "private_key": pulumi.Output.secret("~/.ssh/id_rsa")}
        return inputs.parse_input("Thing", "node", formats.NODE_WITH_KEY, node)

    with pytest.raises(rancher.InputError, match="not a file name"):
        resolved(parse)


def test_keys_of_any_type_may_stand_beside_an_output_or_come_out_of_one():
    def values():
        text = pulumi.Output.secret("a")
        ports = text.apply(lambda known: {5432: known})
        return MappingProxyType({"tcp": ports, 80: text, True: None, None: (1,), 1.5: {text: 2}})

    expected = {"tcp": {"5432": "a"}, "80": "a", "true": None, "null": [1], "1.5": {"a": 2}}
    assert resolved(lambda: inputs.parse_input("Thing", "values", DOCUMENT, values())) == expected
    stored = resolved(lambda: rancher.App.inputs_from("a", RIGHT[rancher.App] | {"values": values()})["values"])
    assert json.loads(stored) == expected
