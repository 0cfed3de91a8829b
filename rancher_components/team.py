"""A project with its quota, namespaces and members."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

import pulumi

from rancher_providers.errors import InputError, suggestion
from rancher_providers.rancher2.access.role_binding import RoleBinding
from rancher_providers.rancher2.api.formats import DNS_LABEL
from rancher_providers.rancher2.objects.namespace import Namespace
from rancher_providers.rancher2.objects.project import Project
from rancher_providers.schema.formats import ListOf
from rancher_providers.sdk import inputs


class Member(TypedDict, total=False):
    """One user or group in a team."""

    user_id: pulumi.Input[str]
    group_id: pulumi.Input[str]
    role: pulumi.Input[str]


class Team(pulumi.ComponentResource):
    """A project with its quota, namespaces and members. Each namespace and member comes and goes on its own.

    :param cluster_id: The cluster.
    :param name: The project's display name; the Pulumi name if left out.
    :param description: Free text.
    :param resource_quota: Limits for the whole project, as on `Project`.
    :param namespace_default_resource_quota: Limits for each namespace, with the same keys.
    :param container_default_resource_limit: For containers that set none.
    :param labels: Labels of the project and of each namespace.
    :param namespaces: Their names, as plain text. Removing one deletes everything in it.
    :param members: By a plain name of your choosing: `user_id` or `group_id`, and `role` (default `project-member`).
    :param adopt: Take over the project, namespaces and bindings that already exist.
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
        resource_quota: pulumi.Input[Mapping[str, Any]] | None = None,
        namespace_default_resource_quota: pulumi.Input[Mapping[str, Any]] | None = None,
        container_default_resource_limit: pulumi.Input[Mapping[str, Any]] | None = None,
        labels: pulumi.Input[Mapping[str, pulumi.Input[str]]] | None = None,
        namespaces: Sequence[str] | None = None,
        members: Mapping[str, Member] | None = None,
        adopt: pulumi.Input[bool] | None = None,
        timeout: pulumi.Input[int] | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        subject = f'Team "{resource_name}"'
        namespaces = _namespace_names(subject, [] if namespaces is None else namespaces)
        grants = _grants(subject, {} if members is None else members)
        super().__init__("rancher:index:Team", resource_name, None, opts)
        common: dict[str, Any] = {"adopt": adopt, "timeout": timeout, "opts": pulumi.ResourceOptions(parent=self)}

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
        )
        self.project_id = self.project.id
        # With `cluster_id`, a preview shows a move to another cluster as the replacement that it is.
        place: dict[str, Any] = {"project_id": self.project_id, "cluster_id": cluster_id}
        self.namespaces = {
            each: Namespace(f"{resource_name}/{each}", name=each, labels=labels, **place, **common)
            for each in namespaces
        }
        self.members = {
            key: RoleBinding(f"{resource_name}/{key}", project_id=self.project_id, **grant, **common)
            for key, grant in grants.items()
        }
        self.register_outputs({"project_id": self.project_id})


def _namespace_names(subject: str, namespaces: object) -> list[str]:
    if inputs.is_deferred(namespaces):
        raise InputError(f"{subject}: `namespaces` name resources, so they must be plain text, not Outputs.")
    names: list[str] = inputs.parse(subject, "namespaces", ListOf(DNS_LABEL), namespaces)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f'{subject}: `namespaces` lists "{repeated[0]}" twice; keep one.')
    return names


def _grants(subject: str, members: object) -> dict[str, dict[str, Any]]:
    if not isinstance(members, Mapping) or not all(
        isinstance(key, str) and isinstance(member, Mapping) for key, member in members.items()
    ):
        raise InputError(
            f'{subject}: `members` must map plain names to members, as in {{"lead": {{"user_id": user.id}}}}.'
        )
    for key, member in members.items():
        if unknown := [each for each in member if each not in Member.__annotations__]:
            hint = suggestion(str(unknown[0]), Member.__annotations__)
            raise InputError(f"{subject}: `members[{key!r}]` has the unknown key {unknown[0]!r}; {hint}")
    return {key: {"role": "project-member", **member} for key, member in members.items()}
