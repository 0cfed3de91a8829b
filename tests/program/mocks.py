"""The root program on Pulumi's mocks."""

import asyncio
import json
import logging
import zlib
from dataclasses import dataclass, field

import pulumi
import pytest
import yaml
from google.protobuf.json_format import MessageToDict
from pulumi.runtime import config as engine_config
from pulumi.runtime.mocks import MockMonitor

from rancher_components.program import deploy
from rancher_providers.errors import InputError
from tests.support.pulumi_cli import label

# As Pulumi's language host does. Each task that a refusal leaves would log it again.
logging.getLogger("asyncio").setLevel(logging.CRITICAL)

SERVER = {"url": "https://127.0.0.1:1", "token": "token-a:b"}


def number(name):
    """For the ids of Rancher 1.6."""
    return zlib.crc32(name.encode()) % 10000


class Mocks(pulumi.runtime.Mocks):
    """Each id has its resource's name in it, in a form that the arguments which take it accept."""

    def new_resource(self, args):
        kind, inputs, name = args.typ.rpartition(":")[2], args.inputs, args.name.lower().replace("/", "-")
        ids = {
            **dict.fromkeys(("Project", "ProjectLookup", "BuiltInProject"), f"{inputs.get('cluster_id')}:p-{name}"),
            **dict.fromkeys(("Environment", "EnvironmentLookup"), f"1a{number(name)}"),
            "Stack": f"1st{number(name)}",
            "MachineConfig": f"amazonec2/{name}",
            "PrincipalLookup": f"github_team://{name}",
        }
        return ids.get(kind, f"id-{name}"), {"value": "a-generated-password", "version": "110.0.0", **inputs}

    def call(self, args):
        raise AssertionError(f"unexpected call of {args.token}")


class Monitor(MockMonitor):
    def __init__(self, requests):
        super().__init__(Mocks())
        self._requests = requests

    def RegisterResource(self, request):
        self._requests[label(f"::::{request.type}::{request.name}")] = request
        return super().RegisterResource(request)


@dataclass
class Deployment:
    requests: dict = field(default_factory=dict)
    """What the engine would be sent, by labels such as `Project:web`."""
    outputs: dict = field(default_factory=dict)

    def inputs(self, name):
        return _revealed(MessageToDict(self.requests[name].object))

    def secrets(self, name):
        """The arguments that are secret."""
        return {key for key, value in MessageToDict(self.requests[name].object).items() if value != _revealed(value)}

    def needs(self, name):
        return {label(urn) for urn in self.requests[name].dependencies}

    def aliases(self, name):
        return {each.spec.name or each.urn.rpartition("::")[2] for each in self.requests[name].aliases}


def _revealed(node):
    if isinstance(node, dict):
        is_secret = pulumi.runtime.rpc._special_secret_sig in node.values()
        return _revealed(node["value"]) if is_secret else {key: _revealed(item) for key, item in node.items()}
    return [_revealed(item) for item in node] if isinstance(node, list) else node


def _decrypted(node):
    if isinstance(node, dict):
        return node["secure"] if node.keys() == {"secure"} else {key: _decrypted(item) for key, item in node.items()}
    return [_decrypted(item) for item in node] if isinstance(node, list) else node


class Program:
    """Config is YAML text, in which `{secure: x}` stands for the secret `x`."""

    def __init__(self, folder, monkeypatch):
        self._folder, self._monkeypatch = folder, monkeypatch
        self.last = Deployment()

    def run(self, text, *, server=SERVER, stack_file=None):
        """`stack_file` is what Pulumi.dev.yaml has under `config`, where that is not what the engine passes."""
        config = server | yaml.safe_load(text)
        (self._folder / "Pulumi.yaml").write_text("name: rancher")
        typed = config if stack_file is None else yaml.safe_load(stack_file)
        (self._folder / "Pulumi.dev.yaml").write_text(yaml.safe_dump({"config": typed}))
        arrived = {f"rancher:{key}": _decrypted(value) for key, value in config.items()}
        texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in arrived.items()}
        secret = [f"rancher:{key}" for key, value in config.items() if value != _decrypted(value)]
        self._monkeypatch.setenv("PULUMI_CONFIG", json.dumps(texts))
        self._monkeypatch.setenv("PULUMI_CONFIG_SECRET_KEYS", json.dumps(secret))
        engine_config.set_all_config({}, [])
        self.last = deployment = Deployment()
        self._monkeypatch.setattr(pulumi, "export", deployment.outputs.__setitem__)
        pulumi.runtime.set_mocks(Mocks(), "rancher", "dev", preview=False, monitor=Monitor(deployment.requests))
        try:
            pulumi.runtime.test(deploy)()
        finally:  # A program that was refused leaves tasks, which would fail in the next one.
            loop = asyncio.get_event_loop()
            while tasks := asyncio.all_tasks(loop):
                loop.run_until_complete(asyncio.gather(*tasks, return_exceptions=True))
            deployment.requests.pop("Stack:rancher-dev", None)
        return deployment

    def refusal(self, text, **options):
        with pytest.raises(InputError) as refused:
            self.run(text, **options)
        assert self.last.requests.keys() <= {"Bootstrap:admin", "GeneratedPassword:admin"}, "something was made first"
        return str(refused.value)
