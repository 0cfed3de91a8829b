"""Who has which role, and where. One resource stands for Rancher's three types of binding."""

from collections.abc import Hashable
from typing import Any, ClassVar

from ...client.http import path
from ...errors import ApiError, InputError, NotYet, suggestion
from ...lifecycle.kind import Kind
from ...lifecycle.marks import Mark
from ...lifecycle.object_kind import NoSuchObject
from ...lifecycle.operation import Operation
from ...lifecycle.waiting import Grace
from ...schema.addresses import Trimmed
from ...schema.formats import Format
from ...schema.trees import UNKNOWN, Json, dig, patched
from ...sdk.fields import Str, arg
from ..api.formats import CLUSTER_ID, DNS_NAME, PROJECT_ID
from ..api.kube import existing_cluster, kube_path
from ..api.norman import NormanKind, NormanObject, mark_patch
from ..objects.project import backing_namespace, existing_project

ROLE_ID = Trimmed(r"[a-z0-9][-a-z0-9.:]*", "a role's id, such as `project-member`; `RoleLookup` finds one by name")
_PRINCIPAL = r"\w+://.+"
PRINCIPAL_ID = Trimmed(_PRINCIPAL, "a principal's id, such as `github_team://1234` or a PrincipalLookup's `.id`")
_USER_ID = Trimmed(rf"[a-z0-9][-a-z0-9.]*|{_PRINCIPAL}", "a User's `.id`, or a principal such as `github_user://1234`")

_API_VERSION = "management.cattle.io/v3"
_CACHE_SECONDS = 10
"""Rancher checks a binding against a cache of roles, which may lack one that was made a moment ago."""


def _is_named(_stored: Json, declared: Json) -> bool:
    """A name that is dropped stays on the binding."""
    return bool(declared.get("name"))


def _keeps_name(stored: Json, declared: Json) -> bool:
    return "name" in declared and declared["name"] in (stored.get("name"), UNKNOWN)


def _part_of_grant(format_: Format, doc: str, **options: Any) -> Any:
    return arg(format_, doc, replaces=True, delete_first=_keeps_name, **options)


class RoleBinding(NormanObject, token="rancher:RoleBinding"):
    """Gives a user or a group a role: in a project, in a cluster, or with neither of them, globally."""

    role: Str = _part_of_grant(ROLE_ID, "The role's id, such as `project-member`, `cluster-owner` or `user`.")
    user_id: Str = _part_of_grant(_USER_ID, "A user's id, or a user principal's.", default=None)
    group_id: Str = _part_of_grant(PRINCIPAL_ID, "A group principal's id, in place of `user_id`.", default=None)
    project_id: Str = arg(PROJECT_ID, "The project, for a project role.", default=None, replaces=True)
    cluster_id: Str = arg(CLUSTER_ID, "The cluster, for a cluster role.", default=None, replaces=True)
    name: Str = arg(
        DNS_NAME,
        "Rancher picks one if left out. With a name, an edit revokes the old grant before it makes the new.",
        default=None,
        replaces=_is_named,
        delete_first=True,
    )

    @classmethod
    def validate(cls, args: Json) -> None:
        if ("user_id" in args) == ("group_id" in args):
            raise InputError("give either `user_id` or `group_id`.")
        check_one_place(args)

    @classmethod
    def object_key(cls, args: Json) -> Hashable:
        grant = [args.get(name) or "" for name in ("role", "user_id", "group_id", "project_id", "cluster_id")]
        return None if UNKNOWN in grant else (cls.type_token, *(part.removeprefix("local://") for part in grant))


def check_one_place(args: Json) -> None:
    if "project_id" in args and "cluster_id" in args:
        raise InputError("give `project_id` or `cluster_id`, not both; with neither, the role is global.")


class BindingKind(NormanKind, resource=RoleBinding):
    context: ClassVar[str]
    kind: ClassVar[str]
    prefix: ClassVar[str]
    roles: ClassVar[str] = "roletemplates"
    role_key: ClassVar[str] = "roleTemplateId"

    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._role_cache = Grace(op.waiter, _CACHE_SECONDS)

    @classmethod
    def variant(cls, args: Json) -> type[Kind]:
        if args.get("project_id"):
            return _ProjectBinding
        return _ClusterBinding if args.get("cluster_id") else _GlobalBinding

    @classmethod
    def arguments_for(cls, op: Operation, id_: str) -> Json:
        """The id of a project's or a cluster's binding starts with its namespace."""
        for sort in (_ProjectBinding, _ClusterBinding) if ":" in id_ else (_GlobalBinding,):
            if live := sort(op).get(id_):
                group = live.get("groupPrincipalId") or live.get("groupId")
                subject = {"group_id": group} if group else {"user_id": live.get("userId") or live["userPrincipalId"]}
                return subject | {"project_id": live.get("projectId"), "cluster_id": live.get("clusterId")}
        raise NoSuchObject

    def place(self) -> Json:
        return {}

    def namespace(self) -> str | None:
        """Where Kubernetes keeps the binding."""
        return None

    def subject(self) -> Json:
        if self.declared.get("group_id"):
            return {"groupPrincipalId": self.declared["group_id"]}
        user = self.declared["user_id"].removeprefix("local://")
        return {"userPrincipalId" if "://" in user else "userId": user}

    def grant(self) -> Json:
        return {self.role_key: self.declared["role"], **self.subject(), **self.place()}

    def find(self) -> list[Json]:
        grant = self.grant()
        namesakes = self._matching(grant)
        if self.declared.get("adopt") and "groupPrincipalId" in grant and self.place():  # It means the same.
            namesakes += self._matching({key.replace("groupPrincipalId", "groupId"): grant[key] for key in grant})
        namesakes.sort(key=lambda live: live.get("name") != self.declared.get("name"))
        ours = [live for live in namesakes if live["id"] == self.op.import_id or self.op.recognises(self.mark_of(live))]
        return ours or namesakes[:1]  # Older servers accept duplicates, and any one of them will do.

    def get(self, id_: str) -> Json | None:
        live = super().get(id_)
        return live if live and not self._is_void(live) else None

    def prove(self) -> None:
        self.check_place()
        self._check_user(self.grant())
        if (other := self._holder_of_name()) and not self.op.recognises(self.mark_of(other)):
            self._check_name_is_free()
        self._check_role()

    def create(self) -> Json:
        grant = self.grant()
        self.check_place()
        self._check_user(grant)
        self._check_name_is_free()
        body = self.body() | ({"name": self.declared["name"]} if self.declared.get("name") else {})
        try:
            return self._bind_external_user(body, grant) if "userPrincipalId" in grant else self.post(body | grant)
        except ApiError as error:
            self._check_role()
            if f'"{self.declared["role"]}" not found' in str(error) and not self._role_cache.over():
                raise NotYet("Rancher to notice the new role") from None
            raise

    def pending(self, live: Json) -> str | None:
        return "Rancher to make the user" if live.get("userPrincipalId") and not live.get("userId") else None

    def write_mark(self, live: Json, mark: Mark | None) -> Json:
        if mark is None:  # The preview said "delete" or "replace", which reads as taking the access away.
            raise InputError(
                f'It is only borrowed, so {live["id"]} would go on granting "{live[self.role_key]}"; declare it again '
                'with `adopt="own"` to revoke it, or with `retain_on_delete=True` to leave it, and then remove it.'
            )
        return super().write_mark(live, mark)

    def observe(self, live: Json) -> Json:
        name = live.get("name") if self.wants("name") else None  # One that Rancher picked is not worth declaring.
        return super().observe(live) | {"role": live[self.role_key], "name": name}

    def _matching(self, fields: Json) -> list[Json]:
        found = [live for live in self.api.list(self.url(), fields) if fields.items() <= live.items()]
        return [live for live in found if not self._is_void(live)]

    def _holder_of_name(self) -> Json | None:
        name = self.declared.get("name")
        return self.api.get(self.url(":".join(filter(None, (self.namespace(), name))))) if name else None

    def _check_name_is_free(self) -> None:
        if other := self._holder_of_name():
            name = self.declared["name"]
            if self.removing(other) and not self._is_void(other):
                raise NotYet(f'the earlier binding "{name}" to go')
            raise InputError(f'Another binding is called "{name}"; use another `name`, or leave it out.')

    def _bind_external_user(self, body: Json, grant: Json) -> Json:
        """`/v3` looks the user up with our own sign-in provider, and fails. Kubernetes has Rancher make the user."""
        manifest = {
            "apiVersion": _API_VERSION,
            "kind": self.kind,
            "metadata": patched(body | {"generateName": self.prefix}, mark_patch(self.op.mark)),
            **{f"{key.removesuffix('Id')}Name": value for key, value in grant.items()},
        }
        target = "/k8s/clusters/local" + kube_path(_API_VERSION, self.collection, self.namespace())
        with self.once_its_place_is_set_up():
            metadata = self.api.json("POST", target, manifest)["metadata"]
        return self.api.json("GET", self.url(f"{metadata['namespace']}:{metadata['name']}"))

    def _is_void(self, live: Json) -> bool:
        """Rancher never finishes deleting a binding whose role has gone. It grants nothing."""
        return bool(self.removing(live)) and not self.api.get(path("v3", self.roles, live[self.role_key]))

    def _check_user(self, grant: Json) -> None:
        """Rancher accepts a binding for a user who does not exist, such as a username given as the id."""
        user_id = grant.get("userId")
        try:
            missing = user_id and not self.api.get(path("v3", "users", user_id))
        except ApiError as error:
            if error.status != 403:  # A project's owner may add members without being able to read users.
                raise
            return
        if missing:
            raise InputError(f"There is no user with the id \"{user_id}\"; give a User's or a UserLookup's `.id`.")

    def _check_role(self) -> None:
        roles = self.api.list(path("v3", self.roles))
        fitting = [role["id"] for role in roles if role.get("context", "global") == self.context]
        if self.declared["role"] not in fitting:
            context = dig(self.api.get(path("v3", "roletemplates", self.declared["role"])), "context")
            hint = f"bind it in a {context}." if context else suggestion(self.declared["role"], fitting)
            raise InputError(f'`role` "{self.declared["role"]}" is not a {self.context} role; {hint}')


class _ProjectBinding(BindingKind):
    collection, context = "projectroletemplatebindings", "project"
    kind, prefix = "ProjectRoleTemplateBinding", "prtb-"

    def namespace(self) -> str:
        return backing_namespace(existing_project(self.api, self.declared["project_id"]))

    def place(self) -> Json:
        return {"projectId": self.declared["project_id"]}

    def check_place(self) -> None:
        existing_project(self.api, self.declared["project_id"])

    def parent_mark(self) -> Mark | None:
        return self.mark_of(existing_project(self.api, self.declared["project_id"]))


class _ClusterBinding(BindingKind):
    collection, context = "clusterroletemplatebindings", "cluster"
    kind, prefix = "ClusterRoleTemplateBinding", "crtb-"

    def namespace(self) -> str:
        return str(self.declared["cluster_id"])

    def place(self) -> Json:
        return {"clusterId": self.declared["cluster_id"]}

    def check_place(self) -> None:
        existing_cluster(self.api, self.declared["cluster_id"])


class _GlobalBinding(BindingKind):
    collection, context = "globalrolebindings", "global"
    roles, role_key = "globalroles", "globalRoleId"

    def subject(self) -> Json:
        """Here a user principal stands for the user who has it: Rancher never completes a binding that has no user."""
        subject = super().subject()
        if not (principal := subject.get("userPrincipalId")):
            return subject
        for user in self.api.list("/v3/users"):
            if principal in (user.get("principalIds") or []):
                return {"userId": user["id"]}
        raise InputError(
            f"`user_id` {principal} can have a global role only after a first sign-in; bind a group, "
            "or give this binding `depends_on` one that puts the user in a project or a cluster."
        )
