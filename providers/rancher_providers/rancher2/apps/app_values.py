"""Helm values: which of them belong to Rancher rather than to the user, and what the state may show."""

import copy
from typing import Any

from ...schema.documents import Document
from ...schema.formats import Item
from ...schema.trees import Json, dig, equal, is_empty, merge_patch

SET_OUTSIDE = "(set outside Pulumi)"

_REGISTRY = "systemDefaultRegistry"
_IDENTITY = ("clusterId", "clusterName", "url", "systemProjectId")

# Added by us, as by Rancher's UI, or by the server when it has a private registry. None stands for one value.
_IMAGES: Json = dict.fromkeys((_REGISTRY, "imagePullSecrets"))
_CATTLE: Json = dict.fromkeys((*_IDENTITY, "rkePathPrefix", "rkeWindowsPathPrefix")) | _IMAGES
_CATTLE["windows"] = {"enabled": None}
_ADDED: Json = {"global": {"cattle": _CATTLE, **_IMAGES}, "imagePullSecrets": None}


def with_rancher_values(values: Json, facts: Json, *, only_blanks: bool = False) -> Json:
    """Add the cluster's `facts` where the user gave nothing or a blank. The user's registry goes in both places."""
    registry = _registry_in(values) or facts.get(_REGISTRY)
    in_registry = {_REGISTRY: registry} if registry else {}
    return filled(values, {"global": {"cattle": facts | in_registry, **in_registry}}, only_blanks=only_blanks)


def users_values(installed: Json, declared: Json, added: Json = _ADDED) -> Json:
    """The installed values without Rancher's. One that fills a declared blank is shown as that blank."""
    values = {}
    for key, value in installed.items():
        wanted, inner = declared.get(key), added.get(key)
        if key not in declared and (added is _CATTLE or (key in added and not inner)):
            continue
        if inner and isinstance(value, dict):
            value = users_values(value, wanted if isinstance(wanted, dict) else {}, inner)
            if not value and key not in declared:
                continue
        is_placeholder = key in added and key in declared and is_empty(wanted) and not (inner and value)
        values[key] = wanted if is_placeholder else value
    return values


def chosen_by_user(installed: Json, registry: str) -> Json:
    """For adoption: the installed values without those that an upgrade would put back, or that say nothing.

    Anything else stays, such as `global.cattle.psp` or pull secrets, because the next upgrade would drop it.
    """
    values = copy.deepcopy(installed)
    shared = dig(values, "global")
    cattle = dig(shared, "cattle")
    if isinstance(cattle, dict):
        cattle = {key: each for key, each in cattle.items() if key not in _IDENTITY and each != ""}
        shared["cattle"] = cattle
    if {dig(parent, _REGISTRY) or registry for parent in (cattle, shared)} == {registry}:
        _drop_registry(values)
    for parent, key in ((shared, "cattle"), (values, "global")):
        if dig(parent, key) == {}:
            del parent[key]
    return values


def with_those_of_rancher(values: Json, installed: Json, users: Json) -> Json:
    """Put back what `users_values` took out of `installed` to give `users`."""
    ranchers = copy.deepcopy(merge_patch(users, installed))
    if _registry_in(values) != _registry_in(users):  # The other copy came from the one that was edited.
        _drop_registry(ranchers)
    return filled(values, ranchers)


def filled(values: Json, defaults: Json, *, only_blanks: bool = False) -> Json:
    """`values`, with a default in place of each blank and, unless `only_blanks`, for each key that is missing."""
    result = dict(values)
    for key, default in defaults.items():
        value = values.get(key)
        if isinstance(value, dict) and isinstance(default, dict):
            result[key] = filled(value, default, only_blanks=only_blanks)
        elif only_blanks and (key not in values or isinstance(default, dict)):
            continue
        elif key not in values or (is_empty(value) and not is_empty(default)):
            result[key] = default
    return result


class HelmValues(Document):
    def conceal(self, live: Any, declared: Any) -> Any:
        """Show where someone else changed a value, but not its text, which may be a password."""
        split = self.split(live, declared) or self.split(live, None)
        if split is None:
            return SET_OUTSIDE if isinstance(live, str) and live != declared else live
        parts = {key: self.conceal(part, split[1].get(key)) for key, part in split[0].items()}
        named = {key: part | {"name": str(key)} for key, part in parts.items() if isinstance(key, Item)}
        return self.join(parts | named, live)

    def matches(self, live: Any, declared: Any) -> bool:
        return equal(live, declared) or (declared == SET_OUTSIDE and isinstance(live, str))


def _registry_in(values: Json) -> Any:
    return dig(values, "global", _REGISTRY) or dig(values, "global", "cattle", _REGISTRY) or None


def _drop_registry(values: Json) -> None:
    for parent in (dig(values, "global"), dig(values, "global", "cattle")):
        if isinstance(parent, dict):
            parent.pop(_REGISTRY, None)
