"""Runs a program through the real `pulumi` CLI, with a local backend and no account."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.support.tools import require

ROOT = Path(__file__).resolve().parents[2]

# Every inline program starts with this. `p` holds what the test gave to `Stack.set`.
PRELUDE = """\
import json, pathlib, types
import pulumi
import rancher_components as rancher
p = types.SimpleNamespace(**json.loads(pathlib.Path("params.json").read_text()))
"""


@dataclass
class Run:
    code: int
    output: str
    events: list

    @property
    def steps(self):
        """`{"Project:web": "create", ...}`, with the three parts of a replacement as one "replace"."""
        steps = {}
        for event in self.events:
            step = (event.get("resourcePreEvent") or {}).get("metadata")
            if step and step["op"] != "refresh" and step["type"] != "pulumi:pulumi:Stack":
                steps[label(step["urn"])] = "replace" if "replace" in step["op"] else step["op"]
        return steps

    @property
    def changes(self):
        return {name: op for name, op in self.steps.items() if op != "same"}

    @property
    def statuses(self):
        """The live status lines, as `(resource, text)`."""
        lines = [event["diagnosticEvent"] for event in self.events if "diagnosticEvent" in event]
        return [(label(line["urn"]), line["message"]) for line in lines if line.get("ephemeral") and line.get("urn")]


def label(urn):
    _, _, type_, name = urn.split("::", 3)
    kind = type_.rpartition(":")[2]
    return f"{'Provider' if kind == 'pulumi-python' else kind}:{name}"


class Stack:
    """`program` is Python text, or a folder with a `Pulumi.yaml`. `PULUMI_TEST_CLI` picks another CLI."""

    def __init__(self, directory, program, *, name="test", env=None, python=sys.executable, **params):
        self.directory = Path(directory)
        self.directory.mkdir(parents=True, exist_ok=True)
        self.name = name
        self.cli = require(os.environ.get("PULUMI_TEST_CLI", "pulumi"))
        self.params = {}
        self._backend = self.directory / "state"
        self._backend.mkdir()
        self.env = {
            **{key: value for key, value in os.environ.items() if not key.startswith(("RANCHER_", "PULUMI_", "AWS_"))},
            "PATH": os.pathsep.join([str(self.cli.parent), os.environ["PATH"]]),
            "PULUMI_HOME": str(self.directory / "home"),
            "PULUMI_BACKEND_URL": self._backend.as_uri(),
            "PULUMI_CONFIG_PASSPHRASE": "test",
            "PULUMI_PYTHON_CMD": str(python),
            "PULUMI_SKIP_UPDATE_CHECK": "true",
            "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
            "PULUMI_DEBUG_COMMANDS": "true",  # For --event-log.
            "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "providers")]),
            "PYTHONDONTWRITEBYTECODE": "",  # A run starts Python three times or more.
            **(env or {}),
        }
        if isinstance(program, Path):
            shutil.copy(program / "__main__.py", self.directory)
            # The tests' own interpreter stands in for the program's virtualenv.
            project = yaml.safe_load((program / "Pulumi.yaml").read_text()) | {"runtime": "python"}
            (self.directory / "Pulumi.yaml").write_text(yaml.safe_dump(project))
        else:
            (self.directory / "Pulumi.yaml").write_text("name: tests\nruntime: python\n")
            self.write(program)
        self.set(**params)
        self.run("stack", "init", name)

    def write(self, program):
        (self.directory / "__main__.py").write_text(PRELUDE + textwrap.dedent(program))

    def set(self, **params):
        self.params.update(params)
        (self.directory / "params.json").write_text(json.dumps(self.params))

    def configure(self, values=None, secrets=None):
        """Stack config by `--path`, such as `{"apps[0].name": "nfs"}`."""
        groups = (("--plaintext", values or {}), ("--secret", secrets or {}))
        pairs = [part for flag, group in groups for key, value in group.items() for part in (flag, f"{key}={value}")]
        self.run("config", "set-all", "--path", *pairs)

    def up(self, *flags, fails=False):
        return self._operate("up", "--yes", "--skip-preview", *flags, fails=fails)

    def preview(self, *flags, fails=False):
        return self._operate("preview", *flags, fails=fails)

    def refresh(self, *flags, fails=False):
        return self._operate("refresh", "--yes", "--skip-preview", *flags, fails=fails)

    def destroy(self, *flags, fails=False):
        return self._operate("destroy", "--yes", "--skip-preview", *flags, fails=fails)

    def outputs(self):
        return json.loads(self.run("stack", "output", "--json", "--show-secrets").stdout)

    def resources(self):
        """The state by label, with secrets still encrypted; read from the backend, which spares a CLI run."""
        (checkpoint,) = self._backend.glob(f".pulumi/stacks/*/{self.name}.json")
        resources = json.loads(checkpoint.read_text())["checkpoint"].get("latest", {}).get("resources") or []
        return {label(each["urn"]): each for each in resources if each["type"] != "pulumi:pulumi:Stack"}

    def state_text(self):
        """Everything the backend holds, history included."""
        return "".join(file.read_text() for file in self._backend.rglob("*") if file.is_file())

    def start(self, *arguments):
        """A CLI run in its own process group, for tests that interrupt it."""
        return subprocess.Popen(
            self._command(arguments),
            cwd=self.directory,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, check=True):
        done = subprocess.run(
            self._command(arguments), cwd=self.directory, env=self.env, capture_output=True, text=True, timeout=900
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def _command(self, arguments):
        return [self.cli, "--non-interactive", "--color", "never", *arguments]

    def _operate(self, *arguments, fails):
        log = self.directory / "events.jsonl"
        log.unlink(missing_ok=True)
        parallel = () if "--parallel" in arguments else ("--parallel", "64")
        done = self.run(*arguments, *parallel, "--event-log", str(log), check=False)
        output = done.stdout + done.stderr
        assert (done.returncode != 0) == fails, output
        events = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
        return Run(done.returncode, output, events)
