"""Run OpenTofu with the real terraform-provider-rancher2, offline."""

import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tests.support.tools import require

_PLAN_HAS_CHANGES = 2


class TofuError(AssertionError):
    """A command failed; the message holds all that it printed."""


class Tofu:
    """Runs the configuration in `directory`, whose `required_providers` must give `PROVIDER_SOURCE` as the source.

    Every command returns the finished process, and raises `TofuError` when it fails.
    """

    PROVIDER_SOURCE = "registry.terraform.io/hashicorp/rancher2"

    def __init__(
        self,
        directory: Path,
        *,
        variables: Mapping[str, str] | None = None,
        parallelism: int = 10,
        timeout: float = 300,
    ) -> None:
        self.directory = directory
        self.parallelism = parallelism
        self.timeout = timeout
        self._program = require("tofu")
        # With a mirror as the only installation method, no registry is asked.
        settings = directory / "offline.tfrc"
        mirror = json.dumps(str(require("tofu-mirror")))
        settings.write_text(f"provider_installation {{\n  filesystem_mirror {{\n    path = {mirror}\n  }}\n}}\n")
        self._environment = {
            # A developer's own RANCHER_URL must not aim a test at their server.
            **{name: value for name, value in os.environ.items() if not name.startswith(("RANCHER_", "TF_"))},
            **{f"TF_VAR_{name}": value for name, value in (variables or {}).items()},
            "TF_CLI_CONFIG_FILE": str(settings),
            "TF_IN_AUTOMATION": "1",
            "TF_INPUT": "0",
            "CHECKPOINT_DISABLE": "1",
        }

    def init(self) -> subprocess.CompletedProcess[str]:
        return self.run("init")

    def plan(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        """The return code is 0 for no changes and 2 for some."""
        return self._walk("plan", "-detailed-exitcode", *arguments, allowed=(0, _PLAN_HAS_CHANGES))

    def apply(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return self._walk("apply", "-auto-approve", *arguments)

    def destroy(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return self._walk("destroy", "-auto-approve", *arguments)

    def outputs(self) -> dict[str, Any]:
        return {name: output["value"] for name, output in json.loads(self.run("output", "-json").stdout).items()}

    def run(self, command: str, *arguments: str, allowed: tuple[int, ...] = (0,)) -> subprocess.CompletedProcess[str]:
        """`command` may have two words, as in `run("state rm", address)`."""
        result = subprocess.run(
            [self._program, *command.split(), "-no-color", *arguments],
            cwd=self.directory,
            env=self._environment,
            capture_output=True,
            text=True,
            timeout=self.timeout,
        )
        if result.returncode not in allowed:
            raise TofuError(f"tofu {command} exited with {result.returncode}:\n{result.stdout}{result.stderr}")
        return result

    def _walk(self, command: str, *arguments: str, allowed: tuple[int, ...] = (0,)) -> subprocess.CompletedProcess[str]:
        return self.run(command, f"-parallelism={self.parallelism}", *arguments, allowed=allowed)
