"""Apps: Helm releases that Rancher installs from a catalog."""

import contextlib

from ...errors import InputError, NotYet
from ...lifecycle.caching import cached
from ...lifecycle.edits import Edit
from ...lifecycle.marks import ANNOTATION, Mark
from ...lifecycle.object_kind import Removal
from ...schema.addresses import Trimmed
from ...schema.fields import RESOURCE_NAME
from ...schema.formats import FLAG, SECONDS, Text, Whole
from ...schema.trees import Json, dig
from ...schema.versions import SemanticVersion, is_older
from ...sdk.fields import Bool, Doc, Int, Out, Str, StrMap, arg, out
from ...sdk.resource import Adoptable
from ..api.formats import ANNOTATIONS, CLUSTER_ID, DNS_LABEL, DNS_NAME, PROJECT_ID
from ..api.kube import KubeKind
from ..api.provider import OnRancher
from ..objects.namespace import check_place
from . import app_values, chart_annotations, crd_charts, helm, releases, repos
from .app_namespace import prepare_namespace, project_of_namespace, system_project_id
from .helm_flags import HelmFlags
from .releases import chart_of, status

_VERSION = SemanticVersion(r"(?:v?[0-9][\w.+-]*)?", "one exact version, such as 1.2.3; leave it out for the newest")
_RELEASE = Text(r"[a-z0-9](?:[-.a-z0-9]{0,51}[a-z0-9])?", "at most 53 lower-case letters, digits and hyphens")
_PLACE = {"system", "project_id"}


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
    annotations: StrMap = arg(ANNOTATIONS, "Added to those in the chart's `Chart.yaml`.", default=None)
    project_id: Str = arg(PROJECT_ID, "Put the namespace in this project. An edit moves it.", default=None)
    system: Bool = arg(FLAG, "Put the namespace in the System project, in place of `project_id`.", default=False)
    wait: Bool = arg(FLAG, "Have Helm wait until the workloads are ready.", default=True, diff=False)
    cleanup_on_fail: Bool = arg(FLAG, "Have Helm delete what a failed upgrade added.", default=False, diff=False)
    disable_hooks: Bool = arg(FLAG, "Run none of the chart's hooks, on uninstall either.", default=False, diff=False)
    disable_open_api_validation: Bool = arg(
        FLAG, "Do not check the rendered objects against the cluster's schema.", default=False, diff=False
    )
    skip_schema_validation: Bool = arg(
        FLAG, "Do not check `values` against the chart's schema. From Rancher 2.15.", default=False, diff=False
    )
    force_upgrade: Bool = arg(FLAG, "Have an upgrade replace objects, not patch them.", default=False, diff=False)
    timeout: Int = arg(SECONDS, "Seconds for the cluster, the catalog and Helm together.", default=900)
    release_name: Out[str] = out("The release's real name.", wire="metadata.name")
    revision: Out[int] = out("Helm's revision number.", Whole(), wire="spec.version")
    status: Out[str] = out("Helm's status, such as `deployed`.", wire="spec.info.status")

    @classmethod
    def validate(cls, args: Json) -> None:
        if args.get("system") is True and "project_id" in args:
            raise InputError("`system=True` and `project_id` each name the namespace's project; keep one.")
        check_place(args, remedy="give a project of that cluster")


class _App(KubeKind, resource=App):
    id_parts = ("cluster_id", "namespace", "name")
    api_version, kind, plural = repos.API_VERSION, "App", "apps"

    _has_history = False
    _has_deployed = False
    _is_left_in_place = False

    def find(self) -> list[Json]:
        if installed := self._installed_by_others():
            return [installed]
        self._has_history = self._releases.await_operations(self._release)
        live = self.get(self._release)
        return [live] if live and (self.declared.get("adopt") or not self._crds.is_spare(live)) else []

    def expected_id(self) -> str:
        return self.id_of({"metadata": {"name": self._release}})

    def prove(self) -> None:
        crd_charts.needed_by(self._repo, self._chart())

    def get(self, id_: str) -> Json | None:
        if self._is_left_in_place:
            return None
        release = id_.rpartition("/")[2]
        if self.op.state.unseen and not self._has_history:  # Helm may still be at the install that we gave up on.
            self._has_history = self._releases.await_operations(release)
        live = self.kube.get(self.url(release))
        if live and not releases.is_installed(live):  # With `--keep-history`.
            self._has_history = True
            return None
        return live

    def create(self) -> Json:
        chart = self._chart()
        prepare_namespace(self.kube, self.declared["namespace"], self.declared)
        values, annotations = self.declared.get("values") or {}, self.declared.get("annotations") or {}
        with self._turn(chart["name"]):
            spare = self._crds.installed(chart["name"]) if self._repo.is_crd_chart(chart["name"]) else None
            if spare and self._crds.is_spare(spare):
                if is_older(chart["version"], has := chart_of(spare)["version"]):
                    raise InputError(f"{chart['name']} is installed at {has} for another app; raise `version` to that.")
                self._release = spare["metadata"]["name"]
                return self._deploy(spare, chart, values, annotations)
            return self._deploy(None, chart, values, annotations)

    def update(self, live: Json, edit: Edit) -> Json:
        if edit.names & _PLACE:
            place = {name: self.declared.get(name) for name in edit.names & _PLACE}
            prepare_namespace(self.kube, self.declared["namespace"], place, self._project_left(edit))
        if edit.names <= _PLACE and not (status(live) == "failed" and edit.repair):
            return dict(live)  # A new object, so that it is observed anew.
        self._repo = repos.Repo(self.kube, edit.after["catalog"])
        with self._turn(edit.after["chart"]):
            self._releases.await_operations(live["metadata"]["name"])
            current = self.get(self.id_of(live)) or live
            if current["spec"]["version"] != live["spec"]["version"]:
                raise NotYet("the result of an earlier Helm operation")
            return self._upgrade(live, edit)

    def delete(self, live: Json) -> Removal | None:
        release = live["metadata"]["name"]
        self._releases.await_operations(release)
        with self._crds.turn(chart_of(live)["name"]):
            apps = self._releases.all()
            self._is_left_in_place = self._crds.is_held(live, apps)
        is_there = any(app["metadata"]["name"] == release and releases.is_installed(app) for app in apps)
        if is_there and not self._is_left_in_place:
            self._releases.uninstall(release, HelmFlags.of(self.declared))
            return Removal.DONE  # It returns only once the App is gone.
        return None

    def clean_up(self) -> None:
        self._crds.uninstall_freed()

    def mark_of(self, live: Json) -> Mark | None:
        return releases.mark_of(live)

    def write_mark(self, live: Json, mark: Mark | None) -> Json:
        """A new note alone rides with the Helm run: not everyone who may run Helm may edit an App."""
        is_in_the_chart = mark is not None and not super().mark_of(live) and mark == self.mark_of(live)
        return live if is_in_the_chart else super().write_mark(live, mark)

    def observe(self, live: Json) -> Json:
        observed = super().observe(live) | {"chart": chart_of(live)["name"], "version": chart_of(live)["version"]}
        observed["name"] = self.declared["name"]  # The release may go by its chart's name instead.
        observed["catalog"] = releases.catalog_of(live) or ("" if self.op.only_reads else self.declared["catalog"])
        # These are the namespace's and the chart's own, unless the program has a say in them.
        is_system = self.declared["system"] or self.op.only_reads
        is_placed = is_system or self.wants("project_id")
        project = project_of_namespace(self.kube, self.declared["namespace"]) if is_placed else None
        observed["project_id"] = project if self.wants("project_id") else None
        observed["system"] = is_system and project == system_project_id(self.kube)
        observed["annotations"] = chart_of(live).get("annotations") if self.wants("annotations") else None
        # A value that the user gave, and has now blanked or dropped, is the user's until Helm has run.
        earlier = {} if self._has_deployed else self.stored.get("values") or {}
        ours = app_values.filled(self.declared.get("values") or {}, earlier)
        observed["values"] = app_values.users_values(self._installed_values(live), ours)
        return observed

    def pending(self, live: Json) -> str | None:
        return releases.unready(live)

    def fault(self, live: Json) -> str | None:
        return None if status(live) == "deployed" else f"the release is `{status(live)}`"

    def _project_left(self, edit: Edit) -> str:
        """The one that the preview showed the namespace leaving. That of an adoption has looked at the server."""
        shown = self.op.predecessor.stored if self.op.predecessor else self.stored or edit.before
        return system_project_id(self.kube) if shown.get("system") else shown.get("project_id") or ""

    def _installed_values(self, live: Json) -> Json:
        """Those of a revision never change."""
        key = ("values", live["metadata"]["uid"], live["spec"]["version"])
        return self.api.remember(key, lambda: helm.installed_values(self.kube, live))

    def _installed_by_others(self) -> Json | None:
        """Adoption asks no catalog: the version may have left the index, and Helm ignores a chart's fixed name."""
        live = self.get(self.declared["name"]) if self.declared.get("adopt") else None
        is_at_rest = live and status(live) == "deployed"
        return live if is_at_rest and dig(live, "spec", "chart", "metadata", "name") == self.declared["chart"] else None

    def _upgrade(self, live: Json, edit: Edit) -> Json:
        name, version, values = edit.after["chart"], edit.after["version"], edit.after.get("values", {})
        edits_global = values.get("global") != edit.before["values"].get("global")
        if "chart" in edit.names:
            version = self.declared.get("version")
        else:
            values = app_values.with_those_of_rancher(values, self._installed_values(live), edit.before["values"])
        has_run = [chart_of(live)]
        # What is not declared stays as it last worked, not as a failed attempt left it.
        working = helm.last_working_release(self.kube, live) if status(live) == "failed" else None
        if working and working["chart"]["metadata"]["name"] == name:
            has_run.append(working["chart"]["metadata"])
            version = version if self.declared.get("version") else working["chart"]["metadata"]["version"]
            values = values if "values" in self.declared else working.get("config") or {}
        is_known = any(each["name"] == name and _VERSION.same(each["version"], version or "") for each in has_run)
        annotations = edit.after.get("annotations", {})
        ours = {key: annotations[key] for key in self.ours.get("annotations", {}) if key in annotations}
        return self._deploy(live, self._repo.chart(name, version, even_if_hidden=is_known), values, ours, edits_global)

    def _deploy(
        self, live: Json | None, chart: Json, values: Json, annotations: Json, edits_global: bool = False
    ) -> Json:
        release = live["metadata"]["name"] if live else self._release
        values = self._releases.values_for(chart, values)
        for crds in crd_charts.needed_by(self._repo, chart):
            self._crds.provide(self._repo, crds, values.get("global"), is_edited=edits_global)
        mark = {} if self.op.mark.adopted else {ANNOTATION: str(self.op.mark)}
        deployed = self._releases.deploy(
            self._repo,
            chart,
            release,
            values,
            annotations | mark,
            live=live,
            has_history=self._has_history,
            flags=HelmFlags.of(self.declared),
        )
        self._has_deployed = True
        return deployed

    def _turn(self, chart: str) -> contextlib.AbstractContextManager[None]:
        return self._crds.turn(chart) if self._repo.is_crd_chart(chart) else contextlib.nullcontext()

    def _chart(self, *, even_if_hidden: bool = False) -> Json:
        return self._repo.chart(self.declared["chart"], self.declared.get("version"), even_if_hidden=even_if_hidden)

    @cached
    def _release(self) -> str:
        """A CRD chart that this stack has installed already keeps its name."""
        chart = self._chart(even_if_hidden=True)
        name = chart_annotations.release_name(chart, self.declared["namespace"], self.declared["name"])
        live = self._crds.installed(chart["name"]) if self._repo.is_crd_chart(chart["name"]) else None
        is_ours = live and (self._crds.is_spare(live) or self.op.recognises(self.mark_of(live)))
        return str(live["metadata"]["name"]) if live and is_ours else name

    @cached
    def _repo(self) -> repos.Repo:
        return repos.Repo(self.kube, self.declared["catalog"])

    @cached
    def _releases(self) -> releases.Releases:
        return releases.Releases(self.kube, self.declared["namespace"])

    @cached
    def _crds(self) -> crd_charts.CrdCharts:
        return crd_charts.CrdCharts(self._releases, self.op)
