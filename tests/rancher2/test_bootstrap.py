"""The resources inside `Bootstrap`."""

import time

import pytest

from rancher_components import Project
from rancher_providers.rancher2.access.admin import AdminSetup, AdminToken
from rancher_providers.rancher2.api import session
from rancher_sim import Simulator, Timing
from rancher_sim.web import Response
from tests.support.direct import Direct, ProviderError

WANTED = "wanted-password"


def server(sim):
    return {"url": sim.url, "ca_certs": sim.ca_certs, "username": "admin", "password": WANTED}


def set_up(sim, **args):
    return Direct().create(AdminSetup, "admin", **server(sim) | {"initial_password": sim.initial_password} | args)


@pytest.mark.parametrize("version", ["v2.8.5", "v2.12.3", "v2.15.0"])
def test_it_waits_out_a_first_boot_and_leaves_no_login(version):
    with Simulator(version=version) as sim:
        set_up(sim)
        assert sim.rancher.password() == WANTED
        assert sim.rancher.get("settings", "server-url")["value"] == sim.url
        assert sim.rancher.tokens() == []


def test_it_works_again_on_a_half_or_fully_bootstrapped_server(sim):
    sim.faults.echo(method="PUT", path="server-url")
    with pytest.raises(ProviderError, match="rejected"):
        set_up(sim)
    assert sim.rancher.password() == WANTED
    set_up(sim)
    assert set_up(sim).refresh().plan() == "same"
    assert sim.rancher.get("settings", "server-url")["value"] == sim.url


def test_a_wrong_password_on_a_used_server_fails_at_once(sim):
    set_up(sim)
    started = time.monotonic()
    with pytest.raises(ProviderError, match="set `initial_password` to the password that signs in now"):
        set_up(sim, password="another-password", initial_password="not-the-password")
    assert time.monotonic() - started < 10


def test_a_wrong_password_at_first_boot_fails_once_start_up_cannot_be_the_cause(sim, monkeypatch):
    monkeypatch.setattr(session, "FIRST_LOGIN_SECONDS", 0.5)
    with pytest.raises(ProviderError, match="refused both `password` and `initial_password`"):
        set_up(sim, initial_password="not-the-password")


def test_a_password_that_rancher_refuses_keeps_the_old_one(sim):
    with pytest.raises(ProviderError, match=r"refused the new `password`.*12"):
        set_up(sim, password="tiny")
    assert sim.rancher.password() == sim.initial_password


def test_an_untrusted_certificate_fails_at_once_and_sends_nothing(sim):
    with pytest.raises(ProviderError, match="pass its CA as `ca_certs`"):
        set_up(sim, ca_certs=None)
    assert sim.requests == []


def test_a_web_site_that_is_not_rancher_is_named_as_the_cause(sim):
    sim.faults.respond(Response.text("<html>Welcome</html>", 200, "text/html"), times=None)
    with pytest.raises(ProviderError, match="check that `url` is Rancher's"):
        set_up(sim)


def test_rancher_1_gets_the_name_of_the_right_class(cattle_sim):
    with pytest.raises(ProviderError, match=r"is Rancher 1\.6; use `cattle\.Bootstrap`"):
        set_up(cattle_sim, initial_password="anything")


def test_another_server_url_is_left_alone_unless_asked(sim, admin, warnings):
    admin.put("/v3/settings/server-url", {"value": "https://public.example.test"})
    setup = set_up(sim)
    assert warnings == ["Left `server-url` at https://public.example.test; pass `server_url=` to change it."]
    assert setup.refresh().plan() == "same"
    setup.update(server_url="https://new.example.test")
    assert sim.rancher.get("settings", "server-url")["value"] == "https://new.example.test"


def test_server_url_does_not_follow_a_tunnel_but_a_given_one_is_mended(sim, admin):
    setup = set_up(sim).update(url=sim.url.replace("127.0.0.1", "localhost"))
    assert sim.rancher.get("settings", "server-url")["value"] == sim.url
    setup.update(server_url="https://public.example.test")
    admin.put("/v3/settings/server-url", {"value": "https://typo.example.test"})
    setup.refresh().update()
    assert sim.rancher.get("settings", "server-url")["value"] == "https://public.example.test"


def test_a_failed_switch_to_the_generated_password_locks_nobody_out(sim):
    setup = set_up(sim, generated_password="generated-password")
    sim.rancher.set_password("generated-password")  # The switch landed, and its run died.
    setup.refresh().update()
    assert sim.rancher.password() == WANTED


def test_destroy_warns_only_when_it_forgets_the_password(sim, warnings):
    set_up(sim, generated_password="not-in-force").delete()
    assert warnings == []
    set_up(sim, generated_password=WANTED).delete()
    assert "stays in force but leaves the state" in warnings[0]


def test_another_server_at_the_address_is_pointed_out(sim, warnings):
    setup = set_up(sim)
    sim.reinstall()
    setup.update(password="another-password")
    assert "pulumi up --refresh" in warnings[0]


def test_the_token_is_renewed_before_it_lapses():
    with Simulator(timing=Timing.instant(), initial_password=WANTED) as sim:
        token = Direct().create(AdminToken, "admin", **server(sim), ttl=6)
        assert token.plan() == token.plan(password="any-other-password") == "same"
        time.sleep(4)
        assert token.plan() == "replace"
        assert token["renew_at"] < token["expires_at"]


def test_a_killed_runs_token_goes_with_its_successor():
    with Simulator(timing=Timing.instant(), initial_password=WANTED) as sim:
        Direct().create(AdminToken, "admin", **server(sim))  # Never reaches the state.
        other = Direct(stack="other").create(AdminToken, "admin", **server(sim))
        Direct().create(AdminToken, "admin", **server(sim)).delete()
        assert [token["metadata"]["name"] for token in sim.rancher.tokens()] == [other.id]


def test_a_refresh_finds_the_token_of_a_rotation_that_was_killed_and_then_called_off():
    with Simulator(timing=Timing.instant(), initial_password=WANTED) as sim:
        token = Direct().create(AdminToken, "admin", **server(sim))
        assert token.refresh().plan() == "same"
        Direct().create(AdminToken, "admin", **server(sim), rotation="2")  # Never reaches the state.
        assert token.refresh().update().refresh().plan() == "same"
        assert len(sim.rancher.tokens()) == 1
        token.delete()
        assert sim.rancher.tokens() == []


def test_the_provider_waits_for_a_reinstalled_server_to_make_its_admin(sim):
    login = {"username": "admin", "password": WANTED, "initial_password": sim.initial_password}
    project = Direct.on(sim, **login).create(Project, "web", cluster_id="local")
    sim.reinstall()
    refusal = {"type": "error", "status": 401, "code": "Unauthorized", "message": "authentication failed"}
    sim.faults.respond(Response.json(refusal, 401), method="POST", path="login", times=4)
    assert project.refresh() is None
