"""Who is calling and what they may do: a reduced RBAC over global roles and cluster and project bindings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.errors import ApiError
from rancher_sim.rancher2.kinds import Kind
from rancher_sim.rancher2.objects import PROJECT_ID, annotations_of, id_of, is_removing, name_of, namespace_of
from rancher_sim.rancher2.store import Store
from rancher_sim.rancher2.world import World
from rancher_sim.web import Json


class Caller:
    """The authenticated user of one request."""

    def __init__(self, world: World, token: Json) -> None:
        self.world, self.token = world, token
        self.id: str = token["userId"]

    @cached_property
    def is_admin(self) -> bool:
        return _grants(self._global_rules, "*", "*", "*")

    def require(self, verb: str, store: Store, kind: Kind, name: str = "", namespace: str = "") -> None:
        """Refuse whether or not the object exists, as Kubernetes does."""
        if not self.may(verb, store, kind, name, namespace):
            subject = f'{kind.resource} "{name}"' if name else kind.resource
            place = f'in the namespace "{namespace}"' if namespace else "at the cluster scope"
            refusal = f'User "{self.id}" cannot {verb} resource "{kind.plural}" in API group "{kind.group}" {place}'
            raise ApiError(403, "Forbidden", f"{subject} is forbidden: {refusal}")

    def visible(self, store: Store, kind: Kind, objects: Iterable[Json]) -> list[Json]:
        return [obj for obj in objects if self.may("get", store, kind, name_of(obj), namespace_of(obj))]

    def may(self, verb: str, store: Store, kind: Kind, name: str = "", namespace: str = "") -> bool:
        if self.is_admin or (verb == "get" and self._belongs_to(kind, name, namespace)):
            return True
        cluster_id, project_id = self._scope(store, kind, name, namespace)
        rules = list(self._global_rules) if store is self.world.local else []
        for binding in self._cluster_bindings:
            if binding["clusterName"] == cluster_id:
                rules += self._template_rules(binding["roleTemplateName"])
        for binding in self._project_bindings:
            # A new namespace is in no project yet, so any project of that cluster can grant it.
            founding = kind is kinds.NAMESPACE and verb == "create"
            if binding["projectName"] == project_id or (founding and _cluster_of(binding) == cluster_id):
                rules += self._template_rules(binding["roleTemplateName"])
        return _grants(rules, verb, kind.group, kind.plural)

    def is_member_of(self, cluster_id: str) -> bool:
        bindings = (*self._cluster_bindings, *self._project_bindings)
        return self.is_admin or any(_cluster_of(binding) == cluster_id for binding in bindings)

    def _belongs_to(self, kind: Kind, name: str, namespace: str) -> bool:
        if kind is kinds.PROJECT:
            return any(binding["projectName"] == f"{namespace}:{name}" for binding in self._project_bindings)
        return (kind is kinds.USER and name == self.id) or (kind is kinds.CLUSTER and self.is_member_of(name))

    def _scope(self, store: Store, kind: Kind, name: str, namespace: str) -> tuple[str | None, str | None]:
        """The cluster and the project whose bindings govern an object."""
        if store is self.world.local:
            if project := self.world.project_backed_by(namespace):
                return namespace_of(project), id_of(project)
            if kind is kinds.CLUSTER:
                return name, None
            if kind.group == kinds.MANAGEMENT_GROUP:
                return namespace or None, f"{namespace}:{name}" if kind is kinds.PROJECT else None
        home = store.find(kinds.NAMESPACE, name if kind is kinds.NAMESPACE else namespace)
        return store.cluster_id, annotations_of(home or {}).get(PROJECT_ID)

    @cached_property
    def _global_rules(self) -> list[Json]:
        names = (binding["globalRoleName"] for binding in self._bindings(kinds.GLOBAL_BINDING))
        roles = filter(None, (self.world.local.find(kinds.GLOBAL_ROLE, name) for name in names))
        return [rule for role in roles for rule in role.get("rules") or []]

    @cached_property
    def _cluster_bindings(self) -> list[Json]:
        return self._bindings(kinds.CLUSTER_BINDING)

    @cached_property
    def _project_bindings(self) -> list[Json]:
        return self._bindings(kinds.PROJECT_BINDING)

    def _bindings(self, kind: Kind) -> list[Json]:
        bindings = self.world.local.select(kind)
        return [binding for binding in bindings if binding.get("userName") == self.id and not is_removing(binding)]

    def _template_rules(self, name: str) -> Iterator[Json]:
        template = self.world.local.find(kinds.ROLE_TEMPLATE, name) or {}
        yield from template.get("rules") or []
        for parent in template.get("roleTemplateNames") or []:
            yield from self._template_rules(parent)


def _cluster_of(binding: Json) -> str:
    return str(binding.get("clusterName") or binding["projectName"].partition(":")[0])


def _grants(rules: Iterable[Json], verb: str, group: str, resource: str) -> bool:
    wanted = {"verbs": verb, "apiGroups": group, "resources": resource}
    return any(all({value, "*"} & set(rule.get(key) or ()) for key, value in wanted.items()) for rule in rules)
