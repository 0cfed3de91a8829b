"""One machine: what was declared for it, what is on it, and the calls to `node.sh`."""

import base64
import contextlib
import math
import shlex
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import resources

from ..errors import Failed, NotYet
from ..lifecycle.marks import Mark
from ..lifecycle.waiting import Grace, Waiter
from ..schema.documents import DOCUMENT
from ..schema.formats import Invalid
from ..schema.trees import Json
from .settings import NodeSettings
from .ssh import Refused, Result, Shell, Unreachable

SCRIPT = resources.files(__package__).joinpath("node.sh").read_text()
COMMAND_SECONDS = 90
STEP_SECONDS = 900  # Installing downloads RKE2, and uninstalling unmounts every pod's volumes.
_AT_ONCE = 10  # sshd's default for connections that have not signed in yet, which binds on a bastion.
_START = "--- rancher-components ---\n"  # Login scripts may print before we do.


class Machine:
    def __init__(self, node: Json, shell: Shell, waiter: Waiter, known_as: str = "") -> None:
        self.node = node
        self.shell = shell
        self.known_as = known_as
        """The node name that the state has for this address."""
        self.facts: dict[str, str] = {}
        """What `inspect` last printed; empty if the machine did not answer."""
        self.problem: Unreachable | None = None
        self._waiter = waiter

    def __str__(self) -> str:
        return f"{self.name} ({self.endpoint})" if self.name else self.endpoint

    @property
    def endpoint(self) -> str:
        return self.shell.login.endpoint

    @property
    def role(self) -> str:
        return str(self.node["roles"][0])

    @property
    def name(self) -> str:
        found = self.file("config").get("node-name", self.known_as) if self.mark else None
        return str(self.node.get("name") or found or self.fact("hostname").lower() or self.known_as)

    @property
    def mark(self) -> Mark | None:
        return Mark.parse(self.fact("owner"))

    def fact(self, name: str) -> str:
        return self.facts.get(name, "").strip()

    def file(self, name: str) -> Json:
        """A YAML file of the node. One that someone has mangled reads as empty, and is written again."""
        with contextlib.suppress(Invalid):
            return DOCUMENT.parse(self.facts.get(name, ""))
        return {}

    def runs(self, settings: NodeSettings) -> bool:
        """Whether RKE2 is up, and was last started with these very settings."""
        started = self.fact("active") == self.role and self.fact("applied").startswith(settings.digest)
        found = (self.fact("version"), self.file("config"), self.file("registries"))
        return started and found == (settings.version, settings.config, settings.registries)

    def inspect(self, *, patience: float, if_refused: float) -> None:
        """Fill in `facts`, or after so many seconds `problem`."""
        graces = {Unreachable: Grace(self._waiter, patience), Refused: Grace(self._waiter, if_refused)}

        def attempt() -> None:
            try:
                self.refresh()
            except Unreachable as problem:
                self.facts, self.problem = {}, problem
                if not graces[type(problem)].over():
                    raise

        self._waiter.until(attempt)

    def refresh(self) -> None:
        facts = self.report("inspect")
        if "busy" in facts:
            raise NotYet(f"a step of an earlier run to end on {self}")
        self.facts, self.problem = facts, None
        self._waiter.redact.add([self.fact("token"), self.fact("token").rpartition(":")[2]])

    def claim(self, mark: Mark) -> None:
        self.do("claim the machine", "claim", str(mark), self.fact("owner"))
        self.facts["owner"] = str(mark)

    def report(self, *call: str) -> dict[str, str]:
        lines = (line.partition(" ") for line in self._checked(f"run `{call[0]}`", self.attempt(*call)).splitlines())
        return {name: base64.b64decode(value).decode(errors="replace") for name, _, value in lines}

    def do(self, what: str, *call: str, patience: float = math.inf) -> None:
        """Run a step to its end. `what` completes "Could not ..."; `patience` limits retries after a break."""
        grace = Grace(self._waiter, patience)

        def attempt() -> Result | Unreachable:
            try:
                return self.attempt(*call, seconds=STEP_SECONDS)
            except Unreachable as problem:
                if patience < math.inf and grace.over():
                    return problem
                raise

        self._waiter.status(f"{self}: {what}")
        outcome = self._waiter.until(attempt)
        if isinstance(outcome, Unreachable):
            raise outcome
        self._checked(what, outcome)

    def attempt(self, *call: str, seconds: float = COMMAND_SECONDS) -> Result:
        result = self.shell.run(f"{SCRIPT}\nprintf %s '{_START}'\n{shlex.join(call)} </dev/null\n", seconds)
        _, started, stdout = result.stdout.partition(_START)
        if not started:
            said = last_lines(result.stderr or result.stdout, 1)
            raise Refused(f"{self.endpoint} gives no root shell ({said}); `user` needs sudo without a password")
        return Result(result.code, stdout, result.stderr)

    def _checked(self, what: str, result: Result) -> str:
        if result.code:
            raise Failed(f"Could not {what} on {self}: {last_lines(self._waiter.redact(result.stderr), 8)}")
        return result.stdout


def last_lines(text: str, count: int) -> str:
    return "\n".join(text.strip().splitlines()[-count:])


def in_parallel(step: Callable[[Machine], None], machines: Sequence[Machine]) -> None:
    """Every step runs to its end; then the first failure is raised."""
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        steps = [pool.submit(step, machine) for machine in machines]
    for finished in steps:
        finished.result()
