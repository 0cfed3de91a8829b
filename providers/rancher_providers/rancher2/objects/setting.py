"""Global settings."""

from ...errors import ApiError, InputError
from ...schema.fields import RESOURCE_NAME
from ...schema.trees import Json
from ...sdk.fields import Str, arg
from ..api.formats import DNS_NAME, NORMAN_TEXT
from ..api.norman import NormanKind, NormanObject
from ..api.singleton import NormanSingletonKind


class Setting(NormanObject, token="rancher:Setting"):
    """A global setting. Destroy returns a built-in one to its default; one set by someone else needs `adopt`."""

    name: Str = arg(DNS_NAME, "Such as `ui-pl`.", default=RESOURCE_NAME, wire="name", replaces=True)
    value: Str = arg(NORMAN_TEXT, "Empty means Rancher's default.", wire="value")


class _Setting(NormanSingletonKind, resource=Setting):
    collection = "settings"

    def is_set(self, live: Json) -> bool:
        return bool(live.get("customized") or self.mark_of(live))

    def set(self, live: Json | None) -> Json:
        if live:
            return self.put(live, self.marked_body())
        self.op.waiter.warn(f'Rancher has no setting "{self.declared["name"]}", so this makes a custom one.')
        return NormanKind.create(self)

    def reset(self, live: Json) -> None:
        if live.get("creatorId"):
            NormanKind.delete(self, live)
        else:
            self.put(live, {"value": "", **self.metadata_removal()})

    def put(self, live: Json, patch: Json) -> Json:
        """The `update` link is no guide: it is missing from the settings that the login page reads."""
        value = patch.get("value", live["value"] if live.get("customized") else "")  # Every write needs one.
        try:
            return super().put(live, patch | {"value": value or ""})
        except ApiError as error:
            if error.status != 405:
                raise
        raise InputError(f'"{live["id"]}" is read-only here; set it in Rancher\'s Helm values or environment.')

    def observe(self, live: Json) -> Json:
        value = live["value"] if self.op.only_reads or self.declared["value"] or live.get("customized") else ""
        return super().observe(live) | {"name": live["id"], "value": value}
