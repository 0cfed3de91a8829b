"""Find the programs that `scripts/tools.sh` installs."""

import os
import shutil
from pathlib import Path
from typing import NoReturn

import pytest

TOOLS = Path(__file__).resolve().parents[2] / ".tools"

# Test material that only the script provides: name -> (path under .tools, argument of the script).
_PINNED = {
    "pulumi-oldest": ("pulumi-oldest/bin/pulumi", "pulumi-oldest"),
    "pulumi-current": ("pulumi-current/bin/pulumi", "pulumi-current"),
    "pulumi-resource-kubernetes": ("plugins/pulumi-resource-kubernetes", "pulumi-kubernetes"),
    "tofu-mirror": ("tofu/plugins", "tofu"),
}

# Programs that may as well come from PATH: name -> argument of the script.
_PROGRAMS = {
    "pulumi": "pulumi",
    "tofu": "tofu",
    **dict.fromkeys(["kube-apiserver", "etcd", "kubectl", "helm"], "kube"),
    **dict.fromkeys(["sshd", "ssh-keygen", "shellcheck", "cloud-init", "ip"], "system"),
}


def require(name: str) -> Path:
    """Return the path of a tool. Without it the test is skipped, except in CI, where a skip would hide a gap."""
    if name in _PINNED:
        relative, group = _PINNED[name]
        return TOOLS / relative if (TOOLS / relative).exists() else _missing(name, group)
    group = _PROGRAMS[name]
    found = shutil.which(name, path=os.pathsep.join([str(TOOLS / "bin"), *os.get_exec_path(), "/usr/sbin", "/sbin"]))
    return Path(found) if found else _missing(name, group)


def _missing(name: str, group: str) -> NoReturn:
    message = f"{name} is not installed; run `scripts/tools.sh {group}`."
    if os.environ.get("CI") == "true":
        pytest.fail(message, pytrace=False)
    pytest.skip(message)
