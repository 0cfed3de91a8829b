"""Objects inside a cluster, through Rancher's proxy to its Kubernetes API."""

import contextlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from ...client.http import path
from ...client.sessions import Api
from ...errors import ApiError, LookAgain, NotFound, NotYet, Unavailable, listing
from ...lifecycle.caching import cached
from ...lifecycle.edits import Edit
from ...lifecycle.marks import ANNOTATION, Mark
from ...lifecycle.object_kind import ObjectKind, Removal
from ...lifecycle.shared_polls import Poll
from ...lifecycle.waiting import Grace
from ...schema.fields import UNKNOWN
from ...schema.trees import Json, dig, patched
from ...sdk.fields import StrMap, arg
from ...sdk.resource import Adoptable
from .formats import ANNOTATIONS, LABELS
from .norman import condition, mark_patch, own_user_id, progress
from .provider import OnRancher, RancherKind

if TYPE_CHECKING:
    from requests import Response

MERGE_PATCH = {"Content-Type": "application/merge-patch+json"}
ROLES_SECONDS = 10
"""How long a 403 may only mean that Rancher has yet to give a project's members their roles in a new namespace."""


class ClusterApi(Api):
    """Paths are relative to one cluster, and every request first waits for that cluster."""

    def __init__(self, rancher: Api, cluster_id: str) -> None:
        super().__init__(rancher.session, rancher.waiter)
        self.rancher = rancher
        self.cluster_id = cluster_id
        self._prefix = path("k8s", "clusters", cluster_id)
        self._cache_key = ("ready cluster", cluster_id)
        self._roles = Grace(rancher.waiter, ROLES_SECONDS)

    def once(self, method: str, target: str, body: Any = None, **options: Any) -> "Response":
        self._require_ready()
        try:
            return super().once(method, self._prefix + target.removeprefix(self._prefix), body, **options)
        except NotYet:
            self.session.cache.pop(self._cache_key, None)
            raise
        except ApiError as error:
            if error.status == 403 and not self._roles.over():
                raise Unavailable(f"Rancher to grant access ({error})", status=403) from None
            raise

    def poll(self, target: str, id_: str, filters: Mapping[str, str] | None = None) -> Poll:
        """The prefix keeps each cluster's list apart."""
        return super().poll(self._prefix + target, id_, filters)

    def get_recent(self, target: str) -> Json | None:
        return super().get_recent(self._prefix + target)

    def cluster(self) -> Json:
        """The management cluster, once it is ready."""
        return self.waiter.until(self._require_ready)

    def merge(self, target: str, patch: Json) -> Json:
        """A merge patch touches only its own keys, so it cannot lose a controller's concurrent write."""
        return self.json("PATCH", target, patch, headers=MERGE_PATCH)

    def dry_run(self, target: str, manifest: Json) -> None:
        """In a dry run Rancher's webhook checks the creator's annotation without having written it."""
        creator = {"metadata": {"annotations": {"field.cattle.io/creatorId": own_user_id(self.rancher)}}}
        self.request("POST", target, patched(manifest, creator), params={"dryRun": "All"})

    def _require_ready(self) -> Json:
        """The proxy takes up to 40 s to fail, and fails alike for a cluster that is late and one that is gone."""
        cluster: Json | None = self.session.cache.get(self._cache_key)
        if cluster is None:
            cluster = self._first_reading() or existing_cluster(self.rancher, self.cluster_id)
            ready, connected = (condition(cluster.get("conditions"), each) for each in ("Ready", "Connected"))
            if ready.get("status") != "True" or connected.get("status") == "False":
                why = "its agent is disconnected" if cluster.get("state") == "active" else progress(cluster)
                self.waiter.hold(_stage(cluster), is_slow=not cluster.get("version"))
                raise Unavailable(f'cluster "{cluster.get("name")}" to be ready ({why})')
            self.session.cache[self._cache_key] = cluster
        self.waiter.resume()
        return cluster

    def _first_reading(self) -> Json | None:
        """The operations that start a run all ask at once. Later ones ask because something has gone wrong."""
        if (key := ("seen cluster", self.cluster_id)) in self.session.cache:
            return None
        cluster = self.rancher.get_recent(path("v3", "clusters", self.cluster_id))
        self.session.cache[key] = True
        return cluster


def _stage(cluster: Json) -> object:
    """All that changes as a cluster comes up."""
    conditions = {(each["type"], each["status"], each.get("message")) for each in cluster.get("conditions") or []}
    return cluster.get("nodeCount"), frozenset(conditions)


def existing_cluster(rancher: Api, cluster_id: str) -> Json:
    if cluster := rancher.get(path("v3", "clusters", cluster_id)):
        return cluster
    known = listing(f"{each['id']} ({each.get('name')})" for each in rancher.list("/v3/clusters"))
    raise NotFound(f'There is no cluster with the id "{cluster_id}"; the ids are: {known}.', status=404)


def cluster_of(args: Json) -> Any:
    """The cluster that `cluster_id` or `project_id` names; `UNKNOWN` if that cannot be told yet."""
    given = args.get("cluster_id") or args["project_id"]
    return given if given is UNKNOWN else given.partition(":")[0]


def is_in_cluster(args: Json, cluster_id: str) -> bool:
    """For the arguments of any resource."""
    return str(args.get("cluster_id") or args.get("project_id")).partition(":")[0] == cluster_id


def changes_cluster(stored: Json, declared: Json) -> bool:
    """A project that does not exist yet is taken to be in the same cluster, unless `cluster_id` says otherwise."""
    return bool(declared.get("cluster_id") is UNKNOWN or cluster_of(declared) not in (UNKNOWN, cluster_of(stored)))


def kube_path(api_version: str, plural: str, namespace: str | None = None, *name: str) -> str:
    root = ("apis", *api_version.split("/")) if "/" in api_version else ("api", api_version)
    return path(*root, *(("namespaces", namespace) if namespace else ()), plural, *name)


def finalizers_left(live: Json) -> str | None:
    """For an object that is being deleted, what holds it."""
    if not dig(live, "metadata", "deletionTimestamp"):
        return None
    finalizers = [*(dig(live, "metadata", "finalizers") or []), *(dig(live, "spec", "finalizers") or [])]
    return f"held by the finalizers {listing(finalizers)}" if finalizers else "terminating"


class KubeObject(OnRancher, Adoptable):
    labels: StrMap = arg(LABELS, "Labels; those that others add are kept.", default=None, wire="metadata.labels")
    annotations: StrMap = arg(
        ANNOTATIONS, "Annotations; those that others add are kept.", default=None, wire="metadata.annotations"
    )


class KubeKind(RancherKind, ObjectKind):
    """A plain kind needs only these three names and fields with `wire` paths."""

    api_version: ClassVar[str]
    kind: ClassVar[str]
    plural: ClassVar[str]
    id_parts: ClassVar[tuple[str, ...]] = ("cluster_id", "name")
    creates_first: ClassVar[bool] = False
    """See `may_create_first`."""

    @cached
    def kube(self) -> ClusterApi:
        return ClusterApi(self.api, self.cluster_id())

    def cluster_id(self) -> str:
        return str(cluster_of(self.declared))

    def namespace(self) -> str | None:
        return self.declared.get("namespace")

    def object_name(self) -> str:
        return str(self.declared["name"])

    def url(self, *name: str) -> str:
        return kube_path(self.api_version, self.plural, self.namespace(), *name)

    def find(self) -> list[Json]:
        live = self.get("")
        return [live] if live else []

    def get(self, id_: str) -> Json | None:
        return self.kube.get(self.url(self.object_name()))

    def may_create_first(self) -> bool:
        if self.creates_first:
            self.kube.cluster()  # So that a cluster which never answers leaves nothing in the state.
        return self.creates_first

    def create(self) -> Json:
        return self.kube.json("POST", self.url(), self.manifest())

    def prove(self) -> None:
        with contextlib.suppress(LookAgain):  # The name is taken, which the API server checks last.
            self.kube.dry_run(self.url(), self.manifest())

    def manifest(self) -> Json:
        metadata = {"name": self.object_name(), "namespace": self.namespace(), **mark_patch(self.op.mark)}
        manifest: Json = patched(self.body(), {"apiVersion": self.api_version, "kind": self.kind, "metadata": metadata})
        return manifest

    def update(self, live: Json, edit: Edit) -> Json:
        patch = edit.patch()
        return self.merge(live, patch) if patch else live

    def merge(self, live: Json, patch: Json) -> Json:
        return self.kube.merge(self.url(live["metadata"]["name"]), patch)

    def delete(self, live: Json) -> Removal | None:
        """Kubernetes answers with the object while something holds it, and otherwise with a status that names it."""
        reply = self.kube.delete(self.url(live["metadata"]["name"]))
        is_done = (reply.get("kind"), reply.get("status")) == ("Status", "Success")
        if is_done and dig(reply, "details", "uid") == self.uid_of(live):
            return Removal.DONE
        return Removal.UNDER_WAY if finalizers_left(reply) else None

    def id_of(self, live: Json) -> str:
        return "/".join(part for part in (self.cluster_id(), self.namespace(), live["metadata"]["name"]) if part)

    def expected_id(self) -> str:
        return self.id_of({"metadata": {"name": self.object_name()}})

    def uid_of(self, live: Json) -> str:
        return str(live["metadata"].get("uid") or "")

    def mark_of(self, live: Json) -> Mark | None:
        return Mark.parse(dig(live, "metadata", "annotations", ANNOTATION))

    def write_mark(self, live: Json, mark: Mark | None) -> Json:
        return self.merge(live, {"metadata": mark_patch(mark)})

    def removing(self, live: Json) -> str | None:
        return finalizers_left(live)
