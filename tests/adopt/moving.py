"""The steps of a move, and what a server holds before and after."""

import re
import shlex
import shutil
import subprocess
import sys

from rancher_providers.lifecycle.marks import ANNOTATION
from tests.support.pulumi_cli import ROOT, Stack


def command(folder, env, *arguments, stdin=""):
    done = subprocess.run(
        [sys.executable, "-m", "rancher_components.adopt", *arguments],
        cwd=folder,
        env={"PYTHONPATH": f"{ROOT}:{ROOT / 'providers'}", **env},
        input=stdin,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def move_in(sim, tmp_path, credentials, *flags, stdin=""):
    """The steps that the command prints, up to the first `up`."""
    written = tmp_path / "estate"
    written.mkdir()
    sim.requests.clear()
    report = command(written, credentials, "--url", sim.url, *flags, stdin=stdin)
    assert_clean(written)
    stack = Stack(tmp_path / "stack", written, env=credentials)
    shutil.copytree(written, stack.directory, dirs_exist_ok=True)
    for printed in re.findall(r"^  python -m rancher_components.adopt (.*)", report, re.M):
        report += command(stack.directory, stack.env, *shlex.split(printed), stdin=stdin)
    assert writes(sim) == []
    return stack, report


def assert_clean(folder):
    """Under Ruff's formatter and more of its rules than its default, and strict mypy."""
    for check in (
        ["ruff", "check", "--no-cache", "--isolated", "--select", "E4,E7,E9,F,I,B,UP,SIM,C4,RUF100"],
        ["ruff", "format", "--no-cache", "--isolated", "--diff"],
        ["mypy", "--strict", "--follow-imports=silent", "--cache-dir", str(ROOT / ".mypy_cache" / "generated")],
    ):
        env = {"MYPYPATH": f"{ROOT}:{ROOT / 'providers'}"}
        done = subprocess.run([sys.executable, "-m", *check, "."], cwd=folder, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def writes(sim):
    return [(each.method, each.path) for each in sim.requests if each.is_write]


def settle(sim):
    """Rancher copies a secret that Terraform made for a project only when one of its namespaces is next written."""
    for each in sim.rancher.objects("namespaces"):
        for value in ("1", None):
            sim.rancher.patch("namespaces", each["metadata"]["name"], {"metadata": {"labels": {"touched": value}}})


def everything(sim):
    """Each object of a Rancher 2 and of its clusters, without its mark; and the keys of those that have one."""
    objects, marked = {}, set()
    ready = [each["metadata"]["name"] for each in sim.rancher.objects("clusters") if each["status"].get("version")]
    for cluster in {"local", *ready}:
        for kind in list(sim.rancher._store(cluster).kinds.values()):
            for each in sim.rancher.objects(kind.resource, cluster):
                metadata = each["metadata"]
                key = (cluster, kind.resource, metadata.get("namespace"), metadata["name"])
                marked |= {key} if metadata.setdefault("annotations", {}).pop(ANNOTATION, None) else set()
                del metadata["resourceVersion"]
                objects[key] = None if kind.plural == "tokens" else each  # Rancher records each use of one.
    return objects, marked


def assert_no_plain_secret(stack, *texts):
    on_disk = [file.read_text(errors="replace") for file in stack.directory.rglob("*") if file.is_file()]
    assert not [text for text in (*texts, *on_disk) if "hunter2" in text or "PRIVATE KEY" in text]
