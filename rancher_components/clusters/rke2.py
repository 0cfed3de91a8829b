"""From machines with SSH to a kubeconfig."""

from collections.abc import Mapping, Sequence
from typing import Any

import pulumi

from rancher_providers.generated import GeneratedPassword, lineage_from
from rancher_providers.nodes import formats
from rancher_providers.nodes.cluster import DEFAULT_VERSION, Rke2Nodes
from rancher_providers.schema.formats import ListOf
from rancher_providers.sdk import inputs
from rancher_providers.sdk.fields import NestedInput

from ..component import Component
from ..option_paths import Routes, same
from .rke2_kubeconfig import kubeconfig_of

__all__ = ["DEFAULT_VERSION", "Rke2Cluster"]

_ROUTES: dict[str, Routes] = {
    "nodes": {
        **same("version", "cni", "ingress", "tls_san", "api_address", "etcd_snapshots", "registries", "config"),
        **same("restart", "timeout"),
        "nodes": ("nodes", "private_keys"),
        "bastion": ("bastion", "bastion_key"),
    }
}


class Rke2Cluster(Component):
    """Installs RKE2 over SSH, and changes it one drained node at a time. Destroy uninstalls it.

    :param nodes: The machines, of which one or more are servers.
    :param version: The RKE2 release, which may rise by one minor version a run. Left out, a new cluster gets
        `v1.35.7+rke2r1`, and one that exists keeps what it has.
    :param cni: `canal` (if left out), `calico`, `cilium`, `flannel` or `none`; or `["multus", ...]`. It cannot change.
    :param ingress: `ingress-nginx`, `traefik` or `none`. Left out, a new cluster gets Traefik, and one that exists
        keeps what it has.
    :param tls_san: More names for the API's certificate.
    :param api_address: The host in the kubeconfig, such as a load balancer. Left out, the first server's
        address, for as long as that is a server.
    :param bastion: A jump host.
    :param etcd_snapshots: When and where etcd is saved. Kept secret.
    :param registries: RKE2's registries.yaml (`mirrors` and `configs`), as a mapping or text. Kept secret.
    :param config: More of RKE2's config.yaml, as a mapping or text. Agents get only the keys that they take. Kept
        secret if it holds a credential.
    :param restart: Change this text to restart every node in turn, which renews certificates that are near their end.
    :param timeout: Seconds that one create, update or delete may take; 3600 if left out.
    """

    kubeconfig: pulumi.Output[str]
    """The administrator's kubeconfig. Secret, and known in the preview of an update."""
    version: pulumi.Output[str]
    """The release, known from the first preview on."""
    token: pulumi.Output[str]
    """The server token, without which no etcd snapshot can be restored. Secret."""

    def __init__(
        self,
        resource_name: str,
        *,
        nodes: pulumi.Input[Sequence[NestedInput[formats.Rke2Node]]] | pulumi.Output[Sequence[dict[str, Any]]],
        version: pulumi.Input[str] | None = None,
        cni: pulumi.Input[str | list[str]] | None = None,
        ingress: pulumi.Input[str | list[str]] | None = None,
        tls_san: pulumi.Input[Sequence[pulumi.Input[str]]] | None = None,
        api_address: pulumi.Input[str] | None = None,
        bastion: NestedInput[formats.Bastion] | None = None,
        etcd_snapshots: NestedInput[formats.Rke2Snapshots] | None = None,
        registries: pulumi.Input[Mapping[str, Any] | str] | None = None,
        config: pulumi.Input[Mapping[str, Any] | str] | None = None,
        restart: pulumi.Input[str] | None = None,
        timeout: pulumi.Input[int] | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        subject = Rke2Nodes.subject(resource_name)
        machines = inputs.parse_input(subject, "nodes", ListOf(formats.NODE_WITH_KEY), nodes)
        jump = inputs.parse_input(subject, "bastion", formats.BASTION_WITH_KEY, bastion)
        version = inputs.parse_input(subject, "version", formats.VERSION, version)
        super().__init__("rancher:index:Rke2Cluster", resource_name, opts, routes=_ROUTES, replaceable=_ROUTES)

        # An update previews with its inputs alone, so an unpinned version is an input that the engine holds still.
        is_unpinned = version is None
        cluster = Rke2Nodes(
            resource_name,
            nodes=_without_keys(machines),
            private_keys=_keys(machines),
            bastion=_without_keys(jump),
            bastion_key=_keys(jump),
            version=DEFAULT_VERSION if is_unpinned else version,
            default_version=DEFAULT_VERSION if is_unpinned else None,
            cni=cni,
            ingress=ingress,
            tls_san=tls_san,
            api_address=api_address,
            etcd_snapshots=etcd_snapshots,
            registries=registries,
            config=config,
            restart=restart,
            lineage=lineage_from(GeneratedPassword(f"{resource_name}-lineage", opts=self.unretained_child()).value),
            timeout=timeout,
            opts=self.child("nodes", ignore_changes=["version"] if is_unpinned else None),
        )
        self.kubeconfig = kubeconfig_of(
            resource_name,
            cluster,
            nodes=self.in_force("nodes", nodes, cluster.nodes),
            api_address=self.in_force("api_address", api_address, cluster.api_address),
            parent=self,
        )
        pinned = pulumi.Output.from_input(self.in_force("version", version, cluster.version))
        self.version = pinned.apply(lambda given: given or cluster.version)
        self.token = cluster.token
        self.register_outputs({"version": self.version})


def _without_keys(hosts: Any) -> Any:
    if isinstance(hosts, pulumi.Output):
        return pulumi.Output.unsecret(hosts.apply(_without_keys))
    if isinstance(hosts, list):
        return [_without_keys(host) for host in hosts]
    return hosts and {key: value for key, value in hosts.items() if key != "private_key"}


def _keys(hosts: Any) -> Any:
    if isinstance(hosts, pulumi.Output):
        return hosts.apply(_keys)
    return [_keys(host) for host in hosts] if isinstance(hosts, list) else hosts and hosts["private_key"]
