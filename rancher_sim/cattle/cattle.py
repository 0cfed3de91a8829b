"""One Rancher 1.6 server: its requests, and the controls that tests steer it with."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from rancher_sim.cattle import identity, settings
from rancher_sim.cattle.api.routes import Api
from rancher_sim.cattle.catalog.service import CatalogCall
from rancher_sim.cattle.errors import ApiError
from rancher_sim.cattle.processes import containers, environments, startup, volumes
from rancher_sim.cattle.store import Row
from rancher_sim.cattle.world import ErasedData, World
from rancher_sim.clock import Clock, Timing
from rancher_sim.web import Json, Request, Response

_MOUNTED_BY_TEST = "test"


class Cattle:
    def __init__(self, *, version: str, timing: Timing, clock: Clock) -> None:
        self._world = World(version, timing, clock)
        self._api = Api(self._world)
        startup.boot(self._world)

    def handle(self, request: Request) -> Response:
        with self._current():
            try:
                response = self._route(request)
            except ApiError as error:
                response = error.response()
        if request.path != "/ping":
            response.headers["X-Rancher-Version"] = self._world.version
        return response

    # Looking

    @property
    def default_environment_id(self) -> str:
        with self._current() as world:
            return world.store.all("project")[0].id

    @property
    def security_history(self) -> list[str]:
        """`"open"` for first boot, then `"closed"` or `"open"` for each time that changed."""
        with self._current() as world:
            return list(world.security_history)

    @property
    def erased(self) -> list[ErasedData]:
        """Every volume directory that a storage driver has deleted. A volume that was never mounted has none."""
        with self._current() as world:
            return list(world.erased)

    def rows(self, type: str, *, include_removed: bool = False, **wanted: object) -> list[Json]:
        """Copies of the rows of a type whose fields have the `wanted` values, secrets included."""
        if not (kind := self._api.kind_named(type)):
            raise ValueError(f"the simulator has no type {type!r}")
        with self._current() as world:
            rows = [kind.snapshot(row) for row in world.store.all(kind.type) if include_removed or row.is_live]
            return copy.deepcopy([row for row in rows if all(row.get(key) == wanted[key] for key in wanted)])

    def setting(self, name: str) -> str | None:
        with self._current() as world:
            return world.settings[name]

    # Access

    def admin_token(self) -> str:
        """A new API key of the first admin, as `access:secret`."""
        return self.api_key(self._world.admin.id)

    def api_key(self, account_id: str) -> str:
        """A new key as `access:secret`: an account key for a user's id, an environment key for an environment's."""
        with self._current() as world:
            if not (account := identity.find_account(world, account_id)):
                raise LookupError(f"there is no account or environment {account_id}")
            key = world.store.add("apiKey", account.id, "active", identity.new_key_pair())
            return f"{key['publicValue']}:{key['secretValue']}"

    def add_user(self, name: str) -> str:
        """A new account that is no admin. Returns its id."""
        with self._current() as world:
            return world.store.add("account", None, "active", {"name": name, "kind": "user"}).id

    def revoke_keys(self, access_key: str | None = None) -> None:
        """Remove one API key; or, with no argument, every key and every login session."""
        with self._current() as world:
            for key in world.store.live("apiKey"):
                if access_key in (None, key["publicValue"]):
                    world.store.drop(key)
            if access_key is None:
                world.sessions.clear()

    def set_admin_password(self, password: str, *, username: str = "admin") -> None:
        """Do what an admin does in the UI: set or change the password, and leave the server closed."""
        with self._current() as world:
            if login := identity.find_login(world, username):
                login.fields["secretValue"] = password
            identity.ensure_admin_login(world, username, password, None)
            world.settings[settings.AUTH_PROVIDER] = identity.LOCAL_AUTH
            world.settings[settings.SECURITY] = "true"

    # Hosts

    def no_hosts(self) -> None:
        """Stop giving each environment a host, and take away those already given."""
        with self._current() as world:
            world.steering.hosts_join = False
            for host in world.store.live("host"):
                if host.private.get("is_automatic"):
                    world.store.drop(host)
                    containers.reconcile(world, host["accountId"])

    def add_host(self, environment_id: str, hostname: str = "", labels: Mapping[str, str] | None = None) -> str:
        """Have an agent register. Returns the host's id."""
        with self._current() as world:
            return environments.add_host(world, world.store.require("project", environment_id).id, hostname, labels).id

    # Stacks

    def fail_next_create(self, reason: str = "The service could not be created") -> None:
        """The next stack created through the API ends in `error`."""
        with self._current() as world:
            world.steering.create_failure = reason

    def hang_next_upgrade(self, reason: str = "The image could not be pulled") -> None:
        """The next upgrade stays in `upgrading`, as do its services, until each is cancelled or rolled back."""
        with self._current() as world:
            world.steering.upgrade_failure = reason

    def crash_containers(self, stack_name: str) -> None:
        """Containers of stacks with this name, now or later, stop and stay stopped."""
        with self._current() as world:
            world.steering.crashing_stacks.add(stack_name)
            self._reconcile_everywhere()

    def heal_containers(self, stack_name: str) -> None:
        with self._current() as world:
            world.steering.crashing_stacks.discard(stack_name)
            self._reconcile_everywhere()

    # Storage

    def mount_volume(self, environment_id: str, name: str) -> bool:
        """Have a container use the volume. Returns whether the plugin could mount it."""
        with self._current() as world:
            return volumes.mount(world, self._volume(environment_id, name), _MOUNTED_BY_TEST)

    def unmount_volume(self, environment_id: str, name: str) -> None:
        with self._current() as world:
            volumes.unmount(world, self._volume(environment_id, name), _MOUNTED_BY_TEST)

    def slow_driver_removal(self, seconds: float) -> None:
        """From now on a storage driver outlives its service by this long."""
        with self._current() as world:
            world.steering.driver_removal_seconds = seconds

    # Anything

    def hold_removal(self, id_or_name: str) -> None:
        """Rows with this id or name stay in `removing`, once deleted, until they are released."""
        with self._current() as world:
            world.store.held.add(id_or_name)

    def release_removal(self, id_or_name: str) -> None:
        with self._current() as world:
            world.store.held.discard(id_or_name)

    def break_repository(self, url: str) -> None:
        """Catalogs with this URL no longer clone."""
        with self._current() as world:
            world.catalogs.unreachable_urls.add(url)

    def mend_repository(self, url: str) -> None:
        with self._current() as world:
            world.catalogs.unreachable_urls.discard(url)

    @contextmanager
    def _current(self) -> Iterator[World]:
        """The up-to-date state, locked. Whatever was waiting for the changes made to it then goes ahead."""
        with self._world.clock.current():
            yield self._world
            self._world.store.wake()

    def _route(self, request: Request) -> Response:
        match request.path.strip("/").partition("/")[0]:
            case "ping":
                return Response.text("pong")
            case "v2-beta":
                return self._api.handle(request)
            case "v1-catalog":
                caller = identity.identify(self._world, request)
                return CatalogCall(self._world.catalogs, request, caller.scope.id).answer()
        identity.identify(self._world, request)
        raise ApiError(404)

    def _volume(self, environment_id: str, name: str) -> Row:
        if not (found := self._world.store.live("volume", accountId=environment_id, name=name)):
            raise LookupError(f"there is no volume {name} in {environment_id}")
        return found[0]

    def _reconcile_everywhere(self) -> None:
        for project in self._world.store.live("project"):
            containers.reconcile(self._world, project.id)
