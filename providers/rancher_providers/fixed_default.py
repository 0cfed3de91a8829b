"""Records in Pulumi state which default a component was made with."""

from .lifecycle.values import GeneratedKind
from .schema.formats import TEXT
from .schema.trees import Json
from .sdk.fields import Str, arg
from .sdk.resource import StateOnly


class FixedDefault(StateOnly, token="local:FixedDefault"):
    """With `ignore_changes`, its `value` stays the first one. That is known in every preview, the first included."""

    value: Str = arg(TEXT, "The default.")


class _FixedDefault(GeneratedKind, resource=FixedDefault):
    def obtain(self) -> Json:
        return {"id": "fixed"}
