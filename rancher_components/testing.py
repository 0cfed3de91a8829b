"""Mocks for a program's unit tests, which give each resource plausible outputs. Nothing is contacted."""

import json
import zlib
from collections.abc import Callable
from typing import Any

import pulumi
from pulumi.runtime import rpc

from rancher_providers import generated, kinds
from rancher_providers.nodes.key_pair import KeyPair, new_key_pair
from rancher_providers.schema.fields import Field, Schema
from rancher_providers.schema.masking import whole_of
from rancher_providers.schema.trees import Json
from rancher_providers.sdk.options import META

__all__ = ["Mocks"]

_URL = "https://rancher.example.com"
_TOKEN = "token-mock1:mock"
_KUBERNETES = "v1.34.1+rke2r1"
_MANIFEST_URL = f"{_URL}/v3/import/mock.yaml"
_KUBECONFIG = {
    "apiVersion": "v1",
    "kind": "Config",
    "clusters": [{"name": "default", "cluster": {"server": "https://192.0.2.1:6443"}}],
    "users": [{"name": "default", "user": {"token": _TOKEN}}],
    "contexts": [{"name": "default", "context": {"cluster": "default", "user": "default"}}],
    "current-context": "default",
}

_OUTPUTS: Json = {
    "token": _TOKEN,
    "access_key": "token-mock1",
    "secret_key": "mock",
    "expires_at": "2099-01-01T00:00:00Z",
    "renew_at": "2098-12-01T00:00:00Z",
    "kubeconfig": json.dumps(_KUBECONFIG),
    "admin_kubeconfig": json.dumps(_KUBECONFIG),
    "kubernetes_version": _KUBERNETES,
    "version": "1.0.0",
    "revision": 1,
    "status": "deployed",
    "state": "active",
    "cni": "calico",
    "fleet_workspace": "fleet-default",
    "manifest_url": _MANIFEST_URL,
    **dict.fromkeys(("command", "insecure_command"), f"kubectl apply -f {_MANIFEST_URL}"),
    **dict.fromkeys(
        ("node_command", "insecure_node_command"),
        f"curl -fL {_URL}/system-agent-install.sh | sudo sh -s - --server {_URL} --token mock",
    ),
    "GeneratedPassword.value": generated.IN_UNIT_TESTS,
    "Rke2Nodes.version": _KUBERNETES,
    "Registration.token": "mock",
}
"""By the output's name, or by `Class.name`. Any other text is `mock-<name>`, and the rest are empty."""

_AWS_CALLS: Json = {
    "getAmi": {"id": "ami-0123456789abcdef0"},
    "getAvailabilityZones": {"names": ["eu-west-1a", "eu-west-1b", "eu-west-1c"]},
    "getInstanceType": {"supportedArchitectures": ["x86_64"]},
    "getInstanceTypeOfferings": {"locations": ["eu-west-1a", "eu-west-1b", "eu-west-1c"]},
    "getVpc": {"enableDnsSupport": True, "enableDnsHostnames": True},
}


class Mocks(pulumi.runtime.Mocks):
    """Give it to `pulumi.runtime.set_mocks`. To choose an output, override `outputs`."""

    def __init__(self) -> None:
        self._declared: dict[tuple[str, str], Json] = {}

    def declared(self, resource: type[Schema]) -> dict[str, Json]:
        """The arguments of each resource of this class by its name, with their defaults and with secrets revealed."""
        if not issubclass(resource, Schema):
            raise TypeError(f"{resource.__name__} is made of other resources; ask for one of those.")
        return {name: args for (token, name), args in self._declared.items() if token == resource.type_token}

    def outputs(self, resource: type[Schema], name: str, arguments: Json) -> Json:
        """What the server would add to the arguments."""
        label, own = resource.type_token.partition(":")[2], _from_arguments(name, arguments)
        own |= new_key_pair() if resource is KeyPair else {}
        return {
            field: own.get(field) or _plausible(label, resource.fields[field])
            for field in resource.computed
            if field not in arguments
        }

    def new_resource(self, args: pulumi.runtime.MockResourceArgs) -> tuple[str | None, Json]:
        inputs: Json = dict(args.inputs)
        if META not in inputs:
            id_ = args.resource_id or f"{args.name}_id"
            return id_, (_aws_outputs(args.name) if args.typ.startswith("aws:") else {}) | inputs
        kind = kinds.kind_of(_revealed(inputs[META])["kind"])
        resource = kind.resource
        given = {name: _revealed(inputs[name]) for name in resource.arguments if inputs.get(name) is not None}
        arguments = {name: resource.fields[name].format.from_state(whole_of(value)) for name, value in given.items()}
        outputs = self.outputs(resource, args.name, arguments)
        if args.resource_id:  # A `get`, where every field is the server's.
            outputs = {name: _plausible("", field) for name, field in resource.arguments.items()} | outputs
            told = {"name": args.name} | _told_by(args.resource_id, getattr(kind, "id_parts", ()))
            outputs |= {name: value for name, value in told.items() if name in resource.fields}
        else:
            self._declared[resource.type_token, args.name] = {
                name: value for name, value in arguments.items() if not name.startswith("_")
            }
        stored = {name: _stored(resource.fields[name], value) for name, value in outputs.items()}
        id_ = args.resource_id or _id(resource, args.name, arguments)
        return id_, stored | {name: value for name, value in inputs.items() if value is not None}

    def call(self, args: pulumi.runtime.MockCallArgs) -> Any:
        return _AWS_CALLS.get(args.token.rpartition(":")[2], {}) if args.token.startswith("aws:") else {}


def _plausible(label: str, field: Field) -> Any:
    empty = field.format.empty
    known = _OUTPUTS.get(f"{label}.{field.name}", _OUTPUTS.get(field.name))
    return known if isinstance(known, type(empty)) else f"mock-{field.name}" if empty == "" else empty


def _from_arguments(name: str, arguments: Json) -> Json:
    """The outputs that follow from the arguments, and the ids, which other resources check."""
    cluster_id = _cluster_id(name, arguments)
    metadata = arguments.get("manifest", {}).get("metadata", {})
    return {
        "cluster_id": cluster_id,
        "release_name": arguments.get("name"),
        "name": metadata.get("name"),
        "namespace": metadata.get("namespace"),
        "user_id": f"u-{_letters(name)}",
        **{f"{role}project_id": f"{cluster_id}:p-{_letters(role)}" for role in ("", "system_", "default_")},
    }


def _id(resource: type[Schema], resource_name: str, args: Json) -> str:
    name, cluster_id = args.get("name", resource_name), _cluster_id(resource_name, args)
    letters, number = _letters(resource_name), zlib.crc32(resource_name.encode()) % 1000
    shapes: dict[str, Callable[[], str]] = {
        "rancher:Cluster": lambda: cluster_id,
        "rancher:Project": lambda: f"{cluster_id}:p-{letters}",
        "rancher:BuiltInProject": lambda: f"{cluster_id}:p-{_letters(args['role'] + '_')}",
        "rancher:CloudCredential": lambda: f"cattle-global-data:cc-{letters}",
        "rancher:MachineConfig": lambda: f"{args['driver']}/{name}",
        "rancher:User": lambda: f"u-{letters}",
        "rancher:Principal": lambda: f"local://u-{letters}",
        "cattle:Environment": lambda: f"1a{number}",
        "cattle:Stack": lambda: f"1st{number}",
    }
    if shape := shapes.get(resource.type_token.removesuffix("Lookup")):
        return shape()
    is_in_cluster = "cluster_id" in resource.arguments and "name" in args and "role" not in args
    return "/".join(filter(None, (cluster_id, args.get("namespace"), name))) if is_in_cluster else f"mock-{letters}"


def _told_by(id_: str, names: tuple[str, ...]) -> Json:
    if len(parts := id_.split("/")) == len(names):
        return dict(zip(names, parts, strict=True))
    return {"cluster_id": id_.partition(":")[0]} if ":p-" in id_ else {}


def _cluster_id(name: str, arguments: Json) -> str:
    given: str = arguments.get("cluster_id") or arguments.get("project_id", "").partition(":")[0]
    return given or ("local" if arguments.get("name") == "local" else f"c-{_letters(name)}")


def _letters(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"[:5]


def _aws_outputs(name: str) -> Json:
    host = zlib.crc32(name.encode()) % 250 + 1
    return {
        "arn": f"arn:aws:mock:::{name}",
        "name": name,
        "region": "eu-west-1",
        "publicIp": f"192.0.2.{host}",
        "privateIp": f"10.0.0.{host}",
        "ipAddress": f"10.0.1.{host}",
        "dnsName": f"{_letters(name)}.example.com",
        "bucket": f"mock-{_letters(name)}",
        "bucketRegionalDomainName": f"mock-{_letters(name)}.s3.example.com",
        "secret": "mock",
    }


def _stored(field: Field, value: Any) -> Any:
    stored = field.format.to_state(value)
    return rpc.wrap_rpc_secret(stored) if field.secret else stored


def _revealed(value: Any) -> Any:
    value = rpc.unwrap_rpc_secret(value)
    if isinstance(value, dict):
        return {key: _revealed(member) for key, member in value.items()}
    return [_revealed(item) for item in value] if isinstance(value, list) else value
