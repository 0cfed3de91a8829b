"""Namespaces: joining a project, taking on its defaults, and emptying before removal."""

from __future__ import annotations

import json

from rancher_sim.rancher2 import kinds, quota
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.controllers.secrets import sync_copies
from rancher_sim.rancher2.errors import ApiError
from rancher_sim.rancher2.objects import (
    PROJECT_ID,
    annotate,
    annotations_of,
    dig,
    id_of,
    label,
    labels_of,
    mark_lifecycle,
    name_of,
    new_object,
    random_suffix,
)
from rancher_sim.rancher2.summary import NAMESPACE_STATUS
from rancher_sim.web import Json

_CONTAINER_LIMIT = "field.cattle.io/containerDefaultResourceLimit"


class Namespaces(Controller):
    finalizer = "controller.cattle.io/namespace-auth"

    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        label(obj, {"kubernetes.io/metadata.name": name_of(obj)})
        obj["spec"] = {"finalizers": ["kubernetes"]}
        obj.setdefault("status", {"phase": "Active"})

    def settle(self, obj: Json) -> None:
        if not annotations_of(obj).get(PROJECT_ID) and (built_in := self._built_in_project(name_of(obj))):
            annotate(obj, {PROJECT_ID: id_of(built_in)})
        project_id = annotations_of(obj).get(PROJECT_ID, "")
        project = self.world.project(project_id)
        self._note_move(obj, project_id)
        if default := dig(project, "spec", "containerDefaultResourceLimit"):
            _write(obj, _CONTAINER_LIMIT, default | _read(obj, _CONTAINER_LIMIT))
        if "lifecycle.cattle.io/create.namespace-auth" not in annotations_of(obj):
            self._set_condition(obj, "InitialRolesPopulated")
            self._set_condition(obj, "ResourceQuotaInit")
            mark_lifecycle(obj, "namespace-auth")
        self._apply_quota(obj, project)
        sync_copies(self.store, name_of(obj), project)
        self._recount_quotas()

    def admit_removal(self, obj: Json, user: str | None) -> None:
        if name_of(obj) in ("default", "kube-system", "kube-public"):
            refusal = f'namespaces "{name_of(obj)}" is forbidden: this namespace may not be deleted'
            raise ApiError(403, "Forbidden", refusal)
        obj["status"]["phase"] = "Terminating"

    def lingers(self, obj: Json) -> bool:
        return True

    def finalize(self, obj: Json) -> bool:
        namespaced = [kind for kind in self.store.kinds.values() if kind.namespaced]
        for kind in namespaced:
            self.store.discard(kind, self.store.select(kind, name_of(obj)))
        self._recount_quotas()
        return not any(self.store.select(kind, name_of(obj)) for kind in namespaced)

    def _apply_quota(self, obj: Json, project: Json | None) -> None:
        """The project's default gives the keys. What does not fit is accepted, and reported only in a condition.

        The condition is written only when the ResourceQuota has to change, so it can outlast its cause.
        """
        existing = quota.resource_quota_of(self.store, name_of(obj))
        default = dig(project, "spec", "namespaceDefaultResourceQuota", "limit")
        if not (project and default):
            if existing:
                annotations_of(obj).pop(quota.NAMESPACE_QUOTA, None)
                self.store.discard(kinds.RESOURCE_QUOTA, [existing])
            return
        own = _read(obj, quota.NAMESPACE_QUOTA).get("limit") or {}
        limit = {key: own.get(key, value) for key, value in default.items()}
        if dig(existing, "spec", "hard") == quota.as_hard(limit):
            return
        _write(obj, quota.NAMESPACE_QUOTA, {"limit": limit})
        others = [each for each in self.world.namespaces_of(id_of(project)) if name_of(each) != name_of(obj)]
        used = quota.used_by([obj, *others])  # What the others ask for counts, whether or not they got it.
        over = quota.exceeded(used, quota.amounts(dig(project, "spec", "resourceQuota", "limit")))
        self._set_condition(obj, "ResourceQuotaValidated", over and f"Resource quota [{over}] exceeds project limit")
        if existing and not over:
            with self.store.editing(kinds.RESOURCE_QUOTA, existing) as draft:
                draft["spec"]["hard"] = quota.as_hard(limit)
        elif not existing:
            hard = quota.as_hard(limit | dict.fromkeys(limit.keys() & over.split(","), "0"))
            made = new_object(f"default-{random_suffix()}", name_of(obj), labels=quota.DEFAULT, spec={"hard": hard})
            self.store.create(kinds.RESOURCE_QUOTA, made)

    def _set_condition(self, obj: Json, type_: str, problem: str = "") -> None:
        conditions = {each["Type"]: each for each in _read(obj, NAMESPACE_STATUS).get("Conditions", [])}
        state = {"Type": type_, "Status": "False" if problem else "True", "Message": problem}
        if not state.items() <= conditions.get(type_, {}).items():
            conditions[type_] = state | {"LastUpdateTime": self.world.clock.timestamp()}
            _write(obj, NAMESPACE_STATUS, {"Conditions": list(conditions.values())})

    def _built_in_project(self, name: str) -> Json | None:
        if name in self.world.setting("system-namespaces").split(","):
            return self.world.built_in_project(self.store.cluster_id, "system")
        return self.world.built_in_project(self.store.cluster_id, "default") if name == "default" else None

    def _note_move(self, obj: Json, project_id: str) -> None:
        """The label follows the annotation, but outlasts it. The secrets already there are told."""
        project_name = project_id.partition(":")[2]
        if project_name in ("", labels_of(obj).get(PROJECT_ID)):
            return
        label(obj, {PROJECT_ID: project_name})
        for secret in self.store.select(kinds.SECRET, name_of(obj)):
            with self.store.editing(kinds.SECRET, secret) as draft:
                annotate(draft, {PROJECT_ID: project_id})

    def _recount_quotas(self) -> None:
        def recount(project: Json) -> None:
            namespaces, limits = self.world.namespaces_of(id_of(project)), dig(project, "spec", "resourceQuota")
            used = quota.as_limit(quota.used_by(filter(_is_validated, namespaces)))
            if limits and limits.get("usedLimit") != used:
                limits["usedLimit"] = used
                for namespace in namespaces:  # One that did not fit may fit now.
                    if not _is_validated(namespace):
                        self.store.resettle(kinds.NAMESPACE, namespace)

        for project in self.world.local.select(kinds.PROJECT, self.store.cluster_id):
            if dig(project, "spec", "resourceQuota"):
                self.world.local.later(0, kinds.PROJECT, project, recount)


def _is_validated(namespace: Json) -> bool:
    conditions = _read(namespace, NAMESPACE_STATUS).get("Conditions", [])
    return any((each["Type"], each["Status"]) == ("ResourceQuotaValidated", "True") for each in conditions)


def _read(obj: Json, annotation: str) -> Json:
    try:
        value = json.loads(annotations_of(obj).get(annotation, ""))
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def _write(obj: Json, annotation: str, value: Json) -> None:
    annotate(obj, {annotation: json.dumps(value, separators=(",", ":"))})
