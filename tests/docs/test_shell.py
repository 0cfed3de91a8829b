"""The shell blocks run where the simulator is enough. The commands of the others are put to the real tools."""

import contextlib
import functools
import os
import re
import shlex
import signal
import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from tests.adopt.states import block, state
from tests.docs.pages import BLOCKS, FENCE, MANUAL, PAGES, blocks
from tests.support.pulumi_cli import ROOT
from tests.support.tools import require

SHELL = [each for each in BLOCKS if each.language == "sh"] + [
    replace(each, text="\n".join(re.findall(r"(?m)^\$ (.*)", each.text)))
    for each in BLOCKS
    if each.language == "console"
]
INSTALL, *QUICKSTART = blocks("docs/quickstart.md", "sh")
RUN = {
    "docs/quickstart.md": QUICKSTART,
    **{
        f"docs/{name}.md": blocks(f"docs/{name}.md", "sh")
        for name in ("ci", "configuration", "from-terraform", "troubleshooting")
    },
}
"""A test below runs each. tests/kubernetes and tests/aws run the steps of recovery."""
NOT_RUN = [each for each in SHELL if each.text not in RUN.get(each.page, [])]
WEB = 'rancher.Project("web", cluster_id="local", description="The shop")'


def bash(stack, script, *, fails=False, **variables):
    path = os.pathsep.join([str(Path(sys.executable).parent), stack.env["PATH"]])
    env = stack.env | {"PATH": path, "HOME": str(stack.directory), "PULUMI_SKIP_CONFIRMATIONS": "true"} | variables
    command = ["bash", "-euo", "pipefail", "-c", "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n" + script]
    done = subprocess.run(command, cwd=stack.directory, env=env, capture_output=True, text=True, input="")
    assert (done.returncode != 0) == fails, done.stdout + done.stderr
    return done.stdout


def project(sim, name):
    return next(each for each in sim.rancher.objects("projects") if each["spec"]["displayName"] == name)


def test_the_quickstart(new_stack):
    stack = new_stack("")
    copy = INSTALL.splitlines()[-1].replace("/path/to/rancher-components", str(ROOT))
    printed = bash(stack, "\n".join([copy, *RUN["docs/quickstart.md"]]))
    assert re.search(r"(?s)App nfs created.*unchanged\s+\w{32}\n.*App nfs deleted", printed), printed


def test_the_root_program(new_stack, sim):
    stack = new_stack(ROOT)
    (stack.directory / "ca.pem").write_text(sim.ca_certs)
    bash(stack, "".join(RUN["docs/configuration.md"]), URL=sim.url, BOOTSTRAP_PASSWORD=sim.initial_password)
    assert sim.rancher.get("namespaces", "shop")


def test_the_jobs_of_ci_with_a_token_each(new_stack, sim, signed_in):
    stack = new_stack(WEB, name="prod", env=signed_in)

    def job(script, **options):
        token = sim.admin_token()
        printed = bash(stack, script, RANCHER_TOKEN_KEY=token, **options)
        sim.rancher.revoke_tokens(token)
        return printed

    preview, up, drift = RUN["docs/ci.md"]
    assert "The shop" in job(preview)
    job(up)
    job(drift)
    sim.rancher.patch("projects", "local/" + project(sim, "web")["metadata"]["name"], {"spec": {"description": "Mine"}})
    assert '"Mine" => "The shop"' in job(drift, fails=True)
    assert project(sim, "web")["spec"]["description"] == "Mine"


def kill_session(leader):
    """The plugins are in process groups of their own, and outlive a killed CLI."""
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(ProcessLookupError):
            if os.getsid(int(process.name)) == leader:
                os.kill(int(process.name), signal.SIGKILL)


def test_carrying_on_after_a_kill(new_stack, sim, signed_in):
    stack = new_stack(WEB, env=signed_in)
    sim.faults.before(lambda _: os.killpg(up.pid, signal.SIGKILL), method="POST", path="/v3/projects")
    with stack.start("up", "--yes", "--skip-preview") as up:
        up.communicate()
    assert up.returncode == -signal.SIGKILL
    kill_session(up.pid)
    bash(stack, "".join(RUN["docs/troubleshooting.md"]))
    assert stack.resources()["Project:web"]["id"] == "local:" + project(sim, "web")["metadata"]["name"]
    assert "pending_operations" not in stack.run("stack", "export").stdout


def test_moving_in(new_stack, sim, signed_in):
    stack = new_stack("", env=signed_in)
    id_ = "local:" + project(sim, "Default")["metadata"]["name"]
    (stack.directory / "terraform").mkdir()
    (stack.directory / "terraform" / "terraform.tfstate").write_bytes(state(block("rancher2_project.web", {"id": id_})))
    as_tofu = f'terraform() {{ {require("tofu")} "$@"; }}\n'
    bash(stack, as_tofu + "".join(RUN["docs/from-terraform.md"]))
    assert "rancher-components/owner" in project(sim, "Default")["metadata"]["annotations"]
    assert "rancher2_project.web" in (stack.directory / "rancher" / "removed.tf").read_text()


def test_shellcheck_passes_each_block(tmp_path):
    for each in SHELL:
        (tmp_path / re.sub(r"\W", "_", str(each))).write_text("set -e\n" + each.text)
    command = [require("shellcheck"), "--shell=bash", "--exclude=SC1091,SC2016", *tmp_path.iterdir()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@functools.cache
def ask(*command):
    env = os.environ | {"PULUMI_SKIP_UPDATE_CHECK": "true"}
    return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)


def is_known(words):
    """Whether the real tool takes these arguments. `--help` and `-n` keep it from acting on them."""
    match words:
        case [assignment, *rest] if "=" in assignment:
            return not rest or is_known(rest)
        case ["pulumi", *rest]:
            done = ask(require("pulumi"), *rest, "--help")
            usage = re.search(r"Usage:\n  pulumi ([a-z -]*)(.*)", done.stdout)
            # After a command that takes no argument, a further word is a misspelt subcommand.
            extra = rest[len(usage[1].split()) :] if usage else []
            return done.returncode == 0 and not (
                extra and extra[0][0] != "-" and usage[2] in ("", "[flags]", "[command]")
            )
        case ["make", *targets]:
            return ask("make", "-n", *targets).returncode == 0
        case ["pip", "install", *_, requirement]:
            extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
            named = set(re.findall(r"(?<=[\[,])\w+", requirement))
            return named <= extras.keys() and ask(sys.executable, "-m", *words, "--help").returncode == 0
        case ["python3", "-m", *rest]:
            return ask(sys.executable, "-m", *rest, "--help").returncode == 0
    return words[0] in ("cd", "cp", "export", "mkdir", "source")


def refused(script):
    commands = [shlex.split(each, comments=True) for each in re.split(r"\n|&&", script)]
    return [words for words in commands if words and not is_known(words)]


@pytest.mark.parametrize("each", NOT_RUN, ids=str)
def test_the_tools_take_the_commands_that_are_not_run(each):
    assert each.text and refused(each.text) == []


def test_the_tools_take_the_commands_in_the_prose():
    prose = " ".join(FENCE.sub("", PAGES[page]) for page in MANUAL).replace("\n", " ")
    commands = [re.sub("<.*?>", "name", each) for each in re.findall(r"`((?:pulumi|make) .*?)`", prose)]
    assert "pulumi up --refresh" in commands
    assert refused("\n".join(commands)) == []


@pytest.mark.parametrize(
    "command",
    ["pulumi up --refrsh", "pulumi stat", "pulumi config st a", "A=b make tst", "pip install .[sin]", "curl example"],
)
def test_a_mistaken_or_unknown_command_is_refused(command):
    assert len(refused(command)) == 1
