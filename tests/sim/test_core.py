"""The listener, the clock, faults and the command line."""

import json
import signal
import ssl
import subprocess
import sys
from collections.abc import Iterator

import httpx
import pytest

from rancher_sim import Clock, Simulator, Timing
from tests.sim.rancher2.wire import STEP, STEPPED, Wire

NEW_PROJECT = {"name": "web", "clusterId": "local"}


@pytest.fixture
def admin() -> Iterator[Wire]:
    with Simulator(timing=Timing.instant()) as sim, Wire(sim, sim.admin_token()) as wire:
        yield wire


def web_projects(admin: Wire) -> int:
    return sum(each["spec"]["displayName"] == "web" for each in admin.sim.rancher.objects("projects"))


def test_start_up_comes_in_stages() -> None:
    with Simulator(timing=STEPPED) as sim, Wire(sim) as wire:
        with pytest.raises(httpx.ConnectError):
            wire.send("GET", "/ping")
        sim.clock.advance(0.2 * STEP)
        assert wire.send("GET", "/ping").text == "pong"
        assert wire.log_in("admin", sim.initial_password).status_code == 500
        sim.clock.advance(0.1 * STEP)
        assert wire.log_in("admin", sim.initial_password).status_code == 401
        sim.clock.advance(0.15 * STEP)
        wire.http.headers["Authorization"] = f"Bearer {wire.log_in('admin', sim.initial_password).json()['token']}"
        assert wire.status("GET", "/v3/clusters/local") == 404
        sim.clock.advance(0.15 * STEP)
        assert "failed calling webhook" in wire.send("POST", "/v3/projects", NEW_PROJECT).text
        sim.finish_startup()
        assert wire.status("POST", "/v3/projects", NEW_PROJECT) == 201


def test_chained_transitions_keep_their_pace_when_time_is_skipped() -> None:
    clock, seen = Clock(), list[float]()
    start = clock.now()
    clock.after(100, lambda: clock.after(100, lambda: seen.append(clock.now() - start)))
    clock.advance(150)
    assert seen == []
    clock.advance(1000)
    assert seen == [pytest.approx(200, abs=5)]


def test_the_certificate_is_good_for_localhost_but_only_with_the_ca(admin: Wire) -> None:
    assert admin.send("GET", admin.sim.url.replace("127.0.0.1", "localhost") + "/ping").text == "pong"
    with pytest.raises(httpx.ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
        httpx.get(admin.sim.url + "/ping", verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), trust_env=False)


def test_a_dropped_write_is_not_applied_but_one_whose_reply_is_lost_is(admin: Wire) -> None:
    for fault, expected in ((admin.sim.faults.drop, 0), (admin.sim.faults.lose_reply, 1)):
        fault(method="POST")
        with pytest.raises(httpx.TransportError):
            admin.send("POST", "/v3/projects", NEW_PROJECT)
        assert web_projects(admin) == expected
    assert [each.status for each in admin.sim.requests] == [None, None]


def test_faults_strike_by_number_and_by_path(admin: Wire) -> None:
    admin.sim.faults.bad_gateway(number=2)
    throttle = admin.sim.faults.throttle(7, path="/v3/users", times=None)
    assert [admin.status("GET", "/ping") for _ in range(3)] == [200, 502, 200]
    assert [admin.send("GET", "/v3/users").headers["Retry-After"] for _ in range(2)] == ["7", "7"]
    throttle.cancel()
    assert (admin.status("GET", "/v3/users"), throttle.hits) == (200, 2)


def test_an_echo_quotes_the_body_and_the_credentials(admin: Wire) -> None:
    admin.sim.faults.echo()
    message = admin.send("POST", "/v3/projects", {"name": "marker"}).json()["message"]
    assert "marker" in message
    assert admin.http.headers["Authorization"] in message


def test_hooks_run_on_either_side_of_the_write(admin: Wire) -> None:
    seen = []
    admin.sim.faults.before(lambda request: seen.append(web_projects(admin)))
    admin.sim.faults.after(lambda request: seen.append(web_projects(admin)))
    admin.ok("POST", "/v3/projects", NEW_PROJECT)
    assert seen == [0, 1]


def test_an_outage_refuses_connections_until_it_is_over(admin: Wire) -> None:
    admin.sim.outage(STEP)
    with pytest.raises(httpx.ConnectError):
        admin.send("GET", "/ping")
    admin.sim.clock.advance(STEP)
    assert admin.status("GET", "/v3/") == 200


def test_a_reinstall_forgets_everything_but_its_address(admin: Wire) -> None:
    admin.sim.rancher.set_password("changed-in-the-ui")
    admin.sim.reinstall()
    assert admin.status("GET", "/v3/") == 401
    assert admin.log_in("admin", admin.sim.initial_password).status_code == 201


def test_page_size_and_link_base_are_steerable(admin: Wire) -> None:
    admin.sim.page_size, admin.sim.link_base = 1, "https://elsewhere.test"
    page = admin.get("/v3/projects")
    assert len(page["data"]) == 1
    assert page["pagination"]["next"].startswith("https://elsewhere.test/v3/projects?")


def test_the_command_prints_one_line_and_serves_until_stopped() -> None:
    command = [sys.executable, "-m", "rancher_sim", "--version", "v2.12.3", "--plain-http"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            access = json.loads(process.stdout.readline())
            with httpx.Client(transport=httpx.HTTPTransport(retries=8), trust_env=False) as client:
                assert client.get(access["url"] + "/rancherversion").json()["Version"] == "v2.12.3"
        finally:
            process.send_signal(signal.SIGTERM)
    assert (process.returncode, access["ca_certs"], bool(access["initial_password"])) == (0, None, True)


def test_the_command_refuses_a_version_it_cannot_read() -> None:
    result = subprocess.run([sys.executable, "-m", "rancher_sim", "--version", "two"], capture_output=True, text=True)
    assert result.returncode == 2
    assert "not a Rancher 2 version" in result.stderr
