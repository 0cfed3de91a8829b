"""Requests, CPU time and memory at one size and at ten times that: ours, the engine's, and the generator's."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from . import command, moving_in
from .command import Life, Report, medians, show_progress, table
from .server import fresh_server
from .sides import DESTROY, PREVIEW, REFRESH, STEPS, UP, Measurement, Method, Pulumi, measure

FACTOR = 10
NO_CHECKPOINTS = "up without checkpoints"

_Figure = Callable[[Life], float]


def benchmark(scratch: Path, method: Method, runs: int) -> Report:
    size = method.size
    lives: dict[int, list[Life]] = {size: [], size * FACTOR: []}
    for run in range(1, runs + 1):
        for each, so_far in lives.items():
            so_far.append(_life(scratch, f"{each}-{run}", replace(method, size=each)))
            show_progress(f"size {each}, run {run}", so_far[-1])
    tables, figures = report(size, medians(lives[size]), medians(lives[size * FACTOR]))
    generator, its_figures = moving_in.benchmark(scratch)
    return f"{tables}\n\n{generator}", {**figures, **its_figures}


def _life(scratch: Path, name: str, method: Method) -> Life:
    with fresh_server() as server:
        life = measure(Pulumi(scratch / name, server, method, watched=True), server, method.size)
    with fresh_server() as server:
        unsaved = Pulumi(scratch / f"{name}-unsaved", server, method, watched=True, checkpoints=False)
        return life | {NO_CHECKPOINTS: measure(unsaved, server, method.size, [UP])[UP]}


def report(size: int, small: Life, large: Life) -> Report:
    def row(label: str, form: str, figure: _Figure) -> tuple[str, ...]:
        before, after = figure(small), figure(large)
        return label, form.format(before), form.format(after), f"{after / before:.1f}x" if before > 0 else "n/a"

    columns = (f"Size {size}", f"Size {size * FACTOR}", "Growth")
    ours = table(("Ours", *columns), (row(*each) for each in _our_rows()))
    engine = table(("The engine, in `up`", *columns), (row(*each) for each in _engine_rows()))
    figures = {
        "requests_growth": _total(large, _requests) / _total(small, _requests),
        "provider_cpu_growth": _total(large, _provider_cpu) / _total(small, _provider_cpu),
        "provider_memory_growth": _provider_peak(large) / _provider_peak(small),
        "provider_peak_mb": _provider_peak(large),
        "checkpoint_cpu_seconds": _checkpoint_cpu(large),
    }
    return f"{ours}\n\n{engine}", figures


def _our_rows() -> Iterator[tuple[str, str, _Figure]]:
    for step in (UP, REFRESH, DESTROY):
        yield f"Requests, `{step}`", "{:.0f}", _of(step, _requests)
    for step in STEPS:
        yield f"Provider CPU, `{step}`", "{:.1f} s", _of(step, _provider_cpu)
    yield "Provider peak memory", "{:.0f} MB", _provider_peak
    yield f"Program CPU, `{PREVIEW}`", "{:.1f} s", _of(PREVIEW, lambda each: each.usage["program"].cpu_seconds)


def _engine_rows() -> Iterator[tuple[str, str, _Figure]]:
    yield "CPU", "{:.1f} s", _of(UP, _engine_cpu)
    yield "CPU spent on checkpoints", "{:.1f} s", _checkpoint_cpu
    yield "Elapsed", "{:.1f} s", _of(UP, lambda each: each.seconds)
    yield "Elapsed without checkpoints", "{:.1f} s", _of(NO_CHECKPOINTS, lambda each: each.seconds)


def _of(step: str, figure: Callable[[Measurement], float]) -> _Figure:
    return lambda life: figure(life[step])


def _total(life: Life, figure: Callable[[Measurement], float]) -> float:
    return sum(figure(life[step]) for step in STEPS)


def _requests(step: Measurement) -> float:
    assert step.requests is not None  # This benchmark runs only on the simulator.
    return step.requests


def _provider_cpu(step: Measurement) -> float:
    return step.usage["provider"].cpu_seconds


def _engine_cpu(step: Measurement) -> float:
    return step.usage["engine"].cpu_seconds


def _provider_peak(life: Life) -> float:
    return max(step.usage["provider"].peak_mb for step in life.values())


def _checkpoint_cpu(life: Life) -> float:
    return _engine_cpu(life[UP]) - _engine_cpu(life[NO_CHECKPOINTS])


if __name__ == "__main__":
    command.run("benchmarks.scale", __doc__, benchmark, runs=1)
