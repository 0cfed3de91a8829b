"""The checks that Kubernetes makes on the metadata of any object."""

from __future__ import annotations

import re

from rancher_sim.rancher2.errors import ApiError, invalid
from rancher_sim.rancher2.kinds import NAMESPACE, Kind
from rancher_sim.rancher2.objects import annotations_of, labels_of, name_of
from rancher_sim.web import Json

_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_SUBDOMAIN = re.compile(rf"{_LABEL}(\.{_LABEL})*")
_WORD = re.compile(r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?")
_MAX_ANNOTATION_BYTES = 256 * 1024


def is_dns_label(name: str) -> bool:
    return len(name) <= 63 and re.fullmatch(_LABEL, name) is not None


def is_dns_subdomain(name: str) -> bool:
    return len(name) <= 253 and _SUBDOMAIN.fullmatch(name) is not None


def check_structure(kind: Kind, obj: Json) -> None:
    """Refuse what could not even be decoded."""
    for key in ("metadata", "spec"):
        if not isinstance(obj.get(key) or {}, dict):
            raise undecodable(kind, f"{key} is not an object")
    check_string_map(kind, "metadata.labels", labels_of(obj))
    check_string_map(kind, "metadata.annotations", annotations_of(obj))


def check_string_map(kind: Kind, path: str, value: object) -> None:
    if not isinstance(value, dict) or not all(isinstance(item, str) for item in value.values()):
        raise undecodable(kind, f"{path} is not a map of strings")


def undecodable(kind: Kind, problem: str) -> ApiError:
    return ApiError(
        400, "BadRequest", f'{kind.name} in version "{kind.version}" cannot be handled as a {kind.name}: {problem}'
    )


def check_metadata(kind: Kind, obj: Json) -> None:
    if problem := _metadata_problem(kind, obj):
        raise invalid(f"{kind.name}.{kind.group}".rstrip("."), name_of(obj), f"metadata.{problem}")


def _metadata_problem(kind: Kind, obj: Json) -> str | None:
    name = name_of(obj)
    if not name:
        return "name: Required value: name or generateName is required"
    if not (is_dns_label(name) if kind is NAMESPACE else is_dns_subdomain(name)):
        return f'name: Invalid value: "{name}": must be a lowercase RFC 1123 name'
    for key, value in labels_of(obj).items():
        if not _is_qualified_name(key):
            return f'labels: Invalid value: "{key}": not a qualified name'
        if value and not _WORD.fullmatch(value):
            return f"labels: Invalid value: \"{value}\": must be at most 63 alphanumerics, '-', '_' or '.'"
    for key in annotations_of(obj):
        if not _is_qualified_name(key.lower()):
            return f'annotations: Invalid value: "{key}": not a qualified name'
    if sum(len(f"{key}{value}".encode()) for key, value in annotations_of(obj).items()) > _MAX_ANNOTATION_BYTES:
        return f"annotations: Too long: may not be more than {_MAX_ANNOTATION_BYTES} bytes"
    return None


def _is_qualified_name(key: str) -> bool:
    prefix, slash, name = key.rpartition("/")
    return _WORD.fullmatch(name) is not None and (not slash or is_dns_subdomain(prefix))
