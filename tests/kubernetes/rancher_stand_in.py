"""The parts of a Rancher installation that a bare API server lacks: a chart repository, a pod and a hook's job."""

import base64
import io
import tarfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import yaml

from rancher_sim import Simulator
from tests.support.kube import KubeApiServer

CHARTS = Path(__file__).parent / "charts"
CATTLE_SYSTEM = "/api/v1/namespaces/cattle-system"
_JOBS = "/apis/batch/v1/namespaces/cattle-system/jobs"

_SETTING_CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "settings.management.cattle.io"},
    "spec": {
        "group": "management.cattle.io",
        "scope": "Cluster",
        "names": {"kind": "Setting", "plural": "settings"},
        "versions": [
            {
                "name": "v3",
                "served": True,
                "storage": True,
                "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
            }
        ],
    },
}


@contextmanager
def chart_repository(folder: Path, versions: dict[str, list[str]]) -> Iterator[str]:
    """Serve each stand-in chart at the given versions, and yield the repository's URL."""
    folder.mkdir()
    entries = {chart: [_package(chart, version, folder) for version in offered] for chart, offered in versions.items()}
    (folder / "index.yaml").write_text(yaml.safe_dump({"apiVersion": "v1", "entries": entries}))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _package(chart: str, version: str, folder: Path) -> dict[str, object]:
    metadata = {"apiVersion": "v2", "name": chart, "version": version}
    archive, chart_yaml = f"{chart}-{version}.tgz", yaml.safe_dump(metadata).encode()
    with tarfile.open(folder / archive, "w:gz") as tar:
        tar.add(CHARTS / chart, arcname=chart)
        header = tarfile.TarInfo(f"{chart}/Chart.yaml")
        header.size = len(chart_yaml)
        tar.addfile(header, io.BytesIO(chart_yaml))
    return {**metadata, "urls": [archive]}


class RancherPod:
    """Plays kubelet and Rancher: once the chart's pod exists, boots the simulator, then reports the pod ready."""

    def __init__(self, kube: KubeApiServer, simulator: Simulator) -> None:
        self._kube = kube
        self._simulator = simulator
        self._stopped = threading.Event()
        self.requests_before_ready: int | None = None
        self.secrets_at_start: set[str] = set()
        self.hooks_run = 0

    @contextmanager
    def running(self) -> Iterator[None]:
        with ThreadPoolExecutor(1) as executor:
            watcher = executor.submit(self._watch)
            try:
                yield
            finally:
                self._stopped.set()
                watcher.result()

    def _watch(self) -> None:
        with self._kube.client() as api:
            while not self._stopped.wait(0.3):
                for pod in api.get(f"{CATTLE_SYSTEM}/pods").raise_for_status().json()["items"]:
                    if pod["status"]["phase"] == "Pending":
                        self._start(api, pod["metadata"]["name"])
                for job in api.get(_JOBS).raise_for_status().json()["items"]:
                    if not job["status"]:
                        self._run_post_delete(api, job)

    def _run_post_delete(self, api: httpx.Client, job: dict) -> None:
        """As on the 2.15 chart, where the hook finds Rancher's own release and may not uninstall it."""
        (variable,) = job["spec"]["template"]["spec"]["containers"][0]["env"]
        has_failed, now = variable["value"] == "false", job["metadata"]["creationTimestamp"]
        types = ("FailureTarget", "Failed") if has_failed else ("SuccessCriteriaMet", "Complete")
        reason = "BackoffLimitExceeded" if has_failed else "CompletionsReached"
        status = {
            "startTime": now,
            "completionTime": None if has_failed else now,
            "conditions": [{"type": each, "status": "True", "reason": reason} for each in types],
        }
        api.patch(
            f"{_JOBS}/{job['metadata']['name']}/status",
            json={"status": status},
            headers={"Content-Type": "application/merge-patch+json"},
        ).raise_for_status()
        self.hooks_run += 1

    def _start(self, api: httpx.Client, pod: str) -> None:
        if self.requests_before_ready is None:
            self._first_boot(api)
            self.requests_before_ready = len(self._simulator.requests)
        api.patch(
            f"{CATTLE_SYSTEM}/pods/{pod}/status",
            json={"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}},
            headers={"Content-Type": "application/merge-patch+json"},
        ).raise_for_status()

    def _first_boot(self, api: httpx.Client) -> None:
        secrets = {item["metadata"]["name"]: item for item in api.get(f"{CATTLE_SYSTEM}/secrets").json()["items"]}
        self.secrets_at_start = set(secrets)
        password = secrets["bootstrap-secret"]["data"]["bootstrapPassword"]
        self._simulator.initial_password = base64.b64decode(password).decode()
        self._simulator.reinstall()

        api.post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", json=_SETTING_CRD).raise_for_status()
        setting = {
            "apiVersion": "management.cattle.io/v3",
            "kind": "Setting",
            "metadata": {"name": "cacerts"},
            "value": (self._simulator.ca_certs or "").strip(),
        }
        while api.post("/apis/management.cattle.io/v3/settings", json=setting).status_code == 404:
            if self._stopped.wait(0.1):
                return
