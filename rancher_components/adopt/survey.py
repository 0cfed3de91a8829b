"""One reading of a server: what goes into the program, and what is left out and why."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from rancher_providers.errors import ApiError, NotFound, RancherError, Unauthorized, WouldWrite
from rancher_providers.schema.trees import Json
from rancher_providers.sdk.resource import Resource

from .program import Heading, OutputOf, Program
from .server import Server
from .terraform.estate import Estate
from .terraform.state_file import Managed

Item = TypeVar("Item")

RANCHERS_OWN = "Rancher's own"
NOT_PERMITTED = "this key lacks the permission"
UNTOUCHED = "nobody has changed it"
"""A reason that is not worth listing."""


class Skip(RancherError):
    """The object is left out; the message says why."""


@dataclass(frozen=True)
class Skipped:
    noun: str
    name: str
    why: str


class Survey:
    def __init__(
        self, server: Server, project_name: str, estate: Estate | None, borrows: bool, say: Callable[[str], None]
    ) -> None:
        self.server = server
        self.project_name = project_name
        self.estate = estate
        """What to take. With none, it is all that people made."""
        self.borrows = borrows
        self.program = Program()
        self.skipped: list[Skipped] = []
        self.section = Heading("")
        self.references: dict[tuple[type[Resource], str], OutputOf] = {}
        """What to write in place of each object's id or name."""
        self.has_met_own_mark = False
        self._say = say
        self._listings: dict[str, dict[str, Json]] = {}

    def enter(self, section: Heading, progress: str = "") -> None:
        """Declarations now go under this heading."""
        self.section = section
        self._say(f"Reading {section.title[0].lower()}{section.title[1:]}{progress}")

    @contextlib.contextmanager
    def considering(self, noun: str, name: str, managed: Sequence[Managed] = ()) -> Iterator[None]:
        """Whatever goes wrong inside leaves out only this. What a state manages is listed by its address instead."""
        why = ""
        try:
            yield
        except Unauthorized:
            raise
        except WouldWrite as error:
            why = f"to take it over, {error}"
        except RancherError as error:
            why = str(error).rstrip(".")
        except (ValueError, LookupError, TypeError, AttributeError) as error:  # Its text may quote a secret.
            why = f"what Rancher has for it cannot be read ({type(error).__name__})"
        for each in managed:
            each.why_left = why
        if why and why != UNTOUCHED and not managed:
            self.skipped.append(Skipped(noun, name, why))

    def permitted(self, what: str, fetch: Callable[[], list[Item]]) -> list[Item]:
        """A listing, which is empty if this release has no such type or this key may not list it."""
        try:
            return fetch()
        except Unauthorized:
            raise
        except ApiError as error:
            if not isinstance(error, NotFound):
                self.skipped.append(Skipped("list", what, NOT_PERMITTED if error.status == 403 else str(error)))
            return []

    def listing(self, collection: str) -> list[Json]:
        return list(self.by_id(collection).values())

    def by_id(self, collection: str) -> dict[str, Json]:
        """A collection of `/v3`, oldest first."""
        if collection not in self._listings:
            found = self.permitted(collection, lambda: self.server.api().list(f"/v3/{collection}"))
            found.sort(key=lambda each: (each.get("created") or "", each["id"]))
            self._listings[collection] = {each["id"]: each for each in found}
        return self._listings[collection]
