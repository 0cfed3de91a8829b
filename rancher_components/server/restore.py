"""What `RancherServer` is told about the backup that a new server starts from."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Required, Self, TypedDict

import pulumi

from rancher_providers.errors import InputError
from rancher_providers.rancher2.apps.app import App
from rancher_providers.schema.addresses import Trimmed
from rancher_providers.schema.documents import DOCUMENT
from rancher_providers.schema.formats import Record
from rancher_providers.schema.trees import Json
from rancher_providers.sdk.inputs import parse_input

from ..backup import storage
from . import chart
from .chart_version import ChartVersion
from .checks import Checks

OPERATOR_REPOSITORY = "https://charts.rancher.io"

_SERIES_AHEAD = 95  # Rancher 2.15 takes the charts numbered 110, and so on back to 2.8.


class Restore(TypedDict, total=False):
    """A file that a `RancherBackup` wrote, with that one's `s3` and key. The rest is for the operator's chart."""

    file: Required[pulumi.Input[str]]
    s3: Required[pulumi.Input[storage.S3]]
    encryption_key: Required[pulumi.Input[str]]
    version: pulumi.Input[str]
    values: pulumi.Input[Mapping[str, Any] | str]
    repository: pulumi.Input[str]


_RESTORE = Record(
    {
        "file": Trimmed(r"[^/\s]+\.tar\.gz\.enc", "the backup's name without its folder, ending in `.tar.gz.enc`"),
        "s3": storage.BUCKET,
        "encryption_key": storage.ENCRYPTION_KEY,
        "version": App.version.format,
        "values": DOCUMENT,
        "repository": chart.REPOSITORY,
    },
    required=("file", "s3", "encryption_key"),
)


@dataclass(frozen=True)
class Recovery:
    """A checked `Restore`, in the forms that the cluster takes."""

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
