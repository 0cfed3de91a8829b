"""Any other object of the `/v3` API. What it needs to know about the type, it reads from the server's schema."""

from typing import Any

from ...client.http import path
from ...errors import InputError, NotFound, suggestion
from ...lifecycle.caching import cached
from ...lifecycle.edits import Edit
from ...lifecycle.kind import Kind
from ...lifecycle.marks import Mark
from ...schema.comparing import has_drifted
from ...schema.documents import DOCUMENT, PartialDocument
from ...schema.fields import UNKNOWN
from ...schema.formats import FLAG, TEXT_SET, TEXTS, Text
from ...schema.trees import Json, dig, equal, merge_patch, patched
from ...sdk.fields import Bool, Doc, Out, Str, StrList, arg, out
from ...sdk.resource import Adoptable
from ..api.formats import CLUSTER_ID, PROJECT_ID
from ..api.kube import ClusterApi, existing_cluster
from ..api.norman import NormanKind, mark_patch, progress
from ..api.provider import OnRancher
from ..api.zeros import with_omitted_zeros
from .copies import CopiedKind
from .project import existing_project

_TYPE = Text(r"[A-Za-z][A-Za-z0-9]*", "a type from /v3/schemas, such as `nodeDriver`")
_PROJECT_WIDE = ("secret", "certificate", "dockercredential", "basicauth", "sshauth", "serviceaccounttoken")


class _Body(PartialDocument):
    def matches(self, live: Any, declared: Any) -> bool:
        return equal(live, declared) or (isinstance(declared, str) and live == declared.strip())  # Rancher trims text.


_BODY = _Body()


def _edits_any(keys: list[str], stored: Json, declared: Json) -> bool:
    old, new = stored.get("body") or {}, declared["body"]
    if new is UNKNOWN:
        return any(key in old for key in keys)
    return has_drifted(_BODY, old, {key: new[key] for key in keys if key in new and (new[key] or key in old)})


def _edits_fixed_field(stored: Json, declared: Json) -> bool:
    return _edits_any(stored.get("fixed_fields") or [], stored, declared)


def _keeps_identity(stored: Json, declared: Json) -> bool:
    return not _edits_any(stored.get("identity") or [], stored, declared)


class ApiObject(OnRancher, Adoptable, token="rancher:ApiObject"):
    """An object of any `/v3` type that has no resource of its own. Only the declared fields are compared."""

    beside_id = ("type", "cluster_id", "project_id")

    type: Str = arg(_TYPE, "The type's id in `/v3/schemas`, such as `nodeDriver`.", replaces=True)
    body: Doc = arg(
        _BODY,
        "Its fields, named as the API names them. Editing one that Rancher cannot update replaces the object.",
        replaces=_edits_fixed_field,
        delete_first=_keeps_identity,
    )
    secret_body: Doc = arg(
        DOCUMENT, "More fields, which are secret and never compared with the server's.", default=None, secret=True
    )
    identity: StrList = arg(
        TEXT_SET, "The fields of `body` that tell it from others of its type.", default=("name",), diff=False
    )
    cluster_id: Str = arg(CLUSTER_ID, "For a type under `/v3/cluster/<id>`.", default=None, replaces=True)
    project_id: Str = arg(PROJECT_ID, "For a type under `/v3/project/<id>`.", default=None, replaces=True)
    wait: Bool = arg(FLAG, "Wait until Rancher no longer shows it as transitioning.", default=True, diff=False)
    fixed_fields: Out[list[str]] = out("The fields that Rancher takes only on creation.", TEXTS)

    @classmethod
    def validate(cls, args: Json) -> None:
        if "cluster_id" in args and "project_id" in args:
            raise InputError("give `cluster_id` or `project_id`, not both.")
        body, identity = args.get("body", {}), args.get("identity")
        if UNKNOWN not in (body, identity) and not (identity and all(body.get(key) for key in identity)):
            raise InputError(
                "`body` needs a `name`, or else `identity` must list the fields of `body` that identify it."
            )


class _ApiObject(NormanKind, resource=ApiObject):
    _has_sent = False

    @classmethod
    def variant(cls, args: Json) -> type[Kind]:
        is_copied = args.get("project_id") and str(args["type"]).lower().removesuffix("s") in _PROJECT_WIDE
        return _CopiedApiObject if is_copied else cls

    @cached
    def root(self) -> str:
        scopes = [(scope, id_) for scope in ("cluster", "project") if (id_ := self.declared.get(f"{scope}_id"))]
        return path("v3", *(scopes[0] if scopes else ()))

    @cached
    def schema(self) -> Json:
        return self.api.remember(("schema", self.root, self.declared["type"]), self._fetch_schema)

    def url(self, *id_: str) -> str:
        return self.root + path(self.schema["pluralName"].lower(), *id_)

    def find(self) -> list[Json]:
        self._check_scope()
        if self.declared.get("cluster_id"):
            ClusterApi(self.api, self.declared["cluster_id"]).cluster()
        self._refuse_plain_secrets()
        wanted = {key: self.declared["body"][key] for key in self.declared["identity"]}
        filters = {key: value for key, value in wanted.items() if isinstance(value, str)}
        return [live for live in self.api.list(self.url(), filters) if not has_drifted(_BODY, live, wanted)]

    def get(self, id_: str) -> Json | None:
        try:
            self._check_scope()  # Under a missing cluster everything is 503.
        except NotFound:
            return None
        return super().get(id_)

    def body(self) -> Json:
        scope = {"projectId": self.declared["project_id"]} if self.declared.get("project_id") else {}
        return {"type": self.schema["id"], **scope, **_whole(self.declared)}

    def check_place(self) -> None:
        body = self.body()
        if body.get("projectId"):
            existing_project(self.api, body["projectId"])
        elif body.get("clusterId"):
            existing_cluster(self.api, body["clusterId"])

    def prove(self) -> None:
        if "POST" not in self.schema["collectionMethods"]:
            raise InputError(f"Rancher lets nobody here make a `{self.schema['id']}`, and none matches `identity`.")

    def create(self) -> Json:
        self.prove()
        self._has_sent = True
        return self._checked(super().create())

    def update(self, live: Json, edit: Edit) -> Json:
        self._refuse_plain_secrets()
        if "secret_body" in edit.names and not self.op.is_new:
            self._refuse_fixed_secrets()
        self._has_sent = True
        return self._checked(self.put(live, merge_patch(_whole(edit.before), _whole(edit.after))))

    def write_mark(self, live: Json, mark: Mark | None) -> Json:
        if "PUT" not in self.schema["resourceMethods"]:
            return live
        return self.put(live, mark_patch(mark))

    def put(self, live: Json, patch: Json) -> Json:
        # Some types refuse a PUT that leaves out their name or value.
        plain = {key: live[key] for key in self.declared["body"] if isinstance(live.get(key), str | int)}
        return super().put(live, {"type": live["type"]} | plain | patch)

    def observe(self, live: Json) -> Json:
        fields = self.schema["resourceFields"]
        fixed = sorted(name for name, field in fields.items() if field.get("create") and not field.get("update"))
        sent = (self.declared if self._has_sent else self.stored).get("body", {})
        return {"body": with_omitted_zeros(_BODY, live, sent, self.op.memo), "fixed_fields": fixed}

    def pending(self, live: Json) -> str | None:
        busy = self.declared["wait"] and live.get("transitioning", "no") != "no"
        return f"it to settle ({progress(live)})" if busy else None

    def _check_scope(self) -> None:
        if self.declared.get("project_id"):
            existing_project(self.api, self.declared["project_id"])
        elif self.declared.get("cluster_id"):
            existing_cluster(self.api, self.declared["cluster_id"])

    def _fetch_schema(self) -> Json:
        if schema := self.api.get(self.root + path("schemas", self.declared["type"])):
            return schema
        known = [each["id"] for each in self.api.list(f"{self.root}/schemas") if dig(each, "links", "collection")]
        raise InputError(
            f'{self.root} has no `type` "{self.declared["type"]}"; {suggestion(self.declared["type"], known)}'
        )

    def _refuse_plain_secrets(self) -> None:
        for key in self.declared["body"]:
            field = self.schema["resourceFields"].get(key, {})
            if field.get("writeOnly") or field.get("type") == "password":
                raise InputError(f"Rancher never returns {key!r}; move it from `body` to `secret_body`.")

    def _refuse_fixed_secrets(self) -> None:
        """Rancher would drop the edit, and reading back could not tell."""
        old, new = self.stored.get("secret_body") or {}, self.declared.get("secret_body") or {}
        for key in self.stored["fixed_fields"]:
            if key in new and not equal(old.get(key), new[key]):
                raise InputError(
                    f"Rancher cannot update {key!r}; set `delete_before_replace=True` and run `pulumi up --replace`."
                )

    def _checked(self, live: Json) -> Json:
        """Rancher drops a field it does not know without a word."""
        fields = self.schema["resourceFields"]
        for key, value in self.declared["body"].items():
            if value and key not in live and key not in fields:
                self.op.waiter.warn(f"A `{self.schema['id']}` has no field {key!r}; {suggestion(key, fields)}")
        return live


class _CopiedApiObject(CopiedKind, _ApiObject):
    pass


def _whole(args: Json) -> Json:
    whole: Json = patched(args.get("body") or {}, args.get("secret_body") or {})
    return whole
