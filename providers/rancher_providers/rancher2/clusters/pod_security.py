"""Pod security admission templates."""

from ...schema.fields import RESOURCE_NAME
from ...schema.formats import Choice, ListOf, Text
from ...sdk.fields import Str, StrList, arg
from ..api.formats import DNS_LABEL, DNS_NAME, NORMAN_TEXT
from ..api.norman import NormanKind, NormanObject

_LEVEL = Choice("privileged", "baseline", "restricted")
_VERSION = Text(r"latest|v1\.(0|[1-9][0-9]*)", "`latest` or a minor version such as `v1.33`")
_NAMES = ListOf(NORMAN_TEXT, ordered=False)
_DEFAULTS = "configuration.defaults"
_EXEMPT = "configuration.exemptions"


class PodSecurityAdmissionTemplate(NormanObject, token="rancher:PodSecurityAdmissionTemplate"):
    """Pod security defaults for the clusters that name it. Its `.id` is its name."""

    name: Str = arg(DNS_NAME, "The template's name.", default=RESOURCE_NAME, wire="name", replaces=True)
    description: Str = arg(NORMAN_TEXT, "Free text.", default=None, wire="description")
    enforce: Str = arg(_LEVEL, "Pods that break this level are refused.", wire=f"{_DEFAULTS}.enforce")
    audit: Str = arg(_LEVEL, "Pods that break it are logged.", default="privileged", wire=f"{_DEFAULTS}.audit")
    warn: Str = arg(_LEVEL, "Pods that break it get a warning.", default="privileged", wire=f"{_DEFAULTS}.warn")
    enforce_version: Str = arg(
        _VERSION, "The version of the `enforce` level.", default="latest", wire=f"{_DEFAULTS}.enforce-version"
    )
    audit_version: Str = arg(
        _VERSION, "The version of the `audit` level.", default="latest", wire=f"{_DEFAULTS}.audit-version"
    )
    warn_version: Str = arg(
        _VERSION, "The version of the `warn` level.", default="latest", wire=f"{_DEFAULTS}.warn-version"
    )
    exempt_namespaces: StrList = arg(
        ListOf(DNS_LABEL, ordered=False), "Namespaces that are not checked.", default=None, wire=f"{_EXEMPT}.namespaces"
    )
    exempt_usernames: StrList = arg(_NAMES, "Users who are not checked.", default=None, wire=f"{_EXEMPT}.usernames")
    exempt_runtime_classes: StrList = arg(
        _NAMES, "Runtime classes that are not checked.", default=None, wire=f"{_EXEMPT}.runtimeClasses"
    )


class _PodSecurityAdmissionTemplate(NormanKind, resource=PodSecurityAdmissionTemplate):
    collection = "podsecurityadmissionconfigurationtemplates"
