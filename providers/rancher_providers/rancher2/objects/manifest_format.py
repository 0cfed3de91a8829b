"""One Kubernetes object as people write it, or paste it from `kubectl get`."""

import base64
import re
from collections.abc import Mapping
from typing import Any

from ...schema.formats import TEXT, Format, Invalid, Key, MapOf, Text, parse_part
from ...schema.go_yaml import load_yaml
from ...schema.trees import UNKNOWN, Json, dig, holds_unknown
from ..api import cloud_config
from ..api.formats import BASE64, DATA_KEY, DNS_LABEL
from ..api.kube_document import KubeDocument
from .manifest_exports import drop_controllers_parts, is_controllers

_API_VERSION = Text(r"([-.a-z0-9]+/)?[-a-z0-9]+", "such as `v1` or `apps/v1`")
_KIND = Text(r"[A-Z][A-Za-z0-9]*", "a capitalised kind, such as `Deployment`")
_NAME = Text(r"(?!\.\.?$)[^/%]+", "a name with no `/` or `%` in it")
_DIRECTIVE = re.compile(r"(?m)^%YAML 1\.[12](?=\s)")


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


def objects_in(value: Any) -> list[Any]:
    """The objects in YAML text, a `List` or a Python list, unchecked."""
    if isinstance(value, str):
        return [each for document in _documents(value) for each in _items(document)]
    if isinstance(value, list | tuple):
        return [each for item in value for each in objects_in(item)]
    return _items(value)


def _items(document: Any) -> list[Any]:
    if isinstance(document, Mapping) and isinstance(kind := document.get("kind"), str) and kind.endswith("List"):
        document = (document["items"] or []) if "items" in document else document
    if isinstance(document, list | tuple):
        return [each for item in document for each in _items(item)]
    return [] if document is None else [document]


def _documents(text: str) -> list[Any]:
    """Cut at `---` as kubectl does, so that the limits on size hold for each document and not for the file."""
    documents, line = [], 0
    for part in re.split(r"(?m)^(?=---(?:\s|$))", _DIRECTIVE.sub("", text.removeprefix("\ufeff"))):
        documents.append(load_yaml("\n" * line + part))  # So that an error has the file's line number.
        line += part.count("\n")
    return documents


class _OneObject(KubeDocument):
    def parse(self, value: Any) -> Json:
        if not (found := objects_in(value)):
            raise Invalid("holds no object; give one, or leave the Manifest out.")
        if len(found) > 1:
            raise Invalid(
                "holds several objects, which a preview cannot list while they come from another resource; "
                "give a list of mappings, with the Outputs inside them."
            )
        if isinstance(value, list | tuple) and not isinstance(found[0], Mapping):
            raise Invalid("must list mappings, or YAML texts (the texts themselves, not file names).")
        manifest = super().parse(found[0])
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
