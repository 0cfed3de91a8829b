"""Raw HTTP against the simulator, with just enough shorthand to keep a test about its subject."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Self

import httpx

from rancher_sim import Simulator, Timing
from rancher_sim.web import Json

STEP = 20
SLOW = Timing(startup=1000, settle=STEP, app_install=STEP, removal=STEP)
NFS = "library:infra*nfs:5"
NFS_ANSWERS = {"NFS_SERVER": "files.example.test", "MOUNT_DIR": "/"}
WEB = "web:\n  image: nginx:${TAG}\n"


@dataclass(frozen=True)
class Wire:
    sim: Simulator
    http: httpx.Client
    environment_id: str = ""
    key: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    @contextmanager
    def to(cls, sim: Simulator) -> Iterator[Self]:
        with httpx.Client(base_url=sim.url, trust_env=False) as http:
            yield cls(sim, http)

    def scoped(self, environment_id: str) -> Self:
        return replace(self, environment_id=environment_id)

    def using(self, key: str = "", headers: Mapping[str, str] | None = None) -> Self:
        return replace(self, key=key, headers=headers or {})

    def send(self, method: str, path: str, body: Json | None = None) -> httpx.Response:
        """A path without a leading slash is relative to `/v2-beta`, or to the environment under it."""
        headers = dict(self.headers)
        if not path.startswith(("/", "http://")):
            path = f"/v2-beta/projects/{self.environment_id}/{path}" if self.environment_id else f"/v2-beta/{path}"
        elif self.environment_id:
            headers["X-API-Project-Id"] = self.environment_id
        auth = httpx.BasicAuth(*self.key.split(":")) if self.key else None
        return self.http.request(method, path, json=body, headers=headers, auth=auth)

    def get(self, path: str) -> Json:
        return _expect(self.send("GET", path), 200)

    def items(self, path: str) -> list[Json]:
        return list(self.get(path)["data"])

    def create(self, path: str, **body: Any) -> Json:
        """Create a resource, let it settle, and read it back."""
        return self.settled(_expect(self.send("POST", path, body), 201))

    def act(self, resource: Json, action: str, **body: Any) -> httpx.Response:
        return self.send("POST", f"{resource['links']['self']}?action={action}", body)

    def put(self, resource: Json, **body: Any) -> httpx.Response:
        return self.send("PUT", resource["links"]["self"], body)

    def delete(self, resource: Json) -> httpx.Response:
        return self.send("DELETE", resource["links"]["self"])

    def reread(self, resource: Json) -> Json:
        return self.get(resource["links"]["self"])

    def settled(self, resource: Json) -> Json:
        self.settle()
        return self.reread(resource)

    def settle(self, steps: int = 10) -> None:
        self.sim.clock.advance(steps * STEP)

    def catalog_stack(self, id: str, answers: Mapping[str, str]) -> Json:
        """The fields that create a stack from a template version, or upgrade one to it."""
        files = self.get(f"/v1-catalog/templates/{id}")["files"]
        return {
            "externalId": f"catalog://{id}",
            "dockerCompose": files.get("docker-compose.yml") or files["docker-compose.yml.tpl"],
            "rancherCompose": files["rancher-compose.yml"],
            "environment": answers,
            "startOnCreate": True,
        }

    def install_nfs(self, name: str = "nfs", *, system: bool = True, **answers: str) -> Json:
        return self.create("stacks", name=name, system=system, **self.catalog_stack(NFS, NFS_ANSWERS | answers))

    def container_states(self, stack: Json) -> list[str]:
        services = self.items(stack["links"]["services"])
        return [each["state"] for service in services for each in self.items(service["links"]["instances"])]


def refusal(response: httpx.Response) -> tuple[int, str]:
    return response.status_code, response.json()["code"]


def _expect(response: httpx.Response, status: int) -> Json:
    assert response.status_code == status, response.text
    return dict(response.json())
