"""Drain options. Rancher takes one that is left out for zero, which kills pods at once and hangs on an `emptyDir`.

The UI's defaults are put in when writing and are not declared, so values that others have chosen stay theirs.
"""

from typing import Annotated, Required, TypeAlias, TypedDict

from pulumi import Input

from ...schema.formats import Whole
from ...schema.trees import Json, dig
from ...schema.typed_dicts import Default, defaults_of
from ...sdk.fields import (
    Maybe,
    MaybeList,
)

DRAINS = ("control_plane_drain_options", "worker_drain_options")

_Seconds: TypeAlias = Annotated[Maybe[int], Whole(0, "seconds")]


class DrainHook(TypedDict):
    """A pause in a node's upgrade, which a controller of yours ends."""

    annotation: Required[Input[str]]
    """The annotation by which that controller says that it is done."""


class DrainOptions(TypedDict, total=False):
    """How a node is drained before it is upgraded. The defaults are those of Rancher's UI."""

    enabled: Maybe[bool]
    """Whether nodes are drained at all."""
    force: Maybe[bool]
    """Also delete pods that no controller would make again."""
    ignore_daemon_sets: Annotated[Maybe[bool], Default(True)]
    """Go on although the node has pods of a DaemonSet."""
    delete_empty_dir_data: Annotated[Maybe[bool], Default(True)]
    """Also evict pods that have an `emptyDir`, whose data is lost."""
    disable_eviction: Maybe[bool]
    """Delete pods without evicting them, which bypasses disruption budgets."""
    grace_period: Annotated[Maybe[int], Whole(-1, "seconds"), Default(-1)]
    """Seconds that a pod has to stop; -1 is the pod's own period."""
    timeout: Annotated[_Seconds, Default(120)]
    """Seconds that one attempt to drain may take."""
    skip_wait_for_delete_timeout_seconds: _Seconds
    """Do not wait for a pod that has been terminating for longer than this."""
    pre_drain_hooks: MaybeList[DrainHook]
    """Pauses before the drain."""
    post_drain_hooks: MaybeList[DrainHook]
    """Pauses after the upgrade, before the node takes pods again."""


_AS_IN_THE_UI = defaults_of(DrainOptions)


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
