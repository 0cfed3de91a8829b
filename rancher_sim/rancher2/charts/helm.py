"""Chart actions. Each only starts an Operation; Helm's own errors come later, in its log."""

from __future__ import annotations

import uuid
from collections.abc import Callable
from dataclasses import dataclass

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.charts.library import Chart, crd_charts
from rancher_sim.rancher2.charts.releases import History
from rancher_sim.rancher2.charts.repositories import explain, find_chart
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.errors import server_error
from rancher_sim.rancher2.objects import (
    PROJECT_ID,
    annotate,
    dig,
    name_of,
    namespace_of,
    new_object,
    random_suffix,
)
from rancher_sim.rancher2.store import Store
from rancher_sim.rancher2.validation import is_dns_subdomain
from rancher_sim.rancher2.world import KUBERNETES_VERSION
from rancher_sim.web import Json

_OPERATION_LIFETIME = 3600
_LONGEST_APP_LAG = 0.05
_LONGEST_RELEASE_NAME = 53
_INSTALL_FLAGS = {"noHooks": "no-hooks", "wait": "wait", "disableOpenAPIValidation": "disable-openapi-validation"}
_FLAGS = {
    "install": _INSTALL_FLAGS,
    "upgrade": _INSTALL_FLAGS | {"cleanupOnFail": "cleanup-on-fail", "force": "force"},
    "uninstall": {"noHooks": "no-hooks", "keepHistory": "keep-history"},
}
"""The switches in each action's body, and Helm's name for them. An action ignores the others."""


@dataclass(frozen=True)
class Step:
    """One run of Helm."""

    chart: Chart
    history: History
    request: Json


class Operation:
    """The pod in which Rancher runs Helm."""

    def __init__(self, store: Store, namespace: str, action: str, release_name: str, body: Json) -> None:
        self.store, self.world = store, store.world
        self._controller = Controller(store, kinds.OPERATION)
        status = {"action": action, "releaseName": release_name, "namespace": namespace, "observedGeneration": 0}
        status["command"] = ["helm", action, *_flags(store, action, body), f"--namespace={namespace}", release_name]
        name = f"helm-operation-{random_suffix()}"
        status |= {"podName": name, "podNamespace": "cattle-system", "token": random_suffix(54)}
        operation = new_object(name, namespace, status=status)
        # Rancher deletes this role after an hour, and Kubernetes then collects the Operation.
        role = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "uid": str(uuid.uuid4())}
        operation["metadata"]["ownerReferences"] = [role | {"name": f"pod-impersonation-helm-op-{random_suffix()}"}]
        self._obj = store.create(kinds.OPERATION, operation)
        self.log = self.world.logs[self._obj["metadata"]["uid"]] = []
        self._controller.later(min(self.world.timing.settle, self.world.timing.app_install) / 2, self._obj, self._start)
        self.world.clock.after(_OPERATION_LIFETIME, self._purge)

    def output(self) -> Json:
        names = {"operationName": name_of(self._obj), "operationNamespace": namespace_of(self._obj)}
        return {"type": "chartActionOutput", "links": {}, **names}

    def finish(self, error: str | None = None) -> None:
        if error:
            self.log.append(f"Error: {error}")

        def conclude(draft: Json) -> None:
            self._start(draft)
            message = " exit code: 1" if error else ""
            self._controller.set_conditions(draft, "False", "Reconciling")
            self._controller.set_conditions(draft, "True" if error else "False", "Stalled", message=message)
            if error:
                explain(draft, "Stalled", "Stalled")

        self.store.apply(kinds.OPERATION, self._obj, conclude)

    def after_helm(self, transition: Callable[[], None]) -> None:
        self.world.clock.after(self.world.timing.app_install, transition)

    def mirror_soon(self, history: History, repo_name: str | None = None) -> None:
        """The App trails the Operation a little."""
        self.world.clock.after(min(self.world.timing.settle, _LONGEST_APP_LAG), lambda: history.mirror(repo_name))

    def _start(self, draft: Json) -> None:
        if draft["status"].get("podCreated"):
            return
        draft["status"]["podCreated"] = True
        draft["status"]["observedGeneration"] = draft["metadata"]["generation"]
        self._controller.set_conditions(draft, "True", "Reconciling", message="running operation")

    def _purge(self) -> None:
        self.store.discard(kinds.OPERATION, [self._obj])
        del self.world.logs[self._obj["metadata"]["uid"]]


class Deployment:
    """An install or an upgrade of one or more charts, in order, stopping at the first failure."""

    def __init__(self, store: Store, repo: Json, action: str, body: Json) -> None:
        self._store, self._repo_name, self._library = store, name_of(repo), store.world.library
        self._namespace = body.get("namespace") or "default"
        self._history_max = body.get("historyMax") or 5
        self._steps = [self._plan(repo, request) for request in body.get("charts") or []]
        if not self._steps:
            raise server_error("no charts were given")
        # Only an install of a single chart is `helm install`; all else is `helm upgrade --install`.
        self._fresh_only = action == "install" and len(self._steps) == 1
        namespace = new_object(self._namespace)
        if action == "install" and body.get("projectId"):
            annotate(namespace, {PROJECT_ID: body["projectId"].replace("/", ":")})
        store.ensure(kinds.NAMESPACE, namespace)
        self.operation = Operation(store, self._namespace, action, self._steps[-1].history.name, body)
        self._flags = _flags(store, action, body)
        store.world.clock.after(0, self._begin_step)

    def _plan(self, repo: Json, request: Json) -> Step:
        chart = find_chart(self._store.world, repo, request.get("chartName") or "", request.get("version"))
        name = request.get("releaseName") or f"{chart.name}-{random_suffix()}"
        return Step(chart, History(self._store, self._namespace, name), request)

    def _begin_step(self) -> None:
        if not self._steps:
            self.operation.finish()
            return
        step = self._steps.pop(0)
        command = "install" if self._fresh_only else "upgrade --install"
        archive = f"{step.chart.name}-{step.chart.version}.tgz"
        self.operation.log.append(f"helm {command} --namespace={self._namespace} {step.history.name} {archive}")
        earlier = step.history.revisions()
        if refusal := self._refusal(step, earlier):
            self.operation.finish(f"{'INSTALLATION' if self._fresh_only else 'UPGRADE'} FAILED: {refusal}")
            return
        release = self._release(step, earlier[-1] if earlier else None)
        step.history.record(release, "pending-upgrade" if earlier else "pending-install", "Underway")
        step.history.mirror(self._repo_name)
        self.operation.after_helm(lambda: self._end_step(step, release, earlier))

    def _end_step(self, step: Step, release: Json, earlier: list[Json]) -> None:
        self.operation.mirror_soon(step.history, self._repo_name)
        if failure := self._library.take_install_failure(step.chart.name):
            step.history.record(release, "failed", f'Release "{step.history.name}" failed: {failure}')
            self.operation.finish(f"{'UPGRADE' if earlier else 'INSTALLATION'} FAILED: {failure}")
            return
        for old in earlier:
            if old["info"]["status"] == "deployed":
                step.history.record(old, "superseded", old["info"]["description"])
                _remove_objects(self._store, old, but=step.chart.objects)
        for kind, obj in step.chart.objects:
            self._store.ensure(kind, obj)
        step.history.record(release, "deployed", "Upgrade complete" if earlier else "Install complete")
        step.history.prune(self._history_max)
        self.operation.log += [f"NAME: {step.history.name}", "STATUS: deployed", f"REVISION: {release['version']}"]
        self._begin_step()

    def _refusal(self, step: Step, earlier: list[Json]) -> str | None:
        """Why Helm would stop before recording a revision."""
        if len(step.history.name) > _LONGEST_RELEASE_NAME or not is_dns_subdomain(step.history.name):
            return f'release name "{step.history.name}": invalid release name'
        if earlier and self._fresh_only:
            return "cannot re-use a name that is still in use"
        if earlier and earlier[-1]["info"]["status"].startswith(("pending", "uninstalling")):
            return "another operation (install/upgrade/rollback) is in progress"
        if earlier and "--force-replace=true" in self._flags and "--server-side=false" not in self._flags:
            return "invalid operation: cannot use server-side apply and force replace together"
        if not Chart(step.chart.name, "", kube_version=step.chart.kube_version).suits("", KUBERNETES_VERSION):
            return f"chart requires kubeVersion: {step.chart.kube_version}, not {KUBERNETES_VERSION}"
        if missing := _missing_crds(self._store, step.chart.annotations):
            return f"required CRDs are missing: install {missing} first"
        for app in self._store.select(kinds.APP):
            is_twin = _chart_of(app) == step.chart.name and name_of(app) != step.history.name
            if is_twin and any(step.chart.name in crd_charts(each.annotations) for each in self._library.charts):
                return f'its CustomResourceDefinitions exist and cannot be imported: they belong to "{name_of(app)}"'
        return None

    def _release(self, step: Step, previous: Json | None) -> Json:
        values = step.request.get("values")
        if not values and previous and not step.request.get("resetValues"):
            values = previous.get("config")
        metadata = step.chart.metadata()
        if annotations := step.chart.annotations | (step.request.get("annotations") or {}):
            metadata["annotations"] = annotations
        now = self._store.world.clock.timestamp()
        return {
            "name": step.history.name,
            "namespace": self._namespace,
            "version": previous["version"] + 1 if previous else 1,
            "info": {"first_deployed": dig(previous, "info", "first_deployed") or now, "last_deployed": now},
            "chart": {"metadata": metadata, "values": step.chart.values},
            **({"config": values} if values else {}),
        }


def uninstall(store: Store, app: Json, body: Json) -> Operation:
    history = History(store, namespace_of(app), name_of(app))
    operation = Operation(store, history.namespace, "uninstall", history.name, body)
    operation.log.append(f"helm uninstall --namespace={history.namespace} {history.name}")

    def begin() -> None:
        if not (revisions := history.revisions()):
            operation.finish(f"uninstall: Release not loaded: {history.name}: release: not found")
            return
        history.record(revisions[-1], "uninstalling", "Deletion in progress")
        history.mirror()
        operation.after_helm(lambda: end(revisions[-1]))

    def end(release: Json) -> None:
        if _missing_crds(store, release["chart"]["metadata"].get("annotations", {})):
            operation.finish("failed to delete release: resource mapping not found; ensure CRDs are installed first")
            return
        _remove_objects(store, release)
        if body.get("keepHistory"):
            history.record(release, "uninstalled", "Uninstallation complete")
        else:
            history.prune(keep=0)
        operation.log.append(f'release "{history.name}" uninstalled')
        operation.finish()
        operation.mirror_soon(history)

    store.world.clock.after(0, begin)
    return operation


def _flags(store: Store, action: str, body: Json) -> list[str]:
    flags = {flag: "true" for key, flag in _FLAGS[action].items() if body.get(key)}
    if store.world.since(2, 15):  # It runs Helm 4.
        flags = {"force-replace" if flag == "force" else flag: value for flag, value in flags.items()}
        if action != "uninstall" and body.get("skipSchemaValidation"):
            flags["skip-schema-validation"] = "true"
        if action != "uninstall" and body.get("serverSide") is not None:
            flags["server-side"] = str(body["serverSide"]).lower()
    return sorted(f"--{flag}={value}" for flag, value in flags.items())


def _remove_objects(store: Store, release: Json, but: tuple[tuple[kinds.Kind, Json], ...] = ()) -> None:
    for kind, obj in store.world.library.objects_of(release):
        if (kind, obj) not in but:
            store.discard(kind, [store.find(kind, name_of(obj))])


def _missing_crds(store: Store, annotations: Json) -> str | None:
    """A CRD chart that a chart with these annotations needs, and that is not installed yet or any more."""
    apps = [app for app in store.select(kinds.APP) if app["spec"]["info"]["status"] != "uninstalled"]
    return next((name for name in crd_charts(annotations) if name not in map(_chart_of, apps)), None)


def _chart_of(app: Json) -> str:
    return str(dig(app, "spec", "chart", "metadata", "name"))
