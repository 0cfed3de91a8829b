"""Any Kubernetes object. `manifest_file` makes one of these for each of several."""

import contextlib
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import pulumi

from ...client.http import json_of
from ...errors import Failed, InputError, NotFound, NotYet, Unavailable, listing
from ...lifecycle import ownership
from ...lifecycle.caching import cached
from ...lifecycle.edits import Edit
from ...lifecycle.object_kind import split_id
from ...lifecycle.operation import Operation
from ...lifecycle.waiting import Grace
from ...schema.documents import DOCUMENT
from ...schema.fields import UNKNOWN
from ...schema.formats import TEXTS, Text
from ...schema.trees import Json, dig, patched
from ...sdk import inputs
from ...sdk.fields import Arg, Out, Str, StrList, arg, out
from ...sdk.resource import Adoptable
from ..api import cloud_config
from ..api.discovery import Served, locate
from ..api.formats import BASE64, CLUSTER_ID
from ..api.kube import KubeKind, kube_path
from ..api.kube_document import write_edit
from ..api.norman import condition, mark_patch
from ..api.provider import OnRancher
from ..api.zeros import with_omitted_zeros
from .manifest_file import ManifestFile, Urns, documents_in
from .manifest_format import MANIFEST, is_secret
from .manifest_order import CRD, NAMESPACE, type_of
from .namespace import refuse_while_occupied
from .namespace_quota import NamespaceQuota

FAILING_SECONDS = 45
"""How long a controller may retry before `fail_on` is taken as its verdict."""

_CONDITION = Text(r"[\w./-]+(=(?i:true|false|unknown))?", "a condition, such as `Ready` or `Degraded=False`")
_STRICT = "?fieldValidation=Strict"  # Otherwise a misspelt field is dropped, and shows as drift for ever.

_Objects: TypeAlias = Mapping[str, Any] | str


def _identity(manifest: Json) -> tuple[str, ...]:
    """The version is no part of it: all versions of a group show the same objects."""
    metadata = manifest["metadata"]
    return *type_of(manifest), metadata.get("namespace", "default"), metadata["name"]


def _is_another_object(stored: Json, declared: Json) -> bool:
    if declared["manifest"] is not UNKNOWN:
        return _identity(stored["manifest"]) != _identity(declared["manifest"])
    return declared.get("_identity", UNKNOWN) != list(_identity(stored["manifest"]))


def _known_identity(manifest: Any) -> Any:
    """What says which object it is, for the previews in which the rest of the manifest is unknown."""
    metadata = manifest.get("metadata") if isinstance(manifest, Mapping) else None
    if not isinstance(metadata, Mapping) or not inputs.is_deferred(manifest):
        return None
    parts = (manifest.get("apiVersion"), manifest.get("kind"), metadata.get("namespace"), metadata.get("name"))
    return pulumi.Output.all(*parts).apply(
        lambda known: [str(known[0]).rpartition("/")[0], str(known[1]), str(known[2] or "default"), str(known[3])]
    )


class Manifest(OnRancher, Adoptable, token="rancher:Manifest"):
    """Any Kubernetes objects. It previews with no cluster, waits for a CRD, and owns only the fields it declares."""

    cluster_id: Str = arg(CLUSTER_ID, "The cluster.", replaces=True)
    manifest: Arg[_Objects | Sequence[pulumi.Input[_Objects]], dict[str, Any]] = arg(
        MANIFEST,
        "One object or several. Another kind, namespace or name is another object.",
        replaces=_is_another_object,
    )
    wait_for: Str = arg(_CONDITION, "A condition to wait for, such as `Ready` or `Degraded=False`.", default=None)
    fail_on: Str = arg(
        _CONDITION, "A condition that fails `up` with its message once it has lasted 45 seconds.", default=None
    )
    _identity: StrList = arg(TEXTS, "Derived from `manifest`.", default=None, diff=False)
    name: Out[str] = out("The object's name.", wire="metadata.name")
    namespace: Out[str] = out("Its namespace; empty for a kind that has none.", wire="metadata.namespace")
    uid: Out[str] = out("Its unique id.", wire="metadata.uid")
    status: Out[dict[str, Any]] = out("Its status at the last `up` or refresh.", DOCUMENT, wire="status")

    if not TYPE_CHECKING:  # Type checkers take the signature from the fields.

        def __new__(cls, resource_name: str = "", *_: Any, manifest: Any = None, opts: Any = None, **given: Any) -> Any:
            if cls is Manifest and len(documents := documents_in(cls.subject(resource_name), manifest)) > 1:
                return ManifestFile(cls, resource_name, documents, given, opts or pulumi.ResourceOptions())
            return super().__new__(cls)

        def __init__(self, resource_name: str, *, manifest: Any = None, opts: Any = None, **given: Any) -> None:
            opts, self._key = opts or pulumi.ResourceOptions(), None
            if len(documents := documents_in(self.subject(resource_name), manifest)) == 1:
                manifest, self._key = documents[0].given, documents[0].key
            if self._key and not isinstance(opts.parent, ManifestFile):
                aliases = Urns(resource_name, opts).of_object_in_file(self._key)
                opts = pulumi.ResourceOptions.merge(opts, pulumi.ResourceOptions(aliases=aliases))
            given["_identity"] = _known_identity(manifest)
            super().__init__(resource_name, manifest=manifest, opts=opts, **given)

    @property
    def objects(self) -> dict[str, Self]:
        """A `Manifest` for each object, by a key such as `Namespace/shop` or `Deployment.apps/shop/web`."""
        key = vars(self)["_key"]
        return {key: self} if key else {}

    @classmethod
    def check_edit(cls, stored: Json, declared: Json) -> None:
        if declared["manifest"] is not UNKNOWN:
            cloud_config.refuse_new_text(stored["manifest"], declared["manifest"])

    @classmethod
    def object_key(cls, args: Json) -> Hashable:
        cluster_id, manifest = args.get("cluster_id"), args.get("manifest", UNKNOWN)
        return None if UNKNOWN in (cluster_id, manifest) else (cls.type_token, cluster_id, *_identity(manifest))


class _Manifest(KubeKind, resource=Manifest):
    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._declared: Json = self.declared["manifest"]
        self._served: Served | None = None
        self._has_sent = self._is_written = False
        self._failing: Grace | None = None
        if is_secret(self._declared):
            op.waiter.redact.add([(text, BASE64.from_wire(text)) for text in self._declared.get("data", {}).values()])

    @classmethod
    def arguments_for(cls, op: Operation, id_: str) -> Json:
        place = ("namespace", "name") if id_.count("/") > 2 else ("name",)
        parts = split_id(id_, ("cluster_id", "Kind.group", *place))
        kind, _, group = parts["Kind.group"].partition(".")
        # With no version, it is found at the one that the cluster prefers.
        manifest = {"apiVersion": f"{group}/", "kind": kind, "metadata": {key: parts[key] for key in place}}
        return {"cluster_id": parts["cluster_id"], "manifest": manifest}

    def namespace(self) -> str | None:
        return self._declared["metadata"].get("namespace", "default") if self._place().namespaced else None

    def url(self, *name: str) -> str:
        return kube_path(self._place().api_version, self._place().plural, self.namespace(), *name)

    def id_of(self, live: Json) -> str:
        group, kind, _, name = _identity(live)
        parts = (self.cluster_id(), f"{kind}.{group}".rstrip("."), live["metadata"].get("namespace"), name)
        return "/".join(part for part in parts if part)

    def expected_id(self) -> str:
        return self.id_of(self.manifest()) if self._served else ""

    def find(self) -> list[Json]:
        self.kube.cluster()
        self._await_declared_version()
        return super().find()

    def get(self, id_: str) -> Json | None:
        if not (served := self._locate()):
            return None
        try:
            live = json_of(self.kube.once("GET", self.url(self._declared["metadata"]["name"])))
        except (NotFound, Unavailable) as error:
            if isinstance(error, NotFound) and dig(error.body, "details", "name"):
                return None
            if error.status == 404 and self._locate(fresh=True) != served:  # The kind went, or moved to a new version.
                return self.get(id_)
            if isinstance(error, NotFound):
                return None
            raise
        return live

    def manifest(self) -> Json:
        metadata = {"namespace": self.namespace(), **mark_patch(self.op.mark)}
        manifest: Json = patched(self._declared, {"metadata": metadata})
        return manifest

    def create(self) -> Json:
        self._has_sent = True
        return self.kube.json("POST", self.url() + _STRICT, self.manifest())

    def update(self, live: Json, edit: Edit) -> Json:
        if "manifest" not in edit.names:
            return live
        if live["apiVersion"] != self._declared["apiVersion"]:
            raise self._not_served()
        self._has_sent = True
        before, after = (
            cloud_config.with_references(_without_namespace(each["manifest"]), live, self._last_written())
            for each in (edit.before, edit.after)
        )
        written = write_edit(self.kube, self.url(live["metadata"]["name"]) + _STRICT, live, before, after)
        self._is_written = True
        return written

    def delete(self, live: Json) -> None:
        """Sent once, because the CRD may go at any moment. The API's default would leave a Job's pods behind."""
        if type_of(live) == NAMESPACE:
            refuse_while_occupied(self.op, self.cluster_id(), live["metadata"]["name"])
        elif type_of(live) == CRD:
            self._refuse_while_in_use(live["spec"])
        with contextlib.suppress(NotFound):
            self.kube.once("DELETE", self.url(live["metadata"]["name"]), params={"propagationPolicy": "Background"})

    def observe(self, live: Json) -> Json:
        sent = (self.declared if self._has_sent else self.stored).get("manifest", {})
        # A kind that has no namespaces drops a declared one, and a controller fills in an aggregated role's rules.
        as_declared: Json = {"metadata": {"namespace": self._declared["metadata"].get("namespace")}}
        if "aggregationRule" in live and not self.op.only_reads:
            as_declared["rules"] = self._declared.get("rules")
        view = patched(cloud_config.with_texts(live, self._last_written()), as_declared)
        manifest = with_omitted_zeros(MANIFEST, view, sent, self.op.memo)
        return super().observe(live) | {"manifest": manifest}

    def pending(self, live: Json) -> str | None:
        if type_of(live) == NAMESPACE and (reason := self._quota.pending(live)):
            return reason
        if failure := self.fault(live):
            self._failing = self._failing or Grace(self.op.waiter, FAILING_SECONDS)
            if self._failing.over():
                raise Failed(f"It is failing: {failure}")
            return f"its controller to retry: {failure}"
        self._failing, is_crd = None, type_of(live) == CRD
        if not (wanted := self.declared.get("wait_for") or ("Established" if is_crd else None)):
            return None
        (found, holds), generation = _condition(live, wanted), live["metadata"].get("generation")
        if any(dig(each, "observedGeneration") not in (None, generation) for each in (found, live.get("status"))):
            return "its controller to take up the change"
        return None if holds else f"the condition {wanted} ({_message(found) or 'not reported yet'})"

    def fault(self, live: Json) -> str | None:
        if not (unwanted := self.declared.get("fail_on")):
            return None
        found, holds = _condition(live, unwanted)
        return self.op.waiter.redact(_message(found) or f"it has the condition {unwanted}") if holds else None

    @cached
    def _quota(self) -> NamespaceQuota:
        return NamespaceQuota(self.kube)

    def _last_written(self) -> Json:
        return self._declared if self._is_written else self.stored.get("manifest", self._declared)

    def _refuse_while_in_use(self, crd: Json) -> None:
        """Kubernetes deletes every object of a kind with its CRD. Those that this run is deleting anyway may go."""
        kind = (crd["group"], crd["names"]["kind"])
        ownership.refuse_while_needed(self.op, lambda args: "manifest" in args and type_of(args["manifest"]) == kind)
        stack, others = "/".join(self.op.mark.label.split("/")[:2]), []
        for version in [each["name"] for each in crd["versions"] if each.get("served")][:1]:
            for each in (
                dig(self.kube.get(kube_path(f"{crd['group']}/{version}", crd["names"]["plural"])), "items") or []
            ):
                mark = self.mark_of(each)
                if not self.removing(each) and not (mark and not mark.adopted and mark.label.startswith(f"{stack}/")):
                    others.append(each["metadata"]["name"])
        if others:
            raise InputError(f"Deleting it would delete these objects too: {listing(others)}. Delete them first.")

    def _locate(self, *, fresh: bool = False) -> Served | None:
        self._served = locate(self.kube, self._declared["apiVersion"], self._declared["kind"], fresh=fresh)
        return self._served

    def _place(self) -> Served:
        if self._served is None:
            raise self._not_served()
        return self._served

    def _await_declared_version(self) -> None:
        served = self._locate()
        if not served or served.api_version != self._declared["apiVersion"]:
            raise self._not_served()

    def _not_served(self) -> NotYet:
        hint = f"it has only {self._served.api_version}" if self._served else "is its CRD installed?"
        return NotYet(f"the cluster to serve {self._declared['kind']} in {self._declared['apiVersion']} ({hint})")


def _condition(live: Json, expression: str) -> tuple[Json, bool]:
    """The condition that `Type` or `Type=Status` names, and whether it has that status."""
    type_, _, status = expression.partition("=")
    conditions = dig(live, "status", "conditions") or []
    spelt = {str(each.get("type")).lower(): each.get("type") for each in conditions}
    found = condition(conditions, spelt.get(type_.lower(), type_))
    return found, str(found.get("status")).lower() == (status.lower() or "true")


def _message(found: Json) -> str:
    return str(found.get("message") or found.get("reason") or "")


def _without_namespace(manifest: Json) -> Json:
    result: Json = patched(manifest, {"metadata": {"namespace": None}})
    return result
