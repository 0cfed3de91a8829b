"""Rancher 1.6 (Cattle): everything a program imports."""

from rancher_providers.cattle.catalog import Catalog
from rancher_providers.cattle.certificate import Certificate
from rancher_providers.cattle.environment import Environment
from rancher_providers.cattle.host import Host
from rancher_providers.cattle.lookups import CertificateLookup, EnvironmentLookup, SettingLookup, StackLookup
from rancher_providers.cattle.provider import Provider
from rancher_providers.cattle.registration import RegistrationToken
from rancher_providers.cattle.registry import Registry
from rancher_providers.cattle.secret import Secret
from rancher_providers.cattle.setting import Setting
from rancher_providers.cattle.stack import Stack
from rancher_providers.cattle.volume import Volume

from .bootstrap import Bootstrap
from .nfs import NfsStorage

__all__ = [
    "Bootstrap",
    "Catalog",
    "Certificate",
    "CertificateLookup",
    "Environment",
    "EnvironmentLookup",
    "Host",
    "NfsStorage",
    "Provider",
    "RegistrationToken",
    "Registry",
    "Secret",
    "Setting",
    "SettingLookup",
    "Stack",
    "StackLookup",
    "Volume",
]
