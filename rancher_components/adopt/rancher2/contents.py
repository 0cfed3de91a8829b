"""Reading a cluster's config maps and storage classes, and telling what a person made from what software did."""

import rancher_components as rancher
from rancher_providers.schema.trees import Json

from ..reader import Location
from ..survey import UNTOUCHED, Survey
from .base import KubeReader, namespace_of
from .projects import Namespaces

OF_SOFTWARE = "a chart, Fleet or a controller made them"

_SIGNS = (
    *("app.kubernetes.io/managed-by", "addonmanager.kubernetes.io/mode", "meta.helm.sh/", "helm.sh/hook"),
    *("objectset.rio.cattle.io/", "cert-manager.io/", "control-plane.alpha.kubernetes.io/leader"),
    *("secret.user.cattle.io/secret", "management.cattle.io/project-scoped-secret-copy", "cluster.x-k8s.io/"),
    *("argocd.argoproj.io/tracking-id", "kustomize.toolkit.fluxcd.io/name", "fleet.cattle.io/"),
)
"""How the keys of labels and annotations start, on an object that something else keeps up."""


def is_of_software(live: Json) -> bool:
    metadata = live["metadata"]
    keys = [*(metadata.get("labels") or {}), *(metadata.get("annotations") or {})]
    return bool(metadata.get("ownerReferences")) or any(key.startswith(_SIGNS) for key in keys)


class ConfigMaps(KubeReader):
    resource, noun, api_version, plural = rancher.ConfigMap, "config map", "v1", "configmaps"
    protects = True

    def __init__(self, survey: Survey, site: Location, namespaces: Namespaces) -> None:
        super().__init__(survey, site)
        self._namespaces = namespaces

    def why_not(self, live: Json) -> str:
        if namespace_of(live) not in self._namespaces.of_people or self.name_of(live) == "kube-root-ca.crt":
            return UNTOUCHED
        return OF_SOFTWARE if is_of_software(live) else ""


class StorageClasses(KubeReader):
    resource, noun, api_version, plural = rancher.StorageClass, "storage class", "storage.k8s.io/v1", "storageclasses"

    def why_not(self, live: Json) -> str:
        return OF_SOFTWARE if is_of_software(live) else ""
