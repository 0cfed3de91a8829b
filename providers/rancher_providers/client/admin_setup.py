"""What the admin's set-up inside `Bootstrap` is in both generations. Destroy leaves all of it in place."""

from collections.abc import Callable

from ..lifecycle.edits import Edit
from ..lifecycle.values import ValueKind
from ..schema.trees import Json
from .sessions import Settings


class AdminSetupKind(ValueKind):
    """Supply `get` and `apply`. Both give the `password` that signs in and the `server_url`, or `get` nothing."""

    def apply(self, server_url: str | None) -> Json:
        """Set the declared password, and this address for agents."""
        raise NotImplementedError

    @property
    def settings(self) -> Settings:
        """Every password that a run which died may have set, the wanted one first."""
        return Settings.from_args(self.declared, self.stored.get("password"), self.declared.get("generated_password"))

    def obtain(self) -> Json:
        return self.apply(self.declared.get("server_url"))

    def update(self, live: Json, edit: Edit) -> Json:
        keeps_address = "server_url" in self.declared and live.get("server_url")
        return self.apply(edit.after["server_url"] if keeps_address else self.declared.get("server_url"))

    def id_of(self, live: Json) -> str:
        return "admin"

    def observe(self, live: Json) -> Json:
        # The stored password is never overwritten: it may be the only way back in.
        return {"server_url": live["server_url"]} if live else {}

    def fault(self, live: Json) -> str | None:
        if live.get("password") != self.declared["password"]:
            return "the admin does not have the declared password"
        return None if live["server_url"] else "the address for agents is blank"

    def forget(self) -> None:
        its_password = f":GeneratedPassword::{self.op.waiter.urn.split('::', 3)[3]}"
        if self._is_generated() and not any(urn.endswith(its_password) for urn in list(self.op.program)):
            self.op.waiter.warn(
                "The generated admin password stays in force but leaves the state. To use this server again, "
                "give it as `initial_password`, or reset it as Rancher's manual describes."
            )

    def announce_password(self) -> None:
        """Call it before the password is set. If the run then fails, the stack has no output that shows it."""
        if self._is_generated():
            self.op.waiter.inform(
                "The admin gets a generated password. `pulumi stack export --show-secrets` always shows it, "
                "as the `value` of the GeneratedPassword."
            )

    def settle_address(self, setting: str, current: str, wanted: str | None, write: Callable[[str], object]) -> str:
        """Gives the address now in force. Ours may be a tunnel, so `url` only ever fills a blank."""
        address = wanted or current or self.declared["url"]
        if address != current:
            write(address)
        elif not wanted and current.rstrip("/") != self.declared["url"]:
            self.op.waiter.warn(f"Left `{setting}` at {current}; pass `server_url=` to change it.")
        return str(address)

    def _is_generated(self) -> bool:
        return bool(self.declared["password"] == self.declared.get("generated_password"))
