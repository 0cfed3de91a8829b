"""What the admin's set-up inside `Bootstrap` is in both generations."""

from ..lifecycle.kind import Kind
from ..schema.trees import Json
from . import agent_address
from .sessions import Settings


class AdminSetupKind(Kind):
    """Supply `get` and `update`. Both give the `password` that signs in and the `server_url`, or `get` nothing."""

    marked = False

    @property
    def settings(self) -> Settings:
        """Every password that a run which died may have set, the wanted one first."""
        return Settings.from_args(self.declared, self.stored.get("password"), self.declared.get("generated_password"))

    def find(self) -> list[Json]:
        return []

    def create(self) -> Json:
        self.op.mark = self.op.mark.as_adopted()  # Destroy leaves it all in place.
        return self.update({}, set())

    def id_of(self, live: Json) -> str:
        return "admin"

    def observe(self, live: Json) -> Json:
        # The stored password is never overwritten: it may be the only way back in.
        return {"server_url": live["server_url"]} if live else {}

    def broken(self, live: Json) -> bool:
        if live.get("password") != self.declared["password"]:
            return True
        return bool(live["server_url"] != agent_address.wanted(self.op, live["server_url"]))

    def leave(self) -> None:
        if self.declared["password"] == self.declared.get("generated_password"):
            self.op.waiter.warn(
                "The generated admin password stays in force but leaves the state. To use this server again, "
                "give it as `initial_password`, or reset it as Rancher's manual describes."
            )
