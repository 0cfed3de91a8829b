"""Seeded sequences of edits, outside changes, refreshes, renames, failures and destroys, over the contract rows."""

import pytest
from hypothesis import Phase, given, settings

from rancher_providers.lifecycle import adoption, edits, waiting
from rancher_providers.lifecycle.operation import Operation
from rancher_providers.rancher2.api.kube import KubeKind
from rancher_sim import Simulator, Timing
from tests.contract.row import all_rows
from tests.faults.model import STEPS, Model
from tests.support.admin import Admin

ROWS = {row.name: row for row in all_rows()}


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(waiting, "SHORTEST_PAUSE", 0.002)


def explore(row):
    strikes = []

    @settings(max_examples=30, phases=[Phase.generate], report_multiple_bugs=False)
    @given(STEPS)
    def run(steps):
        with Simulator(1 if row.family == "cattle" else 2, timing=Timing.instant(), plain_http=True) as sim:
            if sim.generation == 2:
                Admin.of(sim).put("/v3/settings/server-url", {"value": sim.url})
            model = Model(sim, row)
            for name, *arguments in steps:
                getattr(model, name)(*arguments)
            strikes.append(model.strikes)

    run()
    assert any(strikes) or not row.edit, "no write was ever made to fail"


@pytest.mark.parametrize("name", ROWS)
def test_nothing_happens_that_the_preview_did_not_show(name):
    explore(ROWS[name])


def write_all_that_is_declared(monkeypatch):
    edit_for = edits.edit_for
    monkeypatch.setattr(
        edits, "edit_for", lambda kind, live, *_, **__: edit_for(kind, live, adoption.as_if_stored(kind, live))
    )


def update_by_making_anew(monkeypatch):
    monkeypatch.setattr(KubeKind, "update", lambda kind, live, edit: kind.delete(live) or kind.create())


def take_every_mark_for_ours(monkeypatch):
    monkeypatch.setattr(Operation, "recognises", lambda op, mark: mark is not None)


@pytest.mark.parametrize(
    ("sabotage", "complaint"),
    [
        (write_all_that_is_declared, "wrote "),
        (update_by_making_anew, "which the preview did not list"),
        (take_every_mark_for_ours, "touched a stranger's object"),
    ],
)
def test_it_notices_each_broken_promise(monkeypatch, sabotage, complaint):
    sabotage(monkeypatch)
    with pytest.raises(AssertionError, match=complaint):
        explore(ROWS["contract-config-map"])
