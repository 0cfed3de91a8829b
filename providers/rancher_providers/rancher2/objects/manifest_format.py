"""One Kubernetes object as people write it, or paste it from `kubectl get`."""

import base64
from typing import Any

from ...lifecycle.marks import ANNOTATION
from ...schema.formats import TEXT, Invalid, MapOf, Text, parse_part
from ...schema.trees import Json, dig, patched
from ..api.formats import BASE64, DATA_KEY, DNS_LABEL
from ..api.kube_document import KubeDocument

_API_VERSION = Text(r"([-.a-z0-9]+/)?[-a-z0-9]+", "such as `v1` or `apps/v1`")
_KIND = Text(r"[A-Z][A-Za-z0-9]*", "a capitalised kind, such as `Deployment`")
_NAME = Text(r"(?!\.\.?$)[^/%]+", "a name with no `/` or `%` in it")
_SET_BY_THE_SERVER = ("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink")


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
    return (manifest["apiVersion"], manifest["kind"]) == ("v1", "Secret")


class _OneObject(KubeDocument):
    def parse(self, value: Any) -> Json:
        manifest = super().parse(value)
        if "items" in manifest and str(manifest.get("kind")).endswith("List"):
            raise Invalid("is a list of objects; make one Manifest for each.")
        _require(manifest, _API_VERSION, "apiVersion")
        _require(manifest, _KIND, "kind")
        _require(manifest, _NAME, "metadata", "name")
        metadata = manifest["metadata"]
        if metadata.get("namespace"):
            _require(manifest, DNS_LABEL, "metadata", "namespace")
        not_ours: Json = dict.fromkeys(_SET_BY_THE_SERVER)
        if dig(metadata, "annotations", ANNOTATION):
            not_ours["annotations"] = {ANNOTATION: None}
        # A null `annotations` would take the owner mark with it.
        not_ours |= {key: None for key, item in metadata.items() if item in (None, "")}
        manifest = patched(manifest, {"status": None, "metadata": not_ours})
        return _with_string_data_folded(manifest) if is_secret(manifest) else manifest


def _require(manifest: Json, format_: Text, *keys: str) -> None:
    if not (value := dig(manifest, *keys)):
        raise Invalid(f"needs `{'.'.join(keys)}`.")
    try:
        format_.parse(value)
    except Invalid as error:
        raise Invalid(str(error), "".join(f"[{key!r}]" for key in keys)) from None


def _with_string_data_folded(secret: Json) -> Json:
    """As the API server does, which never gives `stringData` back."""
    encoded = parse_part(MapOf(ENCODED, DATA_KEY), secret.pop("data", None) or {}, "data")
    plain = parse_part(MapOf(TEXT, DATA_KEY), secret.pop("stringData", None) or {}, "stringData")
    return secret | {"data": encoded | {key: BASE64.to_wire(text) for key, text in plain.items()}}


MANIFEST = _OneObject()
