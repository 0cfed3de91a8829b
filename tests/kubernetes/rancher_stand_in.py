"""The parts of a Rancher installation that a bare API server lacks: a chart repository, pods and a hook's job."""

import base64
import io
import os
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
from tests.support.tools import require

CHARTS = Path(__file__).parent / "charts"
CATTLE_SYSTEM = "/api/v1/namespaces/cattle-system"
_RESTORES = "/apis/resources.cattle.io/v1/restores"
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


def helm_environment(folder: Path) -> dict[str, str]:
    """For a stack that uses the plugin. It never sees a developer's own cluster or Helm settings."""
    folders = [
        str(require(name).parent)
        for name in (os.environ.get("PULUMI_TEST_CLI", "pulumi"), "pulumi-resource-kubernetes")
    ]
    homes = {f"HELM_{kind}_HOME": str(folder) for kind in ("CACHE", "CONFIG", "DATA")}
    return {**homes, "KUBECONFIG": os.devnull, "PATH": os.pathsep.join([*folders, os.environ["PATH"]])}


def _package(chart: str, version: str, folder: Path) -> dict[str, object]:
    metadata = {"apiVersion": "v2", "name": chart, "version": version}
    archive, chart_yaml = f"{chart}-{version}.tgz", yaml.safe_dump(metadata).encode()
    with tarfile.open(folder / archive, "w:gz") as tar:
        tar.add(CHARTS / chart, arcname=chart)
        header = tarfile.TarInfo(f"{chart}/Chart.yaml")
        header.size = len(chart_yaml)
        tar.addfile(header, io.BytesIO(chart_yaml))
    return {**metadata, "urls": [archive]}


def _set_status(api: httpx.Client, path: str, status: dict) -> None:
    headers = {"Content-Type": "application/merge-patch+json"}
    api.patch(f"{path}/status", json={"status": status}, headers=headers).raise_for_status()


class RancherPod:
    """Plays kubelet and Rancher: once the chart's pod exists, boots the simulator, then reports the pod ready."""

    def __init__(self, kube: KubeApiServer, simulator: Simulator) -> None:
        self._kube = kube
        self._simulator = simulator
        self._stopped = threading.Event()
        self.requests_before_ready: int | None = None
        self.secrets_at_start: set[str] = set()
        self.hooks_run = 0
        self.restored = None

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
                restores = api.get(_RESTORES)
                for restore in restores.json()["items"] if restores.is_success else []:
                    if "restoreCompletionTs" not in restore.get("status", {}):
                        self._restore(api, restore)

    def _restore(self, api: httpx.Client, restore: dict) -> None:
        """As the backup operator: it needs the login, the file and the key, and keeps trying until it has them."""

        def secret(name: str) -> dict[str, str]:
            found = api.get(f"/api/v1/namespaces/cattle-resources-system/secrets/{name}").json()
            return {key: base64.b64decode(value).decode() for key, value in found.get("data", {}).items()}

        spec, s3 = restore["spec"], restore["spec"]["storageLocation"]["s3"]
        assert spec["prune"] is False
        bucket, login = self._simulator.rancher.bucket(s3["bucketName"]), secret(s3["credentialSecretName"])
        file = bucket.files[f"{s3['folder']}/{spec['backupFilename']}"]
        error = bucket.refusal(s3["bucketName"], (login.get("accessKey"), login.get("secretKey")))
        if file.encryption != secret(spec["encryptionConfigSecretName"]).get("encryption-provider-config.yaml"):
            error = "error decrypting encrypted resource [secrets]"
        if error:
            failed = {"type": "Reconciling", "status": "False", "reason": "Error", "message": error}
            status = {"conditions": [failed, {"type": "Ready", "status": "Unknown", "message": "Retrying"}]}
        else:
            self.restored = file
            status = {"conditions": [{"type": "Ready", "status": "True", "message": "Completed"}]}
            status["restoreCompletionTs"] = restore["metadata"]["creationTimestamp"]
        _set_status(api, f"{_RESTORES}/{restore['metadata']['name']}", status)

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
        _set_status(api, f"{_JOBS}/{job['metadata']['name']}", status)
        self.hooks_run += 1

    def _start(self, api: httpx.Client, pod: str) -> None:
        if self.requests_before_ready is None:
            self._first_boot(api)
            self.requests_before_ready = len(self._simulator.requests)
        ready = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
        _set_status(api, f"{CATTLE_SYSTEM}/pods/{pod}", ready)

    def _first_boot(self, api: httpx.Client) -> None:
        secrets = {item["metadata"]["name"]: item for item in api.get(f"{CATTLE_SYSTEM}/secrets").json()["items"]}
        self.secrets_at_start = set(secrets)
        password = secrets["bootstrap-secret"]["data"]["bootstrapPassword"]
        self._simulator.initial_password = base64.b64decode(password).decode()
        if self.restored:
            self._simulator.rancher.restore(self.restored)
        else:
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
