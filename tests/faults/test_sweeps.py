"""A fault at every request, in turn. Each run must succeed and leave the server as a run without faults does."""

import contextlib
import itertools
from functools import partial

import pytest

import rancher_components as rancher
from rancher_components import cattle
from rancher_providers.lifecycle import waiting
from rancher_sim import Simulator, Timing
from tests.contract.given import Given
from tests.contract.row import all_rows
from tests.faults import programs
from tests.faults.engine import Engine
from tests.faults.steering import FAULTS, census, difference
from tests.support.admin import Admin
from tests.support.direct import ProviderError


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(waiting, "SHORTEST_PAUSE", 0.001)


def simulator(generation):
    return Simulator(generation, timing=Timing.instant(), plain_http=True, initial_password=programs.FIRST_PASSWORD)


def main_phases(sim, engine=None):
    engine, program = engine or Engine(), partial(programs.BY_GENERATION[sim.generation], sim.url, None)
    return {
        "up": lambda: engine.up(partial(program, edited=False)),
        "update": lambda: engine.up(partial(program, edited=True)),
        "destroy": engine.destroy,
    }


def struck(sim, phases, strike=None, number=0):
    """Run the phases with a fault at request `number` of each. Gives each phase's census, and the faults that hit."""
    counts, hits = {}, 0
    for name, run in phases.items():
        sim.requests.clear()
        fault = strike(sim, number=number) if strike else None
        try:
            run()
        except ProviderError as error:
            pytest.fail(f"{name}, struck at {sim.requests[number - 1 : number]}: {error}", pytrace=False)
        sim.faults.clear()
        counts[name], hits = census(sim), hits + bool(fault and fault.hits)
    return counts, hits


def sweep(attempt, expected):
    for number in itertools.count(1):
        counts, hits = attempt(number)
        assert counts == expected, f"struck at request {number}\n{difference(expected, counts)}"
        if not hits:
            break
    assert number > 2


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("generation", [2, 1])
def test_the_main_programs(generation, fault):
    def attempt(number, strike=FAULTS[fault]):
        with simulator(generation) as sim:
            return struck(sim, main_phases(sim), strike, number)

    sweep(attempt, expected=attempt(0, None)[0])


@contextlib.contextmanager
def site_of(row):
    """A simulator, and a program that declares the row with an edit; with None, only what the row builds on."""
    with simulator(1 if row.family == "cattle" else 2) as sim:
        access_key, _, secret_key = sim.admin_token().partition(":")
        if sim.generation == 2:
            Admin.of(sim).put("/v3/settings/server-url", {"value": sim.url})

        def program(edit):
            module = rancher if sim.generation == 2 else cattle
            given = Given(module.Provider("faults", url=sim.url, access_key=access_key, secret_key=secret_key), False)
            args = row.args(given)
            if edit is not None:
                row.resource(row.name, **{"timeout": 30} | args | edit, opts=given.opts)

        yield sim, program


def can_be_called_off(row):
    """Nothing undoes a sticky argument or a trigger. App's row counts revisions, so App has tests of its own."""
    fields = [row.resource.arguments[name] for name in row.edit or ()]
    return fields and row.resource is not rancher.App and not any(field.sticky or field.fires for field in fields)


@pytest.mark.parametrize("row", [*filter(can_be_called_off, all_rows())], ids=lambda row: row.name)
@pytest.mark.parametrize("is_edited", [False, True], ids=["edit lost", "undo lost"])
def test_an_update_that_was_never_recorded_and_then_called_off(row, is_edited):
    declared, lost = (row.edit, {}) if is_edited else ({}, row.edit)
    with site_of(row) as (sim, program):
        engine = Engine()
        engine.up(partial(program, declared))
        engine.up_unrecorded(partial(program, lost))
        path = row.url(engine.outputs(row.resource, row.name))
        assert bool(row.edited(Admin.of(sim).get(path))) != is_edited

        engine.refresh()
        engine.up(partial(program, declared))
        assert bool(row.edited(Admin.of(sim).get(path))) == is_edited

        engine.refresh()
        sim.requests.clear()
        engine.up(partial(program, declared))
        assert sim.requests == []


@pytest.mark.parametrize("row", all_rows(), ids=lambda row: row.name)
def test_every_kind(row):
    with site_of(row) as (sim, program):
        engine = Engine()
        edits = {"create": {}, "update": row.edit or {}, "delete": None}
        phases = {name: partial(engine.up, partial(program, edit)) for name, edit in edits.items()}
        phases["delete"]()  # Makes only what the row builds on.
        struck(sim, phases)  # A first life may leave things that later ones reuse.
        expected, _ = struck(sim, phases)
        for strike in FAULTS.values():
            sweep(partial(struck, sim, phases, strike), expected)


@pytest.mark.parametrize("phase", ["up", "update", "destroy"])
@pytest.mark.parametrize("generation", [2, 1])
def test_a_kill_after_each_write(generation, phase):
    """The write is applied; then the process hears nothing, sends nothing and saves nothing."""

    def attempt(number):
        writes, engine = itertools.count(1), Engine()
        engine.is_killed, cancelled = True, engine.console.cancelled

        def kill(request, proceed):
            if cancelled.is_set():
                return None
            response = proceed()
            if request.method != "GET" and next(writes) == number:
                cancelled.set()
                return None
            return response

        with simulator(generation) as sim:
            counts, killed = {}, False
            for name, run in main_phases(sim, engine).items():
                if name == phase:
                    sim.faults.inject(kill, times=None)
                    try:
                        run()
                    except ProviderError:
                        assert cancelled.is_set()
                    killed = cancelled.is_set()
                    cancelled.clear()
                    sim.faults.clear()
                run()
                counts[name] = census(sim)
            return counts, killed

    expected, _ = attempt(0)
    for number in itertools.count(1):
        counts, killed = attempt(number)
        for counted in (counts, expected):
            for name in ("up", "update"):
                # A killed run's token cannot be told from the one in use until its successor is deleted.
                del counted[name]["tokens.management.cattle.io"], counted[name]["apiKey"]
        assert counts == expected, f"killed after write {number}\n{difference(expected, counts)}"
        if not killed:
            break
    assert number > 2
