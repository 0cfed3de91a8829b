"""One Kubernetes object as people write it, or paste it from `kubectl get`."""

import base64
from typing import Any

from ...schema.formats import TEXT, Format, Invalid, Key, MapOf, Text, parse_part
from ...schema.trees import UNKNOWN, Json, dig, holds_unknown
from ..api import cloud_config
from ..api.formats import BASE64, DATA_KEY, DNS_LABEL
from ..api.kube_document import KubeDocument
from .manifest_exports import drop_controllers_parts, is_controllers

_API_VERSION = Text(r"([-.a-z0-9]+/)?[-a-z0-9]+", "such as `v1` or `apps/v1`")
_KIND = Text(r"[A-Z][A-Za-z0-9]*", "a capitalised kind, such as `Deployment`")
_NAME = Text(r"(?!\.\.?$)[^/%]+", "a name with no `/` or `%` in it")


class _Encoded(Text):
    """Base64, in the one spelling that the API server gives back."""

    def parse(self, value: Any) -> str:
        text = "".join(super().parse(value).split())
        try:
            return base64.b64encode(base64.b64decode(text, validate=True)).decode()
        except ValueError:
            raise Invalid("must be base64.") from None


ENCODED = _Encoded()


def is_secret(manifest: Json) -> bool:
    return (manifest.get("apiVersion"), manifest.get("kind")) == ("v1", "Secret")


class _OneObject(KubeDocument):
    def parse(self, value: Any) -> Json:
        manifest = super().parse(value)
        if "items" in manifest and str(manifest.get("kind")).endswith("List"):
            raise Invalid("is a list of objects; make one Manifest for each.")
        _require(manifest, _API_VERSION, "apiVersion")
        _require(manifest, _KIND, "kind")
        if (metadata := dig(manifest, "metadata")) is not UNKNOWN:
            _require(manifest, _NAME, "metadata", "name")
            if metadata.get("namespace"):
                _require(manifest, DNS_LABEL, "metadata", "namespace")
            drop_controllers_parts(manifest)
            # A null `annotations` would take the owner mark with it.
            manifest["metadata"] = {key: item for key, item in metadata.items() if item not in (None, "")}
        return _with_string_data_folded(manifest) if is_secret(manifest) else manifest

    def holds_credential(self, value: Any) -> bool:
        return is_secret(value) or cloud_config.holds_text(value)

    def member(self, key: Key) -> Format:
        inner = super().member(key)
        inner.stays = is_controllers(self.path, str(key))
        return inner


def _require(manifest: Json, format_: Text, *keys: str) -> None:
    if not (value := dig(manifest, *keys)):
        raise Invalid(f"needs `{'.'.join(keys)}`.")
    try:
        if value is not UNKNOWN:
            format_.parse(value)
    except Invalid as error:
        raise Invalid(str(error), "".join(f"[{key!r}]" for key in keys)) from None


def _with_string_data_folded(secret: Json) -> Json:
    """As the API server does, which never gives `stringData` back."""
    encoded = parse_part(MapOf(ENCODED, DATA_KEY), secret.pop("data", None) or {}, "data")
    plain = parse_part(MapOf(TEXT, DATA_KEY), secret.pop("stringData", None) or {}, "stringData")
    if holds_unknown([encoded, plain]):
        return secret | {"data": UNKNOWN}
    return secret | {"data": encoded | {key: BASE64.to_wire(text) for key, text in plain.items()}}


MANIFEST = _OneObject()
