import io
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from rancher_components.adopt import cli
from rancher_sim import Simulator, Timing


@dataclass
class Outcome:
    folder: Path
    out: str
    err: str

    @property
    def program(self):
        return (self.folder / "__main__.py").read_text()

    @property
    def removed(self):
        """The addresses that Terraform is told to forget."""
        return re.findall(r"^  from = (.*)", (self.folder / "removed.tf").read_text(), re.M)

    @property
    def flat(self):
        """The program on one line, so that an assertion need not know where it wraps."""
        text = " ".join(self.program.split())
        for wrapped, joined in (("( ", "("), ("{ ", "{"), ("[ ", "["), (", )", ")"), (" )", ")"), (", }", "}")):
            text = text.replace(wrapped, joined)
        return text.replace(", ]", "]")


@pytest.fixture(autouse=True)
def no_ambient_rancher(monkeypatch):
    """A developer's own RANCHER_URL must not aim a test at their server."""
    for name in [name for name in os.environ if name.startswith("RANCHER_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def sim():
    with Simulator(timing=Timing.instant()) as simulator:
        yield simulator


@pytest.fixture
def adopt(tmp_path, capsys, monkeypatch):
    """Runs the command in this process; given a simulator, with its address, CA and an admin's key in the variables."""

    def run(sim, *arguments, fails=False, stdin=b""):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
            if sim:
                patch.setenv("RANCHER_URL", sim.url)
                patch.setenv("RANCHER_TOKEN_KEY", sim.admin_token())
                patch.setenv("RANCHER_CA_CERTS", sim.ca_certs or "")
            code = cli.main(["--dir", str(tmp_path / "estate"), *map(str, arguments)])
        said = capsys.readouterr()
        assert code == int(fails), said
        return Outcome(tmp_path / "estate", said.out, said.err)

    return run
