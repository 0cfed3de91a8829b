"""The four stages of readiness, and what becomes of those who do not wait for them."""

from collections.abc import Iterator

import pytest

from rancher_sim import Simulator, Timing
from tests.sim.cattle.wire import SLOW, WEB, Wire

SYSTEM_STACKS = {
    "network-services": "catalog://library:infra*network-services:29",
    "ipsec": "catalog://library:infra*ipsec:18",
    "scheduler": "catalog://library:infra*scheduler:13",
    "healthcheck": "catalog://library:infra*healthcheck:7",
}


@pytest.fixture
def booting() -> Iterator[Wire]:
    with Simulator(generation=1, timing=SLOW) as sim, Wire.to(sim) as wire:
        sim.clock.advance(0.21 * SLOW.startup)
        yield wire


def test_stages_pass_one_after_another(booting: Wire) -> None:
    def stages() -> tuple[object, ...]:
        catalog = booting.send("GET", "/v1-catalog/templates")
        return (
            booting.send("GET", "/ping").text,
            bool(catalog.json()["data"]) if catalog.is_success else catalog.status_code,
            bool(booting.items("projecttemplates?name=Cattle")),
            bool(booting.items("externalhandlers?name=rancher-compose-executor&state=active")),
        )

    seen = []
    for _ in range(5):
        seen.append(stages())
        booting.sim.clock.advance(0.2 * SLOW.startup)

    assert seen == [
        ("pong", 503, False, False),
        ("pong", False, False, False),
        ("pong", True, False, False),
        ("pong", True, True, False),
        ("pong", True, True, True),
    ]


def test_an_early_environment_never_gets_system_stacks(booting: Wire) -> None:
    project = booting.create("projects", name="early")
    booting.sim.finish_startup()

    assert booting.settled(project)["projectTemplateId"] is None
    assert booting.scoped(project["id"]).items("stacks") == []


def test_an_early_stack_is_active_and_healthy_with_no_services(booting: Wire) -> None:
    env = booting.scoped(booting.sim.cattle.default_environment_id)
    stack = env.create("stacks", name="web", dockerCompose=WEB, startOnCreate=True)
    booting.sim.finish_startup()

    stack = env.settled(stack)
    assert (stack["state"], stack["healthState"], stack["serviceIds"]) == ("active", "healthy", None)


def test_a_timely_environment_gets_four_working_system_stacks(api: Wire) -> None:
    stacks = api.scoped(api.create("projects", name="prod")["id"]).items("stacks")

    assert {stack["name"]: stack["externalId"] for stack in stacks} == SYSTEM_STACKS
    assert {(stack["system"], stack["state"], stack["healthState"]) for stack in stacks} == {
        (True, "active", "healthy")
    }


def test_system_services_wait_for_the_first_host(api: Wire) -> None:
    api.sim.cattle.no_hosts()
    env = api.scoped(api.create("projects", name="prod")["id"])
    assert {service["state"] for service in env.items("services")} == {"inactive"}

    api.sim.cattle.add_host(env.environment_id)
    env.settle()
    assert {service["state"] for service in env.items("services")} == {"active"}


def test_with_instant_timing_everything_is_over_by_the_next_request() -> None:
    with Simulator(generation=1, timing=Timing.instant()) as sim, Wire.to(sim) as api:
        env = api.scoped(api.send("POST", "projects", {"name": "prod"}).json()["id"])

        assert [stack["healthState"] for stack in env.items("stacks")] == ["healthy"] * 4
