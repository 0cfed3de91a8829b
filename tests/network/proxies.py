"""A SOCKS 5 proxy and an HTTP proxy. Whatever host is asked for, they connect only to that port on loopback."""

import base64
import contextlib
import select
import socket
import socketserver
import threading

LOOPBACK = "127.0.0.1"


class _Handler(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        with contextlib.suppress(OSError):
            if target := self.socks() if self.server.scheme.startswith("socks") else self.connect():
                self.server.targets.append(target[0])
                with socket.create_connection((LOOPBACK, target[1])) as upstream:
                    self.relay({self.connection: upstream, upstream: self.connection})

    def socks(self):
        self.rfile.read(1)
        self.counted()  # The ways in which the client can sign in.
        self.wfile.write(b"\5\2" if self.server.login else b"\5\0")
        if self.server.login:
            self.rfile.read(1)
            is_right = self.admits(self.counted() + b":" + self.counted())
            self.wfile.write(b"\1\0" if is_right else b"\1\1")
            if not is_right:
                return None
        address_type = self.rfile.read(4)[3]
        host = self.counted().decode() if address_type == 3 else socket.inet_ntoa(self.rfile.read(4))
        port = int.from_bytes(self.rfile.read(2))
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        return host, port

    def connect(self):
        request, *headers = (line.decode().split() for line in iter(self.rfile.readline, b"\r\n"))
        login = next((base64.b64decode(each[2]) for each in headers if each[0] == "Proxy-Authorization:"), b"")
        if self.server.login and not self.admits(login):
            self.wfile.write(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
            return None
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        host, _, port = request[1].rpartition(":")
        return host, int(port)

    def admits(self, login):
        self.server.attempts += 1
        return login.decode() == self.server.login

    def counted(self):
        return self.rfile.read(self.rfile.read(1)[0])

    def relay(self, other_end):
        while data := (source := select.select(list(other_end), [], [])[0][0]).recv(65536):
            other_end[source].sendall(data)


class Proxy(socketserver.ThreadingTCPServer):
    """`targets` are the hosts that it was asked for, and `attempts` counts the logins that were tried."""

    daemon_threads = True

    def __init__(self, scheme, login=""):
        super().__init__((LOOPBACK, 0), _Handler)
        self.scheme, self.login, self.targets, self.attempts = scheme, login, [], 0
        self.address = f"{LOOPBACK}:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
