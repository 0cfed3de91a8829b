"""Apps: Helm releases that Rancher installs from a catalog."""

from ...client.http import path
from ...errors import Failed, NotYet
from ...lifecycle.caching import cached
from ...lifecycle.edits import Edit
from ...lifecycle.marks import ANNOTATION, Mark
from ...schema.addresses import Trimmed
from ...schema.fields import RESOURCE_NAME
from ...schema.formats import FLAG, SECONDS, Text, Whole
from ...schema.trees import Json, dig
from ...schema.versions import SemanticVersion, is_older
from ...sdk.fields import Bool, Doc, Int, Out, Str, arg, out
from ...sdk.resource import Adoptable
from ..api.formats import CLUSTER_ID, DNS_LABEL, DNS_NAME
from ..api.kube import KubeKind
from ..api.provider import OnRancher
from . import app_values, chart_annotations, helm, repos
from .app_namespace import is_system_namespace, prepare_namespace

_CATALOG = chart_annotations.PREFIX
_REPORTING_SECONDS = 15  # Helm gives up this much before we do, so that its log can be shown.

_VERSION = SemanticVersion(r"(?:v?[0-9][\w.+-]*)?", "one exact version, such as 1.2.3; leave it out for the newest")
_RELEASE = Text(r"[a-z0-9](?:[-.a-z0-9]{0,51}[a-z0-9])?", "at most 53 lower-case letters, digits and hyphens")


def _renames(stored: Json, declared: Json) -> bool:
    return bool(declared["name"] != stored.get("release_name"))


class App(OnRancher, Adoptable, token="rancher:App"):
    """A chart from a catalog. It waits for the cluster and the catalog. Destroy leaves its namespace and CRD chart."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster.", replaces=True)
    catalog: Str = arg(DNS_NAME, "A Catalog's name, or a built-in one.", default="rancher-charts")
    chart: Str = arg(
        Trimmed(r"\S+", "a chart's name"), "The chart's name. Helm upgrades the release to another.", replaces=True
    )
    namespace: Str = arg(DNS_LABEL, "Made if it is missing.", delete_first=True)
    name: Str = arg(
        _RELEASE,
        "The release's name, unless the chart fixes it.",
        default=RESOURCE_NAME,
        replaces=_renames,
        delete_first=True,
    )
    version: Str = arg(
        _VERSION, "Left out, the newest stable version, which then stays put.", default=None, sticky=True
    )
    values: Doc = arg(app_values.HelmValues(), "Helm values, compared parsed.", default=None)
    system: Bool = arg(FLAG, "Put the namespace in the System project.", default=False)
    wait: Bool = arg(FLAG, "Have Helm wait until the workloads are ready.", default=True, diff=False)
    timeout: Int = arg(SECONDS, "Seconds for the cluster, the catalog and Helm together.", default=900)
    release_name: Out[str] = out("The release's real name.", wire="metadata.name")
    revision: Out[int] = out("Helm's revision number.", Whole(), wire="spec.version")
    status: Out[str] = out("Helm's status, such as `deployed`.", wire="spec.info.status")


class _App(KubeKind, resource=App):
    api_version, kind, plural = repos.API_VERSION, "App", "apps"

    _has_history = False
    _stale_revision = 0
    """The App mirrors Helm's record with a delay; up to this revision it predates our operation."""

    def find(self) -> list[Json]:
        if installed := self._installed_by_others():
            return [installed]
        releases = {self._release, chart_annotations.companion(self._chart())[0]}
        self._has_history = helm.await_earlier_operations(self.kube, self.declared["namespace"], releases)
        live = self.get(self._release)
        return [live] if live else []

    def expected_id(self) -> str:
        return self.id_of({"metadata": {"name": self._release}})

    def prove(self) -> None:
        self._companions(self._chart())

    def get(self, id_: str) -> Json | None:
        release = id_.rpartition("/")[2]
        if self.op.state.unseen and not self._has_history:  # Helm may still be at the install that we gave up on.
            self._has_history = helm.await_earlier_operations(self.kube, self.declared["namespace"], {release})
        live = self.kube.get(self.url(release))
        if live and _status(live) == "uninstalled":  # With `--keep-history`.
            self._has_history = True
            return None
        return live

    def create(self) -> Json:
        prepare_namespace(self.kube, self.declared["namespace"], self.declared["system"])
        # "upgrade" also installs, and does not trip over a release whose App has yet to appear.
        action = "upgrade" if self._has_history else "install"
        return self._deploy(action, None, self._chart(), self.declared.get("values") or {})

    def update(self, live: Json, edit: Edit) -> Json:
        if "system" in edit.names:
            prepare_namespace(self.kube, self.declared["namespace"], self.declared["system"])
        has_failed = _status(live) == "failed"
        if edit.names <= {"system"} and not (has_failed and edit.repair):
            return dict(live)  # A new object, so that it is observed anew.
        helm.await_earlier_operations(self.kube, self.declared["namespace"], {live["metadata"]["name"]})
        current = self.get(self.id_of(live)) or live
        if current["spec"]["version"] != live["spec"]["version"]:
            raise NotYet("the result of an earlier Helm operation")
        self._repo = repos.Repo(self.kube, edit.after["catalog"])
        version, values = edit.after["version"], edit.after.get("values", {})
        if "chart" in edit.names:
            version = self.declared.get("version")
        else:
            values = app_values.with_those_of_rancher(values, self._installed_values(live), edit.before["values"])
        # What is not declared stays as it last worked, not as a failed attempt left it.
        working = helm.last_working_release(self.kube, live) if has_failed else None
        if working and working["chart"]["metadata"]["name"] == edit.after["chart"]:
            version = version if self.declared.get("version") else working["chart"]["metadata"]["version"]
            values = values if "values" in self.declared else working.get("config") or {}
        return self._deploy("upgrade", live, self._repo.chart(edit.after["chart"], version), values)

    def delete(self, live: Json) -> None:
        namespace, release = live["metadata"]["namespace"], live["metadata"]["name"]
        helm.await_earlier_operations(self.kube, namespace, {release})
        if self.get(release):
            target = path("v1", "catalog.cattle.io.apps", namespace, release)
            helm.run(self.kube, target, "uninstall", {"timeout": self._helm_timeout()}, f"uninstall {release}")

    def mark_of(self, live: Json) -> Mark | None:
        """An install can mark only the chart; a later claim marks the App, which needs no Helm run."""
        return super().mark_of(live) or Mark.parse(_chart_annotations(live).get(ANNOTATION))

    def write_mark(self, live: Json, mark: Mark | None) -> Json:
        """A new note alone rides with the Helm run: not everyone who may run Helm may edit an App."""
        is_in_the_chart = mark is not None and not super().mark_of(live) and mark == self.mark_of(live)
        return live if is_in_the_chart else super().write_mark(live, mark)

    def observe(self, live: Json) -> Json:
        chart = live["spec"]["chart"]["metadata"]
        observed = super().observe(live) | {"chart": chart["name"], "version": chart["version"]}
        observed["name"] = self.declared["name"]  # The release may go by its chart's name instead.
        observed["catalog"] = catalog_of(live) or self.declared["catalog"]
        observed["system"] = self.declared["system"] and is_system_namespace(self.kube, self.declared["namespace"])
        observed["values"] = app_values.users_values(self._installed_values(live), self.ours.get("values", {}))
        return observed

    def pending(self, live: Json) -> str | None:
        status = _status(live)
        if live["spec"]["version"] <= self._stale_revision:
            return "Rancher to catch up with Helm"
        if status == "failed":
            raise Failed(f"The release failed: {live['spec']['info'].get('description')}")
        return None if status == "deployed" else f"the release to leave `{status}`"

    def fault(self, live: Json) -> str | None:
        return None if _status(live) == "deployed" else f"the release is `{_status(live)}`"

    def _installed_values(self, live: Json) -> Json:
        """Those of a revision never change."""
        key = ("values", live["metadata"]["uid"], live["spec"]["version"])
        return self.api.remember(key, lambda: helm.installed_values(self.kube, live))

    def _installed_by_others(self) -> Json | None:
        """Adoption asks no catalog: the version may have left the index, and Helm ignores a chart's fixed name."""
        live = self.get(self.declared["name"]) if self.declared.get("adopt") else None
        is_at_rest = live and _status(live) == "deployed"
        return live if is_at_rest and dig(live, "spec", "chart", "metadata", "name") == self.declared["chart"] else None

    def _deploy(self, action: str, live: Json | None, chart: Json, values: Json) -> Json:
        release = live["metadata"]["name"] if live else self._release
        main = self._request(chart, release, values)
        if not self.op.mark.adopted:
            main["annotations"][ANNOTATION] = str(self.op.mark)
        companions = self._companions(chart)
        body = {
            "namespace": self.declared["namespace"],
            "wait": self.declared["wait"] or bool(companions),
            "timeout": self._helm_timeout(),
            "charts": [*companions, main],
        }
        what = f"{'upgrade to' if live else 'install'} {chart['name']} {chart['version']}"
        helm.run(self.kube, self._repo.steve_url, action, body, what)
        self._stale_revision = live["spec"]["version"] if live else 0
        return self.op.waiter.until(lambda: self._appeared(release))

    def _appeared(self, release: str) -> Json:
        if live := self.get(release):
            return live
        raise NotYet("Rancher to catch up with Helm")

    @cached
    def _repo(self) -> repos.Repo:
        return repos.Repo(self.kube, self.declared["catalog"])

    def _chart(self) -> Json:
        return self._repo.chart(self.declared["chart"], self.declared.get("version"))

    @cached
    def _release(self) -> str:
        return chart_annotations.release_name(self._chart(), self.declared["namespace"], self.declared["name"])

    def _companions(self, chart: Json) -> list[Json]:
        """The CRD chart, unless it is there. If someone else's, it keeps its values and a newer version."""
        name, version = chart_annotations.companion(chart)
        if not name:
            return []
        companion, installed = self._repo.chart(name, version), self.get(name)
        if not installed:
            return [self._request(companion, name, {})]
        has = installed["spec"]["chart"]["metadata"]["version"]
        if _status(installed) == "deployed" and not is_older(has, companion["version"]):
            return []
        return [self._request(companion, name, helm.installed_values(self.kube, installed))]

    def _request(self, chart: Json, release: str, values: Json) -> Json:
        return {
            "chartName": chart["name"],
            "version": chart["version"],
            "releaseName": release,
            # Another chart's schema may refuse keys that it does not know.
            "values": self._with_rancher_values(values) if chart_annotations.is_made_for_rancher(chart) else values,
            "resetValues": True,
            "annotations": {
                f"{_CATALOG}ui-source-repo": self._repo.name,
                f"{_CATALOG}ui-source-repo-type": "cluster",
            },
        }

    def _with_rancher_values(self, values: Json) -> Json:
        def setting(name: str) -> str:
            url = path("v3", "settings", name)
            return self.api.remember(url, lambda: str(self.api.json("GET", url)["value"]))

        cluster = self.kube.cluster()
        return app_values.with_rancher_values(
            values, cluster, setting("server-url"), setting("system-default-registry")
        )

    def _helm_timeout(self) -> str:
        remaining = self.op.waiter.remaining
        return f"{max(remaining - _REPORTING_SECONDS, remaining / 2, 1):.0f}s"


def catalog_of(live: Json) -> str | None:
    """The catalog that an App came from, if whoever installed it, or Rancher from 2.15, recorded that."""
    recorded: str | None = _chart_annotations(live).get(f"{_CATALOG}ui-source-repo")
    return recorded or dig(live, "metadata", "labels", f"{_CATALOG}cluster-repo-name")


def _status(live: Json) -> str:
    return str(live["spec"]["info"]["status"])


def _chart_annotations(live: Json) -> Json:
    return dict(dig(live, "spec", "chart", "metadata", "annotations") or {})
