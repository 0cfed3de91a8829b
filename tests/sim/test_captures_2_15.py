"""Replays the exchanges recorded from Rancher v2.15.0, which come from several runs."""

import json
from collections.abc import Iterator

import httpx

from rancher_sim import Simulator, Timing
from tests.people.pairs import pair
from tests.sim.capture_exceptions_2_15 import KNOWN_DIFFERENCES, NOT_REPLAYED
from tests.sim.rancher2.wire import Json, Wire
from tests.sim.replaying import GENERATED_ID, STEP, assert_explained, compared, load_captures, with_ids

LOCAL = "/k8s/clusters/local"
CLUSTERS = f"{LOCAL}/apis/provisioning.cattle.io/v1/namespaces/fleet-default/clusters"
REPOS = f"{LOCAL}/apis/catalog.cattle.io/v1/clusterrepos"
SCOPED = "management.cattle.io/project-scoped-secret"
FIRST_PASSWORD = "FIRST_PASSWORD_PLACEHOLDER"

ANONYMOUS = {1, 2, 3, 4, 55}
RIGHT_AFTER_THE_LAST = {75, 122, 123, 124, 132, 136}
"""These catch an object on its way. Before every other capture, the server is given time to settle."""
LATER = {101: 107.5, 121: 124.5}
"""The files are grouped by subject. These were recorded after their neighbours."""
EXACTLY = {
    **dict.fromkeys((23, 26), ("links", "update")),
    **dict.fromkeys((37, 39, 40, 41, 42, 44), ("labels", SCOPED)),
    **dict.fromkeys((40, 45), ("metadata", "labels", SCOPED)),
    49: ("metadata", "labels", "field.cattle.io/projectId"),
    69: ("removed",),
    122: ("eksConfig", "region"),
    123: ("eksConfig", "nodeGroups"),
    132: ("aksConfig", "resourceGroup"),
    136: ("gkeConfig", "zone"),
}
"""What these captures were recorded to show, where the shape does not say it. An absence counts too."""


def at(body, path):
    for key in path:
        body = body.get(key) if isinstance(body, dict) else None
    return bool(body) if path[-1] in ("update", "removed") else body


class Session:
    """Plays the recorded client, including what it did between captures without recording it."""

    def __init__(self, sim: Simulator, wire: Wire) -> None:
        self.sim, self.wire = sim, wire
        self.admin = sim.admin_token()
        wire.http.headers["Authorization"] = f"Bearer {self.admin}"
        self.ids = {"user-7pt92": wire.get("/v3/users?me=true")["data"][0]["id"]}
        self.tokens: dict[int, str] = {}

    def problems(self, number: int, capture: Json) -> Iterator[str]:
        response, recorded = self._replay(number, capture), with_ids(capture["response"], self.ids)
        yield from compared(recorded, response)
        if response.headers.get("Location") != recorded["headers"].get("Location"):
            yield f"Location: {response.headers.get('Location')}"
        if (path := EXACTLY.get(number)) and at(response.json(), path) != at(recorded["body"], path):
            yield f"{'.'.join(path)}: {at(response.json(), path)}, not {at(recorded['body'], path)}"

    def _replay(self, number: int, capture: Json) -> httpx.Response:
        if number not in RIGHT_AFTER_THE_LAST:
            self._settle()
        named = GENERATED_ID.findall(json.dumps(capture["request"]))
        token = self._prepare(number, capture["request"], named) or self.admin
        request = with_ids(capture["request"], self.ids)
        sent = self.wire.http.build_request(request["method"], request["path"], json=request["body"])
        sent.headers["Authorization"] = f"Bearer {token}"
        if number in ANONYMOUS:
            del sent.headers["Authorization"]
        if request["method"] == "PATCH":
            sent.headers["Content-Type"] = "application/merge-patch+json"
        response = self.wire.http.send(sent)
        if response.status_code == 201:
            recorded, made = capture["response"]["body"], response.json()
            self._pair(recorded.get("id", ""), made.get("id", ""))
            self.tokens[number] = made.get("token", "")
        return response

    def _settle(self) -> None:
        self.sim.clock.advance(STEP * 4)

    def _pair(self, recorded: str, made: str) -> None:
        self.ids.update(zip(GENERATED_ID.findall(recorded), GENERATED_ID.findall(made), strict=False))

    def _make(self, recorded: str, collection: str, **body: object) -> Json:
        made = self.wire.post(f"/v3/{collection}", **body)
        self._pair(recorded, made["id"].rpartition(":")[2])
        self._settle()
        return made

    def _make_object(self, path: str, api_version: str, kind: str, name: str, **content: object) -> None:
        self.wire.post(path, apiVersion=api_version, kind=kind, metadata={"name": name}, **content)
        self._settle()

    def _make_cluster(self, name: str, config: Json, **spec: object) -> str:
        spec |= {"kubernetesVersion": "v1.33.4+rke2r1", "rkeConfig": config}
        self._make_object(CLUSTERS, "provisioning.cattle.io/v1", "Cluster", name, spec=spec)
        return self.wire.get(f"{CLUSTERS}/{name}")["status"]["clusterName"]

    def _prepare(self, number: int, request: Json, named: list[str]) -> str | None:
        """Do what the recorded client did just before this capture. Returns its token, if not the admin's."""
        match number:
            case 6 | 8 | 12:
                return self.tokens[4]
            case 7:
                self.sim.rancher.expire_tokens(self.tokens[5])
                return self.tokens[5]
            case 9:
                request["body"]["newPassword"] = "short"
            case 14:
                return self.tokens[13]
        self._prepare_projects(number, request, named)
        self._prepare_clusters(number, named)
        self._prepare_charts(number, named)
        return None

    def _prepare_projects(self, number: int, request: Json, named: list[str]) -> None:
        wire, quota = self.wire, {"limit": {"pods": "5", "limitsMemory": "1Gi"}}
        match number:
            case 33 | 46 | 62 | 67:
                quotas = {"resourceQuota": quota, "namespaceDefaultResourceQuota": quota}
                project = next(each for each in named if each.startswith("p-"))
                self._make(project, "projects", name=project, clusterId="local", description="first", **quotas)
                if number == 46:
                    request["body"] |= pair(1)
            case 36:
                claim = json.dumps({"limit": {"pods": "50"}})
                notes = {
                    "field.cattle.io/projectId": f"local:{self.ids['p-4qcsl']}",
                    "field.cattle.io/resourceQuota": claim,
                }
                wire.post(f"{LOCAL}/api/v1/namespaces", metadata={"name": "greedy", "annotations": notes})
                self._settle()
            case 45:
                wire.ok("PATCH", f"{LOCAL}/api/v1/namespaces/shop", {"metadata": {"labels": {"touch": "1"}}})
                self._settle()
            case 55 | 56:
                wire.put(f"/v3/users/{self.ids['u-rvk2t']}", enabled=number == 56)
            case 69:
                for path in (f"/v3/roletemplates/{self.ids['rt-4c7hk']}", with_ids(request["path"], self.ids)):
                    wire.ok("DELETE", path)
                    self._settle()

    def _prepare_clusters(self, number: int, named: list[str]) -> None:
        sim, wire = self.sim, self.wire
        match number:
            case 76:
                self.ids[named[0]] = self.ids.get(named[0]) or wire.post("/v3/clusters", name="early")["id"]
            case 78 | 79:
                wire.put("/v3/settings/server-url", value=sim.url if number == 79 else "")
                self._settle()
            case 82:
                self.ids[named[0]] = self._make_cluster("rotated", {})
                sim.rancher.rotate_registration_token("rotated")
            case 85:
                sim.rancher.connect_agent(self._make(named[0], "clusters", name="down")["id"])
                self._settle()
            case 87:
                sim.rancher.disconnect_agent("down")
            case 91:
                self.ids[named[0]] = wire.get(f"{CLUSTERS}/metal")["status"]["clusterName"]
            case 94:
                self._make_cluster("contract-custom-cluster", {"machineGlobalConfig": {"cni": "canal", "debug": True}})
            case 107:
                snapshots = f"{LOCAL}/apis/rke.cattle.io/v1/namespaces/fleet-default/etcdsnapshots"
                self._make_object(snapshots, "rke.cattle.io/v1", "ETCDSnapshot", "metal-snap")
            case 110:
                roles = dict.fromkeys(("etcdRole", "controlPlaneRole", "workerRole"), True)
                pool = {"name": "main", "quantity": 1, "machineConfigRef": {"kind": "Amazonec2Config", "name": "main"}}
                credential = f"cattle-global-data:{self.ids[named[0]]}"
                self._make_cluster("pooled", {"machinePools": [pool | roles]}, cloudCredentialSecretName=credential)
            case 120 | 131 | 135:
                sim.rancher.obstruct_cloud({120: "eks-one", 131: "aks-one", 135: "gke-one"}[number])  # No operator ran.
                self._make(named[0], "cloudcredentials", amazonec2credentialConfig={"accessKey": "key"})
            case 121:
                self.ids[named[0]] = self.ids["c-mjgmx"]
            case 142:
                sim.rancher.fail_repo("http://127.0.0.1:8879/docker-machine-driver-example")
            case 145:
                wire.put("/v3/features/oidc-provider", value=True)
                self._settle()
            case 148:
                client = wire.get(f"{LOCAL}/apis/management.cattle.io/v3/oidcclients/grafana")
                self.ids[named[0]] = client["status"]["clientID"]

    def _prepare_charts(self, number: int, named: list[str]) -> None:
        match number:
            case 150 | 151 | 154:
                name = {150: "charts", 151: "broken", 154: "contract-given"}[number]
                self.sim.rancher.fail_repo("http://127.0.0.1:8879/broken")
                self.sim.rancher.publish_chart("csi-driver-nfs", "4.12.0")
                spec = {"url": f"http://127.0.0.1:8879/{name}"}
                self._make_object(REPOS, "catalog.cattle.io/v1", "ClusterRepo", name, spec=spec)
            case 155:
                self.ids[named[0]] = self._run_helm("install", "4.11.0")
            case 159:
                self.sim.rancher.fail_install("csi-driver-nfs")
                self.ids[named[0]] = self._run_helm("upgrade", "4.12.0")
                self._settle()

    def _run_helm(self, action: str, version: str) -> str:
        chart = {"chartName": "csi-driver-nfs", "version": version, "releaseName": "nfs"}
        url = f"{LOCAL}/v1/catalog.cattle.io.clusterrepos/charts?action={action}"
        return self.wire.post(url, namespace="storage", wait=True, charts=[chart])["operationName"]


def test_captures_replay_with_the_same_status_and_shape() -> None:
    captures, problems = load_captures("rancher2.15"), []
    timing = Timing(settle=STEP / 2, removal=STEP, app_install=STEP)
    with Simulator(version="v2.15.0", timing=timing, initial_password=FIRST_PASSWORD) as sim, Wire(sim) as wire:
        session = Session(sim, wire)
        for number in sorted(captures.keys() - NOT_REPLAYED, key=lambda number: LATER.get(number, number)):
            problems += [f"{number:03} {problem}" for problem in session.problems(number, captures[number])]

    assert_explained(problems, KNOWN_DIFFERENCES)
