"""The owner mark: how a create recognises its own earlier attempt, and a delete its own object."""

import hashlib
import re
import secrets
from dataclasses import dataclass, field, replace

ANNOTATION = "rancher-components/owner"

_MARK = re.compile(
    r"pulumi:(?P<label>[\w./-]*):(?P<owner>[0-9a-f]{12}):(?P<claim>[0-9a-f]{8})(?P<adopted>:adopted)?"
    r"(?:\+(?P<note>[0-9a-f]+))?"
)
_LONGEST_LABEL = 80
_LONGEST_DESCRIPTION = 1024  # What Rancher 1.6 stores.
_IN_DESCRIPTION = re.compile(rf" ?\[({_MARK.pattern})\]$")


@dataclass(frozen=True)
class Mark:
    label: str
    """`project/stack/resource`, for people."""
    owner: str
    """A digest of the URN and the stack's lineage, the same for every attempt by one resource."""
    claim: str
    """New with each create, and kept through renames. A resource deletes only what carries its claim."""
    adopted: bool = False
    """Whether the object is borrowed, so that a delete releases it."""
    note: str = field(default="", compare=False)
    """Where the latest update wrote; see `attempts`."""

    @classmethod
    def new(cls, urn: str, lineage: str = "") -> "Mark":
        """`lineage` is random text from the stack's own state, which a namesake stack does not share."""
        stack, project, _, name = urn.removeprefix("urn:pulumi:").split("::", 3)
        label = re.sub(r"[^\w./-]", "_", f"{project}/{stack}/{name}", flags=re.ASCII)[:_LONGEST_LABEL]
        return cls(label, hashlib.sha256(f"{urn}{lineage}".encode()).hexdigest()[:12], secrets.token_hex(4))

    @classmethod
    def parse(cls, text: str | None) -> "Mark | None":
        match = _MARK.fullmatch(text or "")
        if match is None:
            return None
        return cls(match["label"], match["owner"], match["claim"], bool(match["adopted"]), match["note"] or "")

    def is_named_under(self, parent: "Mark") -> bool:
        return self.label.startswith(f"{parent.label}/"[:_LONGEST_LABEL])

    def __str__(self) -> str:
        suffix = (":adopted" if self.adopted else "") + (f"+{self.note}" if self.note else "")
        return f"pulumi:{self.label}:{self.owner}:{self.claim}{suffix}"


def with_mark(description: str | None, mark: Mark | None) -> str:
    """For objects that have no annotations, the mark rides at the end of the description."""
    text = f"{description or ''} [{mark}]".removeprefix(" ") if mark else description or ""
    if mark and mark.note and len(text) > _LONGEST_DESCRIPTION:
        return with_mark(description, replace(mark, note=""))
    return text


def split_mark(description: str | None) -> tuple[str, Mark | None]:
    text = description or ""
    match = _IN_DESCRIPTION.search(text)
    return (text[: match.start()], Mark.parse(match[1])) if match else (text, None)


def unmarked(annotations: dict[str, str]) -> dict[str, str]:
    return {key: text for key, text in annotations.items() if key != ANNOTATION}
