"""Securing the server, the admin's key, and signing in."""

import httpx
import pytest

from rancher_components import cattle
from rancher_providers.cattle.admin import AdminKey, CattleAdminSetup
from rancher_sim import Simulator
from rancher_sim.clock import Timing
from rancher_sim.web import Response
from tests.support.direct import Direct, ProviderError


def set_up(sim, **args):
    return Direct().create(
        CattleAdminSetup, "admin", **{"url": sim.url, "username": "admin", "password": "wanted one", **args}
    )


def make_key(sim, password="wanted one", **args):
    return Direct().create(AdminKey, "admin", url=sim.url, username="admin", password=password, **args)


def signs_in(sim, password):
    return httpx.post(f"{sim.url}/v2-beta/token", json={"code": f"admin:{password}"}).status_code == 201


def test_it_secures_first_and_then_waits_for_every_stage():
    with Simulator(generation=1, timing=Timing(startup=100)) as sim:
        sim.clock.advance(25)
        for stage, skip in (("the catalog|catalog service", 30), ("environment templates", 25), ("executor", 25)):
            with pytest.raises(ProviderError, match=stage):
                set_up(sim, timeout=1)
            assert sim.cattle.security_history == ["open", "closed"]
            sim.clock.advance(skip)

        assert set_up(sim).refresh().plan() == "same"


def test_a_server_closed_at_the_last_moment_is_not_reopened(sim):
    sim.faults.before(lambda _: sim.cattle.set_admin_password("theirs"), method="POST", path="localauth")
    with pytest.raises(ProviderError, match="set `initial_password`"):
        set_up(sim)

    assert sim.cattle.security_history == ["open", "closed"] and signs_in(sim, "theirs")


def test_it_does_not_close_the_server_on_a_login_that_fails(sim):
    refusal = Response.json({"type": "error", "status": 401, "code": "Unauthorized"}, 401)
    sim.faults.respond(refusal, method="POST", path="/token$", times=None)
    with pytest.raises(ProviderError, match="refused the password"):
        set_up(sim)

    assert sim.cattle.security_history == ["open"]


def test_it_waits_for_rancher_to_reload_its_settings_before_signing_in(sim):
    stale = {
        "GET": Response.json({"data": [{"security": False, "authProvider": "none"}]}),
        "POST": Response.json({"type": "error", "status": 500, "code": "NoAuthProvider"}, 500),
    }

    def lag(_):
        sim.faults.inject(lambda request, proceed: stale[request.method], path="/token$", times=2)

    sim.faults.after(lag, method="POST", path="localauth")
    set_up(sim)
    assert sim.cattle.security_history == ["open", "closed"] and signs_in(sim, "wanted one")


def test_a_password_changed_in_the_ui_has_a_way_back(sim):
    admin = set_up(sim)
    sim.cattle.set_admin_password("from the UI")
    with pytest.raises(ProviderError, match="set `initial_password`"):
        admin.refresh().update()

    admin.update(initial_password="from the UI")
    assert signs_in(sim, "wanted one") and not signs_in(sim, "from the UI")


def test_a_server_that_was_opened_again_is_closed_again(sim):
    admin = set_up(sim)
    sim.cattle.set_admin_password("forgotten")
    config = {"username": "admin", "password": "forgotten", "enabled": False}
    httpx.post(f"{sim.url}/v2-beta/localauthconfigs", json=config, auth=tuple(sim.admin_token().split(":")))

    admin.refresh().update()
    assert sim.cattle.security_history == ["open", "closed", "open", "closed"] and signs_in(sim, "wanted one")


def test_another_auth_provider_is_left_alone(sim):
    sim.faults.respond(Response.json({"data": [{"security": True, "authProvider": "githubconfig"}]}), path="/token$")
    with pytest.raises(ProviderError, match=r"through githubconfig; use `cattle\.Provider`"):
        set_up(sim)
    assert not any(each.is_write for each in sim.requests)


def test_an_address_that_agents_already_use_is_kept_unless_told(site, warned):
    site.admin.put("/v2-beta/settings/api.host", {"value": "rancher.example.test:8080"})
    admin = set_up(site.sim)
    assert "Left `api.host` at http://rancher.example.test:8080" in warned[0]

    admin.update(server_url="https://new.example.test")
    assert site.steer.setting("api.host") == "https://new.example.test"


def test_the_key_is_removed_with_those_of_killed_runs(sim):
    set_up(sim)
    make_key(sim)  # Never saved.
    key = make_key(sim)
    secret = key["secret_key"]
    assert key.refresh()["secret_key"] == secret

    key.delete()
    sim.clock.advance(5)
    assert sim.cattle.rows("apiKey") == []


def test_the_key_of_a_killed_rotation_that_was_reverted_goes_with_the_one_in_use(sim):
    set_up(sim)
    key = make_key(sim)
    make_key(sim, rotation="reverted")  # Never saved.
    secret = key["secret_key"]
    assert (key.refresh().update().refresh().plan(), key["secret_key"]) == ("same", secret)

    key.delete()
    sim.clock.advance(5)
    assert sim.cattle.rows("apiKey") == []


def test_a_replaced_key_spares_its_successor_even_after_a_refresh(sim):
    set_up(sim)
    old, new = make_key(sim), make_key(sim, rotation="next")
    assert new.refresh().plan() == "same"
    old.refresh().delete()

    assert new.refresh().plan() == "same"


def test_an_outage_does_not_pass_for_a_revoked_key(sim):
    set_up(sim)
    key = make_key(sim, timeout=2)
    sim.faults.bad_gateway(times=None)
    with pytest.raises(ProviderError, match=r"502.*pulumi state delete"):
        key.delete()


def test_a_key_that_outlived_its_password_is_deactivated_and_goes_with_its_successor(sim):
    admin, old = set_up(sim), make_key(sim)
    admin.update(password="second one")
    new = make_key(sim, "second one")
    old.delete()
    sim.clock.advance(5)
    assert [key["state"] for key in sim.cattle.rows("apiKey")] == ["inactive", "active"]

    new.delete()
    sim.clock.advance(5)
    assert sim.cattle.rows("apiKey") == []


@pytest.mark.parametrize("lose", [lambda sim: sim.cattle.revoke_keys(), lambda sim: sim.reinstall()])
def test_a_lost_key_is_noticed_even_on_an_open_server(sim, lose):
    set_up(sim)
    key = make_key(sim)
    lose(sim)
    sim.admin_token()  # Has the same id after a reinstall.

    assert key.refresh() is None


def test_no_login_is_left_open(sim):
    logins = []

    def note(request, proceed):
        logins.append(request.headers.get("authorization", ""))
        return proceed()

    sim.faults.inject(note, times=None)
    set_up(sim)
    make_key(sim)
    sim.faults.clear()

    bearers = {each for each in logins if each.startswith("Bearer")}
    assert [httpx.get(f"{sim.url}/v2-beta", headers={"Authorization": each}).status_code for each in bearers] == [
        401
    ] * 2


@pytest.mark.parametrize(
    ("credentials", "message"),
    [({}, "has access control on"), ({"token": "DEAD:key"}, "wrong, expired or revoked")],
)
def test_a_closed_server_says_what_it_needs(sim, credentials, message):
    sim.cattle.set_admin_password("theirs")
    with pytest.raises(ProviderError, match=message):
        Direct("cattle", url=sim.url, **credentials).create(cattle.Environment, "prod")


def test_a_password_is_no_use_on_a_server_without_logins(sim):
    with pytest.raises(ProviderError, match="has no logins yet"):
        Direct("cattle", url=sim.url, username="admin", password="any").create(cattle.Environment, "prod")


def test_rancher_2_gets_a_message_naming_the_right_class(rancher_sim):
    rancher_sim.finish_startup()
    with pytest.raises(ProviderError, match=r"is Rancher 2; use `rancher_components\.Bootstrap`"):
        set_up(rancher_sim, ca_certs=rancher_sim.ca_certs, timeout=5)
    with pytest.raises(ProviderError, match=r"give it a `rancher_components\.cattle\.Provider`"):
        Direct.on(rancher_sim).create(cattle.Environment, "prod")
