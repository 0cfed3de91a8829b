"""Which of a program's arguments are secret, and which parts of those a preview may still show."""

import inspect
from collections.abc import Mapping
from typing import Any

import pulumi

from ..schema import masking
from ..schema.fields import Field
from ..schema.formats import Invalid
from ..schema.trees import UNKNOWN, holds_unknown
from . import inputs


def hiding_credentials(field: Field, stored: Any) -> Any:
    if isinstance(stored, pulumi.Output):
        return stored.apply(lambda known: hiding_credentials(field, known))
    if stored is not None and field.format.holds_credential(field.format.from_state(stored)):
        return pulumi.Output.secret(stored)
    return inputs.hiding_logins(stored)


def for_engine(field: Field, stored: Any, given: Any) -> Any:
    """One secret would make Pulumi hide the whole argument, so that goes inside a view of the rest."""
    stored = pulumi.Output.secret(stored) if field.secret else stored
    may_have_view = isinstance(field.format.empty, dict | list) and not field.is_wholly_secret
    if not may_have_view or not isinstance(stored, pulumi.Output):
        return stored

    async def with_view(known: Any) -> Any:
        if known is None or not await stored.is_secret():
            return known
        whole, public = pulumi.Output.secret(known), await _public_part(given)
        if field.secret and not holds_unknown(public):
            return whole  # A program that marks nothing relies on the argument being secret.
        try:
            public = UNKNOWN if public is None or public is UNKNOWN else field.format.parse(public)
        except Invalid:
            return whole
        view = masking.view_of(field.format, field.format.from_state(known), public)
        return whole if view is None else view | {masking.WHOLE: whole}

    return pulumi.Output.unsecret(stored).apply(with_view)


async def _public_part(value: Any) -> Any:
    """The value with `UNKNOWN` for each secret, and for each coroutine, which cannot be awaited again."""
    if isinstance(value, pulumi.Output):
        return UNKNOWN if await value.is_secret() else await _public_part(await value.future())
    if isinstance(value, Mapping):
        if inputs.is_deferred(list(value)):
            return UNKNOWN
        return {key: await _public_part(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [await _public_part(item) for item in value]
    return UNKNOWN if inspect.isawaitable(value) else value
