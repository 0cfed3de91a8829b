"""A chart repository and a git repository on loopback, for a real Rancher on this machine to read."""

import contextlib
import functools
import io
import socket
import subprocess
import tarfile
import tempfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import yaml

CHART, VERSION = "csi-driver-nfs", "4.11.0"
SIMULATED_CHARTS, SIMULATED_GIT = "https://charts.example.test", "https://git.example.test/site"
"""The simulator fetches nothing, so any address will do for it."""
_CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {}\n"


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def serving():
    """Gives the two addresses. The chart, and the folder `simple` on `master`, each hold one ConfigMap."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _write_chart(folder)
        _write_git(folder / "site")
        with _http(folder) as charts, _git_daemon(folder) as git:
            yield charts, f"{git}/site"


def _write_chart(folder):
    chart = {"apiVersion": "v2", "name": CHART, "version": VERSION}
    files = {"Chart.yaml": yaml.safe_dump(chart), "templates/map.yaml": _CONFIG_MAP.format("{{ .Release.Name }}")}
    with tarfile.open(folder / "chart.tgz", "w:gz") as archive:
        for path, text in files.items():
            entry = tarfile.TarInfo(f"{CHART}/{path}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    index = {"apiVersion": "v1", "entries": {CHART: [chart | {"urls": ["chart.tgz"]}]}}
    (folder / "index.yaml").write_text(yaml.safe_dump(index))


def _write_git(folder):
    (folder / "simple").mkdir(parents=True)
    (folder / "simple/map.yaml").write_text(_CONFIG_MAP.format("simple"))
    git = ["git", "-c", "user.name=tests", "-c", "user.email=tests@example.test", "-c", "commit.gpgsign=false"]
    for command in (["init", "--initial-branch=master"], ["add", "."], ["commit", "--message=Add a ConfigMap"]):
        subprocess.run([*git, *command], cwd=folder, check=True, capture_output=True)


@contextlib.contextmanager
def _http(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextlib.contextmanager
def _git_daemon(folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--listen=127.0.0.1", f"--port={port}", "--reuseaddr", "--export-all", f"--base-path={folder}"]
    with subprocess.Popen(["git", "daemon", *options]) as daemon:
        try:
            yield f"git://127.0.0.1:{port}"
        finally:
            daemon.terminate()
