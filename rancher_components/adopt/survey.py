"""One reading of a server: what goes into the program, and what is left out and why."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rancher_providers import kinds
from rancher_providers.errors import RancherError, Unauthorized, WouldWrite, listing
from rancher_providers.lifecycle import adoption, edits
from rancher_providers.lifecycle.marks import Mark
from rancher_providers.lifecycle.object_kind import ObjectKind
from rancher_providers.lifecycle.operation import Operation
from rancher_providers.schema.trees import Json, dig, is_empty
from rancher_providers.sdk.resource import Resource

from . import secrecy
from .program import Declaration, Program, Reference, resolved
from .server import Server

RANCHERS_OWN = "Rancher's own"


class Skip(RancherError):
    """The object is left out; the message says why."""


@dataclass(frozen=True)
class Skipped:
    what: str
    why: str


class Survey:
    def __init__(self, server: Server, project_name: str) -> None:
        self.server = server
        self.program = Program()
        self.skipped: list[Skipped] = []
        self.section = ""
        """The heading under which declarations are now being made."""
        self._project_name = project_name

    @contextlib.contextmanager
    def considering(self, what: str) -> Iterator[None]:
        """Whatever goes wrong inside leaves out only `what`."""
        try:
            yield
        except Unauthorized:
            raise
        except WouldWrite as error:
            self.skipped.append(Skipped(what, f"to take it over, {error}"))
        except RancherError as error:
            self.skipped.append(Skipped(what, str(error).rstrip(".")))

    def adopt(self, resource: type[Resource], name: str, args: Json, *, id_: str = "", note: str = "") -> Declaration:
        """Declare an object, or raise `Skip`."""
        args = {key: value for key, value in args.items() if not is_empty(value)}
        self._rehearse(resource, resolved(args), id_)
        return self.program.declare(resource, name, args, self.section, note)

    def look_up(self, resource: type[Resource], name: str, args: Json, id_: str) -> Reference:
        """A lookup, which reaches the program only if something refers to it."""
        return Reference(self.program.declare(resource, name, args, self.section), "id", id_)

    def hiding(self, *place: str) -> secrecy.Hide:
        return lambda path, value: self.program.secret((*place, *path), value)

    def free_text(self, text: str | None, *place: str) -> Any:
        return self.program.secret(place, text) if text and secrecy.looks_secret(text) else text

    def _rehearse(self, resource: type[Resource], args: Json, id_: str) -> None:
        """Ask the kind itself what the first `up` would do, and accept nothing more than an owner mark."""
        try:
            inputs = resource.inputs_from("", {**args, "adopt": True})
        except RancherError as error:
            raise Skip(f"it cannot be declared as it is: {str(error).partition(': ')[2]}") from None
        declared = {key: resource.arguments[key].format.from_state(value) for key, value in inputs.items()}
        api = self.server.api()
        operation = Operation(declared, Mark(label="", owner="", claim=""), api.waiter, api.session)
        kind = kinds.kind_of(resource.type_token).variant(declared)(operation)
        assert isinstance(kind, ObjectKind)
        namesakes = kind.find()
        if len(namesakes) > 1:
            raise Skip(f"its name is not unique ({listing(map(kind.id_of, namesakes))}); rename all but one")
        if not namesakes or kind.removing(namesakes[0]):
            raise Skip("it is being removed")
        (live,) = namesakes
        if id_ and kind.id_of(live) != id_:
            raise Skip(f"it duplicates {kind.id_of(live)}")
        mark = kind.mark_of(live)
        if mark and mark.label.partition("/")[0] != self._project_name:
            raise Skip(f"another Pulumi project manages it ({mark.label})")
        if changed := edits.edit_for(kind, live, adoption.as_if_stored(kind, live)).names:
            raise Skip(f"taking it over would change its {listing(sorted(changed))}")
        with contextlib.suppress(WouldWrite):  # A 1.6 catalog proves its readiness by being cloned again.
            if awaited := kind.pending(live):
                raise Skip(f"it is not ready: `pulumi up` would wait for {awaited}")
        if kind.fault(live):
            raise Skip("it needs mending in Rancher first")


def wired(resource: type[Resource], live: Json, *names: str) -> Json:
    """These arguments as the server has them, without those that are unset or false."""
    fields = {name: resource.arguments[name] for name in names}
    found = {name: dig(live, *str(field.wire).split(".")) for name, field in fields.items()}
    return {name: _without_blanks(fields[name].format.from_wire(value)) for name, value in found.items() if value}


def _without_blanks(value: Any) -> Any:
    return {key: item for key, item in value.items() if not is_empty(item)} if isinstance(value, dict) else value
