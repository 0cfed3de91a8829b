"""Stack config is compared with its text, since YAML changes some numbers."""

import json

import pulumi
import pytest
from pulumi.runtime import config as engine_config

from rancher_components.program.config import StackConfig
from rancher_components.program.yaml_numbers import is_respelt
from rancher_providers.errors import InputError

RESPELT = """
    12.10 1.0 1. .5 0755 089 0o17 0x1F 0b11 1_000 +1 -0 1e3 1234e56 1e+999
    9223372036854775808 1.2345678901234568e+29 0.12345678901234567890123
"""
AS_TYPED = "0 -3 0.5 -12.1 9007199254740993 0.0000001 1e-07 1.0000005e+06 1.10.0 v1.10 12:30 _1 500m no"


@pytest.mark.parametrize("text", RESPELT.split())
def test_a_number_that_changes(text):
    assert is_respelt(text)


@pytest.mark.parametrize("text", AS_TYPED.split())
def test_a_number_that_stays_or_no_number(text):
    assert not is_respelt(text)


@pytest.fixture
def read_apps(tmp_path, monkeypatch):
    """`arrived` is what the engine would hand over for the files, which are written by name."""

    def read(arrived, files):
        for name, text in {"Pulumi.yaml": "name: own", **files}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        (tmp_path / "program").mkdir()
        monkeypatch.chdir(tmp_path / "program")
        monkeypatch.setattr(pulumi, "get_stack", lambda: "dev")
        monkeypatch.setattr(engine_config, "get_config_env", lambda: {"own:apps": json.dumps(arrived)})
        return StackConfig("own").structure("apps")

    return read


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"Pulumi.dev.yaml": "config: {apps: {db: {values: {tag: 12.10}}}}"}, "`apps.db.values.tag` holds a number"),
        ({"Pulumi.dev.yaml": "config: {own:apps: {db: {values: {12.10: a}}}}"}, "`apps.db.values.12.10` holds"),
        ({"Pulumi.dev.yaml": "a: &a {tag: 12.10}\nconfig: {apps: {db: {values: {<<: *a}}}}"}, "tag` holds a number"),
        ({"Pulumi.yaml": "config: {apps: {value: {db: {values: [12.10]}}}}"}, "values.0` holds a number"),
        ({"Pulumi.yaml": "stackConfigDir: s", "s/Pulumi.dev.yaml": "config: {apps: {db: 0755}}"}, "`apps.db` holds"),
        ({}, "is not in Pulumi.dev.yaml to be checked"),
        ({"Pulumi.dev.yaml": "config: {apps: {db: {values: {since: 2026-01-01}}}}"}, "since` holds a date"),
        ({"Pulumi.dev.yaml": "config: {apps: {db: {values: {tls: no}}}}"}, "tls` would arrive as text"),
    ],
    ids=["value", "key", "anchor", "project file", "another folder", "another source", "date", "no"],
)
def test_what_would_not_arrive_as_it_was_given_is_refused(read_apps, files, expected):
    with pytest.raises(InputError, match=expected):
        read_apps({"db": {"values": {"tag": 12.1}}}, files)


def test_quoted_and_plain_numbers_and_those_of_other_packages_pass(read_apps):
    arrived = {"db": {"values": {"tag": "12.10", "share": 0.5}}}
    text = "config: {aws:x: 0755, own:apps: {db: {values: {tag: '12.10', share: 0.5}}}}"
    assert read_apps(arrived, {"Pulumi.dev.yaml": text}) == arrived


def test_an_anchor_may_be_defined_again_and_a_key_may_look_like_anything(read_apps):
    arrived = {"db": {"values": {"a": "no", "b": 2, "on": 2, "5432": None}}}
    text = "config: {apps: {db: {values: {a: &x 'no', b: &x 2, on: *x, 5432: null}}}}"
    assert read_apps(arrived, {"Pulumi.dev.yaml": text}) == arrived
