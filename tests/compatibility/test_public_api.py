"""A program written against a release keeps working: what `public_api.json` pins may grow but not change."""

import importlib
import inspect
import json
import os
from pathlib import Path

import pulumi
import pytest

from rancher_components.program import rancher1, rancher2
from rancher_providers.sdk.resource import Resource
from scripts import reference

PINNED = Path(__file__).with_name("public_api.json")


def describe(cls):
    if not (isinstance(cls, type) and issubclass(cls, pulumi.Resource)):
        return {}
    parameters = list(inspect.signature(cls).parameters.values())[1:]
    own = [base for base in cls.__mro__ if base.__module__.startswith("rancher_")]
    outputs = {name for base in own for name, member in vars(base).items() if "property" in type(member).__name__}
    outputs |= set(cls.fields if issubclass(cls, Resource) else inspect.get_annotations(cls))
    return {
        "required": sorted(each.name for each in parameters if each.default is each.empty),
        "arguments": sorted(each.name for each in parameters),
        "outputs": sorted(name for name in outputs if not name.startswith("_")),
        "token": [cls.type_token] if issubclass(cls, Resource) else [],
    }


def public_api():
    api = {"root program": {"keys": sorted(rancher1.KEYS | rancher2.KEYS)}}
    for _, module_name in reference.PAGES.values():
        module = importlib.import_module(module_name)
        api |= {f"{module_name}.{name}": describe(getattr(module, name)) for name in module.__all__}
    return api


def test_nothing_released_has_gone_or_become_required():
    today = public_api()
    for name, released in json.loads(PINNED.read_text()).items():
        for aspect, names in released.items():
            now, before = set(today[name][aspect]), set(names)
            assert now <= before if aspect == "required" else now >= before, f"{name}: {aspect}"


def test_everything_public_is_pinned():
    if os.environ.get("RECORD_STATE"):
        lines = [f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in public_api().items()]
        PINNED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    assert json.loads(PINNED.read_text()) == public_api(), "run this test with RECORD_STATE=1"


@pytest.mark.parametrize("file_name", reference.PAGES)
def test_the_reference_is_current(file_name):
    assert (reference.DOCS / file_name).read_text() == reference.page(*reference.PAGES[file_name]), (
        "run `make reference`"
    )
