"""Global settings."""

from ..errors import InputError, NotFound
from ..schema.fields import RESOURCE_NAME
from ..schema.formats import SCALAR, Text
from ..schema.trees import Json
from ..sdk.fields import Str, arg
from ..sdk.resource import Adoptable
from .provider import OnCattle
from .scope import url
from .side_marks import SideMarked

SETTING_NAME = Text(r"[A-Za-z][A-Za-z0-9._-]{0,199}", "a setting's name, such as `telemetry.opt`")

_GUARD_THE_DOOR = ("api.security.enabled", "api.auth.provider.configured")


class Setting(OnCattle, Adoptable, token="cattle:Setting"):
    """A global setting. Destroy returns it to its default; one set by someone else needs `adopt`."""

    name: Str = arg(SETTING_NAME, "Such as `telemetry.opt`.", default=RESOURCE_NAME, wire="name", replaces=True)
    value: Str = arg(SCALAR, "The value, as text.", wire="value")

    @classmethod
    def validate(cls, args: Json) -> None:
        if str(args["name"]).lower() in _GUARD_THE_DOOR:
            raise InputError(f"destroying `{args['name']}` would switch access control off; use `cattle.Bootstrap`.")


class _CattleSetting(SideMarked, resource=Setting):
    def mark_key(self) -> str:
        return f"setting.{self.declared['name']}"

    def read(self) -> Json:
        try:
            return self.server.json("GET", url("settings", self.declared["name"]))
        except NotFound:
            raise InputError("Only an admin may manage settings; give the provider an admin's account key.") from None

    def is_set(self, live: Json) -> bool:
        return bool(live.get("inDb"))

    def set(self, live: Json | None) -> Json:
        if live and live.get("value") is None:
            self.op.waiter.warn(f'Rancher has no default for "{self.declared["name"]}"; check the spelling.')
        return super().set(live)

    def write(self, args: Json) -> None:
        self.server.request("PUT", url("settings", self.declared["name"]), {"value": args["value"]})

    def reset(self, live: Json) -> None:
        self.server.delete(url("settings", self.declared["name"]))
