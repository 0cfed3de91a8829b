"""A real Kubernetes API server on loopback. It has no nodes and no controllers, so no pod ever runs."""

import base64
import secrets
import socket
import ssl
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import trustme
import yaml

from tests.support.tools import require

_LOOPBACK = "127.0.0.1"
_START_TIMEOUT = 120


@dataclass(frozen=True)
class KubeApiServer:
    url: str
    ca_certs: str
    token: str = field(repr=False)

    @property
    def kubeconfig(self) -> str:
        ca_data = base64.b64encode(self.ca_certs.encode()).decode()
        return yaml.safe_dump(
            {
                "apiVersion": "v1",
                "kind": "Config",
                "clusters": [{"name": "test", "cluster": {"server": self.url, "certificate-authority-data": ca_data}}],
                "users": [{"name": "admin", "user": {"token": self.token}}],
                "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
                "current-context": "test",
            }
        )

    def client(self) -> httpx.Client:
        """An HTTP client that acts as the cluster's administrator."""
        return httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {self.token}"},
            verify=ssl.create_default_context(cadata=self.ca_certs),
            trust_env=False,
            timeout=30,
        )


@contextmanager
def kube_api_server() -> Iterator[KubeApiServer]:
    """Run etcd and kube-apiserver with empty storage until the block ends."""
    etcd, apiserver = require("etcd"), require("kube-apiserver")
    client_port, peer_port, api_port = _free_ports(3)
    etcd_url, peer_url = f"http://{_LOOPBACK}:{client_port}", f"http://{_LOOPBACK}:{peer_port}"
    ca = trustme.CA()
    server = KubeApiServer(f"https://{_LOOPBACK}:{api_port}", ca.cert_pem.bytes().decode(), secrets.token_hex(16))

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="kube-")))
        certificate = ca.issue_cert(_LOOPBACK)
        certificate.cert_chain_pems[0].write_to_path(folder / "tls.crt")
        certificate.private_key_pem.write_to_path(folder / "tls.key")
        (folder / "tokens.csv").write_text(f"{server.token},admin,admin,system:masters\n")

        etcd_options = {
            "data-dir": folder / "etcd",
            "listen-client-urls": etcd_url,
            "advertise-client-urls": etcd_url,
            "listen-peer-urls": peer_url,
            "initial-advertise-peer-urls": peer_url,
            "initial-cluster": f"default={peer_url}",
        }
        apiserver_options = {
            "etcd-servers": etcd_url,
            "bind-address": _LOOPBACK,
            "secure-port": api_port,
            "advertise-address": _LOOPBACK,
            "endpoint-reconciler-type": "none",  # It refuses to publish a loopback address.
            "tls-cert-file": folder / "tls.crt",
            "tls-private-key-file": folder / "tls.key",
            "token-auth-file": folder / "tokens.csv",
            "authorization-mode": "RBAC",
            "service-account-issuer": server.url,
            "service-account-key-file": folder / "tls.key",
            "service-account-signing-key-file": folder / "tls.key",
            "service-cluster-ip-range": "10.43.0.0/16",
            "disable-admission-plugins": "ServiceAccount",  # No controller makes the default accounts.
            "enable-garbage-collector": "false",  # Else a foreground delete waits for that controller for ever.
        }
        log = folder / "servers.log"
        processes = [
            stack.enter_context(_running(etcd, etcd_options, log)),
            stack.enter_context(_running(apiserver, apiserver_options, log)),
        ]
        _wait_until_ready(server, processes, log)
        yield server


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server((_LOOPBACK, 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def _running(program: Path, options: dict[str, object], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    command = [str(program), *(f"--{name}={value}" for name, value in options.items())]
    with log.open("ab") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            yield process
        finally:
            process.kill()  # Nothing is worth saving, and a graceful stop waits for open watches.


def _wait_until_ready(server: KubeApiServer, processes: list[subprocess.Popen[bytes]], log: Path) -> None:
    deadline = time.monotonic() + _START_TIMEOUT
    with server.client() as client:
        while time.monotonic() < deadline and all(process.poll() is None for process in processes):
            with suppress(httpx.TransportError):
                if client.get("/readyz").is_success and client.get("/api/v1/namespaces/default").is_success:
                    return
            time.sleep(0.2)
    raise RuntimeError(f"The Kubernetes API server did not start:\n{log.read_text()[-4000:]}")
