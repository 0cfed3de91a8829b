"""Secrets, in one namespace or in every namespace of a project."""

from typing import ClassVar

from ...client.http import path
from ...errors import InputError, NotFound
from ...lifecycle.kind import Kind
from ...lifecycle.object_kind import NoSuchObject
from ...lifecycle.operation import Operation
from ...schema.fields import RESOURCE_NAME
from ...schema.formats import FLAG, TEXT
from ...schema.trees import Json, dig
from ...sdk.fields import Bool, Str, StrMap, arg
from ..api.described import DescribedKubeKind, check_description, description_arg
from ..api.formats import CLUSTER_ID, DNS_LABEL, DNS_NAME, PROJECT_ID, SECRET_DATA
from ..api.kube import KubeObject, changes_cluster
from ..api.provider import RancherKind
from .config_map import is_frozen
from .copies import CopiedKind
from .namespace import check_place
from .project import backing_namespace, existing_project

_COPY = "secret.user.cattle.io/secret"


def _moves(stored: Json, declared: Json) -> bool:
    """A namespaced secret follows its namespace from project to project."""
    return (
        changes_cluster(stored, declared)
        if declared.get("namespace")
        else stored.get("project_id") != declared.get("project_id")
    )


def _changes_reach(stored: Json, declared: Json) -> bool:
    """Between one namespace and the whole project, where a copy in that namespace has the secret's name."""
    return ("namespace" in stored) != ("namespace" in declared)


class ScopedSecret(KubeObject):
    """The arguments that say where any kind of secret goes."""

    project_id: Str = arg(
        PROJECT_ID, "The project. With no `namespace`, all its namespaces get a copy.", default=None, replaces=_moves
    )
    cluster_id: Str = arg(CLUSTER_ID, "With `namespace`, may stand in for `project_id`.", default=None, replaces=_moves)
    namespace: Str = arg(
        DNS_LABEL, "Put it in this namespace only.", default=None, replaces=True, delete_first=_changes_reach
    )
    name: Str = arg(DNS_NAME, "The secret's name.", default=RESOURCE_NAME, replaces=True)
    description: Str = description_arg()

    @classmethod
    def validate(cls, args: Json) -> None:
        check_place(args)
        check_description(args)
        if "namespace" not in args and "project_id" not in args:
            raise InputError("give `namespace` with `cluster_id`, or `project_id` for a project-wide secret.")


class NamespacedSecretKind(DescribedKubeKind):
    id_parts = ("cluster_id", "namespace", "name")
    api_version, kind, plural = "v1", "Secret", "secrets"
    creates_first = True

    @classmethod
    def arguments_for(cls, op: Operation, id_: str) -> Json:
        """A project-wide secret's id is `<the project's own namespace>:<name>`. The project's id will do too."""
        namespace, _, name = id_.rpartition(":")
        if not namespace:
            return super().arguments_for(op, id_)
        for project in RancherKind(op).api.list("/v3/projects"):
            if namespace in (backing_namespace(project), project["id"]):
                return {"project_id": project["id"], "name": name}
        raise NoSuchObject

    def removing(self, live: Json) -> str | None:
        """A copy of the project-wide secret that this one replaces carries that one's mark, and goes after it."""
        mark = self.mark_of(live)
        is_our_copy = dig(live, "metadata", "annotations", _COPY) and self.op.recognises(mark)
        return "it is a copy of the project's" if is_our_copy and not self.op.claims(mark) else super().removing(live)


class ProjectSecretKind(CopiedKind):
    """Project-wide secrets are Norman objects, which keep at the top what Kubernetes keeps in `metadata`."""

    collection: ClassVar[str] = "secrets"

    def url(self, *id_: str) -> str:
        return path("v3", "project", self.declared["project_id"], self.collection, *id_)

    def find(self) -> list[Json]:
        project = existing_project(self.api, self.declared["project_id"])
        live = super().get(f"{backing_namespace(project)}:{self.declared['name']}")
        return [live] if live else []

    def get(self, id_: str) -> Json | None:
        try:
            existing_project(self.api, self.declared["project_id"])  # Under a missing cluster everything is 503.
        except NotFound:
            return None
        return super().get(id_)

    def inspect(self, id_: str) -> Json | None:
        return next(iter(self.find()), None)

    def body(self) -> Json:
        return _flat(super().body()) | {"name": self.declared["name"], "projectId": self.declared["project_id"]}

    def put(self, live: Json, patch: Json) -> Json:
        return super().put(live, _flat(patch))

    def observe(self, live: Json) -> Json:
        return super().observe({**live, "metadata": live})


def _flat(body: Json) -> Json:
    metadata: Json = body.get("metadata", {})
    return {key: value for key, value in body.items() if key != "metadata"} | metadata


class Secret(ScopedSecret, token="rancher:Secret"):
    """A secret, project-wide or in one namespace."""

    data: StrMap = arg(
        SECRET_DATA, "Plain values, not base64.", wire="data", secret=True, replaces=is_frozen, delete_first=True
    )
    type: Str = arg(TEXT, "The Kubernetes type; needs `namespace`.", default="Opaque", wire="type", delete_first=True)
    immutable: Bool = arg(
        FLAG,
        "Freeze it, so that a later change to its data replaces it; needs `namespace`.",
        default=None,
        wire="immutable",
        replaces=is_frozen,
        delete_first=True,
    )

    @classmethod
    def validate(cls, args: Json) -> None:
        super().validate(args)
        if "namespace" not in args and args.get("type") != "Opaque":
            raise InputError("`type` needs `namespace`, because a project-wide Secret is always Opaque.")
        if "namespace" not in args and args.get("immutable") is True:
            raise InputError("`immutable` needs `namespace`, because Rancher cannot freeze a project-wide Secret.")


class _NamespacedSecret(NamespacedSecretKind, resource=Secret):
    @classmethod
    def variant(cls, args: Json) -> type[Kind]:
        return cls if args.get("namespace") else _ProjectSecret


class _ProjectSecret(ProjectSecretKind):
    resource = Secret

    def body(self) -> Json:
        return super().body() | {"type": "secret"}  # In Norman, `type` names the schema.

    def observe(self, live: Json) -> Json:
        return super().observe(live) | {"type": "Opaque"}
