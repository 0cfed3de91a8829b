"""Lookups of objects inside a cluster."""

from typing import Any

from ...schema.fields import RESOURCE_NAME
from ...schema.formats import TEXT, MapOf
from ...schema.trees import Json
from ...sdk.fields import Out, Str, arg, out, shown
from ..api.formats import CLUSTER_ID, DNS_LABEL, DNS_NAME, PROJECT_ID
from ..api.lookup import ObjectLookup, ResourceLookupKind
from ..apps.catalog import Catalog
from .certificate import Certificate
from .config_map import ConfigMap
from .namespace import Namespace, check_place
from .project import project_of
from .registry_secret import RegistrySecret
from .secret import NamespacedSecretKind, ProjectSecretKind, ScopedSecret, Secret
from .storage_class import StorageClass
from .typed_secret import NamespacedTypedSecret


class _NamedLookup(ObjectLookup):
    name: Str = arg(DNS_NAME, "Its name.", default=RESOURCE_NAME, replaces=True)
    resource_version: Out[str] = out(
        "Changes with each write, but for a project's secrets.", wire="metadata.resourceVersion"
    )


class _SecretDataLookup(_NamedLookup):
    annotations: Out[dict[str, str]] = shown(
        ObjectLookup.annotations, "Its annotations, where `kubectl apply` keeps a copy of its data.", secret=True
    )


class CatalogLookup(_NamedLookup, token="rancher:CatalogLookup"):
    """Finds a chart repository."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster.", replaces=True)
    url: Out[str] = shown(Catalog.url)
    git_repo: Out[str] = shown(Catalog.git_repo, "Its git repository.")
    git_branch: Out[str] = shown(Catalog.git_branch)
    client_secret: Out[dict[str, str]] = shown(Catalog.client_secret)
    ca_certs: Out[str] = shown(Catalog.ca_certs)
    insecure: Out[bool] = shown(Catalog.insecure)
    plain_http: Out[bool] = shown(Catalog.plain_http)
    refresh_interval: Out[int] = shown(Catalog.refresh_interval)
    enabled: Out[bool] = shown(Catalog.enabled)
    service_account: Out[str] = shown(Catalog.service_account)
    service_account_namespace: Out[str] = shown(Catalog.service_account_namespace)
    exponential_backoff_min_wait: Out[int] = shown(Catalog.exponential_backoff_min_wait)
    exponential_backoff_max_wait: Out[int] = shown(Catalog.exponential_backoff_max_wait)
    exponential_backoff_max_retries: Out[int] = shown(Catalog.exponential_backoff_max_retries)


class _CatalogLookup(ResourceLookupKind, resource=CatalogLookup):
    finds = Catalog


class ConfigMapLookup(_SecretDataLookup, token="rancher:ConfigMapLookup"):
    """Reads a config map. Its data is kept secret, since whoever wrote it may have put a secret there."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster.", replaces=True)
    namespace: Str = arg(DNS_LABEL, "The namespace.", default="default", replaces=True)
    data: Out[dict[str, str]] = shown(ConfigMap.data, secret=True)
    binary_data: Out[dict[str, str]] = shown(ConfigMap.binary_data, secret=True)
    immutable: Out[bool] = shown(ConfigMap.immutable, "Whether it is frozen.")


class _ConfigMapLookup(ResourceLookupKind, resource=ConfigMapLookup):
    finds = ConfigMap


class StorageClassLookup(_NamedLookup, token="rancher:StorageClassLookup"):
    """Finds a storage class."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster.", replaces=True)
    provisioner: Out[str] = shown(StorageClass.provisioner)
    parameters: Out[dict[str, str]] = shown(StorageClass.parameters)
    reclaim_policy: Out[str] = shown(StorageClass.reclaim_policy)
    volume_binding_mode: Out[str] = shown(StorageClass.volume_binding_mode)
    mount_options: Out[list[str]] = shown(StorageClass.mount_options)
    allow_volume_expansion: Out[bool] = shown(StorageClass.allow_volume_expansion, "Whether claims may grow.")
    default: Out[bool] = shown(StorageClass.default, "Whether it serves the claims that name no class.")


class _StorageClassLookup(ResourceLookupKind, resource=StorageClassLookup):
    finds = StorageClass


class NamespaceLookup(_NamedLookup, token="rancher:NamespaceLookup"):
    """Finds a namespace, in a cluster or in a project."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster.", default=None, replaces=True, sticky=True)
    project_id: Str = arg(PROJECT_ID, "The project that it is in.", default=None, replaces=True, sticky=True)
    description: Out[str] = shown(Namespace.description)
    resource_quota: Out[dict[str, Any]] = shown(Namespace.resource_quota)
    container_default_resource_limit: Out[dict[str, Any]] = shown(Namespace.container_default_resource_limit)

    @classmethod
    def validate(cls, args: Json) -> None:
        check_place(args)


class _NamespaceLookup(ResourceLookupKind, resource=NamespaceLookup):
    finds = Namespace

    def candidates(self) -> list[Json]:
        return [each for each in super().candidates() if self.declared.get("project_id") in (None, project_of(each))]


class _ScopedLookup(_SecretDataLookup):
    project_id: Str = arg(PROJECT_ID, "The project, for a project-wide one.", default=None, replaces=True)
    cluster_id: Str = arg(CLUSTER_ID, "With `namespace`, may stand in for `project_id`.", default=None, replaces=True)
    namespace: Str = arg(DNS_LABEL, "The namespace, for one that is in a namespace.", default=None, replaces=True)
    description: Out[str] = shown(ScopedSecret.description)

    @classmethod
    def validate(cls, args: Json) -> None:
        ScopedSecret.validate(args)


class _ScopedLookupKind(ResourceLookupKind):
    def candidates(self) -> list[Json]:
        """A secret of another type is in a create's way, but for a lookup it is just not there."""
        finder = self.finder
        if isinstance(finder, ProjectSecretKind):
            return ProjectSecretKind.find(finder)
        if isinstance(finder, NamespacedTypedSecret):
            return [each for each in NamespacedSecretKind.find(finder) if each["type"] == finder.secret_type]
        return finder.find()


class SecretLookup(_ScopedLookup, token="rancher:SecretLookup"):
    """Reads a secret, project-wide or in one namespace."""

    data: Out[dict[str, str]] = shown(Secret.data)
    encoded_data: Out[dict[str, str]] = out(
        "The same in base64, for values that are not text.", MapOf(TEXT), wire="data", secret=True
    )
    type: Out[str] = shown(Secret.type, "The Kubernetes type.")
    immutable: Out[bool] = shown(Secret.immutable, "Whether it is frozen.")


class _SecretLookup(_ScopedLookupKind, resource=SecretLookup):
    finds = Secret


class CertificateLookup(_ScopedLookup, token="rancher:CertificateLookup"):
    """Finds a TLS certificate, project-wide or in one namespace. `SecretLookup` reads a namespaced one's key."""

    certs: Out[str] = shown(Certificate.certs)


class _TlsCertificateLookup(_ScopedLookupKind, resource=CertificateLookup):
    finds = Certificate


class RegistrySecretLookup(_ScopedLookup, token="rancher:RegistrySecretLookup"):
    """Finds credentials for pulling images. Rancher does not show the passwords of project-wide ones."""

    registries: Out[dict[str, Any]] = shown(RegistrySecret.registries)


class _RegistrySecretLookup(_ScopedLookupKind, resource=RegistrySecretLookup):
    finds = RegistrySecret
