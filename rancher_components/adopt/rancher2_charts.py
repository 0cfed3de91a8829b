"""Reading one cluster's catalogs and apps."""

import functools
import re
from collections import Counter

from rancher_providers.errors import RancherError, listing
from rancher_providers.rancher2.apps import app_values, chart_annotations, cluster_facts, helm, repos
from rancher_providers.rancher2.apps.app import App
from rancher_providers.rancher2.apps.catalog import Catalog
from rancher_providers.rancher2.apps.releases import catalog_of, chart_of
from rancher_providers.schema.trees import Json, dig

from . import secrecy
from .program import Reference
from .rancher2_cluster import ClusterSite, users_metadata
from .survey import RANCHERS_OWN, Skip, wired

_CATALOG_OPTIONS = ("client_secret", "ca_certs", "insecure", "plain_http", "refresh_interval")
_RANCHERS_NAMESPACE = re.compile(r"cattle-(|fleet-|fleet-local-|provisioning-capi-|capi-|turtles-)system|fleet-system")


def read(site: ClusterSite) -> None:
    catalogs = site.objects(repos.API_VERSION, "clusterrepos")
    for live in catalogs:
        with site.survey.considering(f"catalog {site.name}/{live['metadata']['name']}"):
            _adopt_catalog(site, live)
    _Apps(site, catalogs).read()


def _adopt_catalog(site: ClusterSite, live: Json) -> None:
    survey, name, spec = site.survey, live["metadata"]["name"], live["spec"]
    if name in repos.BUILT_IN:
        raise Skip(RANCHERS_OWN)
    place = (site.name, "catalog", name)
    args = {
        "cluster_id": site.reference,
        "name": name,
        "url": survey.free_text(spec.get("url"), *place, "url"),
        "git_repo": survey.free_text(spec.get("gitRepo"), *place, "git-repo"),
        "git_branch": spec.get("gitRepo") and spec.get("gitBranch"),
        **wired(Catalog, live, *_CATALOG_OPTIONS),
        **users_metadata(survey, live["metadata"], *place),
    }
    site.catalogs[name] = Reference(survey.adopt(Catalog, site.pulumi_name(name), args), "name", name)


class _Apps:
    def __init__(self, site: ClusterSite, catalogs: list[Json]) -> None:
        self._site = site
        self._catalogs = [each["metadata"]["name"] for each in catalogs]
        self._apps = site.objects(repos.API_VERSION, "apps")
        self._names = Counter(each["metadata"]["name"] for each in self._apps)
        self._companions = {
            (each["metadata"]["namespace"], name)
            for each in self._apps
            for name in chart_annotations.crd_charts(chart_of(each))
        }
        self._index = functools.cache(self._fetch_index)

    def read(self) -> None:
        for live in self._apps:
            namespace, name = live["metadata"]["namespace"], live["metadata"]["name"]
            with self._site.survey.considering(f"app {self._site.name}/{namespace}/{name}"):
                self._require_users_own(live, namespace)
                self._adopt(live, namespace, name)

    def _require_users_own(self, live: Json, namespace: str) -> None:
        chart = str(dig(live, "spec", "chart", "metadata", "name"))
        if _RANCHERS_NAMESPACE.fullmatch(namespace) or (namespace == "kube-system" and chart.startswith("rke2-")):
            raise Skip(RANCHERS_OWN)
        if (namespace, chart) in self._companions:
            raise Skip("a CRD chart, which its app installs and upgrades")
        if _annotation(live, "fleet.cattle.io/bundle-id"):
            raise Skip("Fleet deploys it")
        if (status := dig(live, "spec", "info", "status")) != "deployed":
            raise Skip(f"its release is {status}; mend it in Rancher first")

    def _adopt(self, live: Json, namespace: str, name: str) -> None:
        site, chart = self._site, live["spec"]["chart"]["metadata"]
        catalog = self._catalog_of(live, chart["name"], chart["version"])
        kube = site.kube()
        values = app_values.chosen_by_user(helm.installed_values(kube, live), cluster_facts.registry(kube))
        args = {
            "cluster_id": site.reference,
            "namespace": site.namespaces.get(namespace, namespace),
            "name": name,
            "catalog": site.catalogs.get(catalog, catalog),
            "chart": chart["name"],
            "version": chart["version"],
            "values": secrecy.guarded(values, site.survey.hiding(site.name, namespace, name)),
        }
        site.survey.adopt(App, site.pulumi_name(name if self._names[name] == 1 else f"{namespace}-{name}"), args)

    def _catalog_of(self, live: Json, chart: str, version: str) -> str:
        """Before 2.15 only the UI records it, so the one catalog that offers this very version has to stand in."""
        recorded = catalog_of(live)
        if recorded and recorded not in self._catalogs:
            raise Skip(f'its catalog "{recorded}" no longer exists')
        if recorded and self._index(recorded) is None:
            raise Skip(f'the index of its catalog "{recorded}" cannot be read')
        offering = [each for each in ([recorded] if recorded else self._catalogs) if self._offers(each, chart, version)]
        if len(offering) == 1:
            return offering[0]
        if recorded:
            raise Skip(f'{chart} {version} has left the index of "{recorded}"; upgrade it in Rancher first')
        raise Skip(f"its catalog is unknown; those that offer {chart} {version} are: {listing(offering)}")

    def _offers(self, catalog: str, chart: str, version: str) -> bool:
        entries = dig(self._index(catalog), "entries", chart) or []
        return any(each["version"].removeprefix("v") == version.removeprefix("v") for each in entries)

    def _fetch_index(self, catalog: str) -> Json | None:
        kube = self._site.kube()
        try:
            return kube.json("GET", repos.Repo(kube, catalog).steve_url, params={"link": "index", "skipFilter": "true"})
        except RancherError:
            return None


def _annotation(app: Json, key: str) -> str:
    return str(dig(app, "spec", "chart", "metadata", "annotations", key) or "")
