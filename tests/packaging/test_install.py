"""Installed as a user would, away from the checkout, the package runs the README's program."""

import re
import subprocess
import sys

import pytest

from tests.support.pulumi_cli import ROOT


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_users_program_runs(source, tmp_path, new_stack, rancher_sim):
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT)
        (requirement,) = tmp_path.glob("*.whl")
    else:
        requirement = f"git+{ROOT.as_uri()}"
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    run(python, "-m", "pip", "install", "--no-compile", requirement)
    for package in ("rancher_components", "rancher_providers", "rancher_sim"):
        assert list((tmp_path / "venv").glob(f"lib/*/site-packages/{package}/py.typed"))

    program = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    stack = new_stack(program, python=python, env={"PYTHONPATH": ""})
    (stack.directory / "providers.py").write_text("raise ImportError('a file that many Pulumi projects have')")
    server = {"url": rancher_sim.url, "ca_certs": rancher_sim.ca_certs}
    stack.configure(server, secrets={"initial_password": rancher_sim.initial_password})
    stack.up()
    assert len(rancher_sim.rancher.objects("apps")) == 1
    assert stack.up().changes == {}
    stack.destroy()
    assert rancher_sim.rancher.objects("apps") == []
