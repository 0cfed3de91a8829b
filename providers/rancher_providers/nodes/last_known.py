"""Keeps a value at hand for the previews in which its source does not know it."""

from typing import Any

import pulumi

from ..core import inputs
from ..core.fields import Int, Str, arg
from ..core.formats import SECONDS, TEXT
from ..core.kind import Kind
from ..core.resource import Resource
from ..core.trees import Json


class LastKnown(Resource, token="nodes:LastKnown"):
    """A secret as of the last `up`. It lives only in Pulumi's state."""

    value: Str = arg(TEXT, "The value; empty to keep the last one.", default=None, secret=True, sticky=True)
    timeout: Int = arg(SECONDS, "Unused.", default=300, diff=False)


class _LastKnown(Kind, resource=LastKnown):
    marked = False

    def find(self) -> list[Json]:
        return []

    def create(self) -> Json:
        self.op.mark = self.op.mark.as_adopted()  # There is nothing outside the state to delete.
        return self.get("kept")

    def get(self, id_: str) -> Json:
        return {"id": id_}

    def update(self, live: Json, changed: set[str]) -> Json:
        return live


def last_known(
    name: str, value: pulumi.Output[str], *, source: pulumi.CustomResource, parent: pulumi.Resource
) -> pulumi.Output[str]:
    """`value`, an output of `source`; but while that previews an update, what it was before."""
    opts = pulumi.ResourceOptions(parent=parent, depends_on=[source])
    kept = LastKnown(name, value=inputs.known_or(value, "", once_known=source.id), opts=opts)
    steady: Any = inputs.known_or(value, kept.value, once_known=source.id)
    return pulumi.Output.secret(inputs.after(source, steady))
