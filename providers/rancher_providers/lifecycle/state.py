"""What the provider keeps in Pulumi's state beside a resource's outputs, and the one place that upgrades it."""

from dataclasses import asdict, dataclass, field
from typing import Literal, Self

from ..errors import RancherError
from ..schema.trees import Json

FORMAT = 2


@dataclass
class State:
    """It is not encrypted, so it never holds a secret."""

    mark: str = ""
    uid: str = ""
    """What tells the object from a later one with the same id."""
    server: list[str] = field(default_factory=list)
    """The address and the installation id of the server that the object is on."""
    memo: Json = field(default_factory=dict)
    """The kind's own notes for its later operations."""
    repair: str = ""
    """Why an update is due although no argument differs."""
    unfinished: Literal["", "create", "update"] = ""
    """The operation that failed part of the way through."""
    unseen: bool = False
    """Whether that create never saw its object, so that only the mark can identify it."""
    unsure: list[str] = field(default_factory=list)
    """The arguments of which the outputs may not say what the server has."""

    @classmethod
    def load(cls, saved: Json) -> Self:
        fields = dict(saved)
        number = int(fields.pop("format", 1))
        if number > FORMAT:
            raise RancherError(f"A later release wrote this state (format {number}); upgrade rancher-components.")
        return cls(**(_from_format_1(fields) if number == 1 else fields))

    def save(self) -> Json:
        return {"format": FORMAT, **asdict(self)}


def _from_format_1(saved: Json) -> Json:
    repair = "the last refresh found it out of order" if saved.get("broken") else ""
    return {"mark": saved["mark"], "uid": saved["uid"], "memo": saved.get("memo", {}), "repair": repair}
