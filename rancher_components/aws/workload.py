"""A custom RKE2 cluster in Rancher, and the EC2 nodes that join it."""

from collections.abc import Mapping, Sequence
from typing import Any

import pulumi

from rancher_providers.nodes.key_pair import KeyPair
from rancher_providers.rancher2.clusters.cluster import Cluster
from rancher_providers.schema.addresses import CERTIFICATES
from rancher_providers.schema.formats import Whole
from rancher_providers.sdk.options import PACKAGE

from ..clusters.rke2 import DEFAULT_VERSION
from ..component import Component
from ..option_paths import same
from .arguments import CIDRS, TAGS, Arguments, OneOf
from .defaults import is_from_earlier_release
from .firewall import HTTP, HTTPS, SSH
from .ingress import with_ingress
from .inner_arguments import ClusterArgs
from .joining import Joining
from .machines import MACHINE_ROUTES, Hardware, Machines
from .network import choose_network, given_network
from .rancher import RancherOnAws
from .scope import Scope, after

_ROUTES = {**MACHINE_ROUTES, "cluster": {**same("name", "kubernetes_version", "cni"), "cluster_args.<key>": ""}}


class WorkloadCluster(Component):
    """A custom RKE2 cluster and its EC2 nodes. It does not wait for them to join; its apps do.

    :param rancher: The Rancher to join, whose CA, VPC and `admin_cidrs` become the defaults. For any other Rancher,
        pass its provider in `opts`.
    :param name: The cluster's name in Rancher; the Pulumi name if left out.
    :param nodes: 1, 3 or 5 nodes that run etcd, the control plane and workloads.
    :param workers: More nodes, which run only workloads.
    :param kubernetes_version: The RKE2 release; Rancher must offer it. Left out, a new cluster gets this package's
        default, and one that exists keeps what it has.
    :param cni: The network plugin; Rancher's default if left out. A change is refused unless the cluster is rebuilt.
    :param admin_cidrs: The ranges that may reach the nodes' SSH and Kubernetes API.
    :param web_cidrs: The ranges that may reach the nodes' ingress on ports 80 and 443; none if left out.
    :param ca_certs: Rancher's private CA, so that nodes can verify the installer that they download.
    :param instance_type: The nodes' EC2 type, x86 or Arm.
    :param disk_size: Each node's disk, in GiB.
    :param ami: The image of new nodes, with cloud-init and curl; the newest Ubuntu 24.04 if left out.
    :param vpc_id: An existing VPC. Left out, that of `rancher`, or else a new one.
    :param subnet_ids: Its public subnets, one for each zone.
    :param vpc_cidr: The range of a new VPC; 10.0.0.0/16 if left out.
    :param zones: The zones of a new VPC; three that offer `instance_type` if left out.
    :param tags: Tags for everything in AWS that takes them.
    :param cluster_args: More arguments for `Cluster`. A new cluster gets Traefik unless `config` names an
        `ingress-controller`.
    """

    cluster_id: pulumi.Output[str]
    """Rancher's id for the cluster. Whatever uses it is made after the nodes and removed before them."""
    system_project_id: pulumi.Output[str]
    """The id of its System project, likewise."""
    default_project_id: pulumi.Output[str]
    """The id of its Default project, likewise."""
    provider: pulumi.ProviderResource | None
    """The provider of its Rancher; None if that comes from stack config."""
    node_addresses: pulumi.Output[list[str]]
    """The nodes' public addresses, which change when a node is stopped."""
    ssh_private_key: pulumi.Output[str]
    """Signs in to the nodes. Secret."""
    vpc_id: pulumi.Output[str]
    """The VPC."""
    subnet_ids: list[pulumi.Output[str]]
    """Its public subnets."""
    security_group_id: pulumi.Output[str]
    """The nodes' security group."""
    node_role: pulumi.Output[str]
    """The name of the nodes' IAM role, which has no permissions of its own."""

    def __init__(
        self,
        resource_name: str,
        *,
        rancher: RancherOnAws | None = None,
        name: pulumi.Input[str] | None = None,
        nodes: int = 1,
        workers: int = 0,
        kubernetes_version: pulumi.Input[str] | None = None,
        cni: pulumi.Input[str] | None = None,
        admin_cidrs: Sequence[str] | None = None,
        web_cidrs: Sequence[str] = (),
        ca_certs: pulumi.Input[str] | None = None,
        instance_type: pulumi.Input[str] = "t3.large",
        disk_size: pulumi.Input[int] = 50,
        ami: pulumi.Input[str] | None = None,
        vpc_id: pulumi.Input[str] | None = None,
        subnet_ids: Sequence[pulumi.Input[str]] | None = None,
        vpc_cidr: str | None = None,
        zones: Sequence[str] | None = None,
        tags: pulumi.Input[Mapping[str, str]] | None = None,
        cluster_args: ClusterArgs | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        check = Arguments("WorkloadCluster", resource_name)
        if not isinstance(rancher, RancherOnAws | None):
            raise check.error("`rancher` must be a RancherOnAws; for any other Rancher, pass its provider in `opts`.")
        nodes = check.plain("nodes", OneOf(1, 3, 5), nodes)
        workers = check.plain("workers", Whole(), workers)
        admins = check.plain("admin_cidrs", CIDRS, admin_cidrs)
        web = check.plain("web_cidrs", CIDRS, web_cidrs) or []
        ca: pulumi.Input[str | None] = check.input("ca_certs", CERTIFICATES, ca_certs)
        hardware = Hardware.checked(check, instance_type, disk_size, ami)
        existing = given_network(check, vpc_id, subnet_ids)
        version = DEFAULT_VERSION if kubernetes_version is None else kubernetes_version
        version = check.input("kubernetes_version", Cluster.arguments["kubernetes_version"].format, version)
        ours: dict[str, Any] = {"name": name, "kubernetes_version": version, "cni": cni}
        for_cluster = check.passed_on("cluster_args", cluster_args, ClusterArgs)
        config = check.input("cluster_args['config']", Cluster.arguments["config"].format, for_cluster.get("config"))
        site = rancher._site if rancher else None
        if rancher and site:
            admins = site.admin_cidrs if admins is None else admins
            ca = rancher.ca_certs if ca is None else ca
            if existing is None and vpc_cidr is None and zones is None:
                existing = site.network

        super().__init__("rancher:aws:WorkloadCluster", resource_name, opts, routes=_ROUTES, replaceable=["cluster"])
        scope = Scope(resource_name, self, check.input("tags", TAGS, tags))
        self.provider = rancher.provider if rancher else self.get_provider(f"{PACKAGE}:dynamic:Resource")
        key = KeyPair(resource_name, opts=self.unretained_child())
        is_adopted = check.input("cluster_args['adopt']", Cluster.arguments["adopt"].format, for_cluster.get("adopt"))
        for_cluster["config"] = with_ingress(scope, key, config, version=version, is_adopted=is_adopted)
        unpinned = ["kubernetes_version"] if kubernetes_version is None else []
        options = scope.options("cluster", provider=self.provider, ignore_changes=unpinned)
        cluster = Cluster(resource_name, **ours, **for_cluster, opts=options)
        architectures = hardware.architectures(scope)
        network = choose_network(
            scope,
            check,
            existing,
            vpc_cidr=vpc_cidr,
            zones=zones,
            instance_type=hardware.instance_type,
            architectures=architectures,
        )
        machines = Machines(
            scope,
            network,
            hardware,
            key,
            architectures=architectures,
            admin_cidrs=admins or [],
            ssh_port=SSH,
            cluster_id=cluster.id,
        )
        machines.firewall.admit_ranges(HTTP, web)
        machines.firewall.admit_ranges(HTTPS, web)

        joining = Joining(scope, machines, cluster, self.provider, site, ca, is_from_earlier_release(key))
        needed_by_apps = joining.launch(servers=nodes, workers=workers)
        self.cluster_id = after(needed_by_apps, cluster.id)
        self.system_project_id = after(needed_by_apps, cluster.system_project_id)
        self.default_project_id = after(needed_by_apps, cluster.default_project_id)
        self.node_addresses = pulumi.Output.all(*(instance.public_ip for instance in machines.instances))
        self.ssh_private_key = key.private_key
        self.vpc_id, self.subnet_ids = network.vpc_id, network.subnet_ids
        self.security_group_id, self.node_role = machines.firewall.id, machines.role.name
        self.register_outputs({"cluster_id": self.cluster_id})
