"""The tools under comparison, and one measured life of the workload under any of them."""

import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rancher_sim import Timing
from tests.support.pulumi_cli import Stack
from tests.support.tofu import Tofu

from .server import BenchmarkError, Server, fresh_server
from .usage import Usage, watch

OURS, FLOOR, IDEAL = "rancher_components", "benchmarks.floor", "benchmarks.ideal"
"""The packages that the Pulumi program can run on."""

UP, PREVIEW, REFRESH, DESTROY = STEPS = ("up", "preview", "preview --refresh", "destroy")

_HERE = Path(__file__).parent
_LONGEST_TOFU_RUN = 3600


@dataclass(frozen=True)
class Method:
    size: int = 20
    parallel: int = 10
    skip_preview: bool = False
    """By default `up` and `destroy` include their preview, as `tofu apply` and `tofu destroy` include their plan."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    requests: int
    usage: Mapping[str, Usage] = field(default_factory=dict)


class Pulumi:
    def __init__(
        self,
        directory: Path,
        server: Server,
        method: Method,
        package: str = OURS,
        *,
        watched: bool = False,
        checkpoints: bool = True,
    ) -> None:
        self.writes = package == OURS
        self._method, self._watched = method, watched
        # Runs in one folder share the bytecode that `warm_up` compiles.
        env = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(directory.parent / "bytecode")}
        if not checkpoints:
            env |= {"PULUMI_EXPERIMENTAL": "true", "PULUMI_SKIP_CHECKPOINTS": "true"}
        self.stack = Stack(directory, _HERE / "program", env=env, package=package, size=method.size, **server.access())

    def run(self, step: str) -> Mapping[str, Usage]:
        applying = ["--yes", f"--skip-preview={self._method.skip_preview}"]
        flags = applying if step in (UP, DESTROY) else ["--expect-no-changes"]
        with self.stack.start(*step.split(), *flags, "--parallel", str(self._method.parallel)) as cli:
            try:
                output, usage = watch(cli) if self._watched else (cli.communicate()[0], {})
            except KeyboardInterrupt:
                cli.kill()  # In its own session it did not see the Ctrl-C.
                raise
        if cli.returncode:
            raise BenchmarkError(f"`pulumi {step}` failed:\n{output}")
        return usage


class Terraform:
    writes = True

    def __init__(self, directory: Path, server: Server, method: Method) -> None:
        directory.mkdir()
        shutil.copy(_HERE / "main.tf", directory)
        team = (_HERE / "team.tf.in").read_text()
        (directory / "teams.tf").write_text("".join(team.replace("INDEX", str(each)) for each in range(method.size)))
        self.tofu = Tofu(directory, variables=server.access(), parallelism=method.parallel, timeout=_LONGEST_TOFU_RUN)
        self.tofu.init()

    def run(self, step: str) -> Mapping[str, Usage]:
        if step == UP:
            self.tofu.apply()
        elif step == DESTROY:
            self.tofu.destroy()
        elif (plan := self.tofu.plan(f"-refresh={str(step == REFRESH).lower()}")).returncode:
            raise BenchmarkError(f"`tofu plan` shows changes:\n{plan.stdout}")
        return {}


def measure(
    tool: Pulumi | Terraform, server: Server, size: int, steps: Sequence[str] = STEPS
) -> dict[str, Measurement]:
    """Run the steps in order, checking after each that the simulator holds what it should."""
    measurements = {}
    for step in steps:
        requests, started = server.requests(), time.perf_counter()
        usage = tool.run(step)
        measurements[step] = Measurement(time.perf_counter() - started, server.requests() - requests, usage)
        if tool.writes and step != DESTROY:
            server.expect_workload(size)
        else:
            server.expect_nothing()
    return measurements


def warm_up(scratch: Path) -> None:
    """Compile every module that a run imports, as `pip install` does for a user."""
    with fresh_server(Timing.instant()) as server:
        Pulumi(scratch / "warm-up", server, Method(size=1)).run(UP)
        Pulumi(scratch / "warm-up-ideal", server, Method(size=1), IDEAL).stack.preview()
