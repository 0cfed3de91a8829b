"""Reading a cluster's catalogs and apps."""

import functools
import re
from collections import Counter
from typing import Any

import rancher_components as rancher
from rancher_providers.errors import RancherError, listing
from rancher_providers.lifecycle.object_kind import ObjectKind
from rancher_providers.rancher2.apps import app_values, chart_annotations, cluster_facts, helm, repos
from rancher_providers.rancher2.apps.app_namespace import project_of_namespace
from rancher_providers.rancher2.apps.releases import catalog_of, chart_of, status
from rancher_providers.schema.formats import FLAG
from rancher_providers.schema.trees import Json, dig

from ..arguments import Spelling
from ..reader import Candidate, Location
from ..survey import RANCHERS_OWN, Skip, Survey
from .base import KubeReader, cluster_api, namespace_of

_RANCHERS_NAMESPACE = re.compile(r"cattle-(|fleet-|fleet-local-|provisioning-capi-|capi-|turtles-)system|fleet-system")


class Catalogs(KubeReader):
    resource, noun, api_version, plural = rancher.Catalog, "catalog", repos.API_VERSION, "clusterrepos"

    def listing(self) -> list[Json]:
        return self.all if self.is_wanted() else []

    @functools.cached_property
    def all(self) -> list[Json]:
        return self.objects()

    @functools.cached_property
    def logins(self) -> set[tuple[str, str]]:
        """The namespace and the name of each secret that a catalog signs in with."""
        secrets = filter(None, (dig(each, "spec", "clientSecret") for each in self.all))
        return {(each.get("namespace"), each.get("name")) for each in secrets}

    def why_not(self, live: Json) -> str:
        return RANCHERS_OWN if self.name_of(live) in repos.BUILT_IN else ""

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        args = super().arguments(kind, candidate)
        return {name: value for name, value in args.items() if name != "git_branch" or "git_repo" in args}

    def spelt(self, spelling: Spelling, name: str, value: Any) -> Any:
        spelt = super().spelt(spelling, name, value)
        if name == "client_secret":
            id_ = f"{self.site.id}/{value['namespace']}/{value['name']}"
            spelt["name"] = self.survey.references.get((rancher.Secret, id_), value["name"])
        return spelt


class Apps(KubeReader):
    resource, noun, api_version, plural = rancher.App, "app", repos.API_VERSION, "apps"
    protects = True

    def __init__(self, survey: Survey, site: Location, catalogs: Catalogs) -> None:
        super().__init__(survey, site)
        self._catalogs = catalogs
        self._names: Counter[str] = Counter()
        self._companions: set[tuple[str, str]] = set()
        self._index = functools.cache(self._fetch_index)

    def listing(self) -> list[Json]:
        apps = super().listing()
        self._names.update(map(self.name_of, apps))
        self._companions = {
            (namespace_of(each), name) for each in apps for name in chart_annotations.crd_charts(chart_of(each))
        }
        return apps

    def pulumi_name(self, live: Json) -> str:
        cluster, namespace, name = self.words_for(live)
        return "-".join([*[cluster] * (self.site.id != "local"), *[namespace] * (self._names[name] > 1), name])

    def config_prefix(self, live: Json) -> list[str]:
        return self.words_for(live)

    def why_not(self, live: Json) -> str:
        namespace, chart = namespace_of(live), str(chart_of(live).get("name"))
        if _RANCHERS_NAMESPACE.fullmatch(namespace) or (namespace == "kube-system" and chart.startswith("rke2-")):
            return RANCHERS_OWN
        if (namespace, chart) in self._companions:
            return "a CRD chart, which its app installs and upgrades"
        return "Fleet deploys it" if dig(chart_of(live), "annotations", "fleet.cattle.io/bundle-id") else ""

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        live, chart, kube = candidate.live, chart_of(candidate.live), cluster_api(self.survey, self.site)
        if status(live) != "deployed":
            raise Skip(f"its release is {status(live)}; mend it in Rancher first")
        catalog = catalog_of(live) or candidate.attribute("repo_name") or self._only_one_offering(chart)
        values = app_values.chosen_by_user(helm.installed_values(kube, live), cluster_facts.registry(kube))
        args = {"catalog": catalog, "chart": chart["name"], "version": chart["version"]}
        if candidate.attribute("project_id") and not self.refer(args, "namespace", namespace_of(live)):
            args["project_id"] = project_of_namespace(kube, namespace_of(live)) or None
        return args | {"values": values or None} | _helm_flags(candidate)

    def spelt(self, spelling: Spelling, name: str, value: Any) -> Any:
        return spelling.document(name, value) if name == "values" else super().spelt(spelling, name, value)

    def _only_one_offering(self, chart: Json) -> str:
        """Before 2.15 only the UI records an app's catalog."""
        offering = [each for each in map(self.name_of, self._catalogs.all) if self._offers(each, chart)]
        if len(offering) != 1:
            sought = f"{chart['name']} {chart['version']}"
            raise Skip(f"its catalog is unknown; those that offer {sought} are: {listing(offering)}")
        return offering[0]

    def _offers(self, catalog: str, chart: Json) -> bool:
        entries = dig(self._index(catalog), "entries", chart["name"]) or []
        return any(each["version"].removeprefix("v") == chart["version"].removeprefix("v") for each in entries)

    def _fetch_index(self, catalog: str) -> Json | None:
        kube = cluster_api(self.survey, self.site)
        try:
            return kube.json("GET", repos.Repo(kube, catalog).steve_url, params={"link": "index", "skipFilter": "true"})
        except RancherError:
            return None


def _helm_flags(candidate: Candidate) -> Json:
    """Only Terraform's state knows how Helm is to be run."""
    flags = {name: each for name, each in rancher.App.arguments.items() if each.format is FLAG and not each.diff}
    given = {name: candidate.attribute(name) for name in flags}
    return {name: value for name, value in given.items() if isinstance(value, bool) and value != flags[name].default}
