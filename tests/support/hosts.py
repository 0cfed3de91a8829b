"""Machines for tests: a real sshd each on its own loopback address, and a stand-in for RKE2 (see `fake_rke2`).

    with hosts(3) as machines:
        nodes = [machines[0].node("server"), machines[1].node("agent"), ...]

Each has its own /etc, /var/lib, /usr/local/bin and /run, and sees the rest of the root file system read-only.
Commands run with no network at all. Making the namespaces takes root.
"""

import os
import random
import select
import shutil
import socket
import socketserver
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519

from tests.support.fake_rke2 import FakeRke2
from tests.support.tools import require

FILES = Path(__file__).with_name("host_files")
USERS = ("root", "ubuntu", "ec2-user")
"""All have uid 0; the stand-in `sudo` only records that it was used."""

_SSHD_CONFIG = """\
ListenAddress {address}:{port}
HostKey /etc/ssh/host_key
AuthorizedKeysFile /etc/ssh/authorized_keys
PermitRootLogin yes
PasswordAuthentication no
StrictModes no
PidFile none
PermitOpen {neighbours}
SetEnv PATH=/usr/local/bin:/usr/bin:/bin
ForceCommand echo Welcome; exec unshare --net sh -c "$SSH_ORIGINAL_COMMAND"
"""


def key_pair():
    """A new `(private, public)` pair in OpenSSH's formats."""
    key = ed25519.Ed25519PrivateKey.generate()
    private = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
    ).decode()
    return private, _public_half(private)


def _public_half(private):
    key = serialization.load_ssh_private_key(private.encode(), None).public_key()
    return key.public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH).decode()


class Host:
    def __init__(self, root, name, address, port, neighbours):
        self.root, self.name, self.address, self.port = root, name, address, port
        self.private_key, public_key = key_pair()
        self._process = None
        for folder in ("etc/ssh", "var/lib", "usr/local/bin", "run/sshd"):
            self.path(folder).mkdir(parents=True)
        accounts = [f"{user}:x:0:0::/run:/bin/sh\n" for user in USERS]
        self.write("/etc/passwd", "".join(accounts) + "sshd:x:101:65534::/run/sshd:/usr/sbin/nologin\n")
        self.write("/etc/group", "root:x:0:\n")
        permitted = " ".join(f"{neighbour}:{port}" for neighbour in neighbours)
        self.write("/etc/ssh/sshd_config", _SSHD_CONFIG.format(address=address, port=port, neighbours=permitted))
        for command in ("curl", "systemctl", "journalctl", "sudo"):
            self.add_command(f"/usr/local/bin/{command}")
        self.authorize(public_key)
        self.use_host_key(key_pair()[0])

    def node(self, role, **more):
        """An entry for `Rke2Cluster(nodes=...)`."""
        return {**self.login(), "roles": [role], **more}

    def login(self):
        return {"address": self.address, "port": self.port, "user": "root", "private_key": self.private_key}

    def authorize(self, public_key):
        with self.path("/etc/ssh/authorized_keys").open("a") as keys:
            keys.write(f"{public_key.strip()}\n")

    def use_host_key(self, private_key):
        """From now on, show this key (OpenSSH's private format). `host_key` is its public half."""
        self.write("/etc/ssh/host_key", private_key).chmod(0o600)
        self.host_key = _public_half(private_key)
        if self.is_up:
            self.stop()
            self.start()

    def path(self, path):
        """Where a file of the host is, seen from the test."""
        return self.root / path.lstrip("/")

    def write(self, path, text):
        self.path(path).parent.mkdir(parents=True, exist_ok=True)
        self.path(path).write_text(text)
        return self.path(path)

    def add_command(self, path):
        self.write(path, (FILES / "stand-in.sh").read_text()).chmod(0o755)

    @property
    def is_up(self):
        return self._process is not None

    def start(self):
        namespaces = ["unshare", "--mount", "--uts", "--pid", "--mount-proc", "--kill-child"]
        log = self.root / "sshd.log"
        with log.open("ab") as output:
            boot = ["sh", FILES / "boot.sh", self.root, self.name, require("sshd")]
            self._process = subprocess.Popen([*namespaces, *boot], stdout=output, stderr=output)
        while not self._listens():
            assert self._process.poll() is None, log.read_text()
            time.sleep(0.01)

    def stop(self):
        """Cut the power: every connection breaks."""
        process, self._process = self._process, None
        if process:
            process.kill()
            process.wait()
            while self._listens():
                time.sleep(0.01)

    def _listens(self):
        with suppress(OSError), socket.create_connection((self.address, self.port), timeout=5):
            return True
        return False


class Hosts(list):
    rke2: FakeRke2

    @contextmanager
    def serving_api(self, host, api):
        """While RKE2 runs on the host, its address leads to the API server at `api`, on that one's port."""
        services = self.rke2.services

        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                with suppress(OSError), socket.create_connection(api) as upstream:
                    other_end = {self.request: upstream, upstream: self.request}
                    while host in services:
                        for end in select.select(list(other_end), [], [], 0.2)[0]:
                            if not (data := end.recv(1 << 16)):
                                return
                            other_end[end].sendall(data)

        with _serving(socketserver.ThreadingTCPServer((host.address, api[1]), Handler)):
            yield


@contextmanager
def hosts(count, *, port=None, kubeconfig=None):
    """`count` hosts named host-1 and so on, all on `port` (a free one if left out).

    `kubeconfig` (such as `KubeApiServer.kubeconfig`) is what servers write to rke2.yaml: its CA, credentials and port
    reach the cluster's output.
    """
    _require_namespaces()
    network = f"127.{random.SystemRandom().randint(1, 254)}.{random.SystemRandom().randint(1, 254)}"
    addresses = [f"{network}.{number}" for number in range(1, count + 1)]
    if port is None:
        with socket.create_server((addresses[0], 0)) as probe:
            port = probe.getsockname()[1]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hosts-")))
        machines = Hosts(
            Host(folder / str(number), f"host-{number}", address, port, addresses)
            for number, address in enumerate(addresses, 1)
        )
        machines.rke2 = FakeRke2(machines, kubeconfig)
        for host in machines:
            stack.enter_context(_playing(machines.rke2, host))
            stack.callback(host.stop)
            host.start()
        yield machines


@contextmanager
def _playing(rke2, host):
    """Answers the host's stand-in commands."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            argv = self.rfile.read(int(self.headers["Content-Length"])).decode().split("\0")[:-1]
            answer = rke2.play(host, argv).encode()
            with suppress(BrokenPipeError):  # The test may have stopped the host.
                self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + answer)

    with _serving(socketserver.ThreadingUnixStreamServer(str(host.path("/run/stand-in")), Handler)):
        yield


@contextmanager
def _serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def _require_namespaces():
    trial = ["unshare", "--mount", "--net", "--pid", "--fork", "true"]
    if not (shutil.which("unshare") and subprocess.run(trial, capture_output=True).returncode == 0):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Test hosts need root on Linux.")
