"""Cluster drivers, which make clusters in a cloud that Rancher has no operator for."""

from ...client.http import path
from ...schema.trees import Json, dig
from ...sdk.fields import Out, out
from .drivers import Driver, DriverKind, awaited_download, is_on


class ClusterDriver(Driver, token="rancher:ClusterDriver"):
    """Adds a cluster driver, or switches a built-in one on or off. EKS, AKS and GKE need none."""

    actual_url: Out[str] = out("Where the installed binary came from.", wire="status.actualUrl")


class _ClusterDriver(DriverKind, resource=ClusterDriver):
    kind, plural = "KontainerDriver", "kontainerdrivers"
    display_name, generated_prefix = ("status", "displayName"), "kd-"

    def remove(self, live: Json) -> None:
        self.api.delete(path("v3", self.plural, self.id_of(live)))  # Only `/v3` refuses one that a cluster uses.

    def pending(self, live: Json) -> str | None:
        is_current = dig(live, "status", "actualUrl") == live["spec"].get("url")
        return awaited_download(live, is_current=is_current) if is_on(live) else None
