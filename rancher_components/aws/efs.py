"""An EFS file system, and what Rancher needs to hand out volumes on it."""

from collections.abc import Mapping, Sequence
from typing import Any

import pulumi

from rancher_providers.rancher2.objects.storage_class import StorageClass
from rancher_providers.schema.documents import DOCUMENT
from rancher_providers.schema.formats import FLAG, Choice

from ..cattle import NfsStorage
from ..component import Component
from . import efs_driver
from .arguments import CIDRS, SECURITY_GROUP_ID, TAGS, Arguments
from .file_share import FileShare
from .firewall import NFS, Firewall
from .inner_arguments import NfsArgs
from .network import Network, given_network
from .rancher import RancherOnAws
from .scope import TAG_ROUTES, Scope, after
from .workload import WorkloadCluster

_ROUTES = {
    **TAG_ROUTES,
    "file system": {"kms_key_id": "kmsKeyId", "throughput_mode": "throughputMode"},
    "driver": {"driver_version": "version", "driver_values": "values"},
    "storage class": {"storage_class": "name", "default_class": "default", "reclaim_policy": "reclaim_policy"},
    "nfs": {"nfs_args.<key>": ""},
}


class EfsStorage(Component):
    """An encrypted, protected EFS file system, as a storage class (Rancher 2) or as Rancher NFS (1.6).

    Give one of `cluster`, `cluster_id` and `environment_ids`. The last two need the network and its clients spelt out,
    and their Rancher's provider in `opts`.

    :param cluster: The cluster that gets the storage class; it supplies the network, clients, role and provider.
    :param cluster_id: Any other Rancher 2 cluster on EC2.
    :param environment_ids: The Rancher 1.6 environments that get Rancher NFS, as `cattle.NfsStorage` takes them.
    :param vpc_id: The VPC.
    :param subnet_ids: One subnet for each zone that has clients; each gets a mount target.
    :param client_security_group_ids: Security groups that may mount.
    :param client_cidrs: Ranges that may mount.
    :param mount_by_address: Mount the first mount target's address, not the DNS name. Left out, only if the VPC's DNS
        settings are off.
    :param kms_key_id: The ARN of the encryption key; AWS's own if left out.
    :param throughput_mode: `elastic` or `bursting`.
    :param protect: Refuse to delete or replace the file system.
    :param node_role: With `cluster_id`, the name of the nodes' IAM role, which is given the driver's permissions.
    :param storage_class: The storage class's name; the Pulumi name if left out.
    :param default_class: Make it the cluster's default.
    :param reclaim_policy: `Retain` or `Delete`.
    :param install_driver: False if the cluster has the EFS CSI driver already.
    :param driver_version: The version of the driver's chart.
    :param driver_values: More values for that chart.
    :param nfs_args: More arguments for `cattle.NfsStorage`.
    :param tags: Tags for everything in AWS that takes them.
    """

    file_system_id: pulumi.Output[str]
    """The file system."""
    server: pulumi.Output[str]
    """The name or address to mount. Whatever uses it is made after the mount targets and removed before them."""
    security_group_id: pulumi.Output[str]
    """The mount targets' security group."""
    storage_class: pulumi.Output[str] | None
    """The storage class's name, likewise after the driver; None on Rancher 1.6."""

    def __init__(
        self,
        resource_name: str,
        *,
        cluster: WorkloadCluster | RancherOnAws | None = None,
        cluster_id: pulumi.Input[str] | None = None,
        environment_ids: Sequence[pulumi.Input[str]] | Mapping[str, pulumi.Input[str]] | None = None,
        vpc_id: pulumi.Input[str] | None = None,
        subnet_ids: Sequence[pulumi.Input[str]] | None = None,
        client_security_group_ids: Sequence[pulumi.Input[str]] = (),
        client_cidrs: Sequence[str] = (),
        mount_by_address: pulumi.Input[bool] | None = None,
        kms_key_id: pulumi.Input[str] | None = None,
        throughput_mode: pulumi.Input[str] = "elastic",
        protect: bool = True,
        node_role: pulumi.Input[str] | None = None,
        storage_class: pulumi.Input[str] | None = None,
        default_class: pulumi.Input[bool] = False,
        reclaim_policy: pulumi.Input[str] = "Retain",
        install_driver: bool = True,
        driver_version: pulumi.Input[str] = efs_driver.VERSION,
        driver_values: pulumi.Input[Mapping[str, Any]] | None = None,
        nfs_args: NfsArgs | None = None,
        tags: pulumi.Input[Mapping[str, str]] | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        check = Arguments("EfsStorage", resource_name)
        if sum(target is not None for target in (cluster, cluster_id, environment_ids)) != 1:
            raise check.error("give exactly one of `cluster`, `cluster_id` (Rancher 2) and `environment_ids` (1.6).")
        if not isinstance(cluster, WorkloadCluster | RancherOnAws | None):
            raise check.error("`cluster` must be a WorkloadCluster or a RancherOnAws; give any other as `cluster_id`.")
        if nfs_args and environment_ids is None:
            raise check.error("`nfs_args` is for Rancher 1.6; give `environment_ids` too, or drop it.")
        for_nfs = check.passed_on("nfs_args", nfs_args, NfsArgs)
        network = given_network(check, vpc_id, subnet_ids)
        cidrs = check.plain("client_cidrs", CIDRS, client_cidrs) or []
        groups = {}
        if client_security_group_ids not in (None, (), []):
            checked = check.inputs("client_security_group_ids", SECURITY_GROUP_ID, client_security_group_ids)
            groups = {each if isinstance(each, str) else f"group-{n}": each for n, each in enumerate(checked, start=1)}
        provider = None
        if cluster:
            network = network or Network(cluster.vpc_id, cluster.subnet_ids)
            cluster_id, provider, groups["nodes"] = cluster.cluster_id, cluster.provider, cluster.security_group_id
            node_role = cluster.node_role if node_role is None else node_role
        if network is None:
            raise check.error("`vpc_id` and `subnet_ids` say where the mount targets go; give both.")
        if not groups and not cidrs:
            raise check.error("nothing could mount it; give `client_security_group_ids` or `client_cidrs`.")
        by_address = check.input("mount_by_address", FLAG, mount_by_address)
        throughput_mode = check.input("throughput_mode", Choice("elastic", "bursting"), throughput_mode)
        protect = check.plain("protect", FLAG, protect)
        driver_values = check.input("driver_values", DOCUMENT, driver_values)
        install_driver = check.plain("install_driver", FLAG, install_driver)

        super().__init__(
            "rancher:aws:EfsStorage",
            resource_name,
            opts,
            routes=_ROUTES,
            replaceable=_ROUTES.keys() - TAG_ROUTES.keys(),
        )
        scope = Scope(resource_name, self, check.input("tags", TAGS, tags))
        firewall = Firewall(scope.child("efs"), network.vpc_id, "EFS mount targets")
        firewall.admit_ranges(NFS, cidrs)
        for label, group in groups.items():
            firewall.admit_group(NFS, label, group)
        share = FileShare(scope, network, firewall, kms_key_id=kms_key_id, throughput=throughput_mode, protect=protect)
        address = share.address_if(by_address)

        self.file_system_id, self.security_group_id = share.file_system.id, firewall.id
        self.server = share.server(address)
        self.storage_class = None
        if environment_ids is not None:
            NfsStorage(
                resource_name,
                environment_ids=environment_ids,
                server=self.server,
                **for_nfs,
                opts=scope.options("nfs"),
            )
        elif cluster_id is not None:
            needs = [*share.ways_in, *efs_driver.permit(scope, node_role, share.file_system.arn)]
            if install_driver:
                needs = [efs_driver.install(scope, cluster_id, driver_version, driver_values, provider, needs)]
            made = StorageClass(
                resource_name,
                cluster_id=cluster_id,
                name=storage_class,
                provisioner=efs_driver.PROVISIONER,
                parameters={"provisioningMode": "efs-ap", "fileSystemId": self.file_system_id, "directoryPerms": "700"},
                mount_options=address.apply(lambda known: [f"mounttargetip={known}"] if known else []),
                reclaim_policy=reclaim_policy,
                default=default_class,
                opts=scope.options("storage class", provider=provider, depends_on=needs),
            )
            # A name that was defaulted outlives the renaming of this component, so only the class itself knows it.
            name = made.name if storage_class is None else self.in_force("storage_class", storage_class, made.name)
            self.storage_class = after([made], name)
        self.register_outputs({"file_system_id": self.file_system_id, "server": self.server})
