"""Helm values: which of them belong to Rancher rather than to the user, and what the state may show."""

import copy
from typing import Any

from ...schema.documents import Document
from ...schema.formats import Item
from ...schema.trees import Json, dig, equal, merge_patch

SET_OUTSIDE = "(set outside Pulumi)"

# Added by us, as by Rancher's UI, or by the server when it has a private registry.
_ADDED = (
    ("global", "cattle", "imagePullSecrets"),
    ("global", "cattle"),
    ("global", "systemDefaultRegistry"),
    ("global", "imagePullSecrets"),
    ("imagePullSecrets",),
)
_IDENTITY = ("clusterId", "clusterName", "url")


def with_rancher_values(values: Json, cluster: Json, server_url: str, registry: str) -> Json:
    """Rancher's charts expect these, and the server does not add them. The user's own win."""
    cattle = {"clusterId": cluster["id"], "clusterName": cluster["name"], "url": server_url}
    in_registry = {"systemDefaultRegistry": registry} if registry else {}
    merged: Json = _with_defaults(values, {"global": {"cattle": cattle | in_registry, **in_registry}})
    return merged


def users_values(installed: Json, declared: Json) -> Json:
    """The installed values without Rancher's, unless the user declared those too."""
    values = copy.deepcopy(installed)
    for *parents, key in _ADDED:
        live, wanted = dig(values, *parents), dig(declared, *parents)
        if not isinstance(live, dict) or key not in live:
            continue
        if not isinstance(wanted, dict) or key not in wanted:
            del live[key]
        elif wanted[key] == []:  # The server fills an empty list of pull secrets.
            live[key] = []
        elif isinstance(live[key], dict) and isinstance(wanted[key], dict):
            live[key] = {name: value for name, value in live[key].items() if name in wanted[key]}
    if values.get("global") == {} and "global" not in declared:
        del values["global"]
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
    for parent in (cattle, shared):
        if dig(parent, "systemDefaultRegistry") in ("", registry):
            del parent["systemDefaultRegistry"]
    for parent, key in ((shared, "cattle"), (values, "global")):
        if dig(parent, key) == {}:
            del parent[key]
    return values


def with_those_of_rancher(values: Json, installed: Json, users: Json) -> Json:
    """Put back what `users_values` took out of `installed` to give `users`."""
    restored: Json = _with_defaults(values, merge_patch(users, installed))
    return restored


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


def _with_defaults(values: Any, defaults: Any) -> Any:
    if not isinstance(values, dict) or not isinstance(defaults, dict):
        return values
    return defaults | {key: _with_defaults(value, defaults.get(key)) for key, value in values.items()}
