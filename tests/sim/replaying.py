"""What the replays of recorded Rancher 2 exchanges share: the simulator must answer with the same status and shape.

Ids differ from run to run, so each one that the real server made is paired with the one that the simulator makes.
"""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx
import pytest

from tests.sim.rancher2.wire import Json

OPEN_MAPS = {
    *("labels", "annotations", "links", "actions", "filters", "sort"),
    *("createTypes", "resourceFields", "fieldsV1"),
}
"""Their keys depend on the release's features, so only their presence is compared."""
COMPARED_BY_VALUE = {".type", ".baseType", ".kind", ".code", ".reason", ".fieldName", ".state", ".transitioning"}
GENERATED_ID = re.compile(
    r"(?:\b|(?<=%3A))(?:c-m-[a-z0-9]{8}|(?:crtb|prtb|u|client)-[a-z0-9]{10}"
    r"|(?:c|p|u|user|token|crt|grb|prtb|rt|cc|nd|helm-operation)-[a-z0-9]{5})\b"
)
STEP = 100.0
"""Seconds. So long that it never passes by itself: only the session moves things on."""


def load_captures(release: str) -> dict[int, Json]:
    if not (folder := os.environ.get("RANCHER_CAPTURES")):
        if os.environ.get("CI") == "true":
            pytest.fail("CI must set RANCHER_CAPTURES")
        pytest.skip(f"set RANCHER_CAPTURES to the folder that holds {release}/")
    captures = {int(path.name[:3]): json.loads(path.read_text()) for path in Path(folder, release).glob("*.json")}
    assert captures, f"no captures in {folder}/{release}"
    return dict(sorted(captures.items()))


def differences(recorded: Any, simulated: Any, path: str = "") -> Iterator[str]:
    """Where `simulated` lacks a field of `recorded`, or has it with another JSON type. It may have more fields."""
    if recorded is None:
        return
    if type(recorded) is not type(simulated):
        yield f"{path or 'body'}: {type(simulated).__name__}, not {type(recorded).__name__}"
    elif path in COMPARED_BY_VALUE and recorded != simulated:
        yield f"{path}: {simulated}, not {recorded}"
    elif isinstance(recorded, list) and recorded:
        yield from differences(recorded[0], next(iter(simulated), None), f"{path}[]")
    elif isinstance(recorded, dict) and path.rpartition(".")[2] not in OPEN_MAPS:
        for key, value in recorded.items():
            if key in simulated:
                yield from differences(value, simulated[key], f"{path}.{key}")
            else:
                yield f"{path}.{key}: absent"


def body_of(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        return response.text or None


def with_ids(document: Any, ids: dict[str, str]) -> Any:
    return json.loads(GENERATED_ID.sub(lambda found: ids.get(found[0], found[0]), json.dumps(document)))


def compared(recorded: Json, response: httpx.Response) -> list[str]:
    if response.status_code != recorded["status"]:
        return [f"status {response.status_code}, not {recorded['status']}: {response.text[:200]}"]
    return list(differences(recorded["body"], body_of(response)))


def assert_explained(problems: list[str], known: dict[str, str]) -> None:
    """Each problem must be a known one, and each known one must still occur."""
    unexplained = [each for each in problems if not any(re.search(pattern, each) for pattern in known)]
    assert not unexplained, "\n".join(unexplained)
    assert [pattern for pattern in known if not any(re.search(pattern, each) for each in problems)] == []
