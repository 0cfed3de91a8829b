"""What `RancherServer` puts on its cluster. Imported late, because pulumi-kubernetes is optional."""

import base64
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote

import pulumi
import pulumi_kubernetes as k8s

from rancher_providers.schema.trees import leaves

from ..backup import storage
from ..component import Component
from .chart import CERTIFICATE_SECRET, NAMESPACE
from .chart_version import ChartVersion
from .restore import Recovery


class HostCluster:
    """Declares resources on one cluster, as children of `parent` with names that start with `name`."""

    def __init__(
        self,
        name: str,
        parent: Component,
        *,
        kubeconfig: pulumi.Input[str],
        identifier: pulumi.Input[str] | None,
        timeout: pulumi.Input[int],
    ) -> None:
        self._name = name
        self._parent = parent
        self._timeout = timeout
        self.provider = k8s.Provider(
            name,
            kubeconfig=pulumi.Output.secret(kubeconfig),
            cluster_identifier=identifier,
            enable_server_side_apply=True,  # NamespacePatch needs it, whatever the environment says.
            opts=parent.unretained_child(),
        )

    def install(
        self,
        chart: str,
        *,
        namespace: str,
        repository: pulumi.Input[str],
        version: ChartVersion,
        values: pulumi.Input[Mapping[str, Any]],
        after: Sequence[pulumi.Resource] = (),
        **options: Any,
    ) -> k8s.helm.v3.Release:
        """Install a chart and wait until it is ready. The chart's name is also its role in the component."""
        location = pulumi.Output.from_input(repository).apply(lambda url: _locate(chart, url))
        resolved = pulumi.Output.from_input(values)
        return k8s.helm.v3.Release(
            f"{self._name}-{chart}",
            name=chart,  # Not auto-named: Rancher finds its own Deployment by the name "rancher".
            namespace=namespace,
            create_namespace=True,
            chart=location["chart"],
            repository_opts=k8s.helm.v3.RepositoryOptsArgs(
                **{key: _unless_none(location[key]) for key in ("repo", "username", "password")}
            ),
            version=version.declared,
            values=values,
            allow_null_values=pulumi.Output.unsecret(resolved.apply(_needs_nulls)),
            value_yaml_files=pulumi.Output.unsecret(resolved.apply(_files_of_nulls)),
            timeout=self._timeout,
            opts=self._options(chart, depends_on=after, ignore_changes=version.ignore_changes, **options),
        )

    def store_certificate(
        self, certificate: pulumi.Input[str], private_key: pulumi.Input[str], ca_certs: pulumi.Input[str] | None
    ) -> list[pulumi.Resource]:
        """Make the Secrets in which the chart expects a certificate of the user's own."""
        # A patch makes the namespace or accepts the one there, and never deletes it. Rancher puts finalizers on it,
        # so once Rancher is gone a delete would hang.
        namespace = k8s.core.v1.NamespacePatch(
            f"{self._name}-namespace", metadata={"name": NAMESPACE}, opts=self._options(retain_on_delete=True)
        )
        key_pair = {"tls.crt": certificate, "tls.key": private_key}
        after = self._options("certificate", depends_on=[namespace])
        secrets = [self._secret(CERTIFICATE_SECRET, CERTIFICATE_SECRET, NAMESPACE, key_pair, after)]
        if ca_certs is not None:
            after = self._options(depends_on=[namespace])
            secrets.append(self._secret("tls-ca", "tls-ca", NAMESPACE, {"cacerts.pem": ca_certs}, after))
        return secrets

    def restore(self, recovery: Recovery, after: Sequence[pulumi.Resource]) -> pulumi.Resource:
        """Install the backup operator and wait for it to restore. It stays, for a `RancherBackup` to borrow."""
        for chart in (f"{storage.CHART}-crd", storage.CHART):
            release = self.install(
                chart,
                namespace=storage.NAMESPACE,
                repository=recovery.repository,
                version=recovery.version,
                values=recovery.values if chart == storage.CHART else {},
                after=after,
                retain_on_delete=True,
            )
            after = [release]

        # Their names follow the file too. A later backup holds them, and must not overwrite those that restore it.
        contents = {"key": recovery.key_data, "s3": recovery.login}
        names = {purpose: pulumi.Output.concat(recovery.name, "-", purpose) for purpose in contents}
        secrets = [
            self._secret(f"restore-{purpose}", names[purpose], storage.NAMESPACE, data, self._options(depends_on=after))
            for purpose, data in contents.items()
            if data is not None
        ]
        # The first condition is the verdict or the error that is being retried, which the status line then shows.
        waiting: dict[str, pulumi.Input[str]] = {
            "pulumi.com/waitFor": "jsonpath={.status.conditions[0].message}=Completed",
            "pulumi.com/timeoutSeconds": pulumi.Output.from_input(self._timeout).apply(str),
        }
        return k8s.apiextensions.CustomResource(
            f"{self._name}-restore",
            api_version=storage.API_VERSION,
            kind="Restore",
            metadata=k8s.meta.v1.ObjectMetaArgs(name=recovery.name, annotations=waiting),
            spec={
                "backupFilename": recovery.file,
                "storageLocation": storage.storage_location(recovery.place, recovery.login, names["s3"]),
                "encryptionConfigSecretName": names["key"],
                "prune": False,  # It would delete what the new cluster has and the old one had not.
            },
            opts=self._options(depends_on=[*after, *secrets]),
        )

    def read_ca(self, release: k8s.helm.v3.Release) -> pulumi.Output[str]:
        """Read the CA that Rancher made for itself, over the cluster's verified connection.

        Rancher publishes it in a setting before it reports ready. The Secret `tls-rancher` has it too, but reading
        that would copy the CA's private key into the state.
        """
        once_installed = release.id.apply(lambda _: "cacerts")
        opts = self._parent.unretained_child(provider=self.provider, id=once_installed)
        return _RancherSetting(f"{self._name}-cacerts", opts).value

    def _secret(
        self,
        role: str,
        name: pulumi.Input[str],
        namespace: str,
        data: pulumi.Input[Mapping[str, pulumi.Input[str]]],
        opts: pulumi.ResourceOptions,
    ) -> pulumi.Resource:
        return k8s.core.v1.Secret(
            f"{self._name}-{role}",
            metadata=k8s.meta.v1.ObjectMetaArgs(name=name, namespace=namespace),
            type="kubernetes.io/tls" if role == CERTIFICATE_SECRET else "Opaque",
            data=_encoded(data),
            opts=opts,
        )

    def _options(self, *roles: str, **options: Any) -> pulumi.ResourceOptions:
        return self._parent.child(*roles, provider=self.provider, **options)


class _RancherSetting(pulumi.CustomResource):
    """A Rancher setting to read. pulumi-kubernetes' own `CustomResource` has no output for a top-level `value`."""

    value: pulumi.Output[str]

    def __init__(self, name: str, opts: pulumi.ResourceOptions) -> None:
        super().__init__("kubernetes:management.cattle.io/v3:Setting", name, {"value": None}, opts)


def _needs_nulls(values: Mapping[str, Any]) -> bool | None:
    """The plugin would drop nulls and empty lists. The switch is left out otherwise, as setting it is an upgrade."""
    return any(leaf in (None, []) for leaf in leaves(values)) or None


def _files_of_nulls(values: Mapping[str, Any]) -> list[pulumi.Asset] | None:
    """Pulumi drops a null from an argument, so the nulls alone go in a file. The plugin keeps them from 4.30 on."""

    def nulls_in(mapping: Mapping[str, Any]) -> dict[str, Any]:
        inner = {key: nulls_in(item) if isinstance(item, dict) else item for key, item in mapping.items()}
        return {key: item for key, item in inner.items() if item is None or (isinstance(item, dict) and item)}

    nulls = nulls_in(values)
    return [pulumi.StringAsset(json.dumps(nulls))] if nulls else None


def _locate(chart: str, repository: str) -> dict[str, pulumi.Input[str] | None]:
    """Helm names a chart in an OCI registry by one URL, and any other by repository and name."""
    address, login = _split_login(repository)
    if address.startswith("oci://"):
        return {"chart": _hide_token(f"{address.rstrip('/')}/{chart}"), "repo": None, **login}
    return {"chart": chart, "repo": _hide_token(address), **login}


def _unless_none(value: pulumi.Output[Any]) -> pulumi.Output[Any]:
    """The plugin refuses a secret that holds nothing, which is what a secret address without a login would give."""
    return pulumi.Output.unsecret(value.apply(lambda known: known is None)).apply(lambda none: None if none else value)


def _hide_token(address: str) -> pulumi.Input[str]:
    """A user name with no password, or a query, may be a token."""
    return pulumi.Output.secret(address) if "@" in address or "?" in address else address


def _split_login(repository: str) -> tuple[str, dict[str, pulumi.Output[str] | None]]:
    """Helm quotes the address in its errors, so a whole login is taken out of it."""
    found = re.fullmatch(r"(\w+://)([^/:]+):([^/]+)@(.*)", repository)
    if not found:
        return repository, {"username": None, "password": None}
    scheme, username, password, rest = found.groups()
    return scheme + rest, {
        "username": pulumi.Output.secret(unquote(username)),
        "password": pulumi.Output.secret(unquote(password)),
    }


def _encoded(data: Any) -> Any:
    """Member by member where it can be, so that a preview knows the keys and `ignore_changes` can name one."""
    if isinstance(data, pulumi.Output):
        return pulumi.Output.secret(data.apply(_encoded))
    return {key: pulumi.Output.secret(text).apply(_base64) for key, text in data.items()}


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
