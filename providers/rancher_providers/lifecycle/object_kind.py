"""What a kind supplies for an object that is made and deleted. `objects` does the rest."""

import enum
from typing import ClassVar

from ..errors import InputError
from ..schema.trees import Json
from . import edits
from .edits import Edit
from .kind import Kind
from .marks import Mark
from .operation import Operation


class NoSuchObject(Exception):
    """What a `get` names is not there."""


class Removal(enum.Enum):
    """What the API's answer to a delete has shown."""

    DONE = enum.auto()
    UNDER_WAY = enum.auto()


class ObjectKind(Kind):
    """Supply `find`, `get`, `create`, `update` and `delete`, and say where the owner mark goes."""

    id_parts: ClassVar[tuple[str, ...]] = ()
    """The arguments that an id is made of, with `/` between them."""

    def find(self) -> list[Json]:
        """The objects that a create would duplicate."""
        raise NotImplementedError

    def create(self) -> Json:
        """Make the object, with `self.op.mark` on it in the same write. Never delete one that is in the way."""
        raise NotImplementedError

    def update(self, live: Json, edit: Edit) -> Json:
        raise NotImplementedError

    def delete(self, live: Json) -> Removal | None:
        """Ask for removal, or refuse if it would take more than the object. The lifecycle waits until it is gone.

        None if the answer does not show how far it has got.
        """
        raise NotImplementedError

    def mark_of(self, live: Json) -> Mark | None:
        raise NotImplementedError

    def write_mark(self, live: Json, mark: Mark | None) -> Json:
        """Write or remove the owner mark and nothing else."""
        raise NotImplementedError

    # Optional.

    def may_create_first(self) -> bool:
        """Whether `create` is one write that the server refuses for a name in use, so that it needs no `find` first."""
        return False

    def body(self) -> Json:
        """What a create sends."""
        return edits.body(self.resource, self.declared)

    @classmethod
    def arguments_for(cls, op: Operation, id_: str) -> Json:
        """For a `get`: the arguments that lead to the object with this id. It may raise `NoSuchObject`."""
        return split_id(id_, cls.id_parts) if cls.id_parts else {}

    def inspect(self, id_: str) -> Json | None:
        """For a `get`: the object, even one that would count as gone because nobody manages it."""
        return self.get(id_)

    def concealed(self, live: Json) -> Json:
        """The arguments that `observe` leaves out, where this user has another way to read them. For an adoption."""
        return {}

    def finish_create(self, live: Json) -> Json:
        """The second step of a create that needs two. It also follows an adoption and a lost reply."""
        return live

    @classmethod
    def needs_checking(cls, op: Operation) -> bool:
        """Whether a preview of this update is to read the object for `check_update`."""
        return False

    def check_update(self, live: Json | None) -> None:
        """Raise `InputError` for an update or an adoption that must not be made. With no server, `live` is None."""

    def parent_mark(self) -> Mark | None:
        """The mark of the object that this one lies in, where a component makes both. See `handover`."""
        return None

    def uid_of(self, live: Json) -> str:
        """What tells the object from a later one with the same id."""
        return ""

    def expected_id(self) -> str:
        """The id that a create will give, if the arguments say."""
        return ""

    def removing(self, live: Json) -> str | None:
        """If the object is on its way out, what its removal is waiting for."""
        return None

    def clean_up(self) -> None:
        """Remove what `create` made beside the object. It runs once that is gone, or was never made."""


def split_id(id_: str, names: tuple[str, ...], separator: str = "/") -> Json:
    parts = id_.split(separator)
    if len(parts) != len(names) or not all(parts):
        form = separator.join(f"<{name}>" for name in names)
        raise InputError(f'The id must be like `{form}`, which "{id_}" is not.')
    return dict(zip(names, parts, strict=True))
