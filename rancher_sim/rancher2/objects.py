"""Reading and editing objects in their Kubernetes form."""

from __future__ import annotations

import base64
import json
import random
from datetime import datetime
from typing import Any

from rancher_sim.web import Json

CREATOR = "field.cattle.io/creatorId"
PROJECT_ID = "field.cattle.io/projectId"
"""As an annotation it holds `<cluster>:<project>`; as a label, only the project."""

_NAME_ALPHABET = "bcdfghjklmnpqrstvwxz2456789"
_random = random.SystemRandom()


def new_object(name: str, namespace: str = "", *, labels: Json | None = None, **content: Any) -> Json:
    metadata = {"name": name, "namespace": namespace, "labels": labels}
    return {"metadata": {key: value for key, value in metadata.items() if value}, **content}


def random_suffix(length: int = 5) -> str:
    return "".join(_random.choices(_NAME_ALPHABET, k=length))


def clone(document: Json) -> Json:
    copied: Json = json.loads(json.dumps(document))
    return copied


def dig(document: Any, *path: str) -> Any:
    """The value at `path`, or `None` if any step is missing."""
    for key in path:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def section(document: Json, *path: str) -> Json:
    """The mapping at `path`, made if need be."""
    for key in path:
        if not isinstance(document.get(key), dict):
            document[key] = {}
        document = document[key]
    return document


def merge_patch(target: Any, patch: Any) -> Any:
    """RFC 7386: mappings merge, `None` removes, anything else replaces."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge_patch(merged.get(key), value)
    return merged


def name_of(obj: Json) -> str:
    return str(dig(obj, "metadata", "name") or "")


def namespace_of(obj: Json) -> str:
    return str(dig(obj, "metadata", "namespace") or "")


def id_of(obj: Json, separator: str = ":") -> str:
    return separator.join(filter(None, (namespace_of(obj), name_of(obj))))


def labels_of(obj: Json) -> dict[str, str]:
    return dig(obj, "metadata", "labels") or {}


def annotations_of(obj: Json) -> dict[str, str]:
    return dig(obj, "metadata", "annotations") or {}


def label(obj: Json, labels: dict[str, str]) -> None:
    section(obj, "metadata", "labels").update(labels)


def annotate(obj: Json, annotations: dict[str, str]) -> None:
    section(obj, "metadata", "annotations").update(annotations)


def mark_lifecycle(obj: Json, *controllers: str) -> None:
    """Leave the annotation by which each of Rancher's controllers remembers having seen an object."""
    annotate(obj, {f"lifecycle.cattle.io/create.{controller}": "true" for controller in controllers})


def is_removing(obj: Json) -> bool:
    return "deletionTimestamp" in obj["metadata"]


def condition_status(obj: Json, name: str) -> str | None:
    conditions = dig(obj, "status", "conditions") or []
    return next((condition["status"] for condition in conditions if condition["type"] == name), None)


def epoch(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()


def encode(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def decode(encoded: str) -> str:
    return base64.b64decode(encoded).decode(errors="replace")
