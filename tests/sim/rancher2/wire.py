"""A bare HTTP client for testing the simulator, which must not lean on the client that it exists to test."""

import ssl
from typing import Any, Self

import httpx

from rancher_sim import Simulator, Timing

Json = dict[str, Any]

STEP = 20.0
STEPPED = Timing(startup=STEP, settle=STEP, app_install=STEP, removal=STEP)
"""So slow that things happen only when a test advances the clock."""


class Wire:
    def __init__(self, sim: Simulator, token: str | None = None) -> None:
        self.sim = sim
        trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if sim.ca_certs:
            trust.load_verify_locations(cadata=sim.ca_certs)
        self.http = httpx.Client(
            base_url=sim.url,
            verify=trust,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            trust_env=False,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.http.close()

    def send(self, method: str, path: str, body: object = None) -> httpx.Response:
        headers = {"Content-Type": "application/merge-patch+json"} if method == "PATCH" else {}
        return self.http.request(method, path, json=body, headers=headers)

    def status(self, method: str, path: str, body: object = None) -> int:
        return self.send(method, path, body).status_code

    def ok(self, method: str, path: str, body: object = None) -> Json:
        response = self.send(method, path, body)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else {}

    def get(self, path: str) -> Json:
        return self.ok("GET", path)

    def post(self, path: str, **body: object) -> Json:
        return self.ok("POST", path, body)

    def put(self, path: str, **body: object) -> Json:
        return self.ok("PUT", path, body)

    def log_in(self, username: str, password: str | None) -> httpx.Response:
        body = {"username": username, "password": password}
        return self.send("POST", "/v3-public/localProviders/local?action=login", body)
