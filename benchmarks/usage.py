"""CPU time and peak memory of the processes of a Pulumi run. The engine kills its plugins, so `/proc` is sampled."""

import contextlib
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

_SAMPLE_SECONDS = 0.05


@dataclass(frozen=True)
class Usage:
    """Of all the processes in one role: their CPU time together, and the memory of the largest."""

    cpu_seconds: float = 0
    peak_mb: float = 0


def watch(cli: "subprocess.Popen[str]") -> tuple[str, dict[str, Usage]]:
    """Wait for a CLI that leads its own session. Returns its output, and the usage of each role."""
    latest: dict[int, tuple[str, Usage]] = {}
    while True:
        try:
            output, _ = cli.communicate(timeout=_SAMPLE_SECONDS)
            break
        except subprocess.TimeoutExpired:
            latest |= _sample(cli.pid)
    roles: dict[str, Usage] = {}
    for role, usage in latest.values():
        so_far = roles.get(role, Usage())
        roles[role] = Usage(so_far.cpu_seconds + usage.cpu_seconds, max(so_far.peak_mb, usage.peak_mb))
    return output, roles


def _sample(session: int) -> dict[int, tuple[str, Usage]]:
    found = {}
    for pid in (int(entry.name) for entry in os.scandir("/proc") if entry.name.isdigit()):
        with contextlib.suppress(OSError, KeyError):  # It has just ended; a zombie reports no memory.
            if os.getsid(pid) == session:
                found[pid] = ("engine" if pid == session else _role(pid), _usage(pid))
    return found


def _role(pid: int) -> str:
    command = Path(f"/proc/{pid}/cmdline").read_bytes()
    if b"pulumi.dynamic" in command:
        return "provider"
    return "program" if b"pulumi-language-python-exec" in command else "other"


def _usage(pid: int) -> Usage:
    user_ticks, system_ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    peak_bytes = int(status["VmHWM"].split()[0]) * 1024
    return Usage((int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK"), peak_bytes / 1e6)
