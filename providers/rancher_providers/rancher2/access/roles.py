"""Custom roles: global ones, and the templates that clusters and projects bind."""

from collections.abc import Sequence
from typing import Annotated, Any, Required, TypeAlias, TypedDict

from pulumi import Input

from ...client.http import path
from ...errors import InputError, listing
from ...lifecycle import ownership
from ...schema.fields import RESOURCE_NAME
from ...schema.formats import FLAG, Choice, Invalid, ListOf, MapOf
from ...schema.trees import Json
from ...schema.typed_dicts import Wire, record_of
from ...sdk.fields import Bool, MaybeList, NestedList, NestedMap, Out, Str, StrList, arg, out
from ..api.exact import ExactRecord
from ..api.formats import DISPLAY_NAME, DNS_LABEL, NORMAN_TEXT
from ..api.norman import NormanKind, NormanObject
from .role_binding import ROLE_ID

_Names: TypeAlias = Annotated[MaybeList[str], ListOf(NORMAN_TEXT)]


class PolicyRule(TypedDict, total=False):
    """What a role allows. It has either `api_groups` with `resources`, or `non_resource_urls`."""

    verbs: Required[Annotated[Input[Sequence[Input[str]]], ListOf(NORMAN_TEXT)]]
    """Such as `get`, `list` and `watch`, or `*` for all."""
    api_groups: _Names
    """Such as `apps`; `""` is the core group."""
    resources: _Names
    """Such as `deployments` or `pods/log`."""
    resource_names: _Names
    """Only the objects of these names."""
    non_resource_urls: Annotated[_Names, Wire("nonResourceURLs")]
    """Paths such as `/healthz`."""


class _Rule(ExactRecord):
    def parse(self, value: Any) -> Json:
        rule = super().parse(value)
        targets = rule.keys() - {"verbs"}
        if targets != {"non_resource_urls"} and targets - {"resource_names"} != {"api_groups", "resources"}:
            raise Invalid(
                'needs `resources` with `api_groups` (`[""]` is the core group), or only `non_resource_urls`.'
            )
        return rule


_RULES = ListOf(record_of(PolicyRule, _Rule))
_ROLE_IDS = ListOf(ROLE_ID, ordered=False)


class _Role(NormanObject):
    name: Str = arg(DISPLAY_NAME, "The display name.", default=RESOURCE_NAME, wire="name")
    description: Str = arg(NORMAN_TEXT, "Free text.", default=None, wire="description")
    rules: NestedList[PolicyRule] = arg(
        _RULES, "What the role allows, as Kubernetes policy rules.", default=None, wire="rules"
    )
    builtin: Out[bool] = out("Whether it is one of Rancher's own, which can only be adopted.", FLAG, wire="builtin")
    uuid: Out[str] = out("Its Kubernetes uid.", wire="uuid")


class GlobalRole(_Role, token="rancher:GlobalRole"):
    """A role that holds across Rancher. Its `.id` is what a RoleBinding takes as `role`."""

    new_user_default: Bool = arg(
        FLAG, "Give it to each external user at their first sign-in.", default=None, wire="newUserDefault"
    )
    inherited_cluster_roles: StrList = arg(
        _ROLE_IDS,
        "Cluster roles that it grants in every downstream cluster.",
        default=None,
        wire="inheritedClusterRoles",
    )
    namespaced_rules: NestedMap[Sequence[Input[PolicyRule]]] = arg(
        MapOf(_RULES, DNS_LABEL), "Rules by namespace of the local cluster.", default=None, wire="namespacedRules"
    )
    inherited_namespaced_rules: NestedMap[Sequence[Input[PolicyRule]]] = arg(
        MapOf(_RULES, DNS_LABEL),
        "Rules by namespace of every downstream cluster. From Rancher 2.15.",
        default=None,
        wire="inheritedNamespacedRules",
    )


class _RoleKind(NormanKind):
    def refuse_while_bound(self, role_id: str, collection: str, role_key: str) -> None:
        found = self.api.list(path("v3", collection), {role_key: role_id})
        if bound := [each for each in found if each[role_key] == role_id and not self.removing(each)]:
            holders = listing(str(each.get("userId") or each.get("groupPrincipalId")) for each in bound)
            raise InputError(f"Deleting it would take the role from {holders}; delete those bindings first.")


class _GlobalRole(_RoleKind, resource=GlobalRole):
    collection = "globalroles"

    def delete(self, live: Json) -> None:
        """Rancher would delete its bindings with it."""
        self.refuse_while_bound(live["id"], "globalrolebindings", "globalRoleId")
        super().delete(live)


class RoleTemplate(_Role, token="rancher:RoleTemplate"):
    """A role for clusters or for projects. Its `.id` is what a RoleBinding takes as `role`."""

    context: Str = arg(Choice("cluster", "project"), "Where it can be bound.", wire="context", replaces=True)
    inherits: StrList = arg(_ROLE_IDS, "Ids of the roles that it includes.", default=None, wire="roleTemplateIds")
    locked: Bool = arg(FLAG, "Refuse new bindings; those that exist stay.", default=None, wire="locked")
    cluster_creator_default: Bool = arg(
        FLAG, "Give it to whoever makes a cluster.", default=None, wire="clusterCreatorDefault"
    )
    project_creator_default: Bool = arg(
        FLAG, "Give it to whoever makes a project.", default=None, wire="projectCreatorDefault"
    )
    hidden: Bool = arg(FLAG, "Keep it out of the UI's lists.", default=None, wire="hidden")
    external: Bool = arg(
        FLAG, "Take its rules from the ClusterRole that has its id, not from `rules`.", default=None, wire="external"
    )
    external_rules: NestedList[PolicyRule] = arg(
        _RULES, "With `external`, what Rancher takes that ClusterRole to allow.", default=None, wire="externalRules"
    )

    @classmethod
    def validate(cls, args: Json) -> None:
        if "external_rules" in args and not args.get("external"):
            raise InputError("`external_rules` needs `external=True`; the rules of any other role go in `rules`.")


class _RoleTemplate(_RoleKind, resource=RoleTemplate):
    collection = "roletemplates"
    identity = ("name", "context")

    def delete(self, live: Json) -> None:
        """Its bindings would stay, and could then never be deleted."""
        ownership.refuse_while_needed(self.op, lambda args: args.get("role") == live["id"])
        self.refuse_while_bound(live["id"], f"{self.declared['context']}roletemplatebindings", "roleTemplateId")
        super().delete(live)
