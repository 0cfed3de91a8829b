"""Install Rancher on a Kubernetes cluster and bootstrap it."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import pulumi

from rancher_providers.errors import InputError
from rancher_providers.generated import GeneratedPassword
from rancher_providers.rancher2.api.provider import Provider
from rancher_providers.schema.documents import DOCUMENT
from rancher_providers.schema.formats import FLAG, SECONDS
from rancher_providers.schema.ports import PORT
from rancher_providers.sdk.fields import NestedInput
from rancher_providers.sdk.inputs import is_deferred, parse, parse_input

from ..component import Component
from ..extras import require_extra
from ..option_paths import Routes, same
from . import chart
from .bootstrap import Bootstrap
from .chart_version import ChartVersion
from .checks import Checks
from .password_rules import check_maximum, check_password
from .restore import Recovery, ServerRestore

if TYPE_CHECKING:
    import pulumi_kubernetes as k8s

RANCHER_VERSION = "2.15.0"
RANCHER_REPOSITORY = "https://releases.rancher.com/server-charts/latest"
CERT_MANAGER_VERSION = "v1.21.1"
CERT_MANAGER_REPOSITORY = "https://charts.jetstack.io"

_ROUTES: dict[str, Routes] = {
    "rancher": {
        **same("version", "timeout"),
        "replicas": "values.replicas",
        "values.<key>": "values",
        "repository": ("chart", "repositoryOpts"),
    },
    "cert-manager": {
        "timeout": "timeout",
        "cert_manager_version": "version",
        "cert_manager_values": "values",
        "cert_manager_repository": ("chart", "repositoryOpts"),
    },
    "rancher-backup-crd": same("timeout"),
    "rancher-backup": same("timeout"),
    "certificate": {"certificate": 'data["tls.crt"]', "private_key": 'data["tls.key"]'},
    "bootstrap": same("password", "timeout"),
}


class RancherServer(Component):
    """cert-manager and the Rancher chart on any cluster, then a `Bootstrap` that verifies the server's certificate.

    The certificate comes from Rancher's own CA, unless `lets_encrypt_email` or `certificate` is given.

    :param kubeconfig: The kubeconfig's text. Stored as a secret.
    :param hostname: A DNS name, without scheme or port.
    :param port: The port on which clients reach the ingress. It changes only the URL.
    :param password: The password the admin should have, of 12 characters or more. Left out, one is generated.
    :param version: One exact chart version. Left out, 2.15.0 for a new server, which then keeps whatever it has.
    :param kubernetes_version: The cluster's version, so that the preview can check it against the chart.
    :param cluster_identifier: Any text that changes only when the cluster is a new one.
    :param replicas: Rancher pods.
    :param ingress_class: For Rancher's Ingress and Let's Encrypt's challenges. Left out, the cluster's default.
    :param lets_encrypt_email: Selects Let's Encrypt.
    :param certificate: Your own, with any intermediates, as PEM text.
    :param private_key: Its key, as PEM text.
    :param ca_certs: Its CA if that is private, as PEM text.
    :param values: More chart values, as a mapping or YAML text. One that has its own argument is refused.
    :param repository: An `https://`, `http://` or `oci://` chart repository. A login inside it is kept secret.
    :param install_cert_manager: False if the cluster has cert-manager already. Cannot be an Output.
    :param cert_manager_version: Rancher 2.15 needs 1.15 or newer. Left out, v1.21.1, and then whatever it has.
    :param cert_manager_values: Merged over `crds.enabled: true`.
    :param cert_manager_repository: As `repository`.
    :param restore: On a new cluster, the backup to start from. Needs `version`.
    :param timeout: Seconds, for each release, for a restore and for `Bootstrap`.
    """

    url: pulumi.Output[str]
    """The server's URL. Whatever uses it waits until the chart is ready."""
    ca_certs: pulumi.Output[str | None]
    """The CA to trust, as PEM; `None` under a public CA."""
    version: pulumi.Output[str]
    """The chart version that is installed."""
    initial_password: pulumi.Output[str]
    """The generated first password, which stops working once the server is bootstrapped. Secret."""
    password: pulumi.Output[str]
    """The admin's password. Secret."""
    token: pulumi.Output[str]
    """The admin's API token. Secret."""
    provider: Provider
    """Pass it in `opts` to every resource of this Rancher."""

    def __init__(
        self,
        resource_name: str,
        *,
        kubeconfig: pulumi.Input[str],
        hostname: pulumi.Input[str],
        port: pulumi.Input[int] = 443,
        password: pulumi.Input[str] | None = None,
        version: pulumi.Input[str] | None = None,
        kubernetes_version: pulumi.Input[str] | None = None,
        cluster_identifier: pulumi.Input[str] | None = None,
        replicas: pulumi.Input[int] = 3,
        ingress_class: pulumi.Input[str] | None = None,
        lets_encrypt_email: pulumi.Input[str] | None = None,
        certificate: pulumi.Input[str] | None = None,
        private_key: pulumi.Input[str] | None = None,
        ca_certs: pulumi.Input[str] | None = None,
        values: pulumi.Input[Mapping[str, Any] | str] | None = None,
        repository: pulumi.Input[str] = RANCHER_REPOSITORY,
        install_cert_manager: bool = True,
        cert_manager_version: pulumi.Input[str] | None = None,
        cert_manager_values: pulumi.Input[Mapping[str, Any] | str] | None = None,
        cert_manager_repository: pulumi.Input[str] = CERT_MANAGER_REPOSITORY,
        restore: NestedInput[ServerRestore] | None = None,
        timeout: pulumi.Input[int] = 900,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        require_extra("kubernetes", "RancherServer")
        from .host_cluster import HostCluster

        subject = f'RancherServer "{resource_name}"'
        source = chart.certificate_source(
            subject,
            lets_encrypt_email=lets_encrypt_email,
            certificate=certificate,
            private_key=private_key,
            ca_certs=ca_certs,
        )
        checked, checks = partial(parse_input, subject), Checks()
        hostname = checked("hostname", chart.HOSTNAME, hostname)
        port = checked("port", PORT, port)
        replicas = checked("replicas", chart.REPLICAS, replicas)
        version = checked("version", chart.VERSION, version)
        lets_encrypt_email = checked("lets_encrypt_email", chart.EMAIL, lets_encrypt_email)
        certificate = checked("certificate", chart.CHAIN, certificate)
        private_key = checked("private_key", chart.PRIVATE_KEY, private_key)
        ca_certs = checked("ca_certs", chart.CA_CERTS, ca_certs)
        checks.when_known(partial(chart.check_certificate, subject), certificate, private_key)
        wanted = ChartVersion.of(subject, "version", version, RANCHER_VERSION)
        check_password(checks, subject, password, values=values, version=None)
        values = checked("values", chart.VALUES, values)
        repository = checked("repository", chart.REPOSITORY, repository)
        cert_manager_values = checked("cert_manager_values", DOCUMENT, cert_manager_values)
        cert_manager_repository = checked("cert_manager_repository", chart.REPOSITORY, cert_manager_repository)
        timeout = checked("timeout", SECONDS, timeout)
        if is_deferred(install_cert_manager):
            raise InputError(f"{subject}: `install_cert_manager` must be a plain value, not an Output.")
        install_cert_manager = parse(subject, "install_cert_manager", FLAG, install_cert_manager)
        kubernetes_version = checked("kubernetes_version", chart.KUBERNETES_VERSION, kubernetes_version)

        def check_against(chart_version: pulumi.Input[str], by: Checks) -> None:
            by.when_known(partial(check_maximum, subject), password, chart_version)
            if kubernetes_version is not None:
                by.when_known(chart.check_kubernetes_version, chart_version, kubernetes_version)

        if wanted.is_pinned:
            check_against(wanted.declared, checks)
        recovery = None if restore is None else Recovery.of(subject, restore, wanted, checks)

        super().__init__(
            "rancher:index:RancherServer",
            resource_name,
            checks.holding_back(opts),
            routes=_ROUTES,
            replaceable=["rancher", "cert-manager", "certificate"],
        )
        cluster = HostCluster(
            resource_name, self, kubeconfig=kubeconfig, identifier=cluster_identifier, timeout=timeout
        )
        self._kubernetes_provider = cluster.provider
        self.initial_password = GeneratedPassword(f"{resource_name}-initial", opts=self.unretained_child()).value

        prerequisites: list[pulumi.Resource] = []
        if certificate is not None and private_key is not None:
            prerequisites += cluster.store_certificate(certificate, private_key, ca_certs)
        elif install_cert_manager:
            prerequisites.append(
                cluster.install(
                    "cert-manager",
                    namespace="cert-manager",
                    repository=cert_manager_repository,
                    version=ChartVersion.of(
                        subject, "cert_manager_version", cert_manager_version, CERT_MANAGER_VERSION
                    ),
                    values=_merged({"crds": {"enabled": True}}, cert_manager_values),
                )
            )

        if recovery:
            prerequisites.append(cluster.restore(recovery, after=list(prerequisites)))

        private_ca = ca_certs is not None
        our_values = pulumi.Output.all(
            hostname=hostname, replicas=replicas, lets_encrypt_email=lets_encrypt_email, ingress_class=ingress_class
        ).apply(lambda known: chart.rancher_values(source=source, private_ca=private_ca, **known))
        release = cluster.install(
            "rancher",
            namespace=chart.NAMESPACE,
            repository=repository,
            version=wanted,
            # Added last and still wrapped, so that it does not turn the other values into secrets.
            values=_merged(our_values, values).apply(lambda rest: {**rest, "bootstrapPassword": self.initial_password}),
            after=prerequisites,
        )

        self.version, late_checks = wanted.installed(release.id, release.version), Checks()
        check_against(self.version, late_checks)

        # Whatever uses the URL waits for the release. Its id stays known while it previews an upgrade, unlike its
        # status; an unknown URL would make every resource on this Rancher preview a change.
        self.url = pulumi.Output.all(hostname, port, release.id).apply(lambda known: chart.server_url(*known[:2]))
        if source == "rancher":
            ca_certs = cluster.read_ca(release)
        self.ca_certs = pulumi.Output.from_input(ca_certs)

        bootstrap = Bootstrap(
            resource_name,
            url=self.url,
            ca_certs=ca_certs,
            initial_password=self.initial_password,
            password=password,
            server_url=self.url,  # The ingress serves no other name, so agents must follow a new `hostname`.
            timeout=timeout,
            opts=late_checks.holding_back(self.child("bootstrap")),
        )
        self.password, self.token, self.provider = bootstrap.password, bootstrap.token, bootstrap.provider
        self.register_outputs({"url": self.url, "ca_certs": self.ca_certs})

    # Not a class annotation like the rest: Pulumi evaluates those, and this type is from an optional package.
    @property
    def kubernetes_provider(self) -> "k8s.Provider":
        """For resources of your own on the same cluster."""
        return self._kubernetes_provider


def _merged(ours: pulumi.Input[Mapping[str, Any]], theirs: Any) -> pulumi.Output[dict[str, Any]]:
    return pulumi.Output.all(ours, theirs).apply(lambda both: chart.merge_values(both[0], both[1] or {}))
