"""A simulated Rancher 2, and the ways in which a test steers it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from rancher_sim.clock import Clock, Timing
from rancher_sim.rancher2 import accounts, first_boot, kinds, routes
from rancher_sim.rancher2.charts.buckets import Archive, Bucket
from rancher_sim.rancher2.charts.library import Chart, InstallFailure
from rancher_sim.rancher2.charts.releases import History
from rancher_sim.rancher2.charts.restoring import move_to_new_cluster
from rancher_sim.rancher2.cluster_steering import ClusterSteering
from rancher_sim.rancher2.controllers import CONTROLLERS
from rancher_sim.rancher2.node_steering import NodeSteering
from rancher_sim.rancher2.objects import clone, merge_patch, name_of
from rancher_sim.rancher2.steering import name_and_namespace, steering
from rancher_sim.rancher2.world import World
from rancher_sim.web import Deferred, Json, Request, Response

HOLD = "example.test/hold"
"""The finalizer that `hold_removal` adds."""


class Rancher(ClusterSteering, NodeSteering):
    """In these methods a `cluster` is its id or its name, a `kind` is a plural such as `projects` or
    `clusters.provisioning.cattle.io`, and an `object_id` is `name`, `namespace:name` or `namespace/name`.
    """

    def __init__(
        self, *, version: str, timing: Timing, clock: Clock, initial_password: str, ca_certs: str | None
    ) -> None:
        self._world = World(version, timing, clock, ca_certs, CONTROLLERS)
        self._own_tokens: set[str] = set()
        first_boot.start(self._world, initial_password)

    def handle(self, request: Request) -> Response | Deferred:
        return routes.handle(self._world, request)

    # Objects, in their Kubernetes form.

    @steering
    def objects(self, kind: str, cluster: str = "local", namespace: str | None = None) -> list[Json]:
        """Copies in their Kubernetes form, so a project's name in Rancher is `spec.displayName`."""
        store, found = self._kind(kind, cluster)
        return [clone(obj) for obj in store.select(found, namespace)]

    @steering
    def get(self, kind: str, object_id: str, cluster: str = "local") -> Json | None:
        """A copy of one object, or `None` if it is missing."""
        store, found = self._kind(kind, cluster)
        obj = store.find(found, *name_and_namespace(object_id))
        return clone(obj) if obj else None

    @steering
    def patch(self, kind: str, object_id: str, patch: Json, cluster: str = "local") -> None:
        """Merge `patch` into an object, as a controller would: nothing is checked, and `status` is within reach."""
        store, found, obj = self._object(kind, object_id, cluster)
        with store.editing(found, obj) as draft:
            merged = clone(merge_patch(draft, patch))
            draft.clear()
            draft.update(merged)
        if "status" not in patch:
            store.resettle(found, obj)

    @steering
    def delete(self, kind: str, object_id: str, cluster: str = "local") -> None:
        """Begin removing an object, as someone else might."""
        store, found, obj = self._object(kind, object_id, cluster)
        store.discard(found, [obj])

    @steering
    def hold_removal(self, kind: str, object_id: str, cluster: str = "local") -> Callable[[], None]:
        """Add a finalizer that nothing removes. Returns the function that does."""
        store, found, obj = self._object(kind, object_id, cluster)
        with store.editing(found, obj) as draft:
            draft["metadata"].setdefault("finalizers", []).append(HOLD)

        def release() -> None:
            with self._world.clock.current(), store.editing(found, obj) as draft:
                draft["metadata"]["finalizers"].remove(HOLD)

        return release

    # Accounts.

    @steering
    def admin_token(self) -> str:
        token = accounts.issue_api_token(self._world, name_of(self._user("admin")), "made by the simulator", 0)
        self._own_tokens.add(name_of(token))
        return accounts.bearer(token)

    @steering
    def tokens(self) -> list[Json]:
        """Every token that a client has made and not deleted. Those from `admin_token` are left out."""
        return [token for token in self.objects("tokens") if name_of(token) not in self._own_tokens]

    @steering
    def expire_tokens(self, *tokens: str) -> None:
        """Let the given tokens (names or `name:secret`), or else all of `tokens()`, lapse now."""
        for token in self._chosen(tokens):
            with self._world.local.editing(kinds.TOKEN, token) as draft:
                draft["metadata"]["creationTimestamp"] = self._world.clock.timestamp(self._world.clock.now() - 2)
                draft.update(ttl=1000, expiresAt=self._world.clock.timestamp(self._world.clock.now() - 1))

    @steering
    def revoke_tokens(self, *tokens: str) -> None:
        """Delete the given tokens, or else all of `tokens()`."""
        self._world.local.discard(kinds.TOKEN, self._chosen(tokens))

    @steering
    def password(self, username: str = "admin") -> str:
        return self._world.passwords[name_of(self._user(username))]

    @steering
    def set_password(self, password: str, username: str = "admin") -> None:
        """As in the UI. No token is revoked."""
        accounts.set_password(self._world, self._user(username), password)

    @steering
    def add_principal(self, provider: str, name: str, *, group: bool = False) -> str:
        """Put a user or group in an auth provider's directory, for searches to find. Returns the principal's id."""
        self._object("authconfigs", provider, "local")
        principal_type = "group" if group else "user"
        self._world.directory.append((provider, principal_type, name))
        return f"{provider}_{principal_type}://{name}"

    # Charts.

    @steering
    def publish_chart(
        self, name: str, version: str, values: Json | None = None, annotations: dict[str, str] | None = None
    ) -> None:
        """Offer a new chart, or a new version of one. A repository shows it only after its next fetch."""
        library = self._world.library
        model = next((chart for chart in library.snapshot() if chart.name == name), Chart(name, version))
        model = replace(model, annotations=model.annotations | (annotations or {}))
        library.charts.append(replace(model, version=version, values=values or model.values, kube_version=""))

    @steering
    def withdraw_support(self, name: str, version: str, *, by_helm: bool = False) -> None:
        """As if the cluster had outgrown a version: the next index hides it, and with `by_helm` Helm refuses it."""
        charts, never = self._world.library.charts, "< 1.0.0"
        for number, chart in enumerate(charts):
            if (chart.name, chart.version) == (name, version):
                annotations = chart.annotations | {"catalog.cattle.io/kube-version": never}
                charts[number] = replace(chart, annotations=annotations, kube_version=never if by_helm else "")

    @steering
    def fail_install(self, chart: str, message: str = "context deadline exceeded", times: int | None = 1) -> None:
        """Fail the next `times` installs or upgrades of a chart: all of them if `None`, none if 0."""
        self._world.library.install_failures[chart] = InstallFailure(message, times)

    @steering
    def fail_repo(self, url: str, message: str | None = "no such host") -> None:
        """Fail every fetch of a chart or Fleet repository, or of a driver. A `message` of `None` mends it."""
        if message is None:
            self._world.library.outages.pop(url, None)
        else:
            self._world.library.outages[url] = message

    @steering
    def require_repo_login(self, url: str, username: str, password: str) -> None:
        self._world.library.logins[url] = (username, password)

    @steering
    def fill_git_repo(self, url: str, folders: dict[str, str | None]) -> None:
        """Give Fleet only these folders, each with the Helm repository that it needs. Otherwise any path exists."""
        self._world.library.git_folders[url] = dict(folders)

    @steering
    def releases(self, namespace: str, name: str, cluster: str = "local") -> list[Json]:
        """Helm's record of each revision, oldest first. `config` holds the values it was given."""
        return History(self._store(cluster), namespace, name).revisions()

    # Backups.

    @steering
    def bucket(self, name: str) -> Bucket:
        """An S3 bucket, to read or to steer. Any name exists and lets anyone in until you say otherwise."""
        return self._world.library.buckets[name]

    @steering
    def restore(self, backup: Archive) -> None:
        """Lose the local cluster, and come back on a new one from a file in a bucket. Other clusters run on."""
        move_to_new_cluster(self._world, backup)

    def _user(self, username: str) -> Json:
        if user := accounts.find_user(self._world, username):
            return user
        raise LookupError(f"no user {username!r}")

    def _chosen(self, tokens: tuple[str, ...]) -> list[Json]:
        return [self._object("tokens", token.partition(":")[0], "local")[2] for token in tokens] or self.tokens()
