"""One cluster of a Rancher 2 as the survey goes through it, and what all its kinds of object share."""

import re
from dataclasses import dataclass, field
from typing import Any

from rancher_providers.lifecycle.marks import ANNOTATION
from rancher_providers.rancher2.api.kube import ClusterApi, kube_path
from rancher_providers.schema.trees import Json, dig

from . import secrecy
from .program import Reference
from .survey import Survey

_SERVERS_KEY = re.compile(
    rf"([^/]*\.)?cattle\.io/.*|(kubectl\.)?kubernetes\.io/(metadata\.name|last-applied-configuration)"
    rf"|meta\.helm\.sh/.*|app\.kubernetes\.io/managed-by|{ANNOTATION}"
)


@dataclass
class ClusterSite:
    survey: Survey
    id: str
    name: str
    reference: Reference | str
    """What the program gives as `cluster_id`."""
    projects: dict[str, Reference] = field(default_factory=dict)
    namespaces: dict[str, Reference] = field(default_factory=dict)
    catalogs: dict[str, Reference] = field(default_factory=dict)

    def kube(self) -> ClusterApi:
        return ClusterApi(self.survey.server.api(), self.id)

    def objects(self, api_version: str, plural: str) -> list[Json]:
        found: list[Json] = []
        params = {"limit": "500"}
        while True:
            page = self.kube().json("GET", kube_path(api_version, plural), params=params)
            found += page.get("items") or []
            if not (token := dig(page, "metadata", "continue")):
                return found
            params["continue"] = token

    def pulumi_name(self, name: str) -> str:
        return name if self.id == "local" else f"{self.name}-{name}"


def users_metadata(survey: Survey, metadata: Json, *place: str) -> Json:
    """The labels and annotations that a person put there."""

    def guarded(kind: str, key: str, text: str) -> Any:
        is_secret = text and (secrecy.is_suspect(key.rpartition("/")[2]) or secrecy.looks_secret(text))
        return survey.program.secret((*place, kind, key), text) if is_secret else text

    return {
        kind: {
            key: guarded(kind, key, text)
            for key, text in sorted((metadata.get(kind) or {}).items())
            if not _SERVERS_KEY.fullmatch(key)
        }
        for kind in ("labels", "annotations")
    }
