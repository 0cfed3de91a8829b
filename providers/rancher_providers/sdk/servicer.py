"""Turns the engine's gRPC messages into the dispatcher's calls, and its answers back."""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

import grpc
from google.protobuf import struct_pb2
from google.rpc import code_pb2, status_pb2
from pulumi import dynamic
from pulumi.runtime import rpc
from pulumi.runtime.proto import provider_pb2

from ..errors import UnknownSdk
from ..schema.trees import Json
from .bags import META, ProviderError
from .dispatch import Dispatcher
from .previews import Diff

_PICKLE = "__provider"
_UNFINISHED = "The state records what this left, so the next `pulumi up` carries on from there."


class Servicer:
    METHODS = ("Diff", "Create", "Update")
    """What `serve` takes. A process's first calls arrive before it can, so the others always come through `Entry`."""

    def __init__(self, dispatcher: Dispatcher, show_error: Callable[[str, str], None]) -> None:
        self._show_error = show_error
        self._dispatcher = dispatcher

    def serve(self, method: str, request: Any, context: Any, stock: Callable[[Any, Any], Any]) -> Any:
        inputs = request.properties if method == "Create" else request.news
        if META not in inputs:  # A dynamic resource of someone else's, in the default provider's process.
            return stock(request, context)
        try:
            if method == "Diff":
                return _diff_response(self._diff(request))
            if method == "Create":
                id_, outputs = self._dispatcher.create(_plain(inputs), request.timeout)
                return provider_pb2.CreateResponse(id=id_, properties=_struct(outputs, inputs))
            _, outputs = self._dispatcher.update(
                request.id, _plain(request.olds), _plain(request.old_inputs), _plain(inputs), request.timeout
            )
            return provider_pb2.UpdateResponse(properties=_struct(outputs, inputs))
        except ProviderError as error:
            if error.left:
                # The engine would store the message unencrypted with the partial state, so it goes by another way.
                self._show_error(request.urn, str(error))
                context.set_trailing_metadata([("grpc-status-details-bin", _partial_state(*error.left, inputs))])
                context.abort(grpc.StatusCode.UNKNOWN, _UNFINISHED)
            context.abort(grpc.StatusCode.UNKNOWN, str(error))

    def check(self, olds: Json, news: Json) -> dynamic.CheckResult:
        try:
            return dynamic.CheckResult(self._dispatcher.check(olds, news), [])
        except ProviderError as error:
            return dynamic.CheckResult(news, [dynamic.CheckFailure("", str(error))])

    def first_diff(self) -> dynamic.DiffResult:
        diff = self._diff(_request())
        return dynamic.DiffResult(diff.changes, diff.replaces, delete_before_replace=diff.delete_first)

    def read(self) -> dynamic.ReadResult:
        request = _request()
        props = _plain(request.properties) or _plain(request.inputs)
        if props[META].get("get"):
            outputs = self._dispatcher.inspect(request.id, props)
            return dynamic.ReadResult(request.id if outputs else "", outputs or {})
        found = self._dispatcher.read(request.id, props, _plain(request.inputs))
        return dynamic.ReadResult(request.id, *found) if found else dynamic.ReadResult("", {})

    def delete(self) -> None:
        request = _request()
        self._dispatcher.delete(request.id, _plain(request.properties), _plain(request.old_inputs), request.timeout)

    def bypassed(self) -> Exception:
        return UnknownSdk("its host no longer lets us serve creates and updates")

    def _diff(self, request: Any) -> Diff:
        return self._dispatcher.diff(request.id, _plain(request.olds), _plain(request.old_inputs), _plain(request.news))


def _request() -> Any:
    """The host passes on only part of a request. The whole is a local of the handler that called us."""
    frame: FrameType | None = sys._getframe(1)
    while frame and not {"request", "context"} <= frame.f_locals.keys():
        frame = frame.f_back
    if frame is None:
        raise UnknownSdk("its host's request was not found")
    return frame.f_locals["request"]


def _plain(properties: struct_pb2.Struct) -> Json:
    plain: Json = rpc.deserialize_properties(properties, keep_unknowns=True)
    return plain


def _struct(outputs: Json, inputs: struct_pb2.Struct) -> struct_pb2.Struct:
    struct = struct_pb2.Struct()
    struct.update({**outputs, _PICKLE: inputs[_PICKLE]})
    return struct


def _diff_response(diff: Diff) -> provider_pb2.DiffResponse:
    response = provider_pb2.DiffResponse
    return response(
        changes=response.DIFF_SOME if diff.changes else response.DIFF_NONE,
        replaces=diff.replaces,
        deleteBeforeReplace=diff.delete_first,
        diffs=diff.names,
        detailedDiff={path: provider_pb2.PropertyDiff(kind=kind) for path, kind in diff.paths.items()},
        hasDetailedDiff=True,
    )


def _partial_state(id_: str, outputs: Json, inputs: struct_pb2.Struct) -> bytes:
    """The trailer that makes the engine store the resource although its operation failed."""
    status = status_pb2.Status(code=code_pb2.UNKNOWN, message=_UNFINISHED)
    status.details.add().Pack(
        provider_pb2.ErrorResourceInitFailed(id=id_, properties=_struct(outputs, inputs), reasons=[_UNFINISHED])
    )
    serialized: bytes = status.SerializeToString()
    return serialized
