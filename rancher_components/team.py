"""A project with its quota, namespaces and members."""

import copy
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, TypedDict

import pulumi

from rancher_providers.errors import InputError, suggestion
from rancher_providers.rancher2.access.role_binding import RoleBinding
from rancher_providers.rancher2.api.formats import DNS_LABEL
from rancher_providers.rancher2.objects.namespace import Namespace
from rancher_providers.rancher2.objects.project import QUOTA, ContainerLimits, Project, ResourceQuota
from rancher_providers.schema.formats import ListOf
from rancher_providers.schema.quantities import amount
from rancher_providers.schema.trees import dig
from rancher_providers.schema.typed_dicts import Default, defaults_of
from rancher_providers.sdk import inputs
from rancher_providers.sdk.fields import (
    Maybe,
    NestedInput,
)

from .component import Adopt, Component
from .option_paths import Routes, same, step

_QUOTAS = ("resource_quota", "namespace_default_resource_quota", "container_default_resource_limit")


class TeamMember(TypedDict, total=False):
    """One user or group in a team."""

    user_id: Annotated[Maybe[str], RoleBinding.user_id.format]
    """A `User`'s `.id`, or a principal such as `github_user://1234`."""
    group_id: Annotated[Maybe[str], RoleBinding.group_id.format]
    """In place of `user_id`, a group's principal, such as `github_team://1234`."""
    role: Annotated[Maybe[str], RoleBinding.role.format, Default("project-member")]
    """The id of a role for projects."""


class Team(Component):
    """A project with its quota, namespaces and members. Each namespace and member comes and goes on its own.

    `import_` in `opts` is the id of a project to take over, along with the namespaces and bindings that are listed.

    :param cluster_id: The cluster.
    :param name: The project's display name; the Pulumi name if left out.
    :param description: Free text.
    :param resource_quota: Limits for the whole project, as on `Project`.
    :param namespace_default_resource_quota: Limits for each namespace, with the same keys.
    :param container_default_resource_limit: For containers that set none.
    :param labels: Labels of the project and of each namespace.
    :param namespaces: Their names, as plain text. Removing one deletes everything in it.
    :param members: Who has which role, each under a plain name of your choosing.
    :param adopt: `True` borrows the project, namespaces and bindings that already exist; `"own"` takes them over.
    :param timeout: Seconds that each of them may take.
    """

    project_id: pulumi.Output[str]
    """The project's id."""
    project: Project
    """The project."""
    namespaces: dict[str, Namespace]
    """The namespaces, by name."""
    members: dict[str, RoleBinding]
    """The bindings, by the names in `members`."""

    def __init__(
        self,
        resource_name: str,
        *,
        cluster_id: pulumi.Input[str],
        name: pulumi.Input[str] | None = None,
        description: pulumi.Input[str] | None = None,
        resource_quota: NestedInput[ResourceQuota] | None = None,
        namespace_default_resource_quota: NestedInput[ResourceQuota] | None = None,
        container_default_resource_limit: NestedInput[ContainerLimits] | None = None,
        labels: pulumi.Input[Mapping[str, pulumi.Input[str]]] | None = None,
        namespaces: Sequence[str] | None = None,
        members: Mapping[str, TeamMember] | None = None,
        adopt: Adopt | None = None,
        timeout: pulumi.Input[int] | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        subject = f'Team "{resource_name}"'
        namespaces = _namespace_names(subject, [] if namespaces is None else namespaces)
        if not adopt and not (opts and opts.import_):  # Namespaces that exist may have shares of their own.
            _check_room(subject, len(namespaces), resource_quota, namespace_default_resource_quota)
        grants = _grants(subject, {} if members is None else members)
        opts = pulumi.ResourceOptions() if opts is None else copy.copy(opts)
        imported, opts.import_ = opts.import_, None
        if imported is not None and adopt is True:
            raise InputError(f"{subject}: `import_` takes the project over and `adopt=True` only borrows it; keep one.")
        routes = _routes(grants)
        super().__init__("rancher:index:Team", resource_name, opts, routes=routes, replaceable=routes)
        common: dict[str, Any] = {"adopt": adopt, "timeout": timeout}

        self.project = Project(
            resource_name,
            cluster_id=cluster_id,
            name=name,
            description=description,
            resource_quota=resource_quota,
            namespace_default_resource_quota=namespace_default_resource_quota,
            container_default_resource_limit=container_default_resource_limit,
            labels=labels,
            **common,
            opts=self.child("project", import_=imported),
        )
        self.project_id = self.project.id
        in_project: dict[str, Any] = common | {
            "project_id": self.project_id,
            "adopt": adopt if imported is None else "own",
        }
        self.namespaces = {
            each: Namespace(
                f"{resource_name}/{each}",
                name=each,
                # With this, a preview shows a move to another cluster as the replacement that it is.
                cluster_id=self.in_force("cluster_id", cluster_id, self.project.cluster_id),
                labels=labels,
                **in_project,
                opts=self.child("namespace"),
            )
            for each in namespaces
        }
        self.members = {
            key: RoleBinding(f"{resource_name}/{key}", **grant, **in_project, opts=self.child(f"member {key}"))
            for key, grant in grants.items()
        }
        self.register_outputs({"project_id": self.project_id})


def _routes(member_keys: Iterable[str]) -> dict[str, Routes]:
    everywhere = same("adopt", "timeout")
    routes: dict[str, Routes] = {
        "project": {**everywhere, **same("cluster_id", "name", "description", "labels", *_QUOTAS)},
        "namespace": {**everywhere, **same("labels")},
    }
    for key in member_keys:
        parts = {f"members{step(key)}.{part}": part for part in TeamMember.__annotations__}
        routes[f"member {key}"] = {**everywhere, **parts}
    return routes


def _namespace_names(subject: str, namespaces: object) -> list[str]:
    if inputs.is_deferred(namespaces):
        raise InputError(f"{subject}: `namespaces` name resources, so they must be plain text, not Outputs.")
    names: list[str] = inputs.parse(subject, "namespaces", ListOf(DNS_LABEL), namespaces)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f'{subject}: `namespaces` lists "{repeated[0]}" twice; keep one.')
    return names


def _check_room(subject: str, count: int, whole: object, each: object) -> None:
    limits = inputs.parse(subject, "resource_quota", QUOTA, inputs.known_part(whole))
    shares = inputs.parse(subject, "namespace_default_resource_quota", QUOTA, inputs.known_part(each))
    for key, share in shares.items() if isinstance(shares, dict) else ():
        needed, room = amount(share), amount(dig(limits, key))
        if needed and room is not None and needed * count > room:
            raise InputError(
                f"{subject}: {count} `namespaces` with {share} of {key!r} each do not fit in {limits[key]}; "
                "raise `resource_quota`, or lower `namespace_default_resource_quota`."
            )


def _grants(subject: str, members: object) -> dict[str, dict[str, Any]]:
    if not isinstance(members, Mapping) or not all(
        isinstance(key, str) and isinstance(member, Mapping) for key, member in members.items()
    ):
        raise InputError(
            f'{subject}: `members` must map plain names to members, as in {{"lead": {{"user_id": user.id}}}}.'
        )
    for key, member in members.items():
        if unknown := [each for each in member if each not in TeamMember.__annotations__]:
            hint = suggestion(str(unknown[0]), TeamMember.__annotations__)
            raise InputError(f"{subject}: `members[{key!r}]` has the unknown key {unknown[0]!r}; {hint}")
    return {
        key: defaults_of(TeamMember) | {part: value for part, value in member.items() if value is not None}
        for key, member in members.items()
    }
