"""The HTTP listener: loopback only, one thread a connection, optional TLS from a throwaway CA."""

from __future__ import annotations

import contextlib
import socket
import ssl
import struct
import sys
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import unquote

import trustme

from rancher_sim.web import Request, Response

LOOPBACK = "127.0.0.1"


class Listener(ThreadingHTTPServer):
    """Holds its port from the start, but refuses connections until `accept_connections`.

    `respond` answers each request; when it returns `None` the connection is reset. `idle` is called every few
    milliseconds while connections are refused, since no request can then move the simulation on.
    """

    request_queue_size = 1024
    timeout = 0.02

    def __init__(
        self, port: int, *, tls: bool, respond: Callable[[Request], Response | None], idle: Callable[[], object]
    ) -> None:
        super().__init__((LOOPBACK, port), _Connection, bind_and_activate=False)
        self.socket.close()
        self.socket = _bound_socket(port)
        self.port: int = self.socket.getsockname()[1]
        self.scheme = "https" if tls else "http"
        self.respond = respond
        self.ca_certs: str | None = None
        self._tls: ssl.SSLContext | None = None
        if tls:
            self.ca_certs, self._tls = _certificate_authority()
        self._idle = idle
        self._accepting = threading.Event()
        self._stopping = False
        self._socket_lock = threading.Lock()
        self._connections: set[socket.socket] = set()
        self._thread = threading.Thread(target=self._serve, name="rancher-sim", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        if self._thread.is_alive():
            self._thread.join()
        self._hang_up()
        self.server_close()

    def accept_connections(self) -> None:
        if not self._stopping:
            self.server_activate()
            self._accepting.set()

    def refuse_connections(self) -> None:
        self._accepting.clear()
        with self._socket_lock:
            # A socket cannot portably stop listening, so it is swapped for one that has not begun.
            self.socket.close()
            self.socket = _bound_socket(self.port)
        self._hang_up()

    def _serve(self) -> None:
        while not self._stopping:
            if self._accepting.wait(self.timeout):
                with self._socket_lock:
                    self.handle_request()
            else:
                self._idle()

    def _hang_up(self) -> None:
        for connection in list(self._connections):
            with contextlib.suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)

    def finish_request(self, request: Any, client_address: Any) -> None:
        request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # The handshake happens here, in the connection's own thread, so a slow client holds up no other.
        with self._tls.wrap_socket(request, server_side=True) if self._tls else request as connection:
            self._connections.add(connection)
            try:
                super().finish_request(connection, client_address)
            finally:
                self._connections.discard(connection)

    def handle_error(self, request: Any, client_address: Any) -> None:
        # Clients that hang up or distrust the certificate are part of what gets tested.
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


class _Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Listener

    def _exchange(self) -> None:
        path, _, query_string = self.path.partition("?")
        headers = {name.lower(): value for name, value in self.headers.items()}
        base_url = f"{self.server.scheme}://{headers.get('host', f'{LOOPBACK}:{self.server.port}')}"
        request = Request(self.command, unquote(path), query_string, headers, self._read_body(), base_url)
        response = self.server.respond(request)
        if response is None:
            self._reset()
            return
        self.send_response_only(response.status)
        for name, value in response.headers.items():
            self.send_header(name, value)
        if response.status != 204:
            self.send_header("Content-Length", str(len(response.body)))
        self.end_headers()
        if response.body and self.command != "HEAD":
            self.wfile.write(response.body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = _exchange

    def _read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline().split(b";")[0], 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(chunks)

    def _reset(self) -> None:
        # Closing with no linger sends RST, not an orderly FIN.
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close_connection = True

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet: the simulator keeps its own log."""


def _bound_socket(port: int) -> socket.socket:
    bound = socket.socket()
    bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        bound.bind((LOOPBACK, port))
    except OSError:
        bound.close()
        raise
    return bound


def _certificate_authority() -> tuple[str, ssl.SSLContext]:
    authority = trustme.CA(organization_name="Rancher simulator")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(LOOPBACK, "localhost").configure_cert(context)
    return authority.cert_pem.bytes().decode(), context
