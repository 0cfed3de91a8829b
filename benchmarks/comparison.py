"""Time this package, the Terraform provider, the floor and the ideal: on fresh simulators, or on RANCHER_TEST_URL."""

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tests.support.target import REAL_URL, Target, real_target

from .command import Life, Report, medians, show_progress, table
from .real_server import RealServer
from .server import BenchmarkError, Site, fresh_server
from .sides import DESTROY, FLOOR, IDEAL, PREVIEW, REFRESH, STEPS, UP, Measurement, Method, Pulumi, Terraform, measure

DEFAULTS = "up at defaults"

_Tool = Callable[[Path, Site, Method], Pulumi | Terraform]
_Runner = Callable[[_Tool, Path, Method, Sequence[str]], dict[str, Measurement]]

_SIDES: dict[str, _Tool] = {
    "ours": Pulumi,
    "floor": functools.partial(Pulumi, package=FLOOR),
    "ideal": functools.partial(Pulumi, package=IDEAL),
    "terraform": Terraform,
}
_LABELS = {
    UP: "`up` / `apply`",
    DEFAULTS: "`up`, default parallelism",
    PREVIEW: "`preview` / `plan -refresh=false`",
    REFRESH: "`preview --refresh` / `plan`",
    DESTROY: "`destroy`",
}


def benchmark(scratch: Path, method: Method, runs: int) -> Report:
    if not REAL_URL:
        return _compare(_SIDES, _on_simulator, scratch, method, runs)
    if not os.environ.get("RANCHER_TEST_TOKEN"):
        raise BenchmarkError("RANCHER_TEST_URL needs RANCHER_TEST_TOKEN, an admin's bearer token.")
    # The ideal sleeps for the simulator's delays, which say nothing about another server.
    sides = {side: tool for side, tool in _SIDES.items() if side != "ideal"}
    with real_target() as target:
        return _compare(sides, functools.partial(on_real_server, target), scratch, method, runs)


def _compare(sides: Mapping[str, _Tool], runner: _Runner, scratch: Path, method: Method, runs: int) -> Report:
    lives: dict[str, list[Life]] = {side: [] for side in sides}
    at_defaults = replace(method, parallel=None)
    for run in range(1, runs + 1):
        for side, tool in sides.items():  # In turn, so that a slow spell of the machine falls on all.
            life = runner(tool, scratch / f"{side}-{run}", method, STEPS)
            if side != "floor":
                life[DEFAULTS] = runner(tool, scratch / f"{side}-{run}-defaults", at_defaults, [UP])[UP]
            lives[side].append(life)
            show_progress(f"{side}, run {run}", life)
    return report(**{side: medians(each) for side, each in lives.items()})


def _on_simulator(tool: _Tool, directory: Path, method: Method, steps: Sequence[str]) -> dict[str, Measurement]:
    with fresh_server() as server:
        return measure(tool(directory, server, method), server, method.size, steps)


def on_real_server(
    target: Target, tool: _Tool, directory: Path, method: Method, steps: Sequence[str]
) -> dict[str, Measurement]:
    """It always ends with a destroy, after a failure or Ctrl-C too."""
    server = RealServer(target)
    side = tool(directory, server, method)
    try:
        return measure(side, server, method.size, steps if DESTROY in steps else [*steps, DESTROY])
    except BaseException:
        side.abandon()
        server.sweep(method.size)
        raise


def report(ours: Life, terraform: Life, floor: Life, ideal: Life | None = None) -> Report:
    figures = {
        "up_vs_ideal": _ratio(UP, ours, ideal),
        "destroy_vs_ideal": _ratio(DESTROY, ours, ideal),
        "preview_vs_floor": _ratio(PREVIEW, ours, floor),
        "requests_vs_terraform": _requests(ours) / theirs if (theirs := _requests(terraform)) else None,
        "up_vs_terraform_defaults": _ratio(DEFAULTS, ours, terraform),
        "up_vs_terraform": _ratio(UP, ours, terraform),
        "destroy_vs_terraform": _ratio(DESTROY, ours, terraform),
        "refresh_vs_terraform": _ratio(REFRESH, ours, terraform),
        "ideal_up_vs_terraform": _ratio(UP, ideal, terraform),
        "ideal_destroy_vs_terraform": _ratio(DESTROY, ideal, terraform),
        "ideal_up_vs_terraform_defaults": _ratio(DEFAULTS, ideal, terraform),
    }
    sides = (ours, terraform, floor, ideal or {})
    rows = (
        (
            label,
            *(f"{side[step].seconds:.1f} s" if step in side else "n/a" for side in sides),
            *("n/a" if side[step].requests is None else str(side[step].requests) for side in (ours, terraform)),
        )
        for step, label in _LABELS.items()
    )
    header = ("Command", "Ours", "Terraform", "Floor", "Ideal", "Our requests", "Terraform's requests")
    return table(header, rows), figures


def _ratio(step: str, side: Life | None, other: Life | None) -> float | None:
    return side[step].seconds / other[step].seconds if side and other else None


def _requests(side: Life) -> int:
    return sum(side[step].requests or 0 for step in (UP, DESTROY))
