"""Each YAML block is a stack's config, which the JSON Schema and the root program both take."""

import json

import jsonschema
import pytest
import yaml

from rancher_components.program import json_schema
from tests.docs.pages import BLOCKS
from tests.program.conftest import program  # noqa: F401
from tests.program.test_json_schema import server_for


@pytest.mark.parametrize("block", [each for each in BLOCKS if each.language == "yaml"], ids=str)
def test_the_config_is_taken(block, program):  # noqa: F811
    jsonschema.validate(file := yaml.safe_load(block.text), json_schema.schema())
    config = {key.removeprefix("rancher:"): value for key, value in file["config"].items()}
    config.pop("url", None)
    declared = {
        label.partition(":")[2] for label in program.run(json.dumps(config), server=server_for(config)).requests
    }
    assert {name for section in config.values() if isinstance(section, dict) for name in section} <= declared
