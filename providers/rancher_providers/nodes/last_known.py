"""Keeps a value at hand for the previews in which its source does not know it."""

from typing import Any

import pulumi

from ..lifecycle.values import GeneratedKind
from ..schema.formats import TEXT
from ..schema.trees import Json
from ..sdk import inputs
from ..sdk.fields import Nested, Str, arg
from ..sdk.resource import StateOnly
from .kubeconfig import ENDPOINT, ApiEndpoint


class LastKnown(StateOnly, token="nodes:LastKnown"):
    """A secret as of the last `up`. It lives only in Pulumi's state."""

    value: Str = arg(TEXT, "The value; empty to keep the last one.", default=None, secret=True, sticky=True)
    endpoint: Nested[ApiEndpoint] = arg(
        ENDPOINT, "For a kubeconfig, where it points; likewise.", default=None, sticky=True
    )


class _LastKnown(GeneratedKind, resource=LastKnown):
    def obtain(self) -> Json:
        return {"id": "kept"}


def last_known(
    name: str, value: pulumi.Output[str], *, source: pulumi.CustomResource, parent: pulumi.Resource
) -> pulumi.Output[str]:
    """`value`, an output of `source`; but while that previews an update, what it was before."""
    opts = pulumi.ResourceOptions(parent=parent, depends_on=[source])
    kept = LastKnown(name, value=inputs.known_or(value, "", once_known=source.id), opts=opts)
    steady: Any = inputs.known_or(value, kept.value, once_known=source.id)
    return pulumi.Output.secret(inputs.after(source, steady))
