"""The stack state machine and its traps."""

import pytest

from rancher_sim.web import Json
from tests.sim.cattle.wire import WEB, Wire, refusal


@pytest.fixture
def web(env: Wire) -> Json:
    answers = {"TAG": "1", "OLD": "kept"}
    return env.create("stacks", name="web", dockerCompose=WEB, environment=answers, externalId="v1", startOnCreate=True)


def image_of(env: Wire, stack: Json) -> str:
    return str(env.items(stack["links"]["services"])[0]["launchConfig"]["imageUuid"])


def test_an_environment_key_gets_a_user_stack_without_an_error(env: Wire) -> None:
    with_key = env.using(env.sim.cattle.api_key(env.environment_id))

    assert env.get("schemas/stack")["resourceFields"]["system"]["create"] is True
    assert with_key.get("schemas/stack")["resourceFields"]["system"]["create"] is False
    assert with_key.install_nfs()["system"] is False


def test_an_unscoped_key_cannot_create_a_stack(api: Wire) -> None:
    assert api.send("POST", "stacks", {"name": "web"}).status_code == 405


def test_external_id_is_only_a_label(env: Wire) -> None:
    stack = env.create("stacks", name="nfs", externalId="catalog://library:infra*nfs:5", startOnCreate=True)

    assert (stack["state"], stack["system"], stack["serviceIds"]) == ("active", False, None)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a_b", "InvalidCharacters"),
        ("-a", "InvalidCharacters"),
        ("", "MinLengthExceeded"),
        ("a" * 64, "MaxLengthExceeded"),
        (None, "NotNullable"),
        ("IPsec", "NotUnique"),
    ],
)
def test_bad_names(env: Wire, name: str | None, code: str) -> None:
    error = env.send("POST", "stacks", {"name": name}).json()

    assert (error["status"], error["code"], error["fieldName"], error["message"]) == (422, code, "name", None)


def test_templates_are_rendered_with_answers_and_defaults_that_are_not_stored(env: Wire) -> None:
    stack = env.create("stacks", name="docs", **env.catalog_stack("community:wiki:0", {"SEARCH": "true", "THEME": ""}))
    wiki, search = env.items(stack["links"]["services"])

    assert stack["environment"] == {"SEARCH": "true", "THEME": ""}
    assert wiki["launchConfig"]["environment"] == {"TITLE": "Wiki", "ADMIN_PASSWORD": "", "THEME": "", "SITE": "docs"}
    assert search["name"] == "search"


def test_services_stay_inactive_until_they_are_started(env: Wire) -> None:
    stack = env.create("stacks", name="web", dockerCompose=WEB)
    assert (stack["state"], stack["healthState"]) == ("active", "unhealthy")

    env.act(stack, "activateservices")
    assert env.settled(stack)["healthState"] == "healthy"


@pytest.mark.parametrize(
    "text",
    ["web: [", "web: {}", "{{ if .Values.A }}", "{{ nosuch }}", "- web", "web: {image: a, lb_config: {certs: 3}}"],
)
def test_bad_compose_text_ends_in_error_which_can_only_be_removed(env: Wire, text: str) -> None:
    stack = env.create("stacks", name="web", dockerCompose=text)

    assert (stack["state"], stack["transitioning"]) == ("error", "error")
    assert stack["transitioningMessage"]
    assert refusal(env.act(stack, "upgrade", dockerCompose=WEB)) == (422, "ActionNotAvailable")
    env.delete(stack)
    assert env.settled(stack)["state"] == "removed"


def test_only_the_next_create_fails(env: Wire) -> None:
    env.sim.cattle.fail_next_create("no room")
    first, second = (env.create("stacks", name=name, dockerCompose=WEB) for name in ("first", "second"))

    assert (first["transitioningMessage"], second["state"]) == ("no room", "active")


def test_put_ignores_files_and_answers(env: Wire, web: Json) -> None:
    changed = env.put(web, dockerCompose="", environment={"TAG": "2"}, description="new").json()

    assert (changed["dockerCompose"], changed["environment"]["TAG"], changed["description"]) == (WEB, "1", "new")


def test_an_upgrade_merges_answers_keeps_stale_text_and_stops_at_upgraded(env: Wire, web: Json) -> None:
    started = env.act(web, "upgrade", dockerCompose=WEB.replace("nginx", "caddy"), environment={"TAG": 2})
    assert (started.status_code, started.json()["state"]) == (202, "upgrading")

    web = env.settled(web)
    assert (web["state"], web["externalId"], web["previousExternalId"]) == ("upgraded", "", "v1")
    assert (web["environment"], web["dockerCompose"]) == ({"TAG": "2", "OLD": "kept"}, WEB)
    assert image_of(env, web) == "docker:caddy:2"
    assert "caddy:2" in env.act(web, "exportconfig").json()["dockerComposeConfig"]
    assert refusal(env.act(web, "upgrade")) == (422, "ActionNotAvailable")

    env.act(web, "finishupgrade")
    web = env.settled(web)
    assert (web["state"], web["previousExternalId"], web["previousEnvironment"]) == ("active", None, None)


def test_rollback_restores_the_label_the_answers_and_the_services(env: Wire, web: Json) -> None:
    env.act(web, "upgrade", dockerCompose=WEB, environment={"TAG": "2"}, externalId="v2")
    env.settle()
    env.act(web, "rollback")

    web = env.settled(web)
    assert (web["state"], web["externalId"], web["environment"]["TAG"]) == ("active", "v1", "1")
    assert (image_of(env, web), env.container_states(web)) == ("docker:nginx:1", ["running"])


def test_a_failed_upgrade_hangs_until_it_is_cancelled_and_rolled_back(env: Wire, web: Json) -> None:
    env.sim.cattle.hang_next_upgrade("no such image")
    env.act(web, "upgrade", dockerCompose=WEB, environment={"TAG": "2"}, externalId="v2")
    hung = env.settled(web)
    assert (hung["state"], hung["transitioning"], hung["transitioningMessage"]) == ("upgrading", "yes", "no such image")

    env.act(web, "cancelupgrade")
    assert env.settled(web)["state"] == "canceled-upgrade"
    env.act(web, "rollback")
    assert env.settled(web)["state"] == "rolling-back"

    (service,) = env.items(f"stacks/{web['id']}/services")
    env.act(service, "rollback")
    assert env.settled(web) == web


def test_crashing_containers_show_in_the_health_of_plain_services_only(env: Wire, web: Json) -> None:
    nfs = env.install_nfs()
    for name in ("web", "nfs"):
        env.sim.cattle.crash_containers(name)

    assert env.container_states(web) == env.container_states(nfs) == ["stopped"]
    assert (env.reread(web)["healthState"], env.reread(nfs)["healthState"]) == ("unhealthy", "healthy")
    env.sim.cattle.heal_containers("nfs")
    assert env.container_states(nfs) == ["running"]


def test_without_hosts_a_global_stack_turns_active_and_a_scaled_one_waits(env: Wire) -> None:
    env.sim.cattle.no_hosts()
    nfs = env.install_nfs()
    web = env.create("stacks", name="web", dockerCompose=WEB, startOnCreate=True)
    assert (nfs["state"], web["state"], env.container_states(nfs)) == ("active", "activating", [])

    env.sim.cattle.add_host(env.environment_id)
    assert (env.settled(web)["state"], env.container_states(nfs)) == ("active", ["running"])
