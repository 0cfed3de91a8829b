"""What the secrets of one fixed type share, whether in a namespace or project-wide."""

from typing import ClassVar

from ...lifecycle.edits import Edit
from ...errors import InputError
from ...schema.trees import Json
from ..api.formats import SECRET_DATA
from ..api.kube import KubeKind
from .secret import ProjectSecretKind


class NamespacedTypedSecret(KubeKind):
    """Supply `secret_type`, `data` and `from_data`."""

    api_version, kind, plural = "v1", "Secret", "secrets"
    secret_type: ClassVar[str]

    def data(self) -> dict[str, str]:
        """The secret's keys, with plain values."""
        raise NotImplementedError

    def from_data(self, data: dict[str, str]) -> Json:
        """The arguments that would give this `data`."""
        raise NotImplementedError

    def find(self) -> list[Json]:
        return [_of_type(existing, self.secret_type) for existing in super().find()]

    def body(self) -> Json:
        return super().body() | {"type": self.secret_type, "data": SECRET_DATA.to_wire(self.data())}

    def update(self, live: Json, edit: Edit) -> Json:
        return self.merge(live, self.patch(changed) | {"data": SECRET_DATA.to_wire(self.data())})

    def observe(self, live: Json) -> Json:
        return super().observe(live) | self.from_data(SECRET_DATA.from_wire(live.get("data") or {}))


class ProjectTypedSecret(ProjectSecretKind):
    """Supply `collection`, `norman_type` and `content`."""

    norman_type: ClassVar[str]

    def content(self) -> Json:
        """The fields that Rancher turns into the secret's data. It needs them together."""
        raise NotImplementedError

    def find(self) -> list[Json]:
        any_secret = ProjectSecretKind(self.op)  # Our own collection hides a namesake of another type.
        return [_of_type(existing, self.norman_type) for existing in any_secret.find()]

    def body(self) -> Json:
        return super().body() | {"type": self.norman_type, **self.content()}

    def update(self, live: Json, edit: Edit) -> Json:
        content = self.content()
        # What the server shows lacks the write-only parts, so it must not be merged back in.
        return self.put(live | dict.fromkeys(content), self.patch(changed) | content)


def _of_type(existing: Json, wanted: str) -> Json:
    if wanted not in (existing.get("type"), existing.get("kind")):
        raise InputError("A secret of another type has this `name`; delete that one first, or use another name.")
    return existing
