"""Kinds are imported on demand, so each must be found by an interpreter that has imported no other."""

import ast
import graphlib
import json
import os
import re
import subprocess
import sys
from collections import Counter

import pytest

import rancher_components as rancher
from rancher_components import cattle
from tests.support.pulumi_cli import ROOT

SOURCES = [file for folder in ("providers", "rancher_components") for file in (ROOT / folder).rglob("*.py")]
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
    assert "requests" not in imported


def test_names_that_are_imported_late_behave_like_any_other():
    assert set(rancher.__all__) <= set(dir(rancher))
    assert [getattr(rancher, name).__name__ for name in rancher.__all__] == rancher.__all__
    with pytest.raises(AttributeError, match="no attribute 'AdminToken'"):
        rancher.AdminToken  # noqa: B018


def imports():
    """By each of the providers' modules, those that it imports, late imports included."""
    top = ROOT / "providers" / "rancher_providers"
    graph = {}
    for file in top.rglob("*.py"):
        graph[file] = set()
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level:
                base = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
                places = [base, *(base / each.name for each in node.names)]
                graph[file] |= {place.with_suffix(".py") for place in places if place.with_suffix(".py").is_file()}
    return {file.relative_to(top): {each.relative_to(top) for each in found} for file, found in graph.items()}


def test_imports_form_no_circle():
    order = [file.as_posix() for file in graphlib.TopologicalSorter(imports()).static_order()]
    assert order.index("sdk/dispatch.py") < order.index("entry.py") < order.index("sdk/resource.py")


def test_each_layer_imports_only_those_below_it():
    layers = ["errors.py", "schema", "lifecycle", "client", "kinds.py"]
    for file, imported in imports().items():
        if (layer := file.parts[0]) in layers:
            assert {each.parts[0] for each in imported} <= set(layers[: layers.index(layer) + 1]), file
            text = (ROOT / "providers" / "rancher_providers" / file).read_text()
            assert layer not in ("schema", "lifecycle") or not re.search(r"(?m)^(import|from) (pulumi|requests)", text)


def test_no_two_classes_share_a_name_but_the_two_generations_public_ones():
    names = Counter(name for file in SOURCES for name in re.findall(r"(?m)^class (\w+)", file.read_text()))
    assert {name for name, count in names.items() if count > 1} <= set(rancher.__all__) & set(cattle.__all__)
