"""What the secrets of one fixed type share, whether in a namespace or project-wide."""

from typing import ClassVar

from ...errors import InputError
from ...lifecycle.edits import Edit
from ...schema.trees import Json
from ..api.formats import SECRET_DATA
from .secret import NamespacedSecretKind, ProjectSecretKind


class NamespacedTypedSecret(NamespacedSecretKind):
    """Supply `secret_type`, `content_names`, `data` and `from_data`."""

    content_names: ClassVar[set[str]]
    """The arguments that go into its data."""
    secret_type: ClassVar[str]

    def data(self, args: Json, current: dict[str, str]) -> dict[str, str]:
        """The secret's keys, with plain values. `current` is what it holds now."""
        raise NotImplementedError

    def from_data(self, data: dict[str, str]) -> Json:
        """The arguments that would give this `data`."""
        raise NotImplementedError

    def find(self) -> list[Json]:
        return [_of_type(existing, self.secret_type) for existing in super().find()]

    def body(self) -> Json:
        return super().body() | {"type": self.secret_type, "data": SECRET_DATA.to_wire(self.data(self.declared, {}))}

    def update(self, live: Json, edit: Edit) -> Json:
        data = self.data(edit.after, _plain_data(live)) if edit.names & self.content_names else {}
        return self.merge(live, edit.patch() | {"data": SECRET_DATA.to_wire(data)})

    def observe(self, live: Json) -> Json:
        return super().observe(live) | self.from_data(_plain_data(live))


class ProjectTypedSecret(ProjectSecretKind):
    """Supply `collection`, `norman_type`, `content_names` and `content`."""

    content_names: ClassVar[set[str]]
    norman_type: ClassVar[str]

    def content(self, args: Json) -> Json:
        """The fields that Rancher turns into the secret's data. It needs them together."""
        raise NotImplementedError

    def find(self) -> list[Json]:
        any_secret = ProjectSecretKind(self.op)  # Our own collection hides a namesake of another type.
        return [_of_type(existing, self.norman_type) for existing in any_secret.find()]

    def body(self) -> Json:
        return super().body() | {"type": self.norman_type, **self.content(self.declared)}

    def update(self, live: Json, edit: Edit) -> Json:
        live = self.repaired(live, edit)
        content = self.content(edit.after) if edit.names & self.content_names else {}
        # What the server shows lacks the write-only parts, so it must not be merged back in.
        return self.put(live | dict.fromkeys(content), edit.patch() | content) if edit.names else live


def _plain_data(secret: Json) -> dict[str, str]:
    return SECRET_DATA.from_wire(secret.get("data") or {})


def _of_type(existing: Json, wanted: str) -> Json:
    if wanted not in (existing.get("type"), existing.get("kind")):
        raise InputError("A secret of another type has this `name`; delete that one first, or use another name.")
    return existing
