"""CRD charts: those that another chart names in `auto-install`. The program may declare one as an App too."""

import contextlib
import hashlib
import threading
from collections.abc import Iterator
from dataclasses import replace

from ...errors import InputError, NotYet, listing
from ...lifecycle.marks import ANNOTATION
from ...lifecycle.operation import Operation
from ...schema.trees import Json, dig, equal
from ...schema.versions import is_older
from ..api.kube import is_in_cluster
from . import chart_annotations, helm, repos
from .helm_flags import HelmFlags
from .releases import Releases, chart_of, is_installed, mark_of, status

_INSTALLED_BY = "rancher-components/installed-by"
"""On a CRD chart that went in ahead of an app: a digest of the stack, whose own App may then take it over."""


def needed_by(repo: repos.Repo, chart: Json) -> list[Json]:
    """Their index entries. A version that the chart fixes serves even if the index hides it."""
    wanted = chart_annotations.crd_charts(chart)
    return [repo.chart(name, version, even_if_hidden=bool(version)) for name, version in wanted.items()]


class CrdCharts:
    def __init__(self, releases: Releases, op: Operation) -> None:
        self._releases, self._kube, self._program = releases, releases.kube, op.program
        self._place = (releases.kube.cluster_id, releases.namespace)
        self._flags = HelmFlags.of(op.declared)
        stack = op.waiter.urn.split("::")[:2]
        self._stack = hashlib.sha256("::".join([*stack, op.lineage]).encode()).hexdigest()[:12]

    @contextlib.contextmanager
    def turn(self, chart: str) -> Iterator[None]:
        """Keeps the other resources of this run off that chart, since Helm refuses a second operation at once."""
        lock = self._kube.remember(("CRD chart", *self._place, chart), threading.Lock)

        def acquire() -> None:
            if not lock.acquire(blocking=False):
                raise NotYet(f"another app to finish with {chart}")

        self._kube.waiter.until(acquire)
        try:
            yield
        finally:
            lock.release()

    def is_spare(self, app: Json) -> bool:
        """Whether this stack installed it for another app, and no resource has claimed it."""
        return dig(chart_of(app), "annotations", _INSTALLED_BY) == self._stack and not mark_of(app)

    def installed(self, chart: str) -> Json | None:
        """Under whatever release name: a second release could not have the same CRDs."""
        return next((app for app in self._releases.all() if chart_of(app)["name"] == chart and is_installed(app)), None)

    def provide(self, repo: repos.Repo, chart: Json, shared: Json | None, *, is_edited: bool) -> None:
        """Install or upgrade it. `shared` is the `global` of the app that needs it; `is_edited` says it has changed."""
        with self.turn(chart["name"]):
            live = self.installed(chart["name"])
            release = live["metadata"]["name"] if live else chart_annotations.crd_release_name(chart)
            if has_history := self._releases.await_operations(release):
                live = self.installed(chart["name"])
            if not live or is_older(chart_of(live)["version"], chart["version"]):
                self._respect_pin(chart)
            installed = helm.installed_values(self._kube, live) if live else {}
            if live and mark_of(live):  # It is declared as an App, whose values and flags are its own.
                values, follows, flags = installed, False, HelmFlags()
            else:
                own = {key: each for key, each in installed.items() if key != "global"}
                values = own | ({"global": shared} if shared else {})
                follows = is_edited or bool(live and self.is_spare(live))
                flags = replace(self._flags, wait=True)
            values = self._releases.values_for(chart, values)
            if live and not _is_due(live, chart, has_new_values=follows and not equal(values, installed)):
                return
            had = (chart_of(live).get("annotations") or {}) if live else {_INSTALLED_BY: self._stack}
            kept = {key: had[key] for key in (ANNOTATION, _INSTALLED_BY) if key in had}
            was_uninstalled = helm.newest_revision(self._kube, self._releases.namespace, release)[1] == "uninstalled"
            has_history = has_history or was_uninstalled
            self._releases.deploy(repo, chart, release, values, kept, live=live, has_history=has_history, flags=flags)

    def is_held(self, app: Json, neighbours: list[Json]) -> bool:
        """Whether an uninstall has to be put off, because it would take the custom resources of another app."""
        if users := _users(app, neighbours):
            self._put_off[chart_of(app)["name"]] = (app, self._flags)
            self._kube.waiter.warn(
                f"Left in place while an app needs its CRDs: {listing(users)}. If this run deletes that, both go."
            )
        return bool(users)

    def uninstall_freed(self) -> None:
        """Finish what this run has put off, where no app needs it any more and no resource has claimed it since."""
        for chart, (was, flags) in list(self._put_off.items()):
            with self.turn(chart):
                apps = self._releases.all()
                for app in filter(is_installed, apps):
                    is_same = app["metadata"]["uid"] == was["metadata"]["uid"] and mark_of(app) == mark_of(was)
                    if is_same and not _users(app, apps):
                        self._releases.await_operations(app["metadata"]["name"])
                        self._releases.uninstall(app["metadata"]["name"], flags)

    def _respect_pin(self, chart: Json) -> None:
        """Otherwise the App that pins it would downgrade it after the next refresh."""
        for args in list(self._program.values()):
            is_here = args.get("namespace") == self._releases.namespace and is_in_cluster(args, self._kube.cluster_id)
            pin = args.get("version") if is_here and args.get("chart") == chart["name"] else None
            if pin and isinstance(pin, str) and is_older(pin, chart["version"]):
                raise InputError(
                    f"It needs {chart['name']} {chart['version']}, which the program holds at {pin}; "
                    "raise that App's `version`, or lower this one's."
                )

    @property
    def _put_off(self) -> dict[str, tuple[Json, HelmFlags]]:
        return self._kube.remember(("CRD charts to uninstall", *self._place), dict)


def _is_due(live: Json, chart: Json, *, has_new_values: bool) -> bool:
    """New values alone never downgrade it."""
    has, wanted = chart_of(live)["version"], chart["version"]
    return status(live) != "deployed" or is_older(has, wanted) or (has_new_values and not is_older(wanted, has))


def _users(crds: Json, apps: list[Json]) -> list[str]:
    chart = chart_of(crds)["name"]
    needing = [app for app in apps if is_installed(app) and chart in chart_annotations.crd_charts(chart_of(app))]
    return [f'"{app["metadata"]["name"]}"' for app in needing]
