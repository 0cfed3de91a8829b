"""What the two benchmarks share: their options, their medians and the form of their output."""

import argparse
import json
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import pytest

from tests.support.tofu import TofuError

from .server import BenchmarkError
from .sides import Measurement, Method, warm_up
from .usage import Usage

Life = Mapping[str, Measurement]
"""By step."""
Report = tuple[str, Mapping[str, float | None]]
"""Markdown, and the figures for the last line. None is one that this server cannot give."""


def run(name: str, description: str | None, benchmark: Callable[[Path, Method, int], Report], *, runs: int) -> None:
    """`benchmark` is given a scratch folder, the method and the number of runs."""
    parser = argparse.ArgumentParser(prog=f"python -m {name}", description=description)
    parser.add_argument("--size", type=_count, default=Method.size, help="of each kind of object (%(default)s)")
    parser.add_argument("--parallel", type=_count, default=Method.parallel, help="for every tool (%(default)s)")
    parser.add_argument("--skip-preview", action="store_true", help="pass that to `pulumi up` and `pulumi destroy`")
    parser.add_argument("--runs", type=_count, default=runs, help="runs to take the median of (%(default)s)")
    options = parser.parse_args()
    method = Method(options.size, options.parallel, options.skip_preview)
    try:
        with tempfile.TemporaryDirectory(prefix="rancher-benchmark-") as scratch:
            warm_up(Path(scratch))
            tables, figures = benchmark(Path(scratch), method, options.runs)
    except (BenchmarkError, TofuError, pytest.skip.Exception) as error:  # A skip is a tool that is not installed.
        sys.exit(str(error))
    rounded = {name: value and round(value, 3) for name, value in figures.items()}
    print(f"{tables}\n\n{json.dumps(rounded)}")


def show_progress(label: str, life: Life) -> None:
    print(f"{label}:", ", ".join(f"{step} {each.seconds:.1f} s" for step, each in life.items()), file=sys.stderr)


def medians(lives: Sequence[Life]) -> Life:
    """Each figure's own median."""
    return {step: _median([life[step] for life in lives]) for step in lives[0]}


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    return "\n".join([lines[0], f"|---|{'--:|' * (len(header) - 1)}", *lines[1:]])


def _median(runs: Sequence[Measurement]) -> Measurement:
    usage = {
        role: Usage(
            statistics.median(run.usage[role].cpu_seconds for run in runs),
            statistics.median(run.usage[role].peak_mb for run in runs),
        )
        for role in runs[0].usage
        if all(role in run.usage for run in runs)
    }
    counts = [run.requests for run in runs if run.requests is not None]
    requests = round(statistics.median(counts)) if counts else None
    return Measurement(statistics.median(run.seconds for run in runs), requests, usage)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number of at least 1, not {text!r}")
    return int(text)
