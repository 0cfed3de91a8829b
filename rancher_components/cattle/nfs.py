"""Rancher NFS and its volumes, in one environment or several."""

from collections.abc import Mapping, Sequence
from typing import Any

import pulumi

from rancher_providers.cattle.nfs_sharing import DRIVER
from rancher_providers.cattle.stack import Stack
from rancher_providers.cattle.volume import PURGE_LAST, VOLUME_NAME, Volume
from rancher_providers.errors import InputError
from rancher_providers.schema.addresses import Trimmed
from rancher_providers.schema.formats import Choice, Format, Invalid, ListOf
from rancher_providers.sdk import inputs

from ..component import Adopt, Component
from ..option_paths import same

# The plugin puts all three into a `mount` command line without quoting them.
_SERVER = Trimmed(r"[A-Za-z0-9][A-Za-z0-9._-]*|\[[0-9A-Fa-f:]+\]", "a host name or address; a path goes in `mount_dir`")
_DIRECTORY = Trimmed(r"/[^\s*?]*", "an absolute path with no spaces, such as `/exports`")
_OPTIONS = Trimmed(r"\S*", "options joined by commas, with no spaces")
_ON_REMOVE = Choice("retain", "purge")

_ROUTES = {
    "stack": {
        **same("name", "catalog_id", "adopt", "timeout"),
        "server": "answers.NFS_SERVER",
        "mount_dir": "answers.MOUNT_DIR",
        "mount_options": "answers.MOUNT_OPTS",
        "nfs_version": "answers.NFS_VERS",
        "on_remove": "answers.ON_REMOVE",
    },
    "volume": same("on_remove", "adopt", "timeout"),
}

Environments = Sequence[pulumi.Input[str]] | Mapping[str, pulumi.Input[str]]


class NfsStorage(Component):
    """The Rancher NFS system stack and its volumes, in each of some environments. By default no data is erased.

    A volume is a directory of its name under `mount_dir`, so environments that share a name share its data.

    :param environment_ids: A list of ids, or a mapping of labels to ids. Use the mapping if ids are Outputs and the
        list may change: in a list, an Output is known only by its position.
    :param server: The NFS server, or an EFS file system's DNS name.
    :param mount_dir: The exported directory.
    :param volumes: The names of the volumes to make in each environment.
    :param on_remove: `retain` or `purge`: whether removing a volume erases its directory. With several environments,
        only the removal of the last volume that uses it does.
    :param mount_options: Such as `noresvport,timeo=600`.
    :param nfs_version: 4 or 3.
    :param name: The stack's name in Rancher.
    :param catalog_id: The template; with no version, the best one for the server.
    :param adopt: `True` borrows the stacks and volumes that already exist; `"own"` takes them over.
    :param timeout: Seconds that each stack and volume may take; 600 and 300 if left out.
    """

    driver: pulumi.Output[str]
    """`rancher-nfs`, once every stack and volume is ready. A stack that uses it is created after them."""
    stack_ids: pulumi.Output[dict[str, str]]
    """The id of each NFS stack, by the id of its environment."""
    stacks: list[Stack]
    """The stacks, in the order of `environment_ids`."""
    volumes: list[Volume]
    """The volumes of every environment."""

    def __init__(
        self,
        resource_name: str,
        *,
        environment_ids: Environments,
        server: pulumi.Input[str],
        mount_dir: pulumi.Input[str] = "/",
        volumes: Sequence[str] = (),
        on_remove: pulumi.Input[str] = "retain",
        mount_options: pulumi.Input[str] | None = None,
        nfs_version: pulumi.Input[int] = 4,
        name: pulumi.Input[str] = "nfs",
        catalog_id: pulumi.Input[str] = "library:infra*nfs",
        adopt: Adopt = False,
        timeout: pulumi.Input[int] | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        subject = f'NfsStorage "{resource_name}"'
        environments = _by_label(subject, environment_ids)
        volume_names = dict.fromkeys(inputs.parse(subject, "volumes", ListOf(VOLUME_NAME), volumes) or ())
        on_remove = inputs.parse_input(subject, "on_remove", _ON_REMOVE, inputs.at_hand(on_remove)[0])
        by_default, kept = on_remove, []
        if len(environments) > 1:
            # A driver that purges would erase a directory that the others use. To change the answer of one that runs
            # would redeploy it, so that takes an explicit `retain`.
            by_default, kept = "retain", ["answers.ON_REMOVE"] if on_remove == "purge" else []
            on_remove = pulumi.Output.from_input(on_remove).apply({"retain": "retain", "purge": PURGE_LAST}.__getitem__)
        answers = {
            "NFS_SERVER": inputs.parse_input(subject, "server", _SERVER, server),
            "MOUNT_DIR": inputs.parse_input(subject, "mount_dir", _DIRECTORY, mount_dir),
            "MOUNT_OPTS": inputs.parse_input(subject, "mount_options", _OPTIONS, mount_options),
            "NFS_VERS": inputs.parse_input(subject, "nfs_version", _NfsVersion(), nfs_version),
            "ON_REMOVE": by_default,
        }
        super().__init__("rancher:cattle:NfsStorage", resource_name, opts, routes=_ROUTES, replaceable=_ROUTES)

        self.stacks, self.volumes = [], []
        for label, environment_id in environments.items():
            child_name = f"{resource_name}-{label}"
            here: dict[str, Any] = {"environment_id": environment_id, "adopt": adopt, "timeout": timeout}
            stack = Stack(
                child_name,
                name=name,
                catalog_id=catalog_id,
                answers=answers,
                **here,
                opts=self.child("stack", ignore_changes=kept),
            )
            self.stacks.append(stack)
            self.volumes += [
                Volume(
                    f"{child_name}/{each}",
                    name=each,
                    driver_stack_id=stack.id,
                    on_remove=on_remove,
                    **here,
                    opts=self.child("volume"),
                )
                for each in volume_names
            ]

        # Ids, unlike other outputs, stay known while their resources update.
        self.driver = pulumi.Output.all(*(each.id for each in (*self.stacks, *self.volumes))).apply(lambda _: DRIVER)
        pairs = [[id_, stack.id] for id_, stack in zip(environments.values(), self.stacks, strict=True)]
        self.stack_ids = pulumi.Output.all(*pairs).apply(dict)
        self.register_outputs({"driver": self.driver, "stack_ids": self.stack_ids})


class _NfsVersion(Format):
    def parse(self, value: Any) -> str:
        if str(value).removesuffix(".0") not in ("3", "4"):
            raise Invalid("must be 4 or 3.")
        return f"nfsvers={str(value)[0]}"


def _by_label(subject: str, environments: Environments) -> dict[str, pulumi.Input[str]]:
    """The labels go into the children's names."""
    if isinstance(environments, Mapping):
        return dict(environments)
    if not isinstance(environments, list | tuple):
        raise InputError(f"{subject}: `environment_ids` must be a plain list or mapping; its items may be Outputs.")
    return {each if isinstance(each, str) else str(index): each for index, each in enumerate(environments)}
