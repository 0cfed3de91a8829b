"""Config maps."""

from ...schema.fields import RESOURCE_NAME
from ...schema.formats import FLAG, SCALAR, MapOf
from ...schema.trees import Json
from ...sdk.fields import Bool, Str, StrMap, arg
from ..api.formats import CLUSTER_ID, DATA_KEY, DNS_LABEL, DNS_NAME
from ..api.kube import KubeKind, KubeObject
from .manifest_format import ENCODED


def is_frozen(stored: Json, _declared: Json) -> bool:
    return bool(stored.get("immutable"))


class ConfigMap(KubeObject, token="rancher:ConfigMap"):
    """A config map. Keys that others add are kept."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster.", replaces=True)
    namespace: Str = arg(DNS_LABEL, "The namespace, which must exist.", replaces=True)
    name: Str = arg(DNS_NAME, "The config map's name.", default=RESOURCE_NAME, replaces=True)
    data: StrMap = arg(
        MapOf(SCALAR, DATA_KEY), "Text values.", default=None, wire="data", replaces=is_frozen, delete_first=True
    )
    binary_data: StrMap = arg(
        MapOf(ENCODED, DATA_KEY),
        "Other values, in base64.",
        default=None,
        wire="binaryData",
        replaces=is_frozen,
        delete_first=True,
    )
    immutable: Bool = arg(
        FLAG,
        "Freeze it, so that a later change to its data replaces it.",
        default=None,
        wire="immutable",
        replaces=is_frozen,
        delete_first=True,
    )


class _ConfigMap(KubeKind, resource=ConfigMap):
    id_parts = ("cluster_id", "namespace", "name")
    api_version, kind, plural = "v1", "ConfigMap", "configmaps"
    creates_first = True
