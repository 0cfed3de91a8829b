"""The benchmarks' arithmetic and checks, and their workload at its smallest. Nothing here is timed."""

import sys

import pytest

from benchmarks import comparison, moving_in, scale
from benchmarks.command import medians
from benchmarks.real_server import RealServer
from benchmarks.server import BenchmarkError, fresh_server
from benchmarks.sides import (
    DESTROY,
    FLOOR,
    IDEAL,
    PREVIEW,
    REFRESH,
    STEPS,
    UP,
    Measurement,
    Method,
    Pulumi,
    Terraform,
    measure,
)
from benchmarks.usage import Usage
from rancher_sim import Simulator, Timing
from tests.support.pulumi_cli import ROOT
from tests.support.target import Target

SMALLEST = Method(size=1, skip_preview=True)


def timed(up, preview, refresh, destroy):
    seconds = {UP: up, PREVIEW: preview, REFRESH: refresh, DESTROY: destroy}
    return {step: Measurement(each, requests=10 * each) for step, each in seconds.items()}


def watched(requests, provider, engine, engine_without_checkpoints):
    def step(cpu):
        return Measurement(1, requests, {"provider": provider, "program": Usage(1, 1), "engine": Usage(cpu, 1)})

    return dict.fromkeys(STEPS, step(engine)) | {scale.NO_CHECKPOINTS: step(engine_without_checkpoints)}


def compared():
    def life(*seconds, at_defaults):
        return timed(*seconds) | {comparison.DEFAULTS: Measurement(at_defaults, 7)}

    ours, terraform = life(10, 3, 4, 12, at_defaults=9), life(40, 1, 2, 15, at_defaults=36)
    return comparison.report(ours, terraform, floor=timed(5, 2, 3, 4), ideal=life(8, 2, 3, 6, at_defaults=4.5))


def scaled():
    return scale.report(20, watched(100, Usage(2, 60), 3, 1), watched(950, Usage(8, 90), 70, 10))


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    """One folder, so that the runs share their bytecode."""
    return tmp_path_factory.mktemp("benchmarks")


def test_each_figure_has_its_own_median():
    runs = [(9, 10, Usage(1, 70)), (1, 30, Usage(2, 90)), (2, 80, Usage(7, 50))]
    lives = [{UP: Measurement(seconds, requests, {"provider": usage})} for seconds, requests, usage in runs]
    assert medians(lives) == {UP: Measurement(2, 30, {"provider": Usage(2, 70)})}


def test_the_ratios_and_their_verdicts():
    tables, figures = compared()
    assert figures == {
        "up_vs_ideal": 1.25,
        "destroy_vs_ideal": 2,
        "preview_vs_floor": 1.5,
        "requests_vs_terraform": 0.4,
        "up_vs_terraform_defaults": 0.25,
        "up_vs_terraform": 0.25,
        "destroy_vs_terraform": 0.8,
        "refresh_vs_terraform": 2,
        "ideal_up_vs_terraform": 0.2,
        "ideal_destroy_vs_terraform": 0.4,
        "ideal_up_vs_terraform_defaults": 0.125,
    }
    assert "| `up` / `apply` | 10.0 s | 40.0 s | 5.0 s | 8.0 s | 100 | 400 |" in tables
    assert "| `up`, default parallelism | 9.0 s | 36.0 s | n/a | 4.5 s | 7 | 7 |" in tables


def test_a_real_server_gives_no_ideal_and_no_count_of_requests():
    life = dict.fromkeys((*STEPS, comparison.DEFAULTS), Measurement(2, None))
    _, figures = comparison.report(ours=life, terraform=life, floor=life)
    assert figures.keys() == compared()[1].keys()
    assert {name for name in figures if figures[name] is None} == {
        name for name in figures if "ideal" in name or "requests" in name
    }


def test_growth_leaves_the_checkpoints_apart():
    tables, figures = scaled()
    assert figures == {
        "requests_growth": 9.5,
        "provider_cpu_growth": 4,
        "provider_memory_growth": 1.5,
        "provider_peak_mb": 90,
        "checkpoint_cpu_seconds": 60,
    }
    assert "| CPU spent on checkpoints | 2.0 s | 60.0 s | 30.0x |" in tables


def moved_in():
    return moving_in.report(moving_in.Reading(500, 300, 2, 1, 60, 1), moving_in.Reading(5000, 3000, 19, 9, 90, 1))


def test_the_generator_takes_all_that_the_estate_has(scratch):
    assert moving_in.measure(scratch / "moved", 1).objects == 100
    assert moved_in()[1].items() >= {"adopt_time_growth": 9.5, "adopt_memory_growth": 1.5}.items()


def test_the_docs_have_every_row_that_is_printed():
    docs = (ROOT / "docs/performance.md").read_text()
    labels = [line.split("|")[1] for line in compared()[0].splitlines()]
    assert [label for label in labels if f"|{label}|" not in docs] == []
    assert [name for name in compared()[1] if f'"{name}"' not in docs] == []


@pytest.mark.skipif(sys.platform != "linux", reason="usage is read from /proc")
def test_the_workload_runs_and_is_checked(scratch):
    with fresh_server(Timing.instant()) as server:
        with pytest.raises(BenchmarkError, match="holds 0 of the workload's projects, not 1"):
            server.expect_workload(1)

        up = measure(Pulumi(scratch / "ours", server, SMALLEST, watched=True), server, 1, [UP])[UP]
        assert up.requests == server.requests() > 0
        for role in ("engine", "program", "provider"):
            assert up.usage[role].cpu_seconds > 0 and up.usage[role].peak_mb > 10

        with pytest.raises(BenchmarkError, match="holds 1 of the workload's projects, not 0"):
            server.expect_nothing(1)


def test_the_other_sides_accept_the_workload(scratch):
    with fresh_server(Timing.instant()) as server:
        floor, ideal = (Pulumi(scratch / each, server, SMALLEST, each).stack.preview() for each in (FLOOR, IDEAL))
        plan = Terraform(scratch / "terraform", server, SMALLEST).tofu.plan()
    kinds = {name.partition(":")[0] for name in floor.changes}
    assert kinds >= {"Bootstrap", "Catalog", "Project", "Namespace", "Secret", "App"}
    assert ideal.changes == floor.changes
    assert "6 to add" in plan.stdout


def test_a_failed_run_on_a_real_server_removes_its_own_objects_and_no_others(scratch):
    with Simulator(timing=Timing.instant()) as sim:
        target = Target(sim.url, sim.admin_token(), sim.ca_certs)
        with pytest.raises(BenchmarkError, match="401"):
            RealServer(Target(sim.url, "token-abcde:wrong", sim.ca_certs))
        admin = target.admin()
        admin.post("/v3/projects", {"clusterId": "local", "name": "bench-0"})

        def names():
            kinds = ("projects", "clusterrepos", "apps")
            return {each["metadata"]["name"] for kind in kinds for each in sim.rancher.objects(kind)}

        class Failing(Pulumi):
            def __init__(self, directory, server, method):
                super().__init__(directory, server, method)
                self.name = server.access()["prefix"]

            def run(self, step):
                super().run(step)
                assert self.name in names()
                admin.post("/v3/projects", {"clusterId": "local", "name": f"{self.name}-0"})  # It is in no state.
                raise BenchmarkError("It broke.")

        before = names()
        with pytest.raises(BenchmarkError, match="It broke"):
            comparison.on_real_server(target, Failing, scratch / "real", SMALLEST, [UP])
        assert names() == before
        assert sim.rancher.password() == sim.initial_password
