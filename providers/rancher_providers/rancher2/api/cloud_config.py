"""Harvester's `cloud-provider-config`, which Rancher moves from a cluster's spec to a secret, leaving a reference."""

import copy

from ...errors import InputError
from ...schema.trees import Json, dig

KEY = "cloud-provider-config"


def is_reference(value: object) -> bool:
    return isinstance(value, str) and value.startswith("secret://")


def holds_text(cluster: Json) -> bool:
    return any(not is_reference(config[KEY]) for config in _harvester_configs(cluster))


def refuse_new_text(stored: Json, declared: Json) -> None:
    """Rancher moves text only once, so any that came later would stay readable in the spec."""
    earlier = [config[KEY] for config in _harvester_configs(stored)]
    if earlier and any(
        not is_reference(each[KEY]) and each[KEY] not in earlier for each in _harvester_configs(declared)
    ):
        raise InputError(
            f"New text in `{KEY}` would stay readable in the cluster's spec; put it in a Secret in the cluster's "
            "workspace, and give `secret://<workspace>:<name>`."
        )


def with_texts(live: Json, sent: Json) -> Json:
    """`live` as it was before the move. `sent` is the cluster as it was last written."""
    return _swapped(live, _moves(live, sent))


def with_references(edited: Json, live: Json, sent: Json) -> Json:
    """The reverse, for each text that an edit has left as it was."""
    return _swapped(edited, [(text, reference) for reference, text in _moves(live, sent)])


def _moves(live: Json, sent: Json) -> list[tuple[str, str]]:
    pairs = zip(_harvester_configs(live), _harvester_configs(sent), strict=False)
    return [(now[KEY], was[KEY]) for now, was in pairs if is_reference(now[KEY]) and not is_reference(was[KEY])]


def _swapped(cluster: Json, swaps: list[tuple[str, str]]) -> Json:
    """Each swap is used once, since two entries with one text get a secret each."""
    cluster = copy.deepcopy(cluster) if swaps else cluster
    configs = _harvester_configs(cluster)
    for old, new in swaps:
        if config := next((each for each in configs if each[KEY] == old), None):
            config[KEY] = new
    return cluster


def _harvester_configs(cluster: Json) -> list[Json]:
    configs = [dig(entry, "config") for entry in dig(cluster, "spec", "rkeConfig", "machineSelectorConfig") or []]
    return [each for each in configs if dig(each, KEY) and str(each.get("cloud-provider-name")).lower() == "harvester"]
