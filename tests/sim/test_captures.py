"""Replays the exchanges recorded from Rancher v2.4, which are one session, in order."""

import json

import httpx

from rancher_sim import Simulator, Timing
from tests.sim.capture_exceptions import KNOWN_DIFFERENCES, NEEDS_PROJECT_ID, NOT_REPLAYED
from tests.sim.rancher2.wire import Json, Wire
from tests.sim.replaying import GENERATED_ID, STEP, assert_explained, compared, load_captures, with_ids

OLDEST_SIMULATED = "v2.8.0"
ANONYMOUS = {3, 4, 6, 7, 8, 9, 152, 154}
RIGHT_AFTER_THE_LAST = {2, 96, 107}
"""These catch an object on its way. Before every other capture, the server is given time to settle."""


class Session:
    """Plays the recorded client, including what it did between captures without recording it."""

    def __init__(self, sim: Simulator, wire: Wire) -> None:
        self.sim, self.wire = sim, wire
        self.ids: dict[str, str] = {}
        self.secrets: dict[str, str] = {}
        self.admin = ""

    def replay(self, number: int, capture: Json) -> httpx.Response:
        if number > 2 and number not in RIGHT_AFTER_THE_LAST:
            self.sim.clock.advance(STEP * 4)
        token = self._prepare(number, capture)
        request = with_ids(capture["request"], self.ids)
        body = request["body"]
        if number in NEEDS_PROJECT_ID:
            body["projectId"] = request["path"].split("/")[3]
        response = self.wire.http.request(
            request["method"],
            request["path"],
            content=body if body is None or isinstance(body, str) else json.dumps(body),
            headers={"Authorization": f"Bearer {token}" if token and number not in ANONYMOUS else ""},
        )
        if response.status_code == 201:
            self._learn(capture["response"]["body"], response.json())
        return response

    def _log_in(self, username: str, password: str) -> str:
        return str(self.wire.log_in(username, password).json()["token"])

    def _project(self, name: str) -> Json:
        return dict(self.wire.get(f"/v3/projects?clusterId=local&name={name}")["data"][0])

    def _learn(self, recorded: Json, simulated: Json) -> None:
        for field in ("id", "userId"):
            self.ids.update(
                zip(*(GENERATED_ID.findall(each.get(field, "")) for each in (recorded, simulated)), strict=False)
            )
        if simulated.get("type") == "token":
            self.secrets[recorded["id"]] = simulated["token"]

    def _prepare(self, number: int, capture: Json) -> str:
        """Do what the recorded client did just before this capture, and return the token that it used."""
        sim, wire, request = self.sim, self.wire, capture["request"]
        named = GENERATED_ID.findall(request["path"])
        match number:
            case 1:
                sim.clock.advance(sim.timing.startup * 0.25)
            case 2:
                sim.clock.advance(sim.timing.startup * 0.25)
                return self._log_in("admin", "admin")
            case 3:
                self.admin = sim.admin_token()
                wire.http.headers["Authorization"] = f"Bearer {self.admin}"
            case 21 | 25:
                return list(self.secrets.values())[-1]
            case 24 | 30:
                self._learn({"id": named[0]}, wire.post("/v3/tokens"))
                return self.secrets[named[0]] if number == 30 else self.admin
            case 28:
                return f"{self.admin}-wrong"
            case 29 | 35:
                return next(iter(self.secrets.values()))
            case 31:
                return self._log_in("admin", "admin")
            case 81:
                self._learn({"id": named[0]}, wire.get("/v3/projects?clusterId=local")["data"][1])
            case 94:
                self._learn({"id": named[0]}, self._project("System"))
            case 98:
                doomed = wire.post("/v3/projects", name="doomed", clusterId="local")
                wire.post("/v3/cluster/local/namespaces", name="in-doomed-project", projectId=doomed["id"])
                sim.clock.advance(STEP)
                wire.ok("DELETE", doomed["links"]["self"])
                sim.clock.advance(STEP)
            case 104:
                self._learn({"id": request["body"]["projectId"]}, self._project("Default"))
                wire.post("/v3/cluster/local/namespaces", name="mover", projectId=self._project("demo")["id"])
                sim.clock.advance(STEP)
            case 130 | 134 | 135:
                return self._log_in("alice", "example-user-password")
            case 158:
                cluster = wire.post("/v3/clusters", name="doomed")
                self.ids[named[0]] = cluster["id"]
                sim.clock.advance(STEP * 4)
                wire.ok("DELETE", cluster["links"]["self"])
                sim.clock.advance(STEP)
            case 164:
                request["body"]["metadata"]["resourceVersion"] = wire.get(request["path"])["metadata"][
                    "resourceVersion"
                ]
            case 168:
                doomed = wire.post("/v3/projects", name="doomed", clusterId="local")
                metadata = {"name": "via-k8s", "annotations": {"field.cattle.io/projectId": doomed["id"]}}
                wire.post("/k8s/clusters/local/api/v1/namespaces", metadata=metadata)
                wire.ok("DELETE", doomed["links"]["self"])
                sim.clock.advance(STEP * 4)
        return self.admin


def test_captures_replay_with_the_same_status_and_shape() -> None:
    captures, problems = load_captures("rancher2"), []
    timing = Timing(startup=STEP * 10, settle=STEP / 2, removal=STEP)
    with Simulator(version=OLDEST_SIMULATED, timing=timing, initial_password="admin") as sim, Wire(sim) as wire:
        session = Session(sim, wire)
        for number, capture in captures.items():
            if number in NOT_REPLAYED:
                continue
            found = compared(capture["response"], session.replay(number, capture))
            problems += [f"{number:03} {problem}" for problem in found]

    assert_explained(problems, KNOWN_DIFFERENCES)
