"""A stand-in for the `aws` plugin. It is served from the test's process, so tests can see and steer what it holds."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version

import grpc
from google.protobuf import empty_pb2, json_format, struct_pb2
from pulumi.runtime.proto import plugin_pb2, provider_pb2, provider_pb2_grpc

from tests.aws.account import kind_of

_UPDATABLE = {"tags", "volumeTags", "instanceType", "userData", "policy", "value", "cidrIpv4", "instance"}
"""A change to anything else is a replacement."""


@dataclass
class Held:
    kind: str
    name: str
    inputs: dict
    computed: dict
    id: str


class AwsPlugin(provider_pb2_grpc.ResourceProviderServicer):
    """It takes no secrets, so the engine unwraps and rewraps them as it does for any such plugin."""

    def __init__(self, account):
        self.account = account
        self.held = {}
        self.on_create = self.on_delete = lambda held: None
        self._lock = threading.Lock()

    def named(self, kind):
        return {each.name: each for each in self.held.values() if each.kind == kind}

    @contextmanager
    def installed(self, folder):
        """Serve, and put a `pulumi-resource-aws` that leads here in `folder`, which is for PATH."""
        server = grpc.server(ThreadPoolExecutor(8))
        provider_pb2_grpc.add_ResourceProviderServicer_to_server(self, server)
        folder.mkdir()
        launcher = folder / "pulumi-resource-aws"
        launcher.write_text(f"#!/bin/sh\necho {server.add_insecure_port('127.0.0.1:0')}\nexec sleep 3600\n")
        launcher.chmod(0o755)
        server.start()
        try:
            yield folder
        finally:
            server.stop(None)

    def GetPluginInfo(self, request, context):
        return plugin_pb2.PluginInfo(version=version("pulumi_aws"))

    def CheckConfig(self, request, context):
        return provider_pb2.CheckResponse(inputs=request.news)

    def DiffConfig(self, request, context):
        return provider_pb2.DiffResponse()

    def Configure(self, request, context):
        return provider_pb2.ConfigureResponse(supportsPreview=False)  # So every output is unknown in a preview.

    def Cancel(self, request, context):
        return empty_pb2.Empty()

    def Invoke(self, request, context):
        return provider_pb2.InvokeResponse(**{"return": _struct(self.account.call(request.tok, _dict(request.args)))})

    def Check(self, request, context):
        return provider_pb2.CheckResponse(inputs=request.news)

    def Diff(self, request, context):
        old, new = _dict(request.old_inputs), _dict(request.news)
        changed = sorted(key for key in {*old, *new} if old.get(key) != new.get(key))
        verdict = provider_pb2.DiffResponse.DIFF_SOME if changed else provider_pb2.DiffResponse.DIFF_NONE
        return provider_pb2.DiffResponse(changes=verdict, diffs=changed, replaces=sorted(set(changed) - _UPDATABLE))

    def Create(self, request, context):
        _, _, types, name = request.urn.split("::", 3)
        inputs = _dict(request.properties)
        with self._lock:
            id_, computed = self.account.create(types, inputs)
            held = self.held[id_] = Held(kind_of(types), name, inputs, computed, id_)
        self.on_create(held)
        return provider_pb2.CreateResponse(id=id_, properties=_struct(inputs | computed))

    def Read(self, request, context):
        if request.id not in self.held:
            return provider_pb2.ReadResponse()
        return provider_pb2.ReadResponse(id=request.id, properties=request.properties)

    def Update(self, request, context):
        held = self.held[request.id]
        held.inputs = _dict(request.news)
        return provider_pb2.UpdateResponse(properties=_struct(held.inputs | held.computed))

    def Delete(self, request, context):
        with self._lock:
            users = [each.name for each in self.held.values() if f'"{request.id}"' in json.dumps(each.inputs)]
            if users:
                context.abort(grpc.StatusCode.FAILED_PRECONDITION, f"DependencyViolation: in use by {users}")
            held = self.held.pop(request.id)
        self.on_delete(held)
        return empty_pb2.Empty()


def _dict(struct):
    return json_format.MessageToDict(struct)


def _struct(values):
    return json_format.ParseDict(values, struct_pb2.Struct())
