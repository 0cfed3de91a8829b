"""Reading what extends Rancher: node and cluster drivers, OIDC clients, and clusters' proxy configs."""

import rancher_components as rancher
from rancher_providers.lifecycle.object_kind import ObjectKind
from rancher_providers.rancher2.api.local import LocalKind
from rancher_providers.rancher2.clusters.drivers import DriverKind, is_built_in, is_bundled, is_on
from rancher_providers.schema.trees import Json

from .. import rehearsal
from ..program import Declaration, OutputOf
from ..reader import Candidate
from ..survey import UNTOUCHED, Survey
from .base import LOCAL, KubeReader, kube_objects, namespace_of

_ON_AT_FIRST = ("amazonec2", "azure", "digitalocean", "harvester", "linode", "vmwarevsphere")
"""The node drivers that a new Rancher has switched on, if it bundles them."""


def local_objects(survey: Survey, reader: type[KubeReader]) -> list[Json]:
    is_wanted = not survey.estate or survey.estate.has_any(reader.resource)
    return kube_objects(survey, LOCAL, LocalKind.api_version, reader.plural) if is_wanted else []


class _OfTheServer(KubeReader):
    needs_admin = True

    def listing(self) -> list[Json]:
        return local_objects(self.survey, type(self))

    def id_of(self, live: Json) -> str:
        return str(live["metadata"]["name"])

    def identity(self, live: Json) -> Json:
        return {"name": self.name_of(live)}


class OidcClients(_OfTheServer):
    resource, noun, plural = rancher.OidcClient, "OIDC client", "oidcclients"
    protects = True


class _Drivers(_OfTheServer):
    def name_of(self, live: Json) -> str:
        kind = rehearsal.kind_for(self.survey, self.resource, {})
        assert isinstance(kind, DriverKind)
        return kind.names_of(live)[0]

    def is_on_at_first(self, live: Json) -> bool:
        return is_bundled(live)

    def why_not(self, live: Json) -> str:
        return UNTOUCHED if is_built_in(live) and is_on(live) == self.is_on_at_first(live) else ""

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        """Rancher rewrites the rest of a built-in one at each start."""
        return ({} if is_built_in(candidate.live) else super().arguments(kind, candidate)) | {
            "active": is_on(candidate.live)
        }


class NodeDrivers(_Drivers):
    resource, noun, plural = rancher.NodeDriver, "node driver", "nodedrivers"

    def is_on_at_first(self, live: Json) -> bool:
        return is_bundled(live) and self.id_of(live) in _ON_AT_FIRST

    def offer(self, live: Json, declaration: Declaration) -> None:
        self.survey.references[self.resource, self.name_of(live)] = OutputOf(declaration, "name")


class ClusterDrivers(_Drivers):
    resource, noun, plural = rancher.ClusterDriver, "cluster driver", "kontainerdrivers"


class ProxyConfigs(KubeReader):
    resource, noun, plural = rancher.ClusterProxyConfig, "proxy config", "clusterproxyconfigs"

    def id_of(self, live: Json) -> str:
        return f"{namespace_of(live)}/{self.name_of(live)}"

    def words_for(self, live: Json) -> list[str]:
        return [self.site.name]

    def pulumi_name(self, live: Json) -> str:
        return self.site.name

    def identity(self, live: Json) -> Json:
        return {"cluster_id": self.site.id}

    def arguments(self, kind: ObjectKind, candidate: Candidate) -> Json:
        return super().arguments(kind, candidate) | {"enabled": bool(candidate.live.get("enabled"))}
