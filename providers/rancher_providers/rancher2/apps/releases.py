"""The Helm releases of one namespace, each of which Rancher mirrors as an App."""

from ...client.http import path
from ...errors import Failed, NotYet
from ...lifecycle.marks import ANNOTATION, Mark
from ...schema.trees import Json, dig
from ..api.kube import ClusterApi, kube_path
from . import app_values, chart_annotations, cluster_facts, helm, repos
from .helm_flags import HelmFlags

_CATALOG = chart_annotations.PREFIX
_REPORTING_SECONDS = 15  # Helm gives up this much before we do, so that its log can be shown.


class Releases:
    def __init__(self, kube: ClusterApi, namespace: str) -> None:
        self.kube, self.namespace = kube, namespace

    def all(self) -> list[Json]:
        """With those that `--keep-history` has left as `uninstalled`."""
        return list(self.kube.json("GET", kube_path(repos.API_VERSION, "apps", self.namespace))["items"])

    def await_operations(self, release: str) -> bool:
        """Outwait what a killed run or a lost reply left running. Returns whether the release had any operation."""
        return helm.await_earlier_operations(self.kube, self.namespace, release)

    def values_for(self, chart: Json, values: Json) -> Json:
        """The schema of a chart that is not made for Rancher may refuse keys, so it gets only those that it has."""
        only_blanks = not chart_annotations.is_made_for_rancher(chart)
        if only_blanks and "global" not in values:
            return values
        return app_values.with_rancher_values(values, cluster_facts.of(self.kube), only_blanks=only_blanks)

    def deploy(
        self,
        repo: repos.Repo,
        chart: Json,
        release: str,
        values: Json,
        annotations: Json,
        *,
        live: Json | None,
        has_history: bool,
        flags: HelmFlags,
    ) -> Json:
        """The App, once it shows the new revision as deployed."""
        source = {f"{_CATALOG}ui-source-repo": repo.name, f"{_CATALOG}ui-source-repo-type": "cluster"}
        request = {
            "chartName": chart["name"],
            "version": chart["version"],
            "releaseName": release,
            "values": values,
            "resetValues": True,
            "annotations": source | annotations,
        }
        # "upgrade" also installs, and does not trip over a release whose App has yet to appear.
        action = "upgrade" if live or has_history else "install"
        body = {"namespace": self.namespace, "charts": [request], **self._options(action, flags)}
        what = f"{'upgrade to' if live else 'install'} {chart['name']} {chart['version']}"
        earlier = live["spec"]["version"] if live else 0
        return helm.run(self.kube, repo.steve_url, action, body, what, lambda: self._deployed(release, earlier))

    def uninstall(self, release: str, flags: HelmFlags) -> None:
        target, body = path("v1", "catalog.cattle.io.apps", self.namespace, release), self._options("uninstall", flags)
        helm.run(self.kube, target, "uninstall", body, f"uninstall {release}", lambda: self._is_gone(release))

    def _deployed(self, release: str, earlier: int) -> Json | None:
        """None if Helm has recorded no revision after that one."""
        if (live := self._get(release)) and live["spec"]["version"] > earlier:
            if reason := unready(live):
                raise NotYet(reason)
            return live
        revision, state = helm.newest_revision(self.kube, self.namespace, release)
        if revision > earlier and state != "uninstalled":
            raise NotYet("Rancher to catch up with Helm")
        return None

    def _is_gone(self, release: str) -> bool:
        if not self._get(release):
            return True
        if helm.newest_revision(self.kube, self.namespace, release)[1] in ("", "uninstalling", "uninstalled"):
            raise NotYet(f'the release "{release}" to go')
        return False

    def _get(self, release: str) -> Json | None:
        live = self.kube.get(kube_path(repos.API_VERSION, "apps", self.namespace, release))
        return live if live and is_installed(live) else None

    def _options(self, action: str, flags: HelmFlags) -> Json:
        remaining = self.kube.waiter.remaining
        return {"timeout": f"{max(remaining - _REPORTING_SECONDS, remaining / 2, 1):.0f}s", **flags.for_action(action)}


def status(app: Json) -> str:
    return str(app["spec"]["info"]["status"])


def is_installed(app: Json) -> bool:
    return status(app) != "uninstalled"


def unready(app: Json) -> str | None:
    if status(app) == "failed":
        raise Failed(f'The release "{app["metadata"]["name"]}" failed: {app["spec"]["info"].get("description")}')
    return None if status(app) == "deployed" else f"the release to leave `{status(app)}`"


def chart_of(app: Json) -> Json:
    """Its `Chart.yaml`, with the annotations that the install added."""
    return dict(dig(app, "spec", "chart", "metadata") or {})


def mark_of(app: Json) -> Mark | None:
    """An install can mark only the chart; a later claim marks the App, which needs no Helm run."""
    on_app, on_chart = (Mark.parse(dig(each, "annotations", ANNOTATION)) for each in (app["metadata"], chart_of(app)))
    return on_app or on_chart


def catalog_of(app: Json) -> str | None:
    """The catalog that an App came from, if whoever installed it, or Rancher from 2.15, recorded that."""
    recorded: str | None = dig(chart_of(app), "annotations", f"{_CATALOG}ui-source-repo")
    return recorded or dig(app, "metadata", "labels", f"{_CATALOG}cluster-repo-name")
