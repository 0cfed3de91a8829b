"""The tools under comparison, and one measured life of the workload under any of them."""

import shutil
import signal
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rancher_sim import Timing
from tests.support.pulumi_cli import Stack
from tests.support.tofu import Tofu

from .server import BenchmarkError, Site, fresh_server
from .usage import Usage, watch

OURS, FLOOR, IDEAL = "rancher_components", "benchmarks.floor", "benchmarks.ideal"
"""The packages that the Pulumi program can run on."""

UP, PREVIEW, REFRESH, DESTROY = STEPS = ("up", "preview", "preview --refresh", "destroy")

_HERE = Path(__file__).parent
_LONGEST_TOFU_RUN = 3600
_TOFU_PARALLEL = 10  # Its default, on any machine.


@dataclass(frozen=True)
class Method:
    size: int = 20
    parallel: int | None = 10
    """None leaves each tool at its own default."""
    skip_preview: bool = False
    """By default `up` and `destroy` include their preview, as `tofu apply` and `tofu destroy` include their plan."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    requests: int | None
    """None on a real server."""
    usage: Mapping[str, Usage] = field(default_factory=dict)


class Pulumi:
    def __init__(
        self,
        directory: Path,
        server: Site,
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
        parallel = ["--parallel", str(self._method.parallel)] if self._method.parallel else []
        with self.stack.start(*step.split(), *flags, *parallel) as cli:
            try:
                output, usage = watch(cli) if self._watched else (cli.communicate()[0], {})
            except KeyboardInterrupt:
                cli.send_signal(signal.SIGINT)  # In its own session it saw no Ctrl-C. A kill would orphan its plugins.
                cli.communicate()
                raise
        if cli.returncode:
            raise BenchmarkError(f"`pulumi {step}` failed:\n{output}")
        return usage

    def abandon(self) -> None:
        """Destroy what a failed run has recorded. A killed one has left the stack locked."""
        self.stack.run("cancel", "--yes", check=False)
        self.stack.run("destroy", "--yes", "--skip-preview", check=False)


class Terraform:
    writes = True

    def __init__(self, directory: Path, server: Site, method: Method) -> None:
        directory.mkdir()
        inputs = server.access()
        shutil.copy(_HERE / "main.tf", directory)
        shutil.copy(_HERE / ("token.tf.in" if "token" in inputs else "bootstrap.tf.in"), directory / "provider.tf")
        team = (_HERE / "team.tf.in").read_text()
        (directory / "teams.tf").write_text("".join(team.replace("INDEX", str(each)) for each in range(method.size)))
        parallel = method.parallel or _TOFU_PARALLEL
        self.tofu = Tofu(directory, variables=inputs, parallelism=parallel, timeout=_LONGEST_TOFU_RUN)
        self.tofu.init()

    def run(self, step: str) -> Mapping[str, Usage]:
        if step == UP:
            self.tofu.apply()
        elif step == DESTROY:
            self.tofu.destroy()
        elif (plan := self.tofu.plan(f"-refresh={str(step == REFRESH).lower()}")).returncode:
            raise BenchmarkError(f"`tofu plan` shows changes:\n{plan.stdout}")
        return {}

    def abandon(self) -> None:
        self.tofu.run("destroy", "-auto-approve", "-lock=false", allowed=(0, 1))


def measure(tool: Pulumi | Terraform, server: Site, size: int, steps: Sequence[str] = STEPS) -> dict[str, Measurement]:
    """Run the steps in order, checking after each that the server holds what it should."""
    measurements = {}
    for step in steps:
        before, started = server.requests(), time.perf_counter()
        usage = tool.run(step)
        seconds, after = time.perf_counter() - started, server.requests()
        measurements[step] = Measurement(seconds, None if before is None or after is None else after - before, usage)
        if tool.writes and step != DESTROY:
            server.expect_workload(size)
        else:
            server.expect_nothing(size)
    return measurements


def warm_up(scratch: Path) -> None:
    """Compile every module that a run imports, as `pip install` does for a user."""
    with fresh_server(Timing.instant()) as server:
        Pulumi(scratch / "warm-up", server, Method(size=1)).run(UP)
        Pulumi(scratch / "warm-up-ideal", server, Method(size=1), IDEAL).stack.preview()
