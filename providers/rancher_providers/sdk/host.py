"""Everything that leans on the private workings of Pulumi's dynamic-provider host.

On an SDK built differently each of these does nothing; `tests/engine/test_host.py` is what fails.
"""

import contextlib
import functools
import gc
import sys
import threading
from collections.abc import Callable
from typing import Any

import grpc
from pulumi.runtime.proto import engine_pb2, engine_pb2_grpc

MAX_CALLS = 1024  # Threads start on demand, so `--parallel` is the real limit.

cancelled = threading.Event()
"""Set when the user presses Ctrl-C."""


def tune() -> None:
    """Fit the host to resources that spend their time waiting."""
    sys.tracebacklimit = 0  # The host formats every failure as a traceback.
    gc.freeze()  # Or each full collection walks all of the SDK, and our imports alone set one off.
    server = _grpc_server()
    with contextlib.suppress(AttributeError):
        _serve_many_calls(server._state.thread_pool)
    with contextlib.suppress(AttributeError, KeyError):
        server._state.interceptor_pipeline = vars(grpc)["_interceptor"].service_pipeline([_CancelListener()])


def show_status(urn: str, text: str) -> None:
    """Put a passing line on the resource's row."""
    _log(engine_pb2.LogRequest(severity=engine_pb2.INFO, message=text, urn=urn, ephemeral=True))


def warn(urn: str, text: str) -> None:
    _log(engine_pb2.LogRequest(severity=engine_pb2.WARNING, message=text, urn=urn))


def _grpc_server() -> Any:
    """The host keeps its server only in a local of `main`, where the main thread is parked."""
    frame = sys._current_frames().get(threading.main_thread().ident or 0)
    while frame and not isinstance(frame.f_locals.get("server"), grpc.Server):
        frame = frame.f_back
    return frame.f_locals["server"] if frame else None


def _serve_many_calls(pool: Any) -> None:
    """The host serves four calls at a time, so four slow waits would starve every other resource."""
    pool._max_workers = MAX_CALLS
    with pool._shutdown_lock:
        for _ in range(pool._work_queue.qsize()):
            pool._adjust_thread_count()


class _CancelListener(grpc.ServerInterceptor):
    """The host answers the engine's Cancel call without telling the provider."""

    def intercept_service(self, continuation: Callable[[Any], Any], handler_call_details: Any) -> Any:
        if handler_call_details.method.endswith("/Cancel"):
            cancelled.set()
        return continuation(handler_call_details)


@functools.cache
def _engine() -> Any:
    """The engine's address is the host's last argument."""
    address = sys.argv[-1]
    if _grpc_server() is None or not address.rpartition(":")[2].isdigit():
        return None
    return engine_pb2_grpc.EngineStub(grpc.insecure_channel(address))


def _log(request: engine_pb2.LogRequest) -> None:
    if engine := _engine():
        with contextlib.suppress(grpc.RpcError):
            engine.Log(request, timeout=5)
