"""Rancher's own objects, through the Kubernetes API of the cluster that it runs in."""

from typing import ClassVar

from ...schema.trees import Json
from .discovery import locate
from .kube import KubeKind


class LocalKind(KubeKind):
    """Unlike `/v3`, this lets a create choose the object's name, which is then its id."""

    api_version = "management.cattle.io/v3"
    id_parts: ClassVar[tuple[str, ...]] = ("name",)

    def cluster_id(self) -> str:
        return "local"

    def id_of(self, live: Json) -> str:
        return str(live["metadata"]["name"])

    def is_served(self) -> bool:
        """Some kinds come only with a release or a feature."""
        return locate(self.kube, self.api_version, self.kind) is not None
