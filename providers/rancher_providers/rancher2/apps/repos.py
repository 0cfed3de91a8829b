"""Reading a chart repository: whether it is indexed, and what it offers."""

import difflib
from datetime import UTC, datetime

from ...client.http import path
from ...errors import Failed, InputError, NotYet, listing
from ...lifecycle.caching import cached
from ...lifecycle.waiting import Grace
from ...schema.trees import Json, dig
from ...schema.versions import is_stable
from ..api.kube import ClusterApi, kube_path
from ..api.norman import condition

API_VERSION = "catalog.cattle.io/v1"
BUILT_IN = ("rancher-charts", "rancher-partner-charts", "rancher-rke2-charts")
APPEAR_SECONDS = 20
"""How long to allow for a catalog that the same run makes without a dependency on it."""


def download_error(repo: Json) -> str | None:
    downloaded = _downloaded(repo)
    return str(downloaded.get("message") or "no reason given") if downloaded.get("status") == "False" else None


def indexing(repo: Json) -> str | None:
    """What the index still waits for. Rancher's next try is minutes away, so a failure is final."""
    name = repo["metadata"]["name"]
    if error := download_error(repo):
        raise Failed(f'Rancher could not index the catalog "{name}": {error}')
    return None if _downloaded(repo).get("status") == "True" else f'catalog "{name}" to be indexed'


def refetch() -> Json:
    """The patch that makes Rancher download the index again."""
    return {"spec": {"forceUpdate": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")}}


def _downloaded(repo: Json) -> Json:
    """The download condition, unless it is left over from an earlier spec."""
    if dig(repo, "status", "observedGeneration") != repo["metadata"].get("generation"):
        return {}
    is_oci = str(dig(repo, "spec", "url")).startswith("oci://")
    return condition(dig(repo, "status", "conditions"), "OCIDownloaded" if is_oci else "Downloaded")


class Repo:
    def __init__(self, kube: ClusterApi, name: str) -> None:
        self._kube = kube
        self.name = name
        self._url = kube_path(API_VERSION, "clusterrepos", None, name)
        self._appearing = Grace(kube.waiter, APPEAR_SECONDS)
        self._retried = False
        self.steve_url = path("v1", "catalog.cattle.io.clusterrepos", name)

    def chart(self, name: str, version: str | None) -> Json:
        """The index entry of that version, or of the newest stable one that suits this cluster."""
        if not _pick(self._entries.get(name) or [], version):  # The index may be an hour old.
            self._force_download(self._kube.waiter.until(self._indexed))
            del self._entries
        entries = self._entries
        if entry := _pick(entries.get(name) or [], version):
            return entry
        if not entries.get(name):
            raise InputError(f'Catalog "{self.name}" has no `chart` "{name}"; it offers: {_nearest(name, entries)}.')
        versions = listing(each["version"] for each in entries[name])
        raise InputError(
            f'Chart "{name}" has no `version` "{version or "stable"}" for this cluster; it offers: {versions}.'
        )

    def _force_download(self, repo: Json) -> None:
        while dig(repo, "spec", "forceUpdate") == dig(refetch(), "spec", "forceUpdate"):
            self._kube.waiter.sleep(0.2)  # The same timestamp would be no change.
        self._kube.merge(self._url, refetch())

    @cached
    def _entries(self) -> Json:
        """Indexes run to megabytes, so all the apps of a run share one download of each."""
        repo = self._kube.waiter.until(self._indexed)
        key = ("index", self._kube.cluster_id, repo["metadata"]["uid"], repo["metadata"]["resourceVersion"])
        entries: Json = self._kube.remember(
            key, lambda: self._kube.json("GET", self.steve_url, params={"link": "index"}).get("entries") or {}
        )
        return entries

    def _indexed(self) -> Json:
        repo = self._kube.get(self._url)
        if repo is None:
            self._kube.cluster()  # Or it is the cluster that is missing.
            if self.name in BUILT_IN or not self._appearing.over():
                raise NotYet(f'catalog "{self.name}" to exist')
            repos = self._kube.json("GET", kube_path(API_VERSION, "clusterrepos"))["items"]
            known = listing(each["metadata"]["name"] for each in repos)
            raise InputError(f'The cluster has no `catalog` "{self.name}"; it has: {known}.')
        if dig(repo, "spec", "enabled") is False:
            raise InputError(f'The `catalog` "{self.name}" is disabled; enable it in Rancher.')
        if error := download_error(repo):
            if _has_index(repo):  # Rancher goes on serving it.
                self._kube.waiter.warn(f'Using an old index of the catalog "{self.name}": {error}')
                return repo
            if not self._retried:
                self._retried = True
                self._force_download(repo)
                raise NotYet(f'catalog "{self.name}" to be downloaded again')
        if reason := indexing(repo):
            raise NotYet(reason)
        return repo


def _has_index(repo: Json) -> bool:
    """Whether an earlier download of this very address left an index."""
    address = dig(repo, "spec", "url") or dig(repo, "spec", "gitRepo")
    return bool(dig(repo, "status", "indexConfigMapName")) and dig(repo, "status", "url") == address


def _pick(versions: list[Json], wanted: str | None) -> Json | None:
    """`versions` is newest first."""
    if wanted:
        return next((each for each in versions if each["version"].removeprefix("v") == wanted.removeprefix("v")), None)
    return next((each for each in versions if is_stable(each["version"])), None)


def _nearest(name: str, entries: Json) -> str:
    return listing(difflib.get_close_matches(name, entries, n=len(entries) or 1, cutoff=0))
