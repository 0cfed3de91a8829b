"""Rancher 1.6 (Cattle): everything a program imports."""

from typing import TYPE_CHECKING

from ..lazy_exports import LazyExports

_exports = LazyExports(
    __name__,
    classes={
        "rancher_providers.cattle.catalog": "Catalog",
        "rancher_providers.cattle.certificate": "Certificate",
        "rancher_providers.cattle.environment": "Environment",
        "rancher_providers.cattle.host": "Host",
        "rancher_providers.cattle.lookups": "CertificateLookup EnvironmentLookup SettingLookup StackLookup",
        "rancher_providers.cattle.provider": "Provider",
        "rancher_providers.cattle.registration": "RegistrationToken",
        "rancher_providers.cattle.registry": "Registry",
        "rancher_providers.cattle.secret": "Secret",
        "rancher_providers.cattle.setting": "Setting",
        "rancher_providers.cattle.stack": "Stack",
        "rancher_providers.cattle.volume": "Volume",
        ".bootstrap": "Bootstrap",
        ".nfs": "NfsStorage",
    },
    typed_dicts={},
)

if TYPE_CHECKING:
    # isort: off
    from rancher_providers.cattle.catalog import Catalog as Catalog
    from rancher_providers.cattle.certificate import Certificate as Certificate
    from rancher_providers.cattle.environment import Environment as Environment
    from rancher_providers.cattle.host import Host as Host
    from rancher_providers.cattle.lookups import (
        CertificateLookup as CertificateLookup,
        EnvironmentLookup as EnvironmentLookup,
        SettingLookup as SettingLookup,
        StackLookup as StackLookup,
    )
    from rancher_providers.cattle.provider import Provider as Provider
    from rancher_providers.cattle.registration import RegistrationToken as RegistrationToken
    from rancher_providers.cattle.registry import Registry as Registry
    from rancher_providers.cattle.secret import Secret as Secret
    from rancher_providers.cattle.setting import Setting as Setting
    from rancher_providers.cattle.stack import Stack as Stack
    from rancher_providers.cattle.volume import Volume as Volume
    from .bootstrap import Bootstrap as Bootstrap
    from .nfs import NfsStorage as NfsStorage
else:
    __all__, __getattr__, __dir__ = _exports.names, _exports.load, _exports.listed
