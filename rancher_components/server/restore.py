"""What `RancherServer` is told about the backup that a new server starts from."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Required, Self, TypedDict

import pulumi
from pulumi import Input

from rancher_providers.errors import InputError
from rancher_providers.rancher2.apps.app import App
from rancher_providers.schema.addresses import Trimmed
from rancher_providers.schema.documents import DOCUMENT
from rancher_providers.schema.trees import Json
from rancher_providers.schema.typed_dicts import record_of
from rancher_providers.sdk.fields import Maybe, MaybeDoc
from rancher_providers.sdk.inputs import parse_input

from ..backup import storage
from . import chart
from .chart_version import ChartVersion
from .checks import Checks

OPERATOR_REPOSITORY = "https://charts.rancher.io"

_SERIES_AHEAD = 95  # Rancher 2.15 takes the charts numbered 110, and so on back to 2.8.
_FILE = Trimmed(r"[^/\s]+\.tar\.gz\.enc", "the backup's name without its folder, ending in `.tar.gz.enc`")


class BackupFile(TypedDict, total=False):
    file: Required[Annotated[Input[str], _FILE]]
    """The backup's name without its folder, ending in `.tar.gz.enc`."""
    version: Annotated[Maybe[str], App.version.format]
    """One exact version of the operator's chart. Left out, the newest that fits Rancher's version."""
    values: Annotated[MaybeDoc, DOCUMENT]
    """Helm values for that chart."""
    repository: Annotated[Maybe[str], chart.REPOSITORY]
    """That chart's repository; `https://charts.rancher.io` if left out."""


class ServerRestore(BackupFile):
    """A file that a `RancherBackup` wrote, from which a new server starts."""

    s3: Required[Annotated[Input[storage.BackupBucket], storage.BUCKET]]
    """That backup's `s3`."""
    encryption_key: Required[Annotated[Input[str], storage.ENCRYPTION_KEY]]
    """That backup's key."""


_RESTORE = record_of(ServerRestore)


@dataclass(frozen=True)
class Recovery:
    """A checked `ServerRestore`, in the forms that the cluster takes."""

    name: pulumi.Output[str]
    """Of the Restore object. It follows the file alone, so no other edit restores again."""
    file: pulumi.Output[str]
    place: pulumi.Output[Json]
    login: pulumi.Output[dict[str, str]] | None
    key_data: pulumi.Output[dict[str, str]]
    version: ChartVersion
    values: pulumi.Output[Json]
    repository: pulumi.Output[str]

    @classmethod
    def of(cls, subject: str, restore: Any, rancher: ChartVersion, checks: Checks) -> Self:
        parsed = pulumi.Output.from_input(parse_input(subject, "restore", _RESTORE, restore))
        checks.when_known(lambda _: None, parsed)
        if not rancher.is_pinned:
            raise InputError(f"{subject}: `restore` needs the Rancher that made the backup; give its `version` too.")

        given = {_RESTORE.parse_key(key): item for key, item in restore.items()} if isinstance(restore, Mapping) else {}

        def part(key: str, default: Any = None) -> pulumi.Output[Any]:
            """From its own member where it can be, so that the secret key does not hide the rest in previews."""
            if not given:
                return parsed.apply(lambda whole: whole.get(key, default))
            own = parse_input(subject, f"restore[{key!r}]", _RESTORE.members[key], given.get(key))
            return pulumi.Output.from_input(own).apply(lambda value: value or default)

        series = pulumi.Output.from_input(rancher.declared).apply(_operator_series)
        version = pulumi.Output.all(part("version"), series).apply(lambda both: both[0] or both[1])
        place, login = storage.split_login(given["s3"] if given else part("s3"))
        return cls(
            name=pulumi.Output.unsecret(part("file").apply(_restore_name)),
            file=part("file"),
            place=place,
            login=login,
            key_data=part("encryption_key").apply(storage.encryption_data),
            version=ChartVersion(version, is_pinned=False),
            values=part("values", {}),
            repository=part("repository", OPERATOR_REPOSITORY),
        )


def _operator_series(rancher_version: str) -> str:
    return f"{chart.minor_version(rancher_version)[1] + _SERIES_AHEAD}.x"


def _restore_name(file: str) -> str:
    return f"restore-{hashlib.sha256(file.encode()).hexdigest()[:8]}"
