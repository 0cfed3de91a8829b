"""Fetching a ClusterRepo, and reading the index that a fetch left."""

from __future__ import annotations

import hashlib
from urllib.parse import urlencode

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.charts.library import Chart
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.errors import ApiError, denied, not_found, server_error
from rancher_sim.rancher2.objects import decode, dig, name_of
from rancher_sim.rancher2.store import Store
from rancher_sim.rancher2.world import KUBERNETES_VERSION, World
from rancher_sim.web import Json

_REFRESH_INTERVAL = 3600
_RETRY_INTERVAL = 300


class ClusterRepos(Controller):
    """Until a changed spec has been fetched, the old `Downloaded` condition and the old index both stand."""

    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        if bool(dig(obj, "spec", "url")) == bool(dig(obj, "spec", "gitRepo")):
            raise denied("exactly one of spec.url and spec.gitRepo must be set")
        obj.setdefault("status", {"observedGeneration": 0})

    def settle(self, obj: Json) -> None:
        if obj["status"]["observedGeneration"] != obj["metadata"]["generation"]:
            self._fetch(obj)

    def finalize(self, obj: Json) -> bool:
        self.world.indexes.pop(obj["metadata"]["uid"], None)
        return True

    def _fetch(self, repo: Json) -> None:
        spec, status, uid = repo["spec"], repo["status"], repo["metadata"]["uid"]
        url = spec.get("url") or spec["gitRepo"]
        downloaded = "OCIDownloaded" if url.startswith("oci://") else "Downloaded"
        generation = status["observedGeneration"] = repo["metadata"]["generation"]
        if not self.world.since(2, 15):
            self.set_conditions(repo, "True", "FollowerDownloaded")
        if spec.get("enabled") is False:
            self.world.indexes.pop(uid, None)
            self.set_conditions(repo, "True", downloaded)
            return
        secret = spec.get("clientSecret") or {}
        if error := fetch_error(self.store, url, secret.get("name"), secret.get("namespace", "")):
            wait = _RETRY_INTERVAL
            self.set_conditions(repo, "False", downloaded, message=f"{error}. Will retry after 5m0s")
            explain(repo, downloaded, "Error")
            if url.startswith("http") and not spec.get("gitRepo"):
                status["url"] = url  # The index, if there is one, is still that of the last address that worked.
            status["numberOfRetries"] = status.get("numberOfRetries", 0) + 1
            status["nextRetryAt"] = self.world.clock.timestamp(self.world.clock.now() + wait)
        else:
            wait = max(spec.get("refreshInterval") or 0, 0) or _REFRESH_INTERVAL
            self.world.indexes[uid] = self.world.library.snapshot()
            self.set_conditions(repo, "True", downloaded)
            for key in ("numberOfRetries", "nextRetryAt", "branch", "commit"):
                status.pop(key, None)
            status.update(url=url, downloadTime=self.world.clock.timestamp())
            status.update(indexConfigMapName=f"{name_of(repo)}-0-{uid}", indexConfigMapNamespace="cattle-system")
            if spec.get("gitRepo"):
                status.update(branch=spec.get("gitBranch", ""), commit=commit_of(url, len(self.world.indexes[uid])))

        def fetch_again(draft: Json) -> None:
            if draft["metadata"]["generation"] == generation:
                self._fetch(draft)

        self.world.clock.again_after(wait, lambda: self.store.apply(self.kind, repo, fetch_again))


def index(world: World, repo: Json, url: str, query: dict[str, str]) -> Json:
    """Without `skipFilter`, only the charts that suit this Rancher and this Kubernetes."""
    entries: Json = {}
    described: set[str] = set()
    is_oci, created = str(repo["status"].get("url")).startswith("oci://"), repo["status"].get("downloadTime")
    for chart in _fetched(world, repo):
        # Rancher pulls only the newest tag of an OCI chart, and knows no more than the names of the others.
        known = Chart(chart.name, chart.version) if is_oci and chart.name in described else chart
        entry = chart.index_entry() if known is chart else {"name": chart.name, "version": chart.version}
        described.add(chart.name)
        if query.get("skipFilter", "").lower() == "true" or known.suits(world.version, KUBERNETES_VERSION):
            link = urlencode({"chartName": chart.name, "link": "chart", "version": chart.version})
            entries.setdefault(chart.name, []).append(entry | {"urls": [f"{url}?{link}"], "created": created})
    return {"apiVersion": "v1", "generated": created, "entries": entries}


def find_chart(world: World, repo: Json, name: str, version: str | None) -> Chart:
    """With no `version`, the newest stable one, whether or not it suits."""
    candidates = [chart for chart in _fetched(world, repo) if chart.name == name]
    if not candidates:
        raise server_error("no chart name found")
    for chart in candidates:
        if chart.version == version.removeprefix("v") if version else chart.is_stable:
            return chart
    raise server_error(f"no chart version found for {name}-{version}")


def chart_info(world: World, repo: Json, query: dict[str, str]) -> Json:
    if not query.get("chartName"):
        raise ApiError(404, "NotFound", "chartName is required")
    chart = find_chart(world, repo, query["chartName"], query.get("version"))
    readme = f"# {chart.name}\n"
    return {"chart": chart.metadata(), "values": chart.values, "readme": readme, "appReadme": readme, "questions": None}


def _fetched(world: World, repo: Json) -> tuple[Chart, ...]:
    if (charts := world.indexes.get(repo["metadata"]["uid"])) is None:
        raise server_error(not_found(kinds.CONFIG_MAP.resource, "").message)
    return charts


def fetch_error(store: Store, url: str, secret_name: str | None, namespace: str) -> str | None:
    if not secret_name:
        return store.world.library.fetch_error(url, None)
    if (secret := store.find(kinds.SECRET, secret_name, namespace)) is None:
        return not_found(kinds.SECRET.resource, secret_name).message
    username, password = (decode(dig(secret, "data", key) or "") for key in ("username", "password"))
    is_basic = secret["type"] == "kubernetes.io/basic-auth"
    return store.world.library.fetch_error(url, (username, password) if is_basic else None)


def explain(obj: Json, condition: str, reason: str) -> None:
    next(each for each in obj["status"]["conditions"] if each["type"] == condition)["reason"] = reason


def commit_of(url: str, revision: object) -> str:
    return hashlib.sha256(f"{url}@{revision}".encode()).hexdigest()[:40]
