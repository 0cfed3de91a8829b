"""From an empty AWS account to a bootstrapped Rancher."""

from collections.abc import Mapping, Sequence

import pulumi
import pulumi_aws as aws

from rancher_providers.nodes.formats import SUBJECT_NAMES
from rancher_providers.nodes.key_pair import KeyPair
from rancher_providers.rancher2.api.provider import Provider
from rancher_providers.schema.formats import FLAG
from rancher_providers.schema.ports import PORT
from rancher_providers.sdk.mocked import unless_missing

from ..backup.rancher_backup import RancherBackup
from ..backup.storage import ENCRYPTION_KEY
from ..clusters.rke2 import Rke2Cluster
from ..component import Component
from ..server.checks import Checks
from ..server.password_rules import check_password
from ..server.rancher_server import RancherServer
from .arguments import ANYWHERE, CIDRS, HOSTNAME, TAGS, ZONE_ID, Arguments, OneOf
from .backup_store import BackupStore
from .defaults import fixed_default
from .firewall import HTTP, HTTPS, KUBERNETES_API, SSH
from .inner_arguments import BackupArgs, Rke2Args, ServerArgs
from .load_balancer import LoadBalancer
from .machines import MACHINE_ROUTES, Hardware, Machines
from .network import choose_network, given_network
from .scope import Resources, Scope, after
from .site import Site

_ROUTES = {
    **MACHINE_ROUTES,
    "rke2": {"kubernetes_version": "version", "rke2_args.<key>": ""},
    "server": {"rancher_version": "version", "password": "password", "server_args.<key>": ""},
    "backup": {"backup_args.<key>": ""},
}


class RancherOnAws(Component):
    """A VPC, nodes across its zones, a load balancer, RKE2 and Rancher, bootstrapped and ready for resources.

    :param admin_cidrs: The ranges that may reach SSH and the Kubernetes API. Pulumi must run in one of them.
    :param nodes: 1, or 3 to survive the loss of a node or a zone.
    :param web_cidrs: Who may reach Rancher besides `admin_cidrs` and the clusters' nodes; nobody if left out.
    :param hostname: Rancher's DNS name. Left out, the load balancer's own.
    :param zone_id: The Route 53 zone in which to make `hostname`.
    :param lets_encrypt_email: Get the certificate for `hostname` from Let's Encrypt, not from Rancher's own CA.
    :param password: The admin's password, of 12 characters or more; generated if left out.
    :param rancher_version: The Rancher chart's version. Left out, `RancherServer`'s default, and then what it has.
    :param kubernetes_version: The RKE2 release. Left out, `Rke2Cluster`'s default, and then what it has.
    :param instance_type: The nodes' EC2 type, x86 or Arm.
    :param disk_size: Each node's disk, in GiB.
    :param ami: The image of new nodes; the newest Ubuntu 24.04 if left out.
    :param ssh_user: The image's user, who has passwordless sudo.
    :param ssh_port: The port of the image's SSH server.
    :param vpc_id: An existing VPC. Left out, one is made.
    :param subnet_ids: Its public subnets, one for each zone.
    :param vpc_cidr: The range of a new VPC; 10.0.0.0/16 if left out.
    :param zones: The zones of a new VPC; three that offer `instance_type` if left out.
    :param tags: Tags for everything in AWS that takes them.
    :param rke2_args: More arguments for `Rke2Cluster`.
    :param server_args: More arguments for `RancherServer`. With `backup`, its `restore` needs only a `file`.
    :param backup: Back Rancher up every night, encrypted, to a protected bucket of its own.
    :param backup_args: More arguments for `RancherBackup`, such as `schedule` and `retention`.
    """

    url: pulumi.Output[str]
    """Rancher's address."""
    password: pulumi.Output[str]
    """The admin's password. Secret."""
    token: pulumi.Output[str]
    """The admin's API token. Secret."""
    ca_certs: pulumi.Output[str | None]
    """The CA that signed Rancher's certificate, or None under a public CA."""
    kubeconfig: pulumi.Output[str]
    """For the cluster that Rancher runs on; it works while Rancher is down. Secret."""
    provider: Provider
    """Pass it in `opts` to every resource of this Rancher."""
    cluster_id: pulumi.Output[str]
    """Rancher's id for the cluster that it runs on."""
    load_balancer_hostname: pulumi.Output[str]
    """What a DNS record of your own must point at."""
    node_addresses: pulumi.Output[list[str]]
    """The nodes' Elastic IPs."""
    ssh_private_key: pulumi.Output[str]
    """Signs in to the nodes as `ssh_user`. Secret."""
    vpc_id: pulumi.Output[str]
    """The VPC."""
    subnet_ids: list[pulumi.Output[str]]
    """Its public subnets."""
    security_group_id: pulumi.Output[str]
    """The nodes' security group."""
    node_role: pulumi.Output[str]
    """The name of the nodes' IAM role, which has no permissions of its own."""
    rancher_version: pulumi.Output[str]
    """The Rancher that is installed, which is also the one to restore its backups under."""
    kubernetes_version: pulumi.Output[str]
    """The RKE2 release that it runs on."""
    backup_bucket: pulumi.Output[str] | None
    """With `backup`, the bucket's name."""
    backup_key: pulumi.Output[str] | None
    """With `backup`, the encryption key, which is also in the SSM parameter `/<bucket>/encryption-key`. Secret."""

    def __init__(
        self,
        resource_name: str,
        *,
        admin_cidrs: Sequence[str],
        nodes: int = 1,
        web_cidrs: Sequence[str] | None = None,
        hostname: pulumi.Input[str] | None = None,
        zone_id: pulumi.Input[str] | None = None,
        lets_encrypt_email: pulumi.Input[str] | None = None,
        password: pulumi.Input[str] | None = None,
        rancher_version: pulumi.Input[str] | None = None,
        kubernetes_version: pulumi.Input[str] | None = None,
        instance_type: pulumi.Input[str] = "t3.large",
        disk_size: pulumi.Input[int] = 50,
        ami: pulumi.Input[str] | None = None,
        ssh_user: pulumi.Input[str] = "ubuntu",
        ssh_port: int = SSH,
        vpc_id: pulumi.Input[str] | None = None,
        subnet_ids: Sequence[pulumi.Input[str]] | None = None,
        vpc_cidr: str | None = None,
        zones: Sequence[str] | None = None,
        tags: pulumi.Input[Mapping[str, str]] | None = None,
        rke2_args: Rke2Args | None = None,
        server_args: ServerArgs | None = None,
        backup: bool = False,
        backup_args: BackupArgs | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        check = Arguments("RancherOnAws", resource_name)
        admins: list[str] = check.plain("admin_cidrs", CIDRS, admin_cidrs)
        if not admins:
            raise check.error("`admin_cidrs` must hold the address that Pulumi runs from, which installs over SSH.")
        nodes = check.plain("nodes", OneOf(1, 3), nodes)
        web: list[str] | None = check.plain("web_cidrs", CIDRS, web_cidrs)
        hostname = check.input("hostname", HOSTNAME, hostname)
        zone_id = check.input("zone_id", ZONE_ID, zone_id)
        ssh_port = check.plain("ssh_port", PORT, ssh_port)
        hardware = Hardware.checked(check, instance_type, disk_size, ami)
        existing = given_network(check, vpc_id, subnet_ids)
        for_rke2 = check.passed_on("rke2_args", rke2_args, Rke2Args)
        for_server = check.passed_on("server_args", server_args, ServerArgs)
        backup = check.plain("backup", FLAG, backup)
        for_backup = check.passed_on("backup_args", backup_args, BackupArgs)
        if for_backup and not backup:
            raise check.error("`backup_args` does nothing without `backup=True`; give that too, or drop it.")
        backup_key = check.input(
            "backup_args['encryption_key']", ENCRYPTION_KEY, for_backup.pop("encryption_key", None)
        )
        server_checks = Checks()
        check_password(server_checks, check.subject, password, values=for_server.get("values"), version=rancher_version)
        port = for_server["port"] = check.plain("server_args['port']", PORT, for_server.get("port", HTTPS))
        more_names = check.input("rke2_args['tls_san']", SUBJECT_NAMES, for_rke2.pop("tls_san", []))
        named = {"zone_id": zone_id, "lets_encrypt_email": lets_encrypt_email, **for_server}
        for argument in ("zone_id", "lets_encrypt_email", "certificate"):
            if hostname is None and named.get(argument) is not None:
                raise check.error(f"`{argument}` needs a DNS name of your own; give `hostname` too.")

        super().__init__(
            "rancher:aws:RancherOnAws",
            resource_name,
            server_checks.holding_back(opts),
            routes=_ROUTES,
            replaceable=["rke2", "server", "backup"],
        )
        scope = Scope(resource_name, self, check.input("tags", TAGS, tags))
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
        key = KeyPair(resource_name, opts=self.unretained_child())
        machines = Machines(
            scope, network, hardware, key, architectures=architectures, admin_cidrs=admins, ssh_port=ssh_port
        )
        addresses = [_fixed_address(scope, machines, number) for number in range(1, nodes + 1)]

        balancer = LoadBalancer(scope, network, machines)
        balancer.forward("https", port, HTTPS)
        balancer.forward("http", HTTP, HTTP)
        balancer.forward("api", KUBERNETES_API, KUBERNETES_API)
        balancer.firewall.admit_ranges(KUBERNETES_API, admins)
        visitors = _visitors(scope, key, admins, web)
        # Port 80 only redirects, and answers Let's Encrypt, whose addresses are not published.
        for_visitors = visitors.apply(
            lambda cidrs: [
                *balancer.firewall.admit_ranges(port, cidrs),
                *balancer.firewall.admit_ranges(HTTP, cidrs if lets_encrypt_email is None else [ANYWHERE]),
            ]
        )
        is_open = visitors.apply(lambda cidrs: ANYWHERE in cidrs)
        self._site = Site(self, network, admins, balancer.firewall.id, port, is_open)
        own_nodes = [
            self._site.admit(scope.child(f"server-{number}"), address)
            for number, address in enumerate(addresses, start=1)
        ]
        if hostname is None:
            hostname = balancer.dns_name.apply(unless_missing(str.lower))
        elif zone_id is not None:
            hostname = after([balancer.alias(zone_id, hostname)], hostname)
        else:
            # The run waits for that record, and stack outputs are shown only at its end.
            advice = pulumi.Output.format("The DNS name {0} must lead to {1}.", hostname, balancer.dns_name)
            advice.apply(lambda text: pulumi.log.info(text, self))

        # Everything on Rancher goes through this cluster, so every way in outlives all of it.
        ways_in: Resources = [
            *machines.firewall.rules,
            *balancer.firewall.rules,
            *balancer.forwarding,
            for_visitors,
            *own_nodes,
        ]
        cluster = Rke2Cluster(
            resource_name,
            nodes=[
                {
                    "address": after(ways_in, address),
                    "internal_address": instance.private_ip,
                    "user": ssh_user,
                    "port": ssh_port,
                    "private_key": key.private_key,
                    "roles": ["server"],
                }
                for address, instance in zip(addresses, machines.instances, strict=True)
            ],
            version=kubernetes_version,
            # A lone node can be ready before a new load balancer is, and gains nothing from one.
            api_address=balancer.dns_name if nodes > 1 else addresses[0],
            tls_san=_with(balancer.dns_name, more_names),
            **for_rke2,
            opts=scope.options("rke2"),
        )
        store = BackupStore(scope.child("backup"), backup_key) if backup else None
        if store and isinstance(restore := for_server.get("restore"), Mapping) and "s3" not in restore:
            for_server["restore"] = {"s3": store.s3, "encryption_key": store.key, **restore}
        server = RancherServer(
            resource_name,
            kubeconfig=cluster.kubeconfig,
            cluster_identifier=machines.firewall.id,  # So that a new API address does not pass for a new cluster.
            kubernetes_version=cluster.version if kubernetes_version is None else kubernetes_version,
            version=rancher_version,
            hostname=hostname,
            lets_encrypt_email=lets_encrypt_email,
            password=server_checks.ahead_of(password),
            replicas=for_server.pop("replicas", nodes),
            **for_server,
            opts=scope.options("server"),
        )
        if store:
            options = scope.options("backup", provider=server.provider)
            RancherBackup(f"{resource_name}-backup", s3=store.s3, encryption_key=store.key, **for_backup, opts=options)

        self.backup_bucket, self.backup_key = (store.bucket_name, store.key) if store else (None, None)
        self.rancher_version, self.kubernetes_version = server.version, cluster.version
        self.url, self.ca_certs, self.provider = server.url, server.ca_certs, server.provider
        self.password, self.token, self.kubeconfig = server.password, server.token, cluster.kubeconfig
        self.cluster_id = pulumi.Output.from_input("local")
        self.load_balancer_hostname = balancer.dns_name
        self.node_addresses = pulumi.Output.all(*addresses)
        self.ssh_private_key = key.private_key
        self.vpc_id, self.subnet_ids = network.vpc_id, network.subnet_ids
        self.security_group_id, self.node_role = machines.firewall.id, machines.role.name
        self.register_outputs({"url": self.url, "load_balancer_hostname": self.load_balancer_hostname})


def _visitors(scope: Scope, key: KeyPair, admins: list[str], web: list[str] | None) -> pulumi.Output[list[str]]:
    """The ranges that may reach Rancher. A stack that an earlier release left open stays so until `web` is given."""
    default = fixed_default(scope.child("web"), key, today="admins", formerly="anyone", is_overridden=web is not None)
    if web is None:
        return default.apply(lambda who: [ANYWHERE] if who == "anyone" else admins)
    return pulumi.Output.from_input(web if ANYWHERE in web else [*admins, *web])


def _fixed_address(scope: Scope, machines: Machines, number: int) -> pulumi.Output[str]:
    """Launch a node with an Elastic IP. An ordinary address changes at each stop, and would pass for a new node."""
    instance, each = machines.launch("server", number), scope.child(f"server-{number}")
    # A new instance gets a new address, so that the old one can still be reached and drained.
    options = scope.tagged(replace_on_changes=["instance"])
    return aws.ec2.Eip(each.name, domain="vpc", instance=instance.id, tags=each.tags, opts=options).public_ip


def _with(name: pulumi.Input[str], others: pulumi.Input[Sequence[str]]) -> pulumi.Output[list[str]]:
    return pulumi.Output.all(name, others).apply(lambda both: [both[0], *(both[1] or [])])
