"""Users, their tokens, roles and bindings."""

from __future__ import annotations

import base64
import hashlib

from rancher_sim.rancher2 import accounts, kinds
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.errors import ApiError, denied, not_found
from rancher_sim.rancher2.objects import annotate, is_removing, label, mark_lifecycle, name_of, new_object, section
from rancher_sim.web import Json

_PURGE_DELAY = 3600
_SUBJECT_FIELDS = ("userName", "userPrincipalName", "groupName", "groupPrincipalName")
_TARGET_FIELDS = ("globalRoleName", "roleTemplateName", "clusterName", "projectName")


class Tokens(Controller):
    def settle(self, obj: Json) -> None:
        if (expiry := accounts.expiry(obj)) is not None:
            obj["expiresAt"] = self.world.clock.timestamp(expiry)
            delay = max(expiry - self.world.clock.now(), 0) + _PURGE_DELAY
            self.world.clock.after(delay, lambda: self.store.discard(self.kind, [obj]))


class Users(Controller):
    finalizer = "controller.cattle.io/mgmt-auth-users-controller"

    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        if old and old.get("username") not in (None, obj.get("username")):
            raise denied("user.username: field is immutable")
        principals = obj["principalIds"] = obj.get("principalIds") or []
        if f"local://{name_of(obj)}" not in principals:
            principals.append(f"local://{name_of(obj)}")
        if old is None:
            obj.setdefault("enabled", True)
            mark_lifecycle(obj, "mgmt-auth-users-controller")
            self.set_conditions(obj, "True", "InitialRolesPopulated")

    def lingers(self, obj: Json) -> bool:
        return True

    def finalize(self, obj: Json) -> bool:
        for kind in (*kinds.BINDINGS, kinds.TOKEN):
            owned = [
                each for each in self.store.select(kind) if name_of(obj) in (each.get("userName"), each.get("userId"))
            ]
            self.store.discard(kind, owned)
        self.world.passwords.pop(name_of(obj), None)
        return True


class GlobalRoles(Controller):
    finalizer = "controller.cattle.io/mgmt-auth-gr-controller"

    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        _check_rules(obj)

    def settle(self, obj: Json) -> None:
        annotate(obj, {"authz.management.cattle.io/cr-name": f"cattle-globalrole-{name_of(obj)}"})
        mark_lifecycle(obj, "mgmt-auth-gr-controller")
        section(obj, "status")["summary"] = "Completed"

    def finalize(self, obj: Json) -> bool:
        bindings = self.store.select(kinds.GLOBAL_BINDING)
        self.store.discard(kinds.GLOBAL_BINDING, [each for each in bindings if each["globalRoleName"] == name_of(obj)])
        return True


class RoleTemplates(Controller):
    finalizer = "controller.cattle.io/mgmt-auth-roletemplate-lifecycle"

    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        _check_rules(obj)
        if obj.get("context") not in ("cluster", "project", "", None):
            raise denied('context must be "cluster", "project" or empty')
        ancestors = list(obj.get("roleTemplateNames") or [])
        while ancestors:
            if (name := ancestors.pop()) == name_of(obj):
                raise denied(f"circular reference: {name} inherits from itself")
            if (parent := self.store.find(self.kind, name)) is None:
                raise denied(not_found(self.kind.resource, name).message)
            ancestors += parent.get("roleTemplateNames") or []

    def settle(self, obj: Json) -> None:
        mark_lifecycle(obj, "mgmt-auth-roletemplate-lifecycle")

    def admit_removal(self, obj: Json, user: str | None) -> None:
        for other in self.store.select(self.kind):
            if name_of(obj) in (other.get("roleTemplateNames") or []) and not is_removing(other):
                raise ApiError(409, "Conflict", f"roletemplate [{name_of(obj)}] is inherited by [{name_of(other)}]")


class Bindings(Controller):
    """All three kinds of binding."""

    finalizer = "controller.cattle.io/mgmt-auth-binding-controller"

    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        if old:
            for field in (*_SUBJECT_FIELDS, *_TARGET_FIELDS):
                if old.get(field) and obj.get(field) != old[field]:
                    raise denied(f"{field}: field is immutable")
        elif self.kind is kinds.GLOBAL_BINDING:
            role = self.store.get(kinds.GLOBAL_ROLE, obj.get("globalRoleName") or "")
            owner = {key: role[key] for key in ("apiVersion", "kind")}
            obj["metadata"]["ownerReferences"] = [{**owner, "name": name_of(role), "uid": role["metadata"]["uid"]}]
            annotate(obj, {"cleanup.cattle.io/grbUpgradeCluster": "true"})
        else:
            self._admit_template_binding(obj)

    def settle(self, obj: Json) -> None:
        mark_lifecycle(obj, "mgmt-auth-binding-controller")
        if obj.get("userPrincipalName") and not obj.get("userName"):
            user_id = self._user_for(obj["userPrincipalName"])
            if self.kind is not kinds.GLOBAL_BINDING:  # There the webhook refuses the controller's own write.
                obj["userName"] = user_id
        if self.kind is kinds.GLOBAL_BINDING:
            annotate(obj, {"authz.management.cattle.io/crb-name": f"cattle-globalrolebinding-{name_of(obj)}"})
            return
        label(
            obj, {f"{group}.cattle.io/crb-rb-labels-updated": "true" for group in ("auth.management", "authz.cluster")}
        )
        if (user := self.store.find(kinds.USER, obj.get("userName") or "")) and not obj.get("userPrincipalName"):
            obj["userPrincipalName"] = user["principalIds"][0]

    def finalize(self, obj: Json) -> bool:
        """The webhook fails on a binding whose role has gone, so its finalizers are never taken off."""
        role = obj.get("roleTemplateName")
        return not (role and self.world.since(2, 15)) or bool(self.store.find(kinds.ROLE_TEMPLATE, role))

    def _admit_template_binding(self, obj: Json) -> None:
        target = "clusterName" if self.kind is kinds.CLUSTER_BINDING else "projectName"
        template = self.store.find(kinds.ROLE_TEMPLATE, obj.get("roleTemplateName") or "")
        if not obj.get(target) or template is None:
            raise denied(f"{target} and an existing roleTemplateName are required")
        if template.get("locked"):
            raise denied(f"referenced role {name_of(template)} is locked and cannot be assigned")
        if self.world.since(2, 15) and (prefix := obj["metadata"].get("generateName")):
            # The name then follows from the content, so an identical binding collides.
            content = "/".join(obj.get(field) or "" for field in (*_SUBJECT_FIELDS, *_TARGET_FIELDS))
            obj["metadata"]["name"] = prefix + _digest(content)

    def _user_for(self, principal: str) -> str:
        """Binding a principal who has never logged in makes a user for them."""
        for user in self.store.select(kinds.USER):
            if principal in user["principalIds"]:
                return name_of(user)
        user = new_object(f"u-{_digest(principal)}", labels={"cattle.io/creator": "norman"}, principalIds=[principal])
        return name_of(self.store.create(kinds.USER, user))


def _digest(text: str) -> str:
    return base64.b32encode(hashlib.sha256(text.encode()).digest()).decode()[:10].lower()


def _check_rules(role: Json) -> None:
    for rule in role.get("rules") or []:
        has_target = rule.get("nonResourceURLs") or (rule.get("apiGroups") and rule.get("resources"))
        if not (rule.get("verbs") and has_target):
            raise denied("each rule needs verbs, and either apiGroups with resources or nonResourceURLs")
