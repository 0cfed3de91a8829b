"""Kinds are imported on demand, so each must be found by an interpreter that has imported no other."""

import json
import os
import re
import subprocess
import sys

import pytest

import rancher_components as rancher
from tests.support.pulumi_cli import ROOT

SOURCES = list((ROOT / "providers").rglob("*.py"))
TOKENS = sorted(token for file in SOURCES for token in re.findall(r'(?m)^class .*token="(.+?)"', file.read_text()))

# A fork for each token is far quicker than an interpreter for each.
FIND_EACH_ALONE = """
import os, sys
from rancher_providers import kinds
for token in sys.argv[1:]:
    if os.fork() == 0:
        print(kinds.kind_of(token).resource.type_token, flush=True)
        os._exit(0)
    os.wait()
"""


def run_python(code, *arguments):
    env = os.environ | {"PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'providers'}", "PYTHONDONTWRITEBYTECODE": ""}
    done = subprocess.run([sys.executable, "-c", code, *arguments], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_kind_is_found_alone():
    assert {"rancher:App", "rancher:GlobalRole", "cattle:Stack", "nodes:KeyPair", "local:GeneratedPassword"} < {*TOKENS}
    assert run_python(FIND_EACH_ALONE, *TOKENS).split() == TOKENS


def test_a_program_imports_only_the_kinds_that_it_uses():
    code = "import json, sys, rancher_components as rancher; rancher.App; print(json.dumps(list(sys.modules)))"
    imported = set(json.loads(run_python(code)))
    assert "rancher_providers.rancher2.apps.app" in imported
    assert not imported & {"rancher_providers.rancher2.clusters.cluster", "rancher_providers.cattle", "paramiko"}


def test_names_that_are_imported_late_behave_like_any_other():
    assert set(rancher.__all__) <= set(dir(rancher))
    assert [getattr(rancher, name).__name__ for name in rancher.__all__] == rancher.__all__
    with pytest.raises(AttributeError, match="no attribute 'AdminToken'"):
        rancher.AdminToken  # noqa: B018
