"""Proxies and private CAs, for a provider and for the generator."""

import os
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme

import rancher_components as rancher
from rancher_components.adopt import cli
from rancher_providers.client import transport
from rancher_providers.errors import InputError, Unavailable
from rancher_providers.lifecycle.waiting import Waiter
from rancher_sim import Simulator, Timing
from tests.network.proxies import LOOPBACK, Proxy
from tests.support.direct import Direct, ProviderError

RANGES = "localhost, .corp.example.test,10.0.0.0/8,::1,[::1]:443,fd00::/8,fe80::1%eth0"


@pytest.fixture(autouse=True)
def no_ambient_settings(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or name.startswith("RANCHER_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def sim():
    with Simulator(timing=Timing.instant()) as simulator:
        yield simulator


@pytest.fixture
def closed_port():
    with socket.socket() as never_listens:
        never_listens.bind((LOOPBACK, 0))
        yield never_listens.getsockname()[1]


def make_project(sim, **settings):
    return Direct.on(sim, **settings).create(rancher.Project, "web", cluster_id="local", timeout=5)


def status(url, ca_certs=""):
    return transport.Client(url, ca_certs, False).send("GET", "/ping", Waiter(5)).status_code


@pytest.mark.parametrize(
    ("variable", "scheme"), [("HTTPS_PROXY", "http"), ("ALL_PROXY", "socks5"), ("all_proxy", "socks5h")]
)
@pytest.mark.parametrize(("exempt", "is_used"), [(RANGES, True), (f"{RANGES},127.0.0.0/8", False), ("*", False)])
def test_the_proxy_is_used_unless_rancher_is_exempt(sim, monkeypatch, variable, scheme, exempt, is_used):
    with Proxy(scheme, "me:p@ss/word") as proxy:
        monkeypatch.setenv(variable, f"{scheme}://me:p%40ss%2Fword@{proxy.address}")
        monkeypatch.setenv("NO_PROXY", exempt)
        assert make_project(sim).id.startswith("local:p-")
    assert set(proxy.targets) == ({LOOPBACK} if is_used else set())


def test_socks5h_leaves_the_name_to_the_proxy_and_still_verifies_rancher(sim, monkeypatch):
    url = sim.url.replace(LOOPBACK, "localhost")
    with Proxy("socks5h") as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5h://{proxy.address}")
        assert status(url, sim.ca_certs) == 200
        with pytest.raises(InputError, match="is not trusted"):
            status(url)
    assert proxy.targets == ["localhost"] * 2


def test_rancher_1_6_is_reached_through_socks_without_tls(cattle_sim, monkeypatch):
    cattle_sim.finish_startup()
    with Proxy("socks5") as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.address}")
        assert status(cattle_sim.url) == 200
    assert proxy.targets == [LOOPBACK]


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_login_that_the_proxy_refuses_is_tried_once(sim, monkeypatch, scheme):
    with Proxy(scheme, "me:right") as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"{scheme}://me:hunter2@{proxy.address}")
        with pytest.raises(ProviderError, match=f"The proxy {proxy.address} refused") as raised:
            make_project(sim)
    assert proxy.attempts == 1
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("start", ["http://me:hunter2@", "http://me:hunter2[x@", "socks5://me:hunter2@", ""])
def test_a_proxy_that_is_down_is_named_without_its_login(sim, monkeypatch, closed_port, start):
    monkeypatch.setenv("HTTPS_PROXY", f"{start}{LOOPBACK}:{closed_port}")
    with pytest.raises(Unavailable, match=rf"through the proxy {LOOPBACK}:{closed_port} \(.*refused") as raised:
        status(sim.url, sim.ca_certs)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "start",
    [
        "socks://me:hunter2",
        "ftp://me:hunter2",
        "me:hunter2",
        "http://me:hunter2#x",
        "http://me:hunter2/x",
        "http://localhost:1/hunter2",
        "socks5://me:hunter2?x",
        "http://me:hunter2€",
    ],
)
def test_an_unusable_proxy_address_is_refused_and_not_quoted(sim, monkeypatch, closed_port, start):
    monkeypatch.setenv("ALL_PROXY", f"{start}@{LOOPBACK}:{closed_port}")
    monkeypatch.setenv("RANCHER_COMPONENTS_DEBUG", "1")
    with pytest.raises(ProviderError, match="ALL_PROXY is not usable") as raised:
        make_project(sim)
    assert "hunter2" not in str(raised.value)
    monkeypatch.setenv("NO_PROXY", LOOPBACK)
    assert status(sim.url, sim.ca_certs) == 200


def test_the_generator_goes_through_the_proxy(sim, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("RANCHER_CA_CERTS", sim.ca_certs)
    arguments = ["--url", sim.url, "--token", sim.admin_token(), "--dir", str(tmp_path)]
    with Proxy("socks5h", "me:right") as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5h://me:hunter2@{proxy.address}")
        assert cli.main(arguments) == 1
        said = capsys.readouterr().err
        assert f"The proxy {proxy.address} refused" in said and "hunter2" not in said and "--ca-file" not in said
        monkeypatch.setenv("ALL_PROXY", f"socks5h://me:right@{proxy.address}")
        assert cli.main(arguments) == 0
    assert set(proxy.targets) == {LOOPBACK}


class TestPrivateCa:
    root = trustme.CA()
    issuer, sibling = root.create_child_ca(), root.create_child_ca()

    @pytest.fixture
    def url(self):
        """A server that answers everything with 501, and whose certificate comes from an intermediate CA."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.issuer.issue_cert(LOOPBACK).configure_cert(context)
        with HTTPServer((LOOPBACK, 0), BaseHTTPRequestHandler) as server:
            server.socket = context.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            yield f"https://{LOOPBACK}:{server.server_port}"
            server.shutdown()

    @pytest.mark.parametrize("trusted", [root, issuer], ids=["root", "intermediate"])
    def test_any_ca_in_the_chain_is_enough(self, url, trusted):
        assert status(url, trusted.cert_pem.bytes().decode()) == 501

    def test_so_is_an_intermediate_among_the_systems_cas(self, url, monkeypatch):
        monkeypatch.setattr(transport, "_trusting", transport._trusting.__wrapped__)
        with self.issuer.cert_pem.tempfile() as file:
            monkeypatch.setenv("SSL_CERT_FILE", file)
            assert status(url) == 501

    def test_another_intermediate_of_the_same_root_is_not(self, url):
        with pytest.raises(InputError, match="is not trusted"):
            status(url, self.sibling.cert_pem.bytes().decode())

    def test_the_name_is_still_checked(self, url):
        with pytest.raises(InputError, match="mismatch"):
            status(url.replace(LOOPBACK, "localhost"), self.issuer.cert_pem.bytes().decode())
