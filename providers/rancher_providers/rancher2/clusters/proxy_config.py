"""Whether Rancher's proxy to a cluster takes the tokens of that cluster's service accounts."""

from ...errors import InputError, NotFound, NotYet
from ...schema.formats import FLAG
from ...schema.trees import Json
from ...sdk.fields import Bool, Str, arg
from ..api.formats import CLUSTER_ID
from ..api.kube import KubeObject, existing_cluster
from ..api.local import LocalKind

NAME = "clusterproxyconfig"
"""What a new one is called. Rancher takes any name, and allows a cluster only one."""


class ClusterProxyConfig(KubeObject, token="rancher:ClusterProxyConfig"):
    """Lets a cluster's service accounts reach it through Rancher 2.9 or later, which calls this JWT authentication."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster, which can have only one.", wire="metadata.namespace", replaces=True)
    enabled: Bool = arg(FLAG, "Whether their tokens are accepted.", default=True, wire="enabled")


class _ClusterProxyConfig(LocalKind, resource=ClusterProxyConfig):
    id_parts = ("cluster_id", "name")
    kind, plural = "ClusterProxyConfig", "clusterproxyconfigs"

    def namespace(self) -> str:
        return str(self.declared["cluster_id"])

    def object_name(self) -> str:
        return NAME

    def id_of(self, live: Json) -> str:
        return f"{self.namespace()}/{live['metadata']['name']}"

    def find(self) -> list[Json]:
        return list(self.kube.json("GET", self.url())["items"]) if self.is_served() else []

    def get(self, id_: str) -> Json | None:
        return self.kube.get(self.url(id_.rpartition("/")[2])) if self.is_served() else None

    def create(self) -> Json:
        if not self.is_served():
            raise InputError("This Rancher has no cluster proxy configs; they need 2.9 or later.")
        existing_cluster(self.api, self.namespace())  # Any namespace would take the object, to no effect.
        try:
            return super().create()
        except NotFound as error:
            raise NotYet(f"Rancher to set up the cluster ({error})") from None
