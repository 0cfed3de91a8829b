"""Reading a chart repository: whether it is indexed, and what it offers."""

import difflib
from datetime import UTC, datetime

from ...client.http import json_of, not_from_the_api, path
from ...errors import Failed, InputError, NotYet, Unavailable, listing
from ...lifecycle.caching import cached
from ...lifecycle.waiting import Grace
from ...schema.trees import Json, dig
from ...schema.versions import is_stable
from ..api.kube import ClusterApi, kube_path
from ..api.norman import condition
from . import chart_annotations

API_VERSION = "catalog.cattle.io/v1"
BUILT_IN = ("rancher-charts", "rancher-partner-charts", "rancher-rke2-charts")
APPEAR_SECONDS = 20
"""How long to allow for a catalog that the same run makes without a dependency on it."""
PULL_SECONDS = 20
"""How long to put up with a 500 for a chart that the index lists."""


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

    def chart(self, name: str, version: str | None, *, even_if_hidden: bool = False) -> Json:
        """The index entry of that version, or of the newest stable one that suits this cluster.

        Rancher hides a version that does not suit this Kubernetes or this Rancher, and still deploys it if asked.
        """

        def look() -> Json | None:
            entry = _pick(self._entries().get(name) or [], version)
            return entry or (_pick(self._entries(hidden=True).get(name) or [], version) if even_if_hidden else None)

        if not look():  # The index may be an hour old.
            self._force_download(self._kube.waiter.until(self._indexed))
            del self._repo
        if entry := look():
            return entry if "apiVersion" in entry else entry | {"annotations": self._annotations(entry)}
        entries = self._entries()
        if not entries.get(name):
            raise InputError(f'Catalog "{self.name}" has no `chart` "{name}"; it offers: {_nearest(name, entries)}.')
        versions = listing(each["version"] for each in entries[name])
        raise InputError(
            f'Chart "{name}" has no `version` "{version or "stable"}" for this cluster; it offers: {versions}.'
        )

    def is_crd_chart(self, name: str) -> bool:
        """Whether another chart has it installed first."""

        def crd_charts() -> set[str]:
            entries = (entry for versions in self._entries().values() for entry in versions)
            return {each for entry in entries for each in chart_annotations.crd_charts(entry)}

        return name in self._kube.remember(self._key("CRD charts"), crd_charts)

    def _force_download(self, repo: Json) -> None:
        while dig(repo, "spec", "forceUpdate") == dig(refetch(), "spec", "forceUpdate"):
            self._kube.waiter.sleep(0.2)  # The same timestamp would be no change.
        self._kube.merge(self._url, refetch())

    @cached
    def _repo(self) -> Json:
        recent = self._kube.get_recent(self._url)
        return recent if recent and _is_usable(recent) else self._kube.waiter.until(self._indexed)

    def _entries(self, *, hidden: bool = False) -> Json:
        """Indexes run to megabytes, so all the apps of a run share one download of each."""
        params = {"link": "index", "skipFilter": "true"} if hidden else {"link": "index"}
        entries: Json = self._kube.remember(
            self._key("index", hidden),
            lambda: self._kube.json("GET", self.steve_url, params=params).get("entries") or {},
        )
        return entries

    def _annotations(self, entry: Json) -> Json:
        """From the chart itself: an OCI index describes only the newest version."""
        name, version = entry["name"], entry["version"]
        pulling = Grace(self._kube.waiter, PULL_SECONDS)

        def fetch() -> Json:
            params = {"link": "info", "chartName": name, "version": version}
            try:
                response = self._kube.once("GET", self.steve_url, params=params)
            except Unavailable as error:
                if error.status == 500 and pulling.over():
                    raise Failed(f'Could not pull {name} {version} from the catalog "{self.name}": {error}') from None
                raise
            if "chart" not in (info := json_of(response, of_the_api=False)):
                raise not_from_the_api(response)
            return dict(dig(info, "chart", "annotations") or {})

        return self._kube.remember(self._key("annotations", name, version), lambda: self._kube.waiter.until(fetch))

    def _key(self, *what: object) -> tuple[object, ...]:
        return (*what, self._kube.cluster_id, self._repo["metadata"]["uid"], self._repo["metadata"]["resourceVersion"])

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


def _is_usable(repo: Json) -> bool:
    return dig(repo, "spec", "enabled") is not False and _downloaded(repo).get("status") == "True"


def _has_index(repo: Json) -> bool:
    """Whether an earlier download of this very address left an index."""
    spec, status = repo["spec"], repo["status"]
    if not status.get("indexConfigMapName"):
        return False
    if spec.get("gitRepo"):
        return (status.get("url"), status.get("branch") or "") == (spec["gitRepo"], spec.get("gitBranch") or "")
    if spec["url"].startswith("oci://"):
        return bool(status.get("url") == spec["url"])
    # Over HTTP a failed download sets `status.url` too, so only a spec that was never edited is proof.
    return bool(repo["metadata"]["generation"] == 1)


def _pick(versions: list[Json], wanted: str | None) -> Json | None:
    """`versions` is newest first."""
    if wanted:
        return next((each for each in versions if each["version"].removeprefix("v") == wanted.removeprefix("v")), None)
    return next((each for each in versions if is_stable(each["version"])), None)


def _nearest(name: str, entries: Json) -> str:
    return listing(difflib.get_close_matches(name, entries, n=len(entries) or 1, cutoff=0))
