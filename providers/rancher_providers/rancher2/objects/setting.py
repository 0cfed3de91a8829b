"""Global settings."""

from ...errors import ApiError, InputError
from ...lifecycle.marks import Mark
from ...lifecycle.singletons import SingletonKind
from ...schema.fields import RESOURCE_NAME
from ...schema.trees import Json
from ...sdk.fields import Str, arg
from ...sdk.resource import Adoptable
from ..api.formats import DNS_NAME, NORMAN_TEXT
from ..api.norman import NormanKind, mark_patch
from ..api.provider import OnRancher


class Setting(OnRancher, Adoptable, token="rancher:Setting"):
    """A global setting. Destroy returns a built-in one to its default; one set by someone else needs `adopt`."""

    name: Str = arg(DNS_NAME, "Such as `ui-pl`.", default=RESOURCE_NAME, wire="name", replaces=True)
    value: Str = arg(NORMAN_TEXT, "Empty means Rancher's default.", wire="value")


class _Setting(SingletonKind, NormanKind, resource=Setting):
    collection = "settings"

    def read(self) -> Json | None:
        return self.api.get(self.url(self.declared["name"]))

    def is_set(self, live: Json) -> bool:
        return bool(live.get("customized") or self.mark_of(live))

    def set(self, live: Json | None) -> Json:
        if live:
            return self.put(live, {"value": self.declared["value"], **mark_patch(self.op.mark)})
        self.op.waiter.warn(f'Rancher has no setting "{self.declared["name"]}", so this makes a custom one.')
        return NormanKind.create(self)

    def reset(self, live: Json) -> None:
        if live.get("creatorId"):
            NormanKind.delete(self, live)
        else:
            self.put(live, {"value": "", **mark_patch(None)})

    def write_mark(self, live: Json, mark: Mark | None) -> Json:
        return self.put(live, {"value": live["value"] if live.get("customized") else "", **mark_patch(mark)})

    def put(self, live: Json, patch: Json) -> Json:
        """The `update` link is no guide: it is missing from the settings that the login page reads."""
        try:
            return super().put(live, patch | {"value": patch["value"] or ""})
        except ApiError as error:
            if error.status != 405:
                raise
        raise InputError(f'"{live["id"]}" is read-only here; set it in Rancher\'s Helm values or environment.')

    def observe(self, live: Json) -> Json:
        return {"name": live["id"], "value": live["value"] if self.declared["value"] or live.get("customized") else ""}

    def pending(self, live: Json) -> str | None:
        return None
