"""Projects: their backing namespace, their first owner, and what goes with them."""

from __future__ import annotations

import json

from rancher_sim.rancher2 import kinds, quota
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.errors import denied
from rancher_sim.rancher2.objects import (
    CREATOR,
    PROJECT_ID,
    annotate,
    annotations_of,
    condition_status,
    dig,
    id_of,
    labels_of,
    mark_lifecycle,
    name_of,
    namespace_of,
    new_object,
    section,
)
from rancher_sim.rancher2.world import backing_namespace, built_in_project_label
from rancher_sim.web import Json

_CREATOR_BINDINGS = "authz.management.cattle.io/creator-role-bindings"


class Projects(Controller):
    finalizer = "controller.cattle.io/mgmt-project-rbac-remove"

    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        spec = section(obj, "spec")
        if spec.get("clusterName") != namespace_of(obj):
            raise denied("spec.clusterName must match the namespace")
        defaults = quota.amounts(spec.get("containerDefaultResourceLimit"))
        for resource in ("Cpu", "Memory"):
            if (
                f"limits{resource}" in defaults
                and defaults.get(f"requests{resource}", 0) > defaults[f"limits{resource}"]
            ):
                raise denied(f"requested {resource.lower()} is greater than its limit")
        if spec.get("resourceQuota"):
            spec["resourceQuota"].setdefault("usedLimit", {})
        if old is None:
            annotate(obj, {_CREATOR_BINDINGS: '{"required":["project-owner"]}'})
            if self.world.since(2, 11, 1) or (2, 10, 5) <= self.world.release < (2, 11):
                section(obj, "status")["backingNamespace"] = id_of(obj, "-")

    def react(self, obj: Json) -> None:
        """The answer to a create says `active`, for want of conditions. Only now does it show as unfinished."""
        self.set_conditions(obj, "Unknown", "BackingNamespaceCreated")

    def settle(self, obj: Json) -> None:
        for namespace in self.world.namespaces_of(id_of(obj)):
            store = self.world.clusters[namespace_of(obj)].store
            if dig(obj, "spec", "resourceQuota") or quota.resource_quota_of(store, name_of(namespace)):
                store.resettle(kinds.NAMESPACE, namespace)
        if condition_status(obj, "BackingNamespaceCreated") == "True":
            return
        obj["spec"].setdefault("description", "")
        self.store.ensure(kinds.NAMESPACE, system_namespace(backing_namespace(obj)))
        make_creator_owner(self, obj, "project", backing_namespace(obj), projectName=id_of(obj))
        self.set_conditions(obj, "True", "BackingNamespaceCreated", "CreatorMadeOwner", "InitialRolesPopulated")
        mark_lifecycle(obj, "mgmt-project-rbac-remove", f"project-namespace-auth_{namespace_of(obj)}")

    def admit_removal(self, obj: Json, user: str | None) -> None:
        if user and built_in_project_label("system") in labels_of(obj):
            raise denied("System Project cannot be deleted")

    def lingers(self, obj: Json) -> bool:
        return True

    def finalize(self, obj: Json) -> bool:
        """Namespaces that were made through Norman go with their project; others merely leave it."""
        for namespace in self.world.namespaces_of(id_of(obj)):
            store = self.world.clusters[namespace_of(obj)].store
            if CREATOR in annotations_of(namespace):
                store.discard(kinds.NAMESPACE, [namespace])
            else:
                with store.editing(kinds.NAMESPACE, namespace) as draft:
                    del draft["metadata"]["annotations"][PROJECT_ID]
                store.resettle(kinds.NAMESPACE, namespace)
        self.store.discard(kinds.NAMESPACE, [self.store.find(kinds.NAMESPACE, backing_namespace(obj))])
        return True


def system_namespace(name: str) -> Json:
    """A namespace that Rancher keeps in the local cluster for its own bookkeeping."""
    namespace = new_object(name)
    annotate(namespace, {"management.cattle.io/system-namespace": "true"})
    return namespace


def make_creator_owner(controller: Controller, obj: Json, context: str, namespace: str, **target: str) -> None:
    """Bind whoever made a `cluster` or `project` to its owner role."""
    role, creator = f"{context}-owner", annotations_of(obj).get(CREATOR)
    annotate(obj, {_CREATOR_BINDINGS: json.dumps({"created": [role], "required": [role]}, separators=(",", ":"))})
    if creator and controller.store.find(kinds.USER, creator):
        binding = new_object(f"creator-{role}", namespace) | {"roleTemplateName": role, "userName": creator, **target}
        controller.store.ensure(kinds.CLUSTER_BINDING if context == "cluster" else kinds.PROJECT_BINDING, binding)
