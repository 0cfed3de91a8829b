"""Puts a recorded release's server and state back: its requests on a fresh simulator, its state in a fresh stack.

The simulator hands out new ids and tokens. Each takes the place of the recorded one, in later requests and in the
state. Everything else, the marks above all, is sent as the release wrote it.
"""

import base64
import json
import re
import runpy
from datetime import UTC, datetime
from pathlib import Path

import httpx
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from rancher_sim import Simulator, Timing
from tests.faults.steering import MARK, contents
from tests.support.pulumi_cli import Stack

FORMATS = Path(__file__).parent / "formats"
PARTS = re.compile("[:/]")
"""What joins several ids in one text, as in `local:p-abcde`."""


class Program:
    """A frozen program, with its recording beside it."""

    def __init__(self, path):
        self.path, self.recording = path, path.with_suffix(".json")
        names = runpy.run_path(str(path))
        self.generation, self.existing = names["GENERATION"], names["EXISTING"]
        self.edited, self.left_behind = names["EDITED"], names["LEFT_BEHIND"]

    def simulator(self):
        return Simulator(self.generation, timing=Timing.instant(), plain_http=True, initial_password="first-boot")

    def stack(self, directory, sim, stage, **options):
        params = {"url": sim.url, "initial_password": sim.initial_password, "stage": stage, **_certificate()}
        return Stack(directory, f"{self.path.read_text()}\ndeclare(p)\n", **params, **options)


class Replay:
    def __init__(self, recording, sim):
        self.recording = json.loads(recording.read_text())
        self._sim = sim
        self._today = placeholders(sim, sim.admin_token())

    def send(self, section):
        """Send the requests of "someone else" or of "the release"."""
        with httpx.Client(base_url=self._sim.url) as http:
            for recorded in self.recording["requests"][section]:
                self._send(http, recorded)

    def load_state(self, stack):
        resources = substituted(self.recording["resources"], self._today)
        age = datetime.now(UTC) - datetime.fromisoformat(self.recording["recorded_at"])
        for outputs in (each.get("outputs", {}) for each in resources):
            if outputs.get("renew_at"):  # The replayed token is new, so its renewal must not be due.
                for name in ("renew_at", "expires_at"):
                    outputs[name] = (datetime.fromisoformat(outputs[name]) + age).isoformat(timespec="seconds")
        file = stack.directory / "released.json"
        deployment = {"secrets_providers": _secrets_provider(stack), "resources": resources}
        file.write_text(json.dumps({"version": 3, "deployment": deployment}))
        stack.run("stack", "import", "--file", str(file))

    def _send(self, http, recorded):
        request = substituted(recorded, self._today)
        headers = request.get("headers", {})
        if basic := request.get("basic"):
            headers["authorization"] = f"Basic {base64.b64encode(basic.encode()).decode()}"
        body = json.dumps(request["body"]) if "body" in request else None
        response = http.request(request["method"], request["path"], headers=headers, content=body)
        assert response.is_success, f"{request['method']} {request['path']}: {response.status_code} {response.text}"
        for old, place in recorded.get("hands_out", {}).items():
            *steps, part = place
            self._today[old] = PARTS.split(_at(response.json(), steps))[part]


def marks(sim):
    """The marks on the server, by the kind of object that carries them."""
    texts = {kind: json.dumps(objects) for kind, objects in contents(sim).items()}
    found = {kind: sorted(mark[0] for mark in MARK.finditer(text)) for kind, text in texts.items()}
    return {kind: each for kind, each in found.items() if each}


def placeholders(sim, admin_token):
    """What a recording leaves out: the address, the token of "someone else", and a private key in any encoding."""
    key = _certificate()["key"]
    lines = {f"<line {number} of the key>": line for number, line in enumerate(key.splitlines(), 1)}
    encoded = {"<the key in base64>": base64.b64encode(key.encode()).decode()}
    return {"<address>": sim.url.partition("//")[2], "<admin token>": admin_token, **lines, **encoded}


def substituted(node, replacements):
    """A copy of JSON data with whole words replaced, in one pass since an old id may equal another's new one."""
    words = "|".join(map(re.escape, sorted(replacements, key=len, reverse=True)))
    pattern = rf"(?:(?<![0-9A-Za-z])|(?<=\\n))(?:{words})(?![0-9A-Za-z])"
    return json.loads(re.sub(pattern, lambda found: replacements[found[0]], json.dumps(node)))


def name_of(item):
    return item.get("username") or item.get("name")


def _at(node, steps):
    """A step into a list is a position, or the name of an item where random ids decide the order."""
    for step in steps:
        by_name = isinstance(node, list) and isinstance(step, str)
        node = next(item for item in node if name_of(item) == step) if by_name else node[step]
    return node


def _secrets_provider(stack):
    salt = re.search(r"encryptionsalt: (\S+)", (stack.directory / f"Pulumi.{stack.name}.yaml").read_text())[1]
    return {"type": "passphrase", "state": {"salt": salt}}


def _certificate():
    """The same pair on every run. Its key is trivial to guess."""
    key = ec.derive_private_key(1, ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "site.example.test")])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, datetime(2020, 1, 1), datetime(2049, 1, 1))
    pem = serialization.Encoding.PEM
    return {
        "certificate": builder.sign(key, hashes.SHA256(), ecdsa_deterministic=True).public_bytes(pem).decode(),
        "key": key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode(),
    }
