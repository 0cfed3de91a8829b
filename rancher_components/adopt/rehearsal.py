"""Asks a kind what the first `up` would do to an object, and accepts nothing more than an owner mark."""

import contextlib
from collections.abc import Sequence

from rancher_providers import kinds
from rancher_providers.errors import InputError, WouldWrite, listing
from rancher_providers.lifecycle import adoption, edits
from rancher_providers.lifecycle.marks import Mark
from rancher_providers.lifecycle.object_kind import ObjectKind
from rancher_providers.lifecycle.operation import Operation
from rancher_providers.schema.paths import parse_path
from rancher_providers.schema.trees import Json
from rancher_providers.sdk.resource import Resource

from .survey import Skip, Survey


def kind_for(survey: Survey, resource: type[Resource], args: Json, ignored: Sequence[str] = ()) -> ObjectKind:
    """The kind as the provider would make it for these arguments."""
    declared = resource.with_defaults(args | {"adopt": True})
    api, mark = survey.server.api(), Mark(label="", owner="", claim="")
    operation = Operation(declared, mark, api.waiter, api.session)
    operation.ignored = list(map(parse_path, ignored))
    kind = kinds.kind_of(resource.type_token).variant(declared)(operation)
    assert isinstance(kind, ObjectKind)
    return kind


def require_free(survey: Survey, kind: ObjectKind, live: Json) -> None:
    if kind.removing(live):
        raise Skip("it is being removed")
    mark = kind.mark_of(live)
    if mark and mark.label.partition("/")[0] != survey.project_name:
        raise Skip(f"another Pulumi project manages it ({mark.label})")
    survey.has_met_own_mark |= bool(mark)


def rehearse(survey: Survey, resource: type[Resource], args: Json, live: Json, ignored: Sequence[str]) -> list[str]:
    """Raises `Skip`, or gives the arguments that would be written only because Rancher does not show them."""
    try:
        inputs = resource.inputs_from("", {**args, "adopt": True})
    except InputError as error:
        raise Skip(f"it cannot be declared as it is: {str(error).partition(': ')[2]}") from None
    declared = {name: resource.arguments[name].format.from_state(value) for name, value in inputs.items()}
    kind = kind_for(survey, resource, declared, ignored)
    written = edits.edit_for(kind, live, adoption.as_if_stored(kind, live)).names
    if changed := written & kind.seen(live).keys():
        raise Skip(f"taking it over would change its {listing(sorted(changed))}")
    if objected := adoption.objection(kind, live):
        raise Skip(f"once declared, it {objected}")
    kind.check_update(live)
    with contextlib.suppress(WouldWrite):  # A 1.6 catalog proves its readiness by being cloned again.
        if awaited := kind.pending(live):
            raise Skip(f"it is not ready: `pulumi up` would wait for {awaited}")
    if fault := kind.fault(live):
        raise Skip(f"it needs mending in Rancher first: {fault}")
    return sorted(written)
