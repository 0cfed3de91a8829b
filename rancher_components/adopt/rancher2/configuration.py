"""Reading what is set for the whole server: settings, features, sign-in and pod security templates."""

import re
from typing import Any

import rancher_components as rancher
from rancher_providers.lifecycle.object_kind import ObjectKind
from rancher_providers.rancher2.access.auth_providers import GROUP_SEARCH, LDAP, PROVIDERS, SECRETS, Keys
from rancher_providers.rancher2.access.auth_secrets import stored_secrets
from rancher_providers.rancher2.api.kube import kube_path
from rancher_providers.rancher2.api.local import LocalKind
from rancher_providers.schema.trees import Json, dig

from ..arguments import Spelling
from ..program import Declaration
from ..reader import Candidate
from ..survey import RANCHERS_OWN, UNTOUCHED, Skip
from .base import LOCAL, NormanReader, cluster_api

_SET_BY_RANCHER = re.compile(
    r"cacerts|internal-.*|install-uuid|first-login|eula-agreed|server-(url|version)|eks-refresh|kev2-operators"
    r"|(ui-)?k8s-.*version.*|(rke2|k3s)-default-version|rke-version|rdns-.*"
)
"""`server-url` is the bootstrap's, and a delete that cleared it would cut off every agent."""


class ServerSettings(NormanReader):
    resource, noun, collection = rancher.Setting, "setting", "settings"
    needs_admin = True

    def take(self, candidate: Candidate) -> Declaration:
        return self.declare(self.resource, candidate, self.identity(candidate.live) | {"value": ""})

    def why_not(self, live: Json) -> str:
        if not live.get("customized"):
            return UNTOUCHED
        return RANCHERS_OWN if live.get("source") == "env" or _SET_BY_RANCHER.fullmatch(live["id"]) else ""

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        live = candidate.live
        if live.get("source") == "env":
            raise Skip("Rancher's environment sets it, so it cannot be marked")
        if live["id"] == "server-url":
            self.protect(candidate)
        return super().arguments(kind, candidate)

    def spelt(self, spelling: Spelling, name: str, value: Any) -> Any:
        return spelling.setting(value) if name == "value" else super().spelt(spelling, name, value)


class Features(NormanReader):
    resource, noun, collection = rancher.Feature, "feature", "features"
    needs_admin = True

    def why_not(self, live: Json) -> str:
        value = live.get("value")
        if dig(live, "status", "prime"):  # Other builds show it as off, whatever it is set to.
            target = kube_path(LocalKind.api_version, self.collection, None, live["id"])
            value = dig(cluster_api(self.survey, LOCAL).get(target), "spec", "value")
        return UNTOUCHED if value in (None, dig(live, "status", "default")) else ""

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        if dig(candidate.live, "status", "lockedValue") is not None:
            raise Skip("Rancher has locked it")
        return super().arguments(kind, candidate)


class SignIn(NormanReader):
    resource, noun, collection = rancher.AuthConfig, "sign-in", "authconfigs"
    needs_admin = True

    def name_of(self, live: Json) -> str:
        return str(live["id"])

    def why_not(self, live: Json) -> str:
        return "" if live.get("enabled") and live["id"] != "local" else UNTOUCHED

    def take(self, candidate: Candidate) -> Declaration:
        if not candidate.live.get("enabled"):
            raise Skip("it is switched off, and declaring it would switch it on")
        if candidate.live["id"] not in PROVIDERS:
            raise Skip("`AuthConfig` does not have this provider")
        return super().take(candidate)

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        name, args, observed = candidate.live["id"], super().arguments(kind, candidate), kind.seen(candidate.live)
        provider, secrets = PROVIDERS[name], stored_secrets(self.survey.server.api(), name)
        if secrets is None:
            secrets = {key: value for key in SECRETS.members if (value := candidate.attribute(key))}
        searches = provider.searches_ldap and dig(candidate.live, GROUP_SEARCH, "servers")
        keys = [key for key in provider.secrets.all if searches or not provider.searches_ldap or "password" not in key]
        own = {
            "settings": _chosen(provider.settings, observed["settings"]),
            "group_search": _chosen(LDAP, observed["group_search"]) if searches else {},
            "secrets": {key: secrets[key] for key in keys if secrets.get(key)},
        }
        return {name: value for name, value in (args | own).items() if value}


def _chosen(keys: Keys, shown: Json) -> Json:
    """Rancher shows every provider's defaults, and some keys that this one does not read."""
    return {
        key: shown[key]
        for key in keys.all
        if key in shown and shown[key] != keys.defaults.get(key) and (shown[key] or keys.defaults.get(key) is True)
    }


class PodSecurityTemplates(NormanReader):
    resource, noun = rancher.PodSecurityAdmissionTemplate, "template"
    collection = "podsecurityadmissionconfigurationtemplates"
    needs_admin = True

    def why_not(self, live: Json) -> str:
        return RANCHERS_OWN if live["id"] in ("rancher-privileged", "rancher-restricted") else ""
