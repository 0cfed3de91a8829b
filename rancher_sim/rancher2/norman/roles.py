"""Global roles, role templates and the three kinds of binding."""

from __future__ import annotations

from typing import ClassVar

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.errors import ApiError, bad_body, not_found, server_error
from rancher_sim.rancher2.norman.fields import Field
from rancher_sim.rancher2.norman.resource import NAME, Resource, no_such_project
from rancher_sim.rancher2.objects import random_suffix
from rancher_sim.rancher2.world import backing_namespace
from rancher_sim.web import Json

_ROLE_FIELDS = (
    Field("name", "displayName", required=True),
    Field("description"),
    Field("rules", type=list),
    Field("builtin", type=bool, default=False, computed=True),
)
_SUBJECT_FIELDS = (
    NAME,
    *(
        Field(f"{subject}Id", f"{subject}Name", fixed=True, reference=True)
        for subject in ("user", "userPrincipal", "groupPrincipal")
    ),
)
_TEMPLATE_BINDING_FIELDS = (
    *_SUBJECT_FIELDS,
    Field("groupId", "groupName", fixed=True, reference=True),
    Field("roleTemplateId", "roleTemplateName", required=True, fixed=True),
)


class _Role(Resource):
    editable_when_built_in: ClassVar[tuple[str, ...]]

    def update(self, object_id: str, body: Json) -> Json:
        if self.load(object_id).get("builtin"):
            body = {key: body[key] for key in self.editable_when_built_in if key in body}
        return super().update(object_id, body)

    def prepare(self, obj: Json, body: Json, old: Json | None) -> None:
        if rules := obj.get("rules"):
            obj["rules"] = [{key: value for key, value in rule.items() if value and key != "type"} for rule in rules]

    def check_removal(self, obj: Json) -> None:
        if obj.get("builtin"):
            raise ApiError(403, "PermissionDenied", "cannot delete a built-in role")

    def present(self, obj: Json, shown: Json) -> None:
        if rules := shown.get("rules"):
            shown["rules"] = [{**rule, "type": "/v3/schemas/policyRule"} for rule in rules]


class GlobalRole(_Role):
    type, kind, prefix = "globalRole", kinds.GLOBAL_ROLE, "gr-"
    editable_when_built_in = ("newUserDefault",)
    fields = (
        *_ROLE_FIELDS,
        Field("newUserDefault", type=bool, default=False),
        Field("inheritedClusterRoles", type=list),
        Field("namespacedRules", type=dict),
        Field("inheritedNamespacedRules", type=dict),
        Field("status", computed=True),
    )


class RoleTemplate(_Role):
    type, kind, prefix = "roleTemplate", kinds.ROLE_TEMPLATE, "rt-"
    editable_when_built_in = ("locked", "clusterCreatorDefault", "projectCreatorDefault")
    fields = (
        *_ROLE_FIELDS,
        Field("context"),
        Field("externalRules", type=list),
        Field("roleTemplateIds", "roleTemplateNames", list),
        *(
            Field(flag, type=bool, default=False)
            for flag in ("hidden", "external", "administrative", *editable_when_built_in)
        ),
    )


class GlobalBinding(Resource):
    type, kind, prefix = "globalRoleBinding", kinds.GLOBAL_BINDING, "grb-"
    fields = (*_SUBJECT_FIELDS, Field("globalRoleId", "globalRoleName", required=True, fixed=True))

    def prepare(self, obj: Json, body: Json, old: Json | None) -> None:
        if old is None:
            _check_subject({**obj, "userPrincipalName": None})


class _TemplateBinding(Resource):
    context: ClassVar[str]

    def name(self, obj: Json) -> None:
        obj["metadata"].update(generateName=self.prefix, name=self.prefix + random_suffix())

    def prepare(self, obj: Json, body: Json, old: Json | None) -> None:
        if old:
            return
        if (template := self.store.find(kinds.ROLE_TEMPLATE, obj["roleTemplateName"])) is None:
            problem = not_found(kinds.ROLE_TEMPLATE.resource, obj["roleTemplateName"]).message
            raise server_error(f"Error getting role template: {problem}")
        if template.get("context") != self.context:
            raise bad_body(f"Cannot reference context [{template.get('context')}] from [{self.context}] context")
        _check_subject(obj)
        if (principal := obj.get("userPrincipalName")) and not principal.startswith("local://"):
            # It is looked up with the caller's own provider, which is always the local one here.
            raise server_error(not_found(kinds.USER.resource, principal.partition("://")[2]).message)
        obj["metadata"]["namespace"] = self.home(obj)

    def home(self, binding: Json) -> str:
        """The namespace in which a binding is kept."""
        return str(binding["clusterName"])

    def present(self, obj: Json, shown: Json) -> None:
        shown["namespaceId"] = None


class ClusterBinding(_TemplateBinding):
    type, kind, prefix, context = "clusterRoleTemplateBinding", kinds.CLUSTER_BINDING, "crtb-", "cluster"
    fields = (*_TEMPLATE_BINDING_FIELDS, Field("clusterId", "clusterName", required=True, fixed=True))


class ProjectBinding(_TemplateBinding):
    type, kind, prefix, context = "projectRoleTemplateBinding", kinds.PROJECT_BINDING, "prtb-", "project"
    fields = (*_TEMPLATE_BINDING_FIELDS, Field("projectId", "projectName", required=True, fixed=True))

    def home(self, binding: Json) -> str:
        if project := self.world.project(binding["projectName"]):
            return backing_namespace(project)
        raise no_such_project(binding["projectName"])


def _check_subject(binding: Json) -> None:
    has_user, has_group = (binding.get(f"{who}Name") or binding.get(f"{who}PrincipalName") for who in ("user", "group"))
    if bool(has_user) == bool(has_group):
        raise bad_body("must target a user [userId]/[userPrincipalId] OR a group [groupId]/[groupPrincipalId]")
