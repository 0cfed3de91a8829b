"""Replays requests whose answers were captured from the real catalog service."""

import json
import os
from pathlib import Path
from typing import Any

import pytest

from tests.sim.cattle.wire import Wire

CAPTURED_AT = "http://rancher.example:8080"
OUR_OWN_TEXT = ("description", "label")
REQUESTS = {
    "templates-infra-storage": ("templates?templateBase_eq=infra&category=Storage&rancherVersion=v1.6.30", 200),
    "templates-empty": ("templates?catalogId=nosuch", 200),
    "template-nfs": ("templates/library:infra*nfs", 200),
    "template-nfs-v1.6.30": ("templates/library:infra*nfs?rancherVersion=v1.6.30", 200),
    "version-nfs-2": ("templates/library:infra*nfs:2", 200),
    "version-nfs-5": ("templates/library:infra*nfs:5?rancherVersion=v1.6.30", 200),
    "error-template-404": ("templates/library:nfs:2", 404),
    "error-version-404": ("templates/library:infra*nfs:99", 404),
}


@pytest.fixture
def captures() -> Path:
    if folder := os.environ.get("RANCHER_CAPTURES"):
        return Path(folder) / "rancher1"
    if os.environ.get("CI") == "true":
        pytest.fail("RANCHER_CAPTURES must name the folder of captures in CI")
    pytest.skip("RANCHER_CAPTURES is not set")


def facts(node: Any) -> Any:
    """The document with prose and file contents reduced to their type; all else must match exactly."""
    if isinstance(node, list):
        return [facts(item) for item in node]
    if isinstance(node, dict):
        is_text = {key: key in OUR_OWN_TEXT or key.endswith((".yml", ".md")) for key in node}
        return {key: type(value) if is_text[key] else facts(value) for key, value in node.items()}
    return node


def test_every_capture_is_replayed(captures: Path) -> None:
    assert {file.stem for file in captures.glob("*.json")} == set(REQUESTS)


@pytest.mark.parametrize("name", REQUESTS)
def test_the_answer_matches_the_capture(captures: Path, api: Wire, name: str) -> None:
    path, status = REQUESTS[name]
    real = json.loads((captures / f"{name}.json").read_text().replace(CAPTURED_AT, api.sim.url))
    response = api.send("GET", f"/v1-catalog/{path}")
    simulated = response.json()

    if real.get("data"):  # the simulated library is a small part of the real one, and order means nothing
        by_id = {template["id"]: template for template in real["data"]}
        real["data"] = [by_id[template["id"]] for template in simulated["data"]]
        assert real["data"]
    assert response.status_code == status
    assert response.headers["Content-Type"] == ("application/json" if status == 200 else "text/plain; charset=utf-8")
    assert facts(simulated) == facts(real)
