"""The generator's requests, time and memory on a Rancher of 5 clusters, and on one of 50 with 5,000 objects."""

import itertools
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from rancher_sim import Timing

from .command import Report, table
from .large_estate import PER_CLUSTER
from .server import BenchmarkError, fresh_server

CLUSTERS = (5, 50)


@dataclass(frozen=True)
class Reading:
    objects: int
    requests: int
    seconds: float
    cpu_seconds: float
    peak_mb: float
    longest_silence: float
    """Between two lines of progress."""


def benchmark(scratch: Path) -> Report:
    return report(*(measure(scratch / f"moving-in-{clusters}", clusters) for clusters in CLUSTERS))


def measure(folder: Path, clusters: int) -> Reading:
    with fresh_server(Timing.instant()) as server:
        variables = server.fill_for_moving_in(clusters)
        before, times, lines = server.requests(), [time.monotonic()], []
        command = [sys.executable, "-m", "rancher_components.adopt", "--dir", str(folder)]
        with subprocess.Popen(
            command, env=os.environ | variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as process:
            assert process.stdout
            for line in process.stdout:
                times.append(time.monotonic())
                lines.append(line)
            usage = os.wait4(process.pid, 0)[2]
        requests = server.requests() - before
    said = "".join(lines)
    objects = sum(map(int, re.findall(r"([0-9]+) [A-Z]", "".join(re.findall("It takes over:.*", said)))))
    if objects != clusters * PER_CLUSTER:
        raise BenchmarkError(f"The generator took {objects} objects, not {clusters * PER_CLUSTER}:\n{said}")
    silence = max(later - earlier for earlier, later in itertools.pairwise(times))
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Reading(objects, requests, times[-1] - times[0], cpu_seconds, usage.ru_maxrss * 1024 / 1e6, silence)


def report(small: Reading, large: Reading) -> Report:
    rows = {
        "requests": ("Requests to read it", "{:.0f}"),
        "seconds": ("Time to write the program", "{:.1f} s"),
        "cpu_seconds": ("Generator CPU", "{:.1f} s"),
        "peak_mb": ("Generator peak memory", "{:.0f} MB"),
        "longest_silence": ("Longest wait for a line of progress", "{:.1f} s"),
    }
    values = {name: (getattr(small, name), getattr(large, name)) for name in rows}
    growth = {name: after / before for name, (before, after) in values.items()}
    header = ("Moving in", f"{small.objects} objects", f"{large.objects} objects", "Growth")
    cells = [(label, *map(form.format, values[name]), f"{growth[name]:.1f}x") for name, (label, form) in rows.items()]
    figures = {"adopt_time_growth": growth["seconds"], "adopt_memory_growth": growth["peak_mb"]}
    return table(header, cells), figures | {"adopt_seconds": large.seconds, "adopt_peak_mb": large.peak_mb}
