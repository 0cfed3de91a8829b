"""From a Rancher cluster to pulumi-kubernetes."""

import functools
from typing import TYPE_CHECKING

import pulumi

from rancher_providers.rancher2.clusters import kubeconfig

from ..extras import require_extra

if TYPE_CHECKING:
    import pulumi_kubernetes


class Kubeconfig(kubeconfig.KubeconfigFile):
    """A kubeconfig for one cluster, through Rancher, as the provider's user. Destroy revokes its one token."""

    def add_children(self, resource_name: str) -> None:
        self._provider_name = resource_name

    @functools.cached_property
    def provider(self) -> "pulumi_kubernetes.Provider":
        """A pulumi-kubernetes provider for the cluster, made on first use. Needs the `kubernetes` extra."""
        require_extra("kubernetes", "Kubeconfig.provider")
        import pulumi_kubernetes

        return pulumi_kubernetes.Provider(
            self._provider_name,
            kubeconfig=self.kubeconfig,
            cluster_identifier=self.cluster_id,  # Or a renewed token would preview as replacing every object.
            opts=pulumi.ResourceOptions(parent=self),
        )
