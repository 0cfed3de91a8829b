"""Feature flags."""

from ...errors import InputError, suggestion
from ...schema.fields import RESOURCE_NAME
from ...schema.formats import FLAG
from ...schema.trees import Json, dig
from ...sdk.fields import Bool, Str, arg
from ..api.formats import DNS_NAME
from ..api.norman import NormanObject
from ..api.singleton import NormanSingletonKind


class Feature(NormanObject, token="rancher:Feature"):
    """A feature flag. Destroy returns it to its default; one that someone else has changed needs `adopt`."""

    name: Str = arg(DNS_NAME, "Such as `harvester`.", default=RESOURCE_NAME, replaces=True)
    value: Bool = arg(FLAG, "Whether it is on. Changing some flags restarts Rancher.", wire="value")


class _Feature(NormanSingletonKind, resource=Feature):
    collection = "features"
    in_every_put = ("value",)

    def is_set(self, live: Json) -> bool:
        return bool(live["value"] != _default(live) or self.mark_of(live))

    def set(self, live: Json | None) -> Json:
        if live:
            return self.put(live, self.marked_body())
        known = [each["id"] for each in self.api.list(self.url())]
        raise InputError(
            f'This Rancher has no feature "{self.declared["name"]}"; {suggestion(self.declared["name"], known)}'
        )

    def reset(self, live: Json) -> None:
        self.put(live, {"value": _default(live), **self.metadata_removal()})

    def put(self, live: Json, patch: Json) -> Json:
        if (locked := dig(live, "status", "lockedValue")) is not None:
            raise InputError(f'Rancher has locked "{live["id"]}" at {str(locked).lower()}, so it cannot be managed.')
        if patch.get("value", live["value"]) != live["value"] and not dig(live, "status", "dynamic"):
            self.op.waiter.warn(f'Rancher restarts to apply "{live["id"]}"; other resources wait for it.')
        return super().put(live, patch)


def _default(feature: Json) -> bool:
    return bool(dig(feature, "status", "default"))
