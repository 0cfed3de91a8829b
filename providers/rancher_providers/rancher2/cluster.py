"""Clusters."""

import pulumi

from ..core.fields import RESOURCE_NAME, Str, arg
from ..core.formats import TEXT
from ..core.trees import Json
from .formats import DNS_LABEL
from .norman import NormanKind, NormanObject
from .registration import BuiltInProject, Registration


class Cluster(NormanObject, token="rancher:Cluster"):
    """An imported cluster. It does not wait for its agent, which needs `registration_command` first.

    The outputs that others key on stay known in the preview of an edit.
    """

    name: Str = arg(DNS_LABEL, "The display name.", default=RESOURCE_NAME, wire="name")
    description: Str = arg(TEXT, "Free text.", default=None, wire="description")

    def add_children(self, resource_name: str) -> None:
        child = pulumi.ResourceOptions(parent=self, protect=False)
        self._system = BuiltInProject(f"{resource_name}-system", cluster_id=self.id, role="system", opts=child)
        self._default = BuiltInProject(f"{resource_name}-default", cluster_id=self.id, role="default", opts=child)
        self._registration = Registration(resource_name, cluster_id=self.id, opts=child)

    @property
    def system_project_id(self) -> pulumi.Output[str]:
        """The id of its System project."""
        return self._system.id

    @property
    def default_project_id(self) -> pulumi.Output[str]:
        """The id of its Default project."""
        return self._default.id

    @property
    def registration_command(self) -> pulumi.Output[str]:
        """The `kubectl apply` that imports the cluster. Secret."""
        return self._registration.command

    @property
    def insecure_registration_command(self) -> pulumi.Output[str]:
        """The same for a Rancher whose CA `kubectl` does not trust. Secret."""
        return self._registration.insecure_command

    @property
    def manifest_url(self) -> pulumi.Output[str]:
        """The manifest that the command applies. Secret."""
        return self._registration.manifest_url


class _ImportedCluster(NormanKind, resource=Cluster):
    collection = "clusters"
    in_every_put = ("name",)

    def pending(self, live: Json) -> str | None:
        return None
