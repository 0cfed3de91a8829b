"""S3 as the backup operator meets it. Nothing is ever sent."""

from __future__ import annotations

from dataclasses import dataclass, field

from rancher_sim.rancher2.kinds import Kind
from rancher_sim.web import Json


@dataclass(frozen=True)
class Archive:
    """One backup file."""

    objects: dict[Kind, list[Json]] = field(repr=False)
    passwords: dict[str, str] = field(repr=False)
    encryption: str | None = field(repr=False)
    """The text of the EncryptionConfiguration that it was written with."""


@dataclass
class Bucket:
    files: dict[str, Archive] = field(default_factory=dict)
    """By key, oldest first."""
    exists: bool = True
    logins: list[tuple[str, str]] | None = None
    """The access and secret keys that it takes; `None` for anyone, an IAM role included."""
    upload_seconds: float = 0

    def refusal(self, name: str, login: tuple[str, str] | None) -> str | None:
        """In the operator's words. The reason for a refused login differs from one S3 service to another."""
        if self.logins is not None and login not in self.logins:
            return f"failed to check if s3 bucket [{name}] exists, error: Access Denied."
        return None if self.exists else f"s3 bucket [{name}] not found"
