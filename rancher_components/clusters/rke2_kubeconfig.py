"""An `Rke2Cluster`'s kubeconfig. It stays known in previews, since pulumi-kubernetes replaces a provider otherwise."""

import asyncio
import contextlib
from typing import Any

import pulumi

from rancher_providers.nodes import formats
from rancher_providers.nodes.cluster import Rke2Nodes
from rancher_providers.nodes.kubeconfig import next_endpoint, pointed_at
from rancher_providers.nodes.last_known import LastKnown
from rancher_providers.schema.formats import Invalid
from rancher_providers.schema.trees import Json
from rancher_providers.sdk import inputs
from rancher_providers.sdk.mocked import is_mocked


def kubeconfig_of(
    name: str, cluster: Rke2Nodes, *, nodes: Any, api_address: pulumi.Input[str] | None, parent: pulumi.Resource
) -> pulumi.Output[str]:
    admin, endpoint = _last_known(name, cluster, parent)
    is_updating = inputs.known_or(cluster.admin_kubeconfig.apply(lambda _: False), True, once_known=cluster.id)
    # As an Output this would depend on the machines, and the engine would delete all that is on the cluster ahead of
    # a delete-first replacement of one of them.
    servers = asyncio.ensure_future(_known_servers(nodes))
    parts = pulumi.Output.all(admin, endpoint, api_address, servers, is_updating)
    return parts.apply(lambda known: _foreseen(*known))


def _last_known(
    name: str, cluster: Rke2Nodes, parent: pulumi.Resource
) -> tuple[pulumi.Output[str], pulumi.Output[Json]]:
    """Its `admin_kubeconfig` and `endpoint`; but while it previews an update, what they were, or else empty."""

    def known_or(value: pulumi.Output[Any], stand_in: Any) -> Any:
        return inputs.known_or(value, stand_in, once_known=cluster.id)

    kept = LastKnown(
        name,
        value=known_or(cluster.admin_kubeconfig, ""),
        endpoint=known_or(cluster.endpoint, {}),
        opts=pulumi.ResourceOptions(parent=parent, depends_on=[cluster]),
    )
    admin = inputs.after(cluster, known_or(cluster.admin_kubeconfig, kept.value))
    return pulumi.Output.secret(admin), inputs.after(cluster, known_or(cluster.endpoint, known_or(kept.endpoint, {})))


async def _known_servers(nodes: Any) -> list[str]:
    """The address of a machine that is being added is unknown in a preview."""
    known = inputs.known_part(await inputs.as_output(nodes).future(with_unknowns=True))
    entries = [node for node in known if isinstance(node, dict)] if isinstance(known, list) else []
    addresses = []
    for node in entries:
        with contextlib.suppress(Invalid):  # Either it is unknown, or the resource refuses it in better words.
            if formats.ROLES.parse(node.get("roles")) == ["server"]:
                addresses.append(formats.HOST.parse(node.get("address")))
    return addresses


def _foreseen(admin: str, last: Json | None, api_address: str | None, servers: list[str], is_updating: bool) -> Any:
    if not admin or not (api_address or servers or last):
        return None if is_mocked() else pulumi.UNKNOWN
    if api_address:
        return pointed_at(admin, next_endpoint({}, formats.HOST.parse(api_address), servers))
    if not last:  # The state is from an earlier release. Only the provider can tell whether this update moves it.
        return pointed_at(admin, {"host": servers[0], "moved": is_updating})
    if not servers:  # The comment makes the preview list the update of each provider that has this kubeconfig.
        return "# Its next address is not known yet.\n" + pointed_at(admin, last | {"moved": True})
    return pointed_at(admin, next_endpoint(last, None, servers))
