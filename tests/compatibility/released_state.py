"""State that a release wrote must open under today's code, for the examples that need machines or AWS.

`test_upgrade.py` covers every other kind, and the server's side too.

A recording's server is long gone, so a test first deploys the example afresh. The recording then takes the place of
that stack's state, with only what differs from run to run (ids, addresses, secrets, times) carried over.
`RECORD_STATE=1` writes the recordings that are missing; an existing one is never rewritten.
"""

import json
import os
import re
from pathlib import Path

from rancher_providers.schema.masking import whole_of

STATES = Path(__file__).parent / "states"
_SECRET = {"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270"}


def swap_in_released_state(stack, example):
    """Afterwards `stack` holds the recorded state, has previewed no change, and is ready to be destroyed."""
    export = json.loads(stack.run("stack", "export", "--show-secrets").stdout)
    recording = STATES / f"{example}.json"
    if os.environ.get("RECORD_STATE") and not recording.exists():
        recording.write_text(json.dumps(_publishable(export), indent=1, sort_keys=True) + "\n")

    today = {_key(each): each for each in export["deployment"]["resources"]}
    for released in json.loads(recording.read_text())["deployment"]["resources"]:
        assert _key(released) in today, "a type token or a child's name has changed"
        if "pulumi-python" in released["type"] and "inputs" in released:
            _restore(released, today[_key(released)])
    swapped = stack.directory / "released.json"
    swapped.write_text(json.dumps(export))
    stack.run("stack", "import", "--file", str(swapped))
    preview = stack.preview("--diff")
    assert set(preview.steps.values()) <= {"same", "read"}, preview.output


def _key(resource):
    """A firewall rule is named after its port, which a test picks at random."""
    return re.sub(r"-[0-9]{5}-from-", "-port-from-", resource["urn"])


def _restore(released, today):
    assert _shape(released["id"]) == _shape(today["id"]), "the format of an id has changed"
    inputs, dependencies = released["inputs"], released.get("propertyDependencies") or {}
    fixed = {name for name in inputs if not dependencies.get(name) and not _is_of_this_run(inputs[name])}
    for side in ("inputs", "outputs"):
        today[side] = {
            name: value if name in fixed else _carried_over(value, today[side].get(name))
            for name, value in released[side].items()
        }


def _carried_over(released, today):
    """Today's values in the released structure."""
    today = whole_of(today)  # No release had a view around a secret.
    if isinstance(released, dict) and isinstance(today, dict):
        return {key: _carried_over(value, today.get(key)) for key, value in released.items()}
    if isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        return list(map(_carried_over, released, today))
    return today if isinstance(today, str | int | float) and type(today) is type(released) else released


def _is_of_this_run(value):
    return re.search(r"127\.|localhost|-----BEGIN|plaintext", json.dumps(value))


def _shape(id_):
    return re.sub(r"[\w.-]+", "x", id_)


def _publishable(node):
    """Without secrets, and without paths on the recording machine."""
    if isinstance(node, list):
        return [_publishable(item) for item in node]
    if not isinstance(node, dict):
        return node
    if _SECRET.items() <= node.items():
        return {**_SECRET, "plaintext": '"removed"'}
    dropped = ("sourcePosition", "stackTrace", "secrets_providers")
    return {key: _publishable(value) for key, value in node.items() if key not in dropped}
