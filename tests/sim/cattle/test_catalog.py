"""The catalog service: ids, version ranges and custom catalogs."""

import json

import pytest

from tests.sim.cattle.wire import Wire

TEMPLATES = "/v1-catalog/templates"
CATALOGS = "/v1-catalog/catalogs"
MINE = {"name": "mine", "url": "https://git.example.test/mine.git", "branch": "main", "kind": "native"}


@pytest.mark.parametrize("selector", ["2", "0.2.2"])
def test_a_revision_and_its_version_have_one_id_even_out_of_range(api: Wire, selector: str) -> None:
    version = api.get(f"{TEMPLATES}/library%3Ainfra%2Anfs%3A{selector}?rancherVersion=v1.6.30")

    assert version["id"] == "library:infra*nfs:2"


def test_errors_are_plain_text_with_or_without_json_inside(api: Wire) -> None:
    prefixed = api.send("GET", f"{TEMPLATES}/library:infra*nfs:v0.2.2")
    slashed = api.send("GET", f"{TEMPLATES}/library/nfs")

    assert (prefixed.json()["status"], prefixed.json()["message"]) == ("404", "Version not found")
    assert (slashed.status_code, slashed.text) == (404, "404 page not found\n")


@pytest.mark.parametrize(
    ("server", "versions"),
    [("v1.5.99", ["0.2.2"]), ("v1.6.5", ["0.3.0"]), ("v1.6.6", ["0.4.0"]), ("v1.6.15-rc1", ["0.5.0"])],
)
def test_the_server_version_trims_the_links(api: Wire, server: str, versions: list[str]) -> None:
    assert list(api.get(f"{TEMPLATES}/library:infra*nfs?rancherVersion={server}")["versionLinks"]) == versions


def test_the_default_version_may_be_out_of_range(api: Wire) -> None:
    wiki = api.get(f"{TEMPLATES}/community:wiki?rancherVersion=v1.6.30")

    assert wiki["defaultVersion"] not in wiki["versionLinks"]


def test_upgrade_links_obey_upgrade_from(api: Wire) -> None:
    assert list(api.get(f"{TEMPLATES}/community:wiki:0?rancherVersion=v1.6.30")["upgradeVersionLinks"]) == ["1.1.0"]


def test_an_environments_catalog_needs_a_refresh_and_the_scope(api: Wire, env: Wire) -> None:
    assert env.send("POST", CATALOGS, MINE).status_code == 200
    assert env.items(f"{TEMPLATES}?catalogId=mine") == []

    assert env.send("POST", f"{TEMPLATES}?action=refresh").status_code == 204
    assert env.get(f"{TEMPLATES}/mine:hello:1.1.0")["id"] == "mine:hello:1.1.0"
    assert api.send("GET", f"{TEMPLATES}/mine:hello").status_code == 404


def test_catalog_names_are_unique_and_deleting_is_always_fine(env: Wire) -> None:
    env.send("POST", CATALOGS, MINE)

    assert env.send("POST", CATALOGS, MINE).status_code == 422
    assert env.send("POST", CATALOGS, {**MINE, "name": "library"}).status_code == 422
    assert env.send("PUT", f"{CATALOGS}/mine", {**MINE, "branch": "next"}).json()["branch"] == "next"
    assert [env.send("DELETE", f"{CATALOGS}/{name}").status_code for name in ("mine", "library", "x")] == [204] * 3
    assert [catalog["id"] for catalog in env.items(CATALOGS)] == ["community", "library"]


def test_a_bad_url_shows_only_on_refresh(env: Wire) -> None:
    env.sim.cattle.break_repository(MINE["url"])
    assert env.send("POST", CATALOGS, MINE).status_code == 200

    failed = env.send("POST", f"{TEMPLATES}?action=refresh")
    assert failed.status_code == 500 and "mine" in failed.json()["message"]
    env.sim.cattle.mend_repository(MINE["url"])
    assert env.send("POST", f"{TEMPLATES}?action=refresh").status_code == 204


@pytest.mark.parametrize("value", [json.dumps({"catalogs": {"mine": MINE}}), f"mine={MINE['url']}"])
def test_writing_the_setting_replaces_every_global_catalog(api: Wire, value: str) -> None:
    api.send("PUT", "settings/catalog.url", {"value": value})
    api.settle(1)

    assert {template["catalogId"] for template in api.items(TEMPLATES)} == {"mine"}
