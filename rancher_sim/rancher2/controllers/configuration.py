"""Server-wide configuration: settings, features, pod security templates, proxy configs and Fleet workspaces."""

from __future__ import annotations

import re

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.controllers.oidc_clients import OIDC_FEATURE
from rancher_sim.rancher2.controllers.projects import system_namespace
from rancher_sim.rancher2.errors import denied
from rancher_sim.rancher2.objects import annotations_of, condition_status, dig, name_of, namespace_of
from rancher_sim.web import Json

BUILT_IN_POD_SECURITY = {"rancher-privileged": "privileged", "rancher-restricted": "restricted"}
_SESSION_TTL, _IDLE_TTL = "auth-user-session-ttl-minutes", "auth-user-session-idle-ttl-minutes"


class Settings(Controller):
    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        name, value = name_of(obj), obj.get("value") or ""
        if not (user and value):
            return
        # Rancher checks fewer of these, but the simulator computes with them.
        if re.search(r"-ttl-minutes$|^password-min-length$", name) and not re.fullmatch(r"[0-9]{1,9}", value):
            raise denied(f"{name} must be a whole number")
        if name == "user-retention-cron" and len(value.split()) != 5:
            raise denied(f'value: Invalid value: "{value}": Expected exactly 5 fields')
        if name == _IDLE_TTL and int(value) > int(self.world.setting(_SESSION_TTL)):
            raise denied(f"{_IDLE_TTL} cannot be greater than {_SESSION_TTL}")
        if name == "agent-tls-mode" and value == "strict" != self.world.setting(name):
            clusters = [each for each in self.store.select(kinds.CLUSTER) if name_of(each) != "local"]
            unchecked = any(condition_status(each, "AgentTlsStrictCheck") != "True" for each in clusters)
            if unchecked and annotations_of(obj).get("cattle.io/force") != "true":
                raise denied("AgentTlsStrictCheck is not True on every cluster")

    def settle(self, obj: Json) -> None:
        if name_of(obj) == "server-url":
            for registration in self.store.select(kinds.REGISTRATION_TOKEN):
                self.store.resettle(kinds.REGISTRATION_TOKEN, registration)


class PodSecurityTemplates(Controller):
    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        for mode in ("enforce", "audit", "warn"):
            level = dig(obj, "configuration", "defaults", mode)
            if level and level not in ("privileged", "baseline", "restricted"):
                raise self.invalid(obj, f'defaults.{mode}: Invalid value: "{level}": not a pod security level')

    def admit_removal(self, obj: Json, user: str | None) -> None:
        if name_of(obj) in BUILT_IN_POD_SECURITY:
            raise denied(f"cannot delete built-in template {name_of(obj)}")
        for kind in (kinds.CLUSTER, kinds.PROVISIONING_CLUSTER):
            for cluster in self.store.select(kind):
                if dig(cluster, "spec", "defaultPodSecurityAdmissionConfigurationTemplateName") == name_of(obj):
                    raise denied(f"cannot delete template {name_of(obj)}: cluster {name_of(cluster)} uses it")


class Features(Controller):
    def settle(self, obj: Json) -> None:
        """Rancher restarts and installs the CRD, which stays when the feature is switched off again."""
        if name_of(obj) == OIDC_FEATURE and self.world.feature(OIDC_FEATURE):
            self.store.kinds[kinds.OIDC_CLIENT.resource] = kinds.OIDC_CLIENT
            for client in self.store.select(kinds.OIDC_CLIENT):
                self.store.resettle(kinds.OIDC_CLIENT, client)


class ProxyConfigs(Controller):
    def admit(self, obj: Json, old: Json | None, user: str | None) -> None:
        if "enabled" not in obj:
            raise self.invalid(obj, "enabled: Required value")
        if old is None and self.store.select(self.kind, namespace_of(obj)):
            raise denied("there may only be one clusterproxyconfig object defined per cluster", 409, "Conflict")


class FleetWorkspaces(Controller):
    def settle(self, obj: Json) -> None:
        self.store.ensure(kinds.NAMESPACE, system_namespace(name_of(obj)))

    def finalize(self, obj: Json) -> bool:
        self.store.discard(kinds.NAMESPACE, [self.store.find(kinds.NAMESPACE, name_of(obj))])
        return True
