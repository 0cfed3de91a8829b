"""Environments that use one NFS export. The plugin keeps a volume in the directory of its name, whoever else does."""

import posixpath
from collections.abc import Iterator
from pathlib import PurePosixPath

from ..client.sessions import Api
from ..errors import InputError
from ..schema.trees import Json, dig
from .scope import EnvironmentApi, environments, read_row, rows

DRIVER = "rancher-nfs"


def users_of(server: Api, volume: Json, service: Json) -> list[str]:
    """The other environments that have a volume in this one's directory. `service` is behind its driver."""
    ours = _directory(volume, _settings(service))
    return [
        environment["name"]
        for environment, api, settings in _other_drivers(server, volume["accountId"])
        if any(
            each["state"] != "removing" and _overlap(ours, _directory(each, settings))
            for each in rows(api, "volumes", driver=DRIVER)
        )
    ]


def unreadable(server: Api) -> list[str]:
    """The environments that are deactivated, and so may use any directory for all that we can tell."""
    return [each["name"] for each in environments(server) if each["state"] in ("inactive", "deactivating")]


def refuse_to_join_a_purged_export(server: Api, environment_id: str, answers: Json) -> None:
    """For a new driver that is to keep its data, which the other one would erase with any volume of the same name."""
    if answers.get("ON_REMOVE") != "retain":
        return
    for environment, _, settings in _other_drivers(server, environment_id):
        if settings.get("ON_REMOVE") == "purge" and _export(settings) == _export(answers):
            raise InputError(
                f'Rancher NFS in the environment "{environment["name"]}" purges volumes on this export, and would '
                "erase ours; first set its `on_remove` to keep data and apply that, or use another `mount_dir`."
            )


def _other_drivers(server: Api, environment_id: str) -> Iterator[tuple[Json, Api, Json]]:
    """Each environment's API and its driver's settings. One that is deactivated cannot be asked."""
    for environment in environments(server):
        if environment["id"] != environment_id and environment["state"] in ("active", "upgrading"):
            api = EnvironmentApi(server, environment["id"])
            for driver in rows(api, "storagedrivers", name=DRIVER):
                yield environment, api, _settings(read_row(api, "services", driver["serviceId"]))


def _settings(service: Json | None) -> Json:
    return dig(service, "launchConfig", "environment") or {}


def _export(settings: Json) -> PurePosixPath:
    return _place(settings.get("NFS_SERVER"), settings.get("MOUNT_DIR"))


def _directory(volume: Json, settings: Json) -> PurePosixPath:
    options = volume.get("driverOpts") or {}
    if options.get("host") and options.get("export"):
        return _place(options["host"], options["export"])
    has_own = options.get("host") and options.get("exportBase")
    return (_place(options["host"], options["exportBase"]) if has_own else _export(settings)).joinpath(volume["name"])


def _place(host: object, directory: object) -> PurePosixPath:
    return PurePosixPath(posixpath.normpath(f"{str(host).lower()}/{directory}"))


def _overlap(left: PurePosixPath, right: PurePosixPath) -> bool:
    return left.is_relative_to(right) or right.is_relative_to(left)
