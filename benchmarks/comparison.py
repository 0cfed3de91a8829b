"""Time this package, the Terraform provider, the floor and the ideal on identical fresh simulators."""

import functools
from collections.abc import Callable
from pathlib import Path

from .command import Life, Report, medians, show_progress, table
from .server import Server, fresh_server
from .sides import DESTROY, FLOOR, IDEAL, PREVIEW, REFRESH, STEPS, UP, Method, Pulumi, Terraform, measure

_SIDES: dict[str, Callable[[Path, Server, Method], Pulumi | Terraform]] = {
    "ours": Pulumi,
    "floor": functools.partial(Pulumi, package=FLOOR),
    "ideal": functools.partial(Pulumi, package=IDEAL),
    "terraform": Terraform,
}
_LABELS = {
    UP: "`up` / `apply`",
    PREVIEW: "`preview` / `plan -refresh=false`",
    REFRESH: "`preview --refresh` / `plan`",
    DESTROY: "`destroy`",
}


def benchmark(scratch: Path, method: Method, runs: int) -> Report:
    lives: dict[str, list[Life]] = {side: [] for side in _SIDES}
    for run in range(1, runs + 1):
        for side, tool in _SIDES.items():  # In turn, so that a slow spell of the machine falls on all.
            with fresh_server() as server:
                lives[side].append(measure(tool(scratch / f"{side}-{run}", server, method), server, method.size))
            show_progress(f"{side}, run {run}", lives[side][-1])
    return report(**{side: medians(each) for side, each in lives.items()})


def report(ours: Life, terraform: Life, floor: Life, ideal: Life) -> Report:
    def ratios(side: Life) -> dict[str, float]:
        return {
            "up_vs_terraform": side[UP].seconds / terraform[UP].seconds,
            "destroy_vs_terraform": side[DESTROY].seconds / terraform[DESTROY].seconds,
            "preview_vs_floor": side[PREVIEW].seconds / floor[PREVIEW].seconds,
            "refresh_vs_terraform": side[REFRESH].seconds / terraform[REFRESH].seconds,
        }

    figures, best = ratios(ours), ratios(ideal)
    steps = table(
        ("Command", "Ours", "Terraform", "Floor", "Ideal", "Our requests", "Terraform's requests"),
        (
            (
                _LABELS[step],
                *(f"{side[step].seconds:.1f} s" for side in (ours, terraform, floor, ideal)),
                *(str(side[step].requests) for side in (ours, terraform)),
            )
            for step in STEPS
        ),
    )
    verdicts = table(
        ("Ratio", "Ours", "Ideal"),
        ((f"`{name}`", f"{value:.2f}", f"{best[name]:.2f}") for name, value in figures.items()),
    )
    limits = {f"ideal_{name}": best[name] for name in ("up_vs_terraform", "destroy_vs_terraform")}
    return f"{steps}\n\n{verdicts}", figures | limits
