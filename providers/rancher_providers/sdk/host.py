"""Fits Pulumi's dynamic-provider host to our needs, through its private workings. It refuses one that differs."""

import contextlib
import gc
import sys
import threading
from collections.abc import Callable
from typing import Any

import grpc
from pulumi.runtime.proto import engine_pb2, engine_pb2_grpc

from ..errors import UnknownSdk
from ..lifecycle.waiting import Console
from .dispatch import Dispatcher
from .servicer import Servicer

MAX_CALLS = 1024  # Threads start on demand, so `--parallel` is the real limit.


def attach(config: Callable[[str], Any]) -> Servicer:
    """The one servicer of this process. The host configures each distinct pickle, one at a time."""
    sys.tracebacklimit = 0  # The host formats every failure as a traceback.
    try:
        server = _grpc_server()
        if not hasattr(server, "rancher_servicer"):
            tune()
            console = _EngineConsole(sys.argv[-1])
            server.rancher_servicer = Servicer(Dispatcher(config, console), console.error)
            _intercept(server._state, _Interceptor(server.rancher_servicer, console))
    except (AttributeError, KeyError) as error:
        raise UnknownSdk(str(error)) from error
    servicer: Servicer = server.rancher_servicer
    return servicer


def tune() -> None:
    """Fit the host to resources that spend their time waiting."""
    gc.freeze()  # Or each full collection walks all of the SDK, and our imports alone set one off.
    _serve_many_calls(_grpc_server()._state.thread_pool)


def _grpc_server() -> Any:
    """The host keeps its server only in a local of `main`, where the main thread is parked."""
    frame = sys._current_frames().get(threading.main_thread().ident or 0)
    while frame and not isinstance(frame.f_locals.get("server"), grpc.Server):
        frame = frame.f_back
    if frame is None:
        raise UnknownSdk("its gRPC server was not found")
    return frame.f_locals["server"]


def _serve_many_calls(pool: Any) -> None:
    """The host serves four calls at a time, so four slow waits would starve every other resource."""
    pool._max_workers = max(pool._max_workers, MAX_CALLS)
    with pool._shutdown_lock:
        for _ in range(pool._work_queue.qsize()):
            pool._adjust_thread_count()


def _intercept(server_state: Any, interceptor: grpc.ServerInterceptor) -> None:
    if server_state.interceptor_pipeline is not None:
        raise UnknownSdk("its gRPC server has interceptors of its own")
    server_state.interceptor_pipeline = vars(grpc)["_interceptor"].service_pipeline([interceptor])


class _Interceptor(grpc.ServerInterceptor):
    """The host hides Ctrl-C from a provider, and gives it no way to return a detailed diff or a partial state."""

    def __init__(self, servicer: Servicer, console: Console) -> None:
        self._servicer = servicer
        self._console = console

    def intercept_service(self, continuation: Callable[[Any], Any], handler_call_details: Any) -> Any:
        method, stock = handler_call_details.method.rpartition("/")[2], continuation(handler_call_details)
        if method == "Cancel":
            self._console.cancelled.set()
        if method not in Servicer.METHODS:
            return stock
        return grpc.unary_unary_rpc_method_handler(
            lambda request, context: self._servicer.serve(method, request, context, stock.unary_unary),
            stock.request_deserializer,
            stock.response_serializer,
        )


class _EngineConsole(Console):
    def __init__(self, address: str) -> None:
        super().__init__()
        if not address.rpartition(":")[2].isdigit():
            raise UnknownSdk("its last argument is not the engine's address")
        self._engine = engine_pb2_grpc.EngineStub(grpc.insecure_channel(address))

    def status(self, urn: str, text: str) -> None:
        self._log(engine_pb2.LogRequest(severity=engine_pb2.INFO, message=text, urn=urn, ephemeral=True))

    def inform(self, urn: str, text: str) -> None:
        self._log(engine_pb2.LogRequest(severity=engine_pb2.INFO, message=text, urn=urn))

    def warn(self, urn: str, text: str) -> None:
        self._log(engine_pb2.LogRequest(severity=engine_pb2.WARNING, message=text, urn=urn))

    def error(self, urn: str, text: str) -> None:
        self._log(engine_pb2.LogRequest(severity=engine_pb2.ERROR, message=text, urn=urn))

    def _log(self, request: engine_pb2.LogRequest) -> None:
        with contextlib.suppress(grpc.RpcError):
            self._engine.Log(request, timeout=5)
