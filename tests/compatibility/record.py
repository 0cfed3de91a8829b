"""Records what a release writes to the server and to the state, for `test_upgrade.py`.

When the format of state or marks changes, copy the programs in the newest folder of `formats/` to a new folder, add
the new kinds to them, and run:

    .venv/bin/python -m tests.compatibility.record <a checkout of the release>

That records each program that has no recording. An existing one is never rewritten.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from datetime import UTC, datetime
from pathlib import Path

import httpx

from tests.compatibility.replay import FORMATS, PARTS, Program, marks, name_of, placeholders, substituted

# What the simulator makes up: uuids, random names and tokens, bindings' names, and 1.6 ids, keys and tokens.
_HANDED_OUT = re.compile(
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?!local-)[a-z]+(-m)?-([b-df-hj-np-tv-z2-9]{5}|[b-df-hj-np-tv-z2-9]{8})|[b-df-hj-np-tv-z2-9]{54}"
    r"|[cp]rtb-[a-z0-9]{10}"
    r"|1[a-z]{1,2}[0-9]{1,3}|[0-9A-F]{20}|[0-9a-f]{40}|[0-9]{13}|[0-9a-f]{27}"
)
_HEADERS = ("authorization", "content-type", "x-api-project-id")
_GENERATED_KEY = re.compile(r"-----BEGIN OPENSSH PRIVATE KEY-----.*?-----END OPENSSH PRIVATE KEY-----")


def record(program, checkout, directory):
    with program.simulator() as sim:
        admin_token, exchanges = sim.admin_token(), _listen(sim)
        with httpx.Client(base_url=sim.url, auth=tuple(admin_token.split(":"))) as http:
            for method, path, body in program.existing:
                http.request(method, path, json=body).raise_for_status()
        by_hand = len(exchanges)

        release = {"PYTHONPATH": os.pathsep.join([str(checkout), str(checkout / "providers")])}
        stack = program.stack(directory, sim, "first", env=release | {"PYTHONDONTWRITEBYTECODE": "1"})
        stack.up()
        stack.set(stage="second")
        stack.up()
        export = _GENERATED_KEY.sub("a private key", stack.run("stack", "export", "--show-secrets").stdout)
        resources = json.loads(export)["deployment"]["resources"]
        for each in resources:
            for key in ("sourcePosition", "stackTrace", "created", "modified"):
                each.pop(key, None)

        _note_what_is_handed_out(exchanges, resources, known=admin_token.split(":"))
        sections = {"someone else": exchanges[:by_hand], "the release": exchanges[by_hand:]}
        commit = subprocess.check_output(["git", "-C", checkout, "rev-parse", "--short", "HEAD"], text=True)
        recording = {
            "commit": commit.strip(),
            "recorded_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "marks": marks(sim),
            "requests": {name: [each for each, _ in some if _is_needed(each)] for name, some in sections.items()},
            "resources": resources,
        }
        return substituted(recording, {value: name for name, value in placeholders(sim, admin_token).items()})


def _listen(sim):
    """A list that gains each successful request with its reply, in the order in which the server applied them."""
    exchanges, one_at_a_time = [], threading.Lock()

    def listen(request, proceed):
        with one_at_a_time:
            response = proceed()
            if response.status < 300:
                is_json = response.body and "json" in response.headers.get("Content-Type", "")
                exchanges.append((_described(request), json.loads(response.body) if is_json else None))
            return response

    sim.faults.inject(listen, times=None)
    return exchanges


def _described(request):
    headers = {name: request.headers[name] for name in _HEADERS if name in request.headers}
    described = {"method": request.method, "path": f"{request.path}?{request.query_string}".removesuffix("?")}
    if headers.get("authorization", "").startswith("Basic "):
        del headers["authorization"]
        described["basic"] = ":".join(request.credentials())
    if request.body:
        described["body"] = body = request.json()
        body.get("metadata", {}).pop("resourceVersion", None)  # Another simulator may count differently.
    return described | {"headers": headers}


def _note_what_is_handed_out(exchanges, resources, known):
    """For each id or token that a request or the state uses, note where the first reply to show it has it."""
    used = json.dumps([[request for request, _ in exchanges if request["method"] != "GET"], resources])
    seen = set(known)
    for number, (request, reply) in reversed(list(enumerate(exchanges))):
        earlier = json.dumps([each for _, each in exchanges[:number]]) if reply else ""
        for word, place in _words(reply):
            if word not in seen and _HANDED_OUT.fullmatch(word) and word in used and not _shows(earlier, word):
                seen.add(word)
                request.setdefault("hands_out", {})[word] = place
                used += json.dumps(request)  # A read that is kept needs its own ids and credentials.


def _shows(text, word):
    return re.search(rf'["/:]{re.escape(word)}["/:]', text)


def _words(node, steps=()):
    """Each part of each text in a reply, with the steps that lead to it. Links come last, as the least stable."""
    if isinstance(node, str):
        yield from ((word, [*steps, part]) for part, word in enumerate(PARTS.split(node)))
    elif isinstance(node, dict):
        for key in sorted(node, key=lambda key: (key not in ("id", "token"), key in ("links", "actions"))):
            yield from _words(node[key], (*steps, key))
    elif isinstance(node, list):
        names = [name_of(item) if isinstance(item, dict) else None for item in node]
        is_named = len(node) > 1 and all(names) and len(set(names)) == len(names)
        for step, item in zip(names if is_named else range(len(node)), node, strict=True):
            yield from _words(item, (*steps, step))


def _is_needed(request):
    return request["method"] != "GET" or "hands_out" in request


def _one_item_a_line(node, indent=""):
    inner = indent + " "
    if isinstance(node, dict):
        members = [f"{inner}{json.dumps(key)}: {_one_item_a_line(value, inner)}" for key, value in node.items()]
        return "{\n" + ",\n".join(members) + f"\n{indent}}}"
    if isinstance(node, list):
        return "[\n" + ",\n".join(inner + json.dumps(item) for item in node) + f"\n{indent}]"
    return json.dumps(node)


def main():
    checkout = Path(sys.argv[1]).resolve() if len(sys.argv) == 2 else None
    if not checkout or not (checkout / "providers" / "rancher_providers").is_dir():
        sys.exit(__doc__)
    for program in map(Program, sorted(FORMATS.glob("*/*.py"))):
        if not program.recording.exists():
            with tempfile.TemporaryDirectory() as directory:
                program.recording.write_text(_one_item_a_line(record(program, checkout, directory)) + "\n")
            print(f"Recorded {program.recording}")


if __name__ == "__main__":
    main()
