"""Upgrades. Rancher stops one at `upgraded` until it is confirmed, and retries a failing one for ever."""

from collections.abc import Callable, Mapping

from ..client.sessions import Api
from ..errors import Failed, NotYet, RancherError, TimedOut
from ..schema.trees import Json
from .objects import act, progress
from .scope import EnvironmentApi, read_row, rows
from .stack_source import Release

ROLLBACK_SECONDS = 300

UNFINISHED = ("upgrading", "upgraded", "finishing-upgrade", "canceling-upgrade", "canceled-upgrade", "rolling-back")

_ROLL_BACK = dict.fromkeys(("upgrading", "upgraded", "canceled-upgrade"), "rollback")
_FINISH = {"upgraded": "finishupgrade"}

Awaited = Callable[[Json], str | None]
"""What keeps a stack from working, or None."""


def recover(api: Api, stack: Json, release_for: Callable[[Json], Release], awaited: Awaited) -> tuple[Json, Release]:
    """Bring a stack that was left mid-upgrade back to `active`, and say what it should run.

    Only an upgrade that is known to be the wanted one goes forwards, and compose text is never known.
    """
    if stack["state"] != "upgraded":
        stack = _drive(api, stack["id"], _ROLL_BACK)
        return stack, release_for(stack)
    # Judged from the stack as it is now, the version and answers of an abandoned edit would be kept as someone else's.
    release = release_for(_as_before_upgrade(stack))
    if release.revision and release.is_running_in(stack):
        return _confirm(api, stack, awaited), release
    return _drive(api, stack["id"], _ROLL_BACK), release


def upgrade(api: Api, stack: Json, body: Json, awaited: Awaited) -> Json:
    def start() -> None:
        current = _read(api, stack["id"])
        if current["state"] == "active":
            act(api, "stacks", current, "upgrade", body)
        elif current["state"] not in ("upgrading", "upgraded"):  # Those two mean that only the reply was lost.
            raise NotYet(f"it to be active before upgrading ({progress(current)})")

    api.waiter.until(start)
    return _confirm(api, stack, awaited)


def _as_before_upgrade(stack: Json) -> Json:
    external_id = stack.get("previousExternalId") or stack.get("externalId")
    return stack | {"externalId": external_id, "environment": stack.get("previousEnvironment")}


def _confirm(api: Api, stack: Json, awaited: Awaited) -> Json:
    """Finish the upgrade only once `awaited` has nothing left to wait for. Otherwise roll it back."""

    def prove() -> None:
        current = _read(api, stack["id"])
        if current["state"] not in ("upgraded", "active"):
            raise NotYet(f"the upgrade ({progress(current)})")
        if reason := awaited(current):
            raise NotYet(reason)

    try:
        api.waiter.until(prove)
    except TimedOut as error:
        raise Failed(f"{error} {_roll_back(api, stack)}") from None
    return _drive(api, stack["id"], _FINISH)


def _roll_back(api: Api, stack: Json) -> str:
    in_extra_time = EnvironmentApi(Api(api.session, api.waiter.fresh(ROLLBACK_SECONDS)), stack["accountId"])
    try:
        _drive(in_extra_time, stack["id"], _ROLL_BACK)
    except RancherError as error:
        return f"Rolling the upgrade back did not finish either, so the next `up` will try again. {error}"
    return "The upgrade was rolled back."


def _drive(api: Api, id_: str, action_by_state: Mapping[str, str]) -> Json:
    def step() -> Json:
        stack = _read(api, id_)
        if stack["state"] == "active":
            return stack
        if stack["state"] == "rolling-back":
            _roll_back_stuck_services(api, stack)
        elif action := action_by_state.get(stack["state"]):
            stack = act(api, "stacks", stack, action)
        raise NotYet(f"it to be active ({progress(stack)})")

    return api.waiter.until(step)


def _roll_back_stuck_services(api: Api, stack: Json) -> None:
    """A stack's rollback reaches only the services that got through, and waits for the others without end."""
    for service in rows(api, "services", stackId=stack["id"]):
        if service["state"] in _ROLL_BACK:
            act(api, "services", service, "rollback")


def _read(api: Api, id_: str) -> Json:
    stack = read_row(api, "stacks", id_)
    if stack is None or stack["state"] == "removing":
        raise Failed("It was deleted during the upgrade.")
    return stack
