"""The address that agents dial. Ours may be a tunnel, so `url` only ever fills a blank."""

from collections.abc import Callable

from ..lifecycle.kind import Operation


def wanted(op: Operation, current: str) -> str:
    return op.declared.get("server_url") or current or op.declared["url"]


def settle(op: Operation, setting: str, current: str, write: Callable[[str], object]) -> str:
    """Bring `setting` from its `current` value to the wanted one. Gives the value now in force."""
    address = wanted(op, current)
    if address != current:
        write(address)
    elif not op.declared.get("server_url") and current.rstrip("/") != op.declared["url"]:
        op.waiter.warn(f"Left `{setting}` at {current}; pass `server_url=` to change it.")
    return address
