"""scripts/tools.sh in a scratch checkout, with stand-ins for the programs that would download."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import tools

SCRIPTS = Path(__file__).parents[2] / "scripts"
BASICS = ["bash", "sh", "dirname", "grep", "head", "ln", "mkdir", "mktemp", "mv", "readlink", "rm", "rmdir", "touch"]

FAKE_MICROMAMBA = """
while [ "$1" != --prefix ]; do shift; done
echo run >>"$HOME/runs"
mkdir -p "$2/bin"
[ -e "$HOME/interrupt" ] && { touch "$2/bin/pulumi-half-written"; exit 1; }
touch "$2/bin/pulumi" "$2/bin/pulumi-language-python" "$2/bin/python"
"""

FAKE_CURL = """
echo '[ "$1 $3" = "--install-root --no-edit-path" ] && mkdir "$2/bin" && touch "$2/bin/pulumi"'
"""


class Machine:
    def __init__(self, home):
        self.home = home
        self.bin = home / "bin"
        self.bin.mkdir()
        for name in BASICS:
            (self.bin / name).symlink_to(shutil.which(name))

    def add(self, program, script=""):
        (self.bin / program).write_text(f"#!/bin/sh\n{script}")
        (self.bin / program).chmod(0o755)

    def install(self, name, checkout="first"):
        shutil.copytree(SCRIPTS, self.home / checkout / "scripts", dirs_exist_ok=True)
        environment = {"HOME": str(self.home), "PATH": f"{self.home / checkout / '.tools/bin'}:{self.bin}"}
        command = [self.home / checkout / "scripts/tools.sh", name]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    def links(self, checkout="first"):
        return {link.name: link.resolve(strict=True) for link in (self.home / checkout / ".tools/bin").iterdir()}


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path.resolve())


def test_the_pulumi_on_path_wins_even_when_the_links_are_on_path_too(machine):
    machine.add("micromamba", FAKE_MICROMAMBA)
    machine.add("pulumi")

    assert [machine.install("pulumi").returncode for _ in range(2)] == [0, 0]
    assert machine.links() == {"pulumi": machine.bin / "pulumi"}


def test_a_second_checkout_reuses_the_download(machine):
    machine.add("micromamba", FAKE_MICROMAMBA)
    machine.install("pulumi")
    machine.install("pulumi", checkout="second")

    assert set(machine.links("second")) == {"pulumi", "pulumi-language-python"}
    assert (machine.home / "runs").read_text() == "run\n"


def test_an_interrupted_download_is_started_over(machine):
    machine.add("micromamba", FAKE_MICROMAMBA)
    (machine.home / "interrupt").touch()
    assert machine.install("pulumi").returncode != 0

    (machine.home / "interrupt").unlink()
    assert machine.install("pulumi").returncode == 0
    assert set(machine.links()) == {"pulumi", "pulumi-language-python"}


def test_without_micromamba_pulumis_installer_fills_the_cache(machine):
    machine.add("curl", FAKE_CURL)
    machine.install("pulumi")

    assert machine.links()["pulumi"].is_relative_to(machine.home / ".cache/rancher-components")


def test_an_unknown_name_is_refused(machine):
    result = machine.install("terraform")

    assert (result.returncode, result.stderr) == (1, "tools.sh: There is no tool named 'terraform'; see --help.\n")


def test_the_scripts_pass_shellcheck():
    command = [tools.require("shellcheck"), SCRIPTS / "tools.sh", *SCRIPTS.glob("tools/*.sh")]
    result = subprocess.run(command, cwd=SCRIPTS.parent, capture_output=True, text=True)

    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip.Exception), ("true", pytest.fail.Exception)])
def test_a_missing_tool_skips_a_test_except_in_ci(monkeypatch, tmp_path, ci, outcome):
    monkeypatch.setattr(tools, "TOOLS", tmp_path)
    monkeypatch.setenv("CI", ci)

    with pytest.raises(outcome, match=r"scripts/tools\.sh pulumi-current"):
        tools.require("pulumi-current")
