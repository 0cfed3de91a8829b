"""Lookups of what clusters are made with."""

from ...schema.fields import RESOURCE_NAME
from ...schema.trees import Json
from ...sdk.fields import Out, Str, arg, shown
from ..api.formats import CLUSTER_ID, DISPLAY_NAME, DNS_NAME
from ..api.lookup import NormanLookupKind, ObjectLookup, ResourceLookupKind
from .cloud_credential import CloudCredential, driver_of
from .cluster_driver import ClusterDriver
from .drivers import Driver
from .machine_config import DRIVER
from .node_driver import NodeDriver
from .pod_security import PodSecurityAdmissionTemplate as Template
from .proxy_config import ClusterProxyConfig


class CloudCredentialLookup(ObjectLookup, token="rancher:CloudCredentialLookup"):
    """Finds a cloud credential; `.id` is what `cloud_credential_id` takes."""

    name: Str = arg(DISPLAY_NAME, "The display name.", default=RESOURCE_NAME, replaces=True)
    driver: Str = arg(DRIVER, "Its driver, such as `amazonec2`.", default=None, replaces=True, sticky=True)
    description: Out[str] = shown(CloudCredential.description)


class _CloudCredentialLookup(NormanLookupKind, resource=CloudCredentialLookup):
    collection = "cloudcredentials"

    def candidates(self) -> list[Json]:
        return [each for each in super().candidates() if self.declared.get("driver") in (None, driver_of(each))]

    def details(self, live: Json) -> Json:
        return {"driver": driver_of(live)}


class PodSecurityAdmissionTemplateLookup(ObjectLookup, token="rancher:PodSecurityAdmissionTemplateLookup"):
    """Finds a pod security admission template."""

    name: Str = arg(DNS_NAME, "Such as `rancher-restricted`.", default=RESOURCE_NAME, replaces=True)
    description: Out[str] = shown(Template.description)
    enforce: Out[str] = shown(Template.enforce)
    audit: Out[str] = shown(Template.audit)
    warn: Out[str] = shown(Template.warn)
    enforce_version: Out[str] = shown(Template.enforce_version)
    audit_version: Out[str] = shown(Template.audit_version)
    warn_version: Out[str] = shown(Template.warn_version)
    exempt_namespaces: Out[list[str]] = shown(Template.exempt_namespaces)
    exempt_usernames: Out[list[str]] = shown(Template.exempt_usernames)
    exempt_runtime_classes: Out[list[str]] = shown(Template.exempt_runtime_classes)


class _PodSecurityAdmissionTemplateLookup(ResourceLookupKind, resource=PodSecurityAdmissionTemplateLookup):
    finds = Template


class _DriverLookup(ObjectLookup):
    name: Str = arg(Driver.name.format, Driver.name.doc, default=RESOURCE_NAME, replaces=True)
    url: Str = arg(Driver.url.format, "Where Rancher downloads it.", default=None, replaces=True, sticky=True)
    active: Out[bool] = shown(Driver.active)
    builtin: Out[bool] = shown(Driver.builtin, "Whether it came with Rancher.")
    checksum: Out[str] = shown(Driver.checksum)
    ui_url: Out[str] = shown(Driver.ui_url)
    whitelist_domains: Out[list[str]] = shown(Driver.whitelist_domains)


class _DriverLookupKind(ResourceLookupKind):
    def matches(self, candidate: Json) -> bool:
        return super().matches(candidate) and self.declared.get("url") in (None, candidate["spec"].get("url"))


class NodeDriverLookup(_DriverLookup, token="rancher:NodeDriverLookup"):
    """Finds a node driver."""

    description: Out[str] = shown(NodeDriver.description)
    external_id: Out[str] = shown(NodeDriver.external_id)


class _NodeDriverLookup(_DriverLookupKind, resource=NodeDriverLookup):
    finds = NodeDriver


class ClusterDriverLookup(_DriverLookup, token="rancher:ClusterDriverLookup"):
    """Finds a cluster driver."""

    actual_url: Out[str] = shown(ClusterDriver.actual_url)


class _ClusterDriverLookup(_DriverLookupKind, resource=ClusterDriverLookup):
    finds = ClusterDriver


class ClusterProxyConfigLookup(ObjectLookup, token="rancher:ClusterProxyConfigLookup"):
    """Finds a cluster's proxy config."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster.", replaces=True)
    enabled: Out[bool] = shown(ClusterProxyConfig.enabled, "Whether its service accounts' tokens are accepted.")


class _ClusterProxyConfigLookup(ResourceLookupKind, resource=ClusterProxyConfigLookup):
    finds = ClusterProxyConfig
