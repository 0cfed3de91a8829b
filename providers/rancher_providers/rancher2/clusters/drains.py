"""Drain options. Rancher takes one that is left out for zero, which kills pods at once and hangs on an `emptyDir`.

The UI's defaults are put in when writing and are not declared, so values that others have chosen stay theirs.
"""

from ...schema.formats import FLAG, TEXT, ListOf, Record, Whole
from ...schema.trees import Json, dig

DRAINS = ("control_plane_drain_options", "worker_drain_options")

_HOOKS = ListOf(Record({"annotation": TEXT}, required=("annotation",)))
DRAIN_OPTIONS = Record(
    {
        **dict.fromkeys(("enabled", "force", "ignore_daemon_sets", "delete_empty_dir_data", "disable_eviction"), FLAG),
        "grace_period": Whole(-1, "seconds"),
        **dict.fromkeys(("timeout", "skip_wait_for_delete_timeout_seconds"), Whole(0, "seconds")),
        **dict.fromkeys(("pre_drain_hooks", "post_drain_hooks"), _HOOKS),
    }
)

_AS_IN_THE_UI = {"delete_empty_dir_data": True, "grace_period": -1, "ignore_daemon_sets": True, "timeout": 120}


def with_defaults(declared: Json, before: Json, after: Json, *, repair: bool = False) -> Json:
    """The arguments `after`, with defaults for options that are absent, or that nobody has set when drains begin."""
    strategy = dict(after.get("upgrade_strategy") or {})
    for name in [name for name in DRAINS if name in strategy and dig(declared, "upgrade_strategy", name)]:
        options, wanted = strategy[name], declared["upgrade_strategy"][name]
        left_out = {key: value for key, value in _AS_IN_THE_UI.items() if key not in wanted}
        begins = options.get("enabled") and not dig(before, "upgrade_strategy", name, "enabled")
        is_unset = not any(options.get(key) for key in left_out)
        if is_unset and (begins or (repair and name in harmful_drains(declared, before))):
            strategy[name] = options | left_out
        elif options != dig(before, "upgrade_strategy", name):
            strategy[name] = left_out | options
    return after | {"upgrade_strategy": strategy} if strategy else after


def harmful_drains(declared: Json, live: Json) -> list[str]:
    """Those that are on with nothing but zeros for what the program leaves out, its grace period among them."""
    harmful = []
    for name in DRAINS:
        wanted, options = (dig(each, "upgrade_strategy", name) or {} for each in (declared, live))
        is_unset = not any(options.get(key) for key in _AS_IN_THE_UI.keys() - wanted)
        if wanted.get("enabled") and options.get("enabled") and "grace_period" not in wanted and is_unset:
            harmful.append(name)
    return harmful
