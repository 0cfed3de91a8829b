"""The table in docs/from-terraform.md, against the real provider's schema and our own package."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import rancher_components
from tests.support.pulumi_cli import ROOT
from tests.support.tofu import Tofu
from tests.support.tools import require

PAGE = ROOT / "docs" / "from-terraform.md"


def rows(heading):
    """`(Terraform's name, our cell, the note)` for each name in the table under that heading."""
    section = PAGE.read_text().partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    cells = [line.split("|")[1:4] for line in section.splitlines() if line.startswith("| `rancher2_")]
    return [(name, ours, note) for theirs, ours, note in cells for name in re.findall(r"`(\w+)`", theirs)]


def test_every_resource_and_data_source_is_listed_once(tmp_path):
    shutil.copy(Path(__file__).with_name("estate.tf"), tmp_path)
    Tofu(tmp_path).init()
    command = [require("tofu"), "providers", "schema", "-json"]  # `Tofu.run` takes only commands of one word.
    listed = subprocess.check_output(command, cwd=tmp_path, env={"CHECKPOINT_DISABLE": "1", "HOME": str(tmp_path)})
    schema = json.loads(listed)["provider_schemas"][Tofu.PROVIDER_SOURCE]
    for heading, key in (("Resources", "resource_schemas"), ("Data sources", "data_source_schemas")):
        assert sorted(name for name, _, _ in rows(heading)) == sorted(schema[key])


def test_every_row_names_something_of_ours_or_says_why_not():
    for name, ours, note in rows("Resources") + rows("Data sources"):
        classes = re.findall(r"`(\w+)(?:\((.*?)\))?`", ours)
        assert classes or (ours.strip() == "none" and note.strip()), name
        for class_name, arguments in classes:
            resource = getattr(rancher_components, class_name)
            for argument, value in re.findall(r'(\w+)=(?:"(.*?)")?', arguments):
                field = resource.arguments[argument]
                assert not value or field.format.parse(value) == value, name
