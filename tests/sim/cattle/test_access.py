"""Open and closed servers, keys, logins and settings."""

import re

import httpx
import pytest

from tests.sim.cattle.wire import Wire, refusal

ENFORCE = {"X-Enforce-Authentication": "true"}


def configure(api: Wire, password: str = "first", username: str = "admin", **more: bool) -> httpx.Response:
    return api.send("POST", "localauthconfigs", {"username": username, "password": password, **more})


def log_in(api: Wire, code: str) -> httpx.Response:
    return api.using().send("POST", "token", {"code": code})


@pytest.fixture
def admin(api: Wire) -> Wire:
    return api.using(api.sim.admin_token())


def test_an_open_server_takes_a_wrong_key_as_admin_unless_told_not_to(api: Wire) -> None:
    assert api.using("no:such").send("GET", "projects").headers["X-API-Account-Kind"] == "admin"
    assert refusal(api.using("no:such", ENFORCE).send("GET", "projects")) == (401, "Unauthorized")


def test_a_key_shows_its_secret_once_and_works_only_when_active(api: Wire) -> None:
    key = api.send("POST", "apikeys", {"name": "ci"}).json()
    holder = api.using(f"{key['publicValue']}:{key['secretValue']}", ENFORCE)

    assert re.fullmatch("[0-9A-F]{20}", key["publicValue"]) and len(key["secretValue"]) == 40
    assert holder.send("GET", "projects").status_code == 401
    assert api.settled(key)["secretValue"] is None
    assert holder.send("GET", "projects").status_code == 200


def test_only_an_unscoped_admin_may_choose_a_key(api: Wire, env: Wire) -> None:
    chosen = {"publicValue": "MINE", "secretValue": "chosen"}

    assert env.create("apikeys", **chosen)["publicValue"] != "MINE"
    assert api.create("apikeys", **chosen)["publicValue"] == "MINE"
    assert api.using("MINE:chosen", ENFORCE).send("GET", "projects").status_code == 200
    assert refusal(api.send("POST", "apikeys", chosen)) == (422, "NotUnique")


def test_the_safe_order_closes_the_server_once_and_keeps_earlier_keys(api: Wire, admin: Wire) -> None:
    assert refusal(log_in(api, "admin:first")) == (500, "NoAuthProvider")
    assert configure(api, enabled=False).status_code == 201
    jwt = log_in(api, "admin:first").json()["jwt"]
    assert configure(api, enabled=True).status_code == 201

    assert api.items("token")[0]["security"] is True
    assert api.send("GET", "projects").headers["WWW-Authenticate"].startswith("Basic")
    assert api.send("GET", "/v1-catalog/templates").status_code == 401
    assert admin.items("localauthconfigs")[0]["username"] == ""
    assert api.using(headers={"Authorization": f"Bearer {jwt}"}).send("GET", "projects").status_code == 200
    assert api.sim.cattle.security_history == ["open", "closed"]


def test_leaving_out_enabled_reopens_the_server(admin: Wire) -> None:
    configure(admin, enabled=True)
    configure(admin)

    assert admin.sim.cattle.security_history == ["open", "closed", "open"]


def test_another_password_is_refused_but_still_closes_the_server(api: Wire) -> None:
    configure(api, enabled=False)

    assert refusal(configure(api, "second", enabled=True)) == (401, "IncorrectPassword")
    assert api.sim.cattle.security_history == ["open", "closed"]
    assert log_in(api, "admin:first").status_code == 201


def test_a_new_username_purges_the_earlier_login(admin: Wire) -> None:
    configure(admin, enabled=True)
    configure(admin, username="root", enabled=True)

    assert [log_in(admin, code).status_code for code in ("root:first", "admin:first", "root")] == [201, 401, 403]


def test_a_login_is_no_basic_pair_and_lasts_sixteen_hours(api: Wire) -> None:
    api.sim.cattle.set_admin_password("first")
    session = api.using(headers={"Authorization": f"Bearer {log_in(api, 'admin:first').json()['jwt']}"})

    assert api.using("admin:first").send("GET", "projects").status_code == 401
    api.sim.clock.advance(15 * 3600)
    assert session.send("GET", "projects").status_code == 200
    api.sim.clock.advance(3600)
    assert session.send("GET", "projects").status_code == 401


def test_changesecret_checks_the_old_password_of_all_but_admins(admin: Wire) -> None:
    admin.sim.cattle.set_admin_password("first")
    account = admin.create("accounts", name="ada")
    admin.create("passwords", accountId=account["id"], publicValue="ada", secretValue="old")
    (login,) = admin.items("passwords?publicValue=ada")
    ada = admin.using(admin.sim.cattle.api_key(account["id"]))

    assert refusal(ada.act(login, "changesecret", oldSecret="wrong", newSecret="new")) == (400, "InvalidOldPassword")
    assert refusal(admin.act(login, "changesecret", newSecret="new")) == (422, "MissingRequired")
    assert admin.act(login, "changesecret", oldSecret="wrong", newSecret="new").status_code == 200
    assert [log_in(admin, code).status_code for code in ("ada:old", "ada:new")] == [401, 201]


def test_a_password_set_in_the_ui_leaves_keys_alone_until_they_are_revoked(admin: Wire) -> None:
    admin.sim.cattle.set_admin_password("first")
    admin.sim.cattle.set_admin_password("second")
    assert [log_in(admin, code).status_code for code in ("admin:first", "admin:second")] == [401, 201]
    assert admin.send("GET", "projects").status_code == 200

    admin.sim.cattle.revoke_keys()
    assert admin.send("GET", "projects").status_code == 401


def test_a_setting_is_overridden_and_reset_by_name(api: Wire) -> None:
    stored = api.send("PUT", "settings/upgrade.manager", {"value": "all"}).json()
    assert (stored["type"], stored["activeValue"], stored["inDb"]) == ("activeSetting", "all", True)

    reset = api.delete(stored).json()
    assert (reset["value"], reset["inDb"]) == ("mandatory", False)
    assert api.get("settings/no.such")["value"] is None
    assert len(api.items("settings?name=ui.pl")) > 1


def test_others_read_only_public_settings(api: Wire) -> None:
    user = api.using(api.sim.cattle.api_key(api.sim.cattle.add_user("ada")))
    version = user.send("GET", "settings/rancher.server.version")

    assert version.json()["value"] == version.headers["X-Rancher-Version"] == "v1.6.30"
    assert user.send("GET", "settings/upgrade.manager").status_code == 404
    assert user.send("GET", "externalhandlers").status_code == 404
    assert user.send("PUT", "settings/api.host", {"value": "x"}).status_code == 405
