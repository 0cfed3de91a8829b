"""The address that agents dial: Bootstrap's `server_url`, or else its `url` unless the server has another."""

from collections.abc import Callable

from .kind import Operation


def wanted(op: Operation) -> str | None:
    """None where the server's own choice stands."""
    return op.want.get("server_url") or (op.want["url"] if op.memo.get("follows_url") else None)


def settle(op: Operation, setting: str, current: str, write: Callable[[str], object]) -> str:
    """Bring `setting` from its `current` value to the wanted one. Gives the value now in force."""
    if current.rstrip("/") in ("", op.want["url"]):
        op.memo["follows_url"] = True
    address = wanted(op)
    if address is None:
        # Every agent dials that address, and ours may be a tunnel.
        op.waiter.warn(f"Left `{setting}` at {current}; pass `server_url=` to change it.")
    elif address != current:
        write(address)
    return address or current
