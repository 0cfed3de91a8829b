"""What the readers of a Rancher 2 share: its two APIs, and which arguments name other objects."""

import functools
from typing import ClassVar

import rancher_components as rancher
from rancher_providers.rancher2.api.discovery import served_kinds
from rancher_providers.rancher2.api.kube import ClusterApi, kube_path
from rancher_providers.schema.trees import Json, dig

from ..program import OutputOf
from ..reader import Location, Reader
from ..survey import Survey

LOCAL = Location("local", "local")

_ROLES = (rancher.GlobalRole, rancher.RoleTemplate)
_BY_ID = {
    "cluster_id": (rancher.Cluster,),
    "project_id": (rancher.Project,),
    "user_id": (rancher.User,),
    "cloud_credential_id": (rancher.CloudCredential,),
    "machine_config_id": (rancher.MachineConfig,),
    "driver": (rancher.NodeDriver,),
    "pod_security_template": (rancher.PodSecurityAdmissionTemplate,),
    **dict.fromkeys(("role", "inherits", "inherited_cluster_roles"), _ROLES),
    **dict.fromkeys(("workspace", "fleet_workspace"), (rancher.ApiObject,)),
}
_BY_NAME_IN_CLUSTER = {"namespace": rancher.Namespace, "catalog": rancher.Catalog}
_SECRETS_IN_WORKSPACE = ("auth_secret", "tls_secret", "client_secret_name", "helm_secret_name")


class Rancher2Reader(Reader):
    needs_admin: ClassVar[bool] = False

    def may_change(self, live: Json) -> bool:
        """`/v3` leaves out the `update` link for a user who may not, and for an administrator, from some settings."""
        return self._is_admin or (not self.needs_admin and "update" in live.get("links", ["update"]))

    @functools.cached_property
    def _is_admin(self) -> bool:
        return any("update" in each["links"] for each in self.survey.by_id("settings").values())

    def refer(self, args: Json, key: str, value: str) -> OutputOf | None:
        places = [(resource, value) for resource in _BY_ID.get(key, ())]
        if key in _BY_NAME_IN_CLUSTER:
            places.append((_BY_NAME_IN_CLUSTER[key], f"{self.site.id}/{value}"))
        if key == "namespace" and self.site == LOCAL:
            places.append((rancher.ApiObject, value))  # A workspace's.
        if key in _SECRETS_IN_WORKSPACE:
            workspace = args.get("workspace") or args.get("fleet_workspace") or "fleet-default"
            places.append((rancher.Secret, f"local/{workspace}/{value}"))
        return next(filter(None, map(self.survey.references.get, places)), None)


class NormanReader(Rancher2Reader):
    collection: ClassVar[str]

    def listing(self) -> list[Json]:
        return sorted(self.survey.listing(self.collection), key=self.name_of)


class KubeReader(Rancher2Reader):
    api_version: ClassVar[str]
    plural: ClassVar[str]
    offers = "name"

    def listing(self) -> list[Json]:
        return self.objects() if self.is_wanted() else []

    def is_wanted(self) -> bool:
        return not self.survey.estate or self.survey.estate.has_any(self.resource, self.site.id)

    def objects(self, **selectors: str) -> list[Json]:
        return kube_objects(self.survey, self.site, self.api_version, self.plural, **selectors)

    def identity(self, live: Json) -> Json:
        namespace = {"namespace": namespace_of(live)} if namespace_of(live) else {}
        return {"cluster_id": self.site.id, **namespace, "name": self.name_of(live)}

    def id_of(self, live: Json) -> str:
        return "/".join(part for part in (self.site.id, namespace_of(live), self.name_of(live)) if part)

    def name_of(self, live: Json) -> str:
        return str(live["metadata"]["name"])

    def words_for(self, live: Json) -> list[str]:
        return [word for word in (self.site.name, namespace_of(live), self.name_of(live)) if word]


def kube_objects(survey: Survey, site: Location, api_version: str, plural: str, **selectors: str) -> list[Json]:
    """Those of every namespace."""

    def fetch() -> list[Json]:
        found: list[Json] = []
        params = {"limit": "500", **selectors}
        if api_version != "v1" and plural not in plurals_at(survey, site, api_version).values():
            return found
        while True:
            page = cluster_api(survey, site).json("GET", kube_path(api_version, plural), params=params)
            found += page.get("items") or []
            if not (token := dig(page, "metadata", "continue")):
                return found
            params["continue"] = token

    return survey.permitted(f"{plural} of cluster {site.name}", fetch)


def plurals_at(survey: Survey, site: Location, api_version: str) -> dict[str, str]:
    """By kind. Some come only with a release or a feature, and asking for one of those looks like an outage."""
    kube = cluster_api(survey, site)
    kinds = kube.remember((site, api_version), lambda: kube.waiter.until(lambda: served_kinds(kube, api_version)))
    return {kind: kinds[kind].plural for kind in sorted(kinds)}


def cluster_api(survey: Survey, site: Location) -> ClusterApi:
    return ClusterApi(survey.server.api(), site.id)


def namespace_of(live: Json) -> str:
    return str(live["metadata"].get("namespace") or "")
