"""The two resources inside `Bootstrap`. They sign in by themselves, since no provider exists before them."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import replace

from ..client.admin_setup import AdminSetupKind
from ..client.sessions import Api, Settings
from ..errors import InputError, LookAgain, NotYet, TimedOut, Unauthorized
from ..lifecycle.credentials import CredentialKind
from ..lifecycle.marks import Mark, split_mark, with_mark
from ..lifecycle.waiting import Waiter
from ..schema.addresses import CERTIFICATES, SERVER_URL
from ..schema.formats import FLAG, SECONDS, TEXT, Text
from ..schema.trees import Json
from ..sdk.fields import Bool, Int, Out, Str, arg, out
from ..sdk.resource import Resource, SelfConnecting
from . import startup
from .objects import act, retire
from .scope import read_row, rows, url
from .session import LOGIN, CattleSession

USERNAME = Text(r"[^\s:]+", "one word with no colon")
PASSWORD = Text(r"(?s)\s*\S.*", "a password that is not blank")

OLD_ADDRESS_SECONDS = 60
"""The longest wait for an address that the program has moved away from."""

_API_HOST = url("settings", "api.host")
_LOCAL_AUTH = url("localauthconfigs")


@contextlib.contextmanager
def _connected(settings: Settings, waiter: Waiter) -> Iterator[Api]:
    session = CattleSession(settings)
    with session.borrowed(waiter):
        # Without the header, an open server takes a dead key for its admin.
        yield Api(session, waiter, {"X-Enforce-Authentication": "true"} if settings.token else None)


def _is_local(status: Json) -> bool:
    return str(status.get("authProvider")).lower() == "localauthconfig"


class CattleAdminSetup(Resource, token="cattle:AdminSetup"):
    """Local authentication, the admin's password and `api.host`. Destroy leaves all three."""

    url: Str = arg(SERVER_URL, "Rancher's address.")
    ca_certs: Str = arg(CERTIFICATES, "Its private CA.", default=None)
    insecure: Bool = arg(FLAG, "Skip TLS verification.", default=False)
    username: Str = arg(USERNAME, "The local administrator.")
    initial_password: Str = arg(PASSWORD, "The password it has now, if any.", default=None, secret=True)
    password: Str = arg(PASSWORD, "The password it should have.", secret=True)
    generated_password: Str = arg(PASSWORD, "One that it may have.", default=None, secret=True, diff=False)
    server_url: Str = arg(SERVER_URL, "The address agents use.", default=None)
    timeout: Int = arg(SECONDS, "Seconds to wait for the server.", default=600)


class _CattleAdminSetup(AdminSetupKind, resource=CattleAdminSetup):
    def get(self, id_: str) -> Json:
        with contextlib.suppress(Unauthorized), self._connected() as api:
            if self._is_closed(api):
                return {"server_url": self._api_host(api), "password": api.session.password_in_force}
        return {}

    def apply(self, server_url: str | None) -> Json:
        """Secure first: the later stages of a start can take minutes, and until then anyone is an admin."""
        with self._connected() as api:
            api.request("GET", "/ping", authorization="")
            if not self._is_closed(api):
                self.announce_password()
                self._close(api)
            self._sign_in(api)
            if api.session.password_in_force != self.declared["password"]:
                self.announce_password()
                self._change_password(api, api.session.authorization(self.op.waiter))
            address = self._set_api_host(api, server_url)
            for stage in (startup.require_catalog, startup.require_environment_templates, startup.require_executor):
                self.op.waiter.until(functools.partial(stage, api))
        return {"server_url": address, "password": self.declared["password"]}

    def _connected(self) -> contextlib.AbstractContextManager[Api]:
        return _connected(self.settings, self.op.waiter)

    def _is_closed(self, api: Api) -> bool:
        status = api.list(LOGIN, authorization="")[0]
        if status["security"] and not _is_local(status):
            raise InputError(
                f"{self.declared['url']} signs people in through {status['authProvider']}; "
                "use `cattle.Provider` with an admin's API key instead of `Bootstrap`."
            )
        return bool(status["security"])

    def _close(self, api: Api) -> None:
        """Store the login with access control still off, prove that it works, and only then switch it on.

        Rancher stores `enabled` before it checks the password. The requests that leave it off carry no
        credentials, so a server that someone has closed meanwhile refuses them instead of reopening.
        """
        config = {"username": self.declared["username"], "password": self.declared["password"], "enabled": False}
        config["accessMode"] = "unrestricted"
        try:
            api.request("POST", _LOCAL_AUTH, config, authorization="")
        except Unauthorized as error:
            if error.code == "IncorrectPassword":  # The login dates from before access control was switched off.
                with contextlib.suppress(Unauthorized):
                    self._change_password(api, authorization="")
            raise LookAgain(f"local authentication to take the password ({error})") from None
        self.op.waiter.until(lambda: self._require_local_logins(api))
        self._sign_in(api)
        api.request("POST", _LOCAL_AUTH, {**config, "enabled": True})
        self.op.waiter.until(lambda: self._require_closed(api))

    def _require_local_logins(self, api: Api) -> None:
        """Rancher reloads its settings only after it has answered the request that changed them."""
        if not _is_local(api.list(LOGIN, authorization="")[0]):
            raise NotYet("local authentication to be set up")

    def _require_closed(self, api: Api) -> None:
        if not self._is_closed(api):
            raise NotYet("access control to come on")

    def _sign_in(self, api: Api) -> None:
        try:
            api.session.authorization(self.op.waiter)
        except Unauthorized:
            raise InputError(
                f'{self.declared["url"]} is already secured and refused the password of "{self.declared["username"]}"; '
                "set `initial_password` to the password that signs in now."
            ) from None

    def _change_password(self, api: Api, authorization: str) -> None:
        username = self.declared["username"]
        # Rancher requires `oldSecret`, though it does not check an admin's.
        change = {"oldSecret": api.session.password_in_force or "unknown", "newSecret": self.declared["password"]}
        for login in api.list(url("passwords"), {"publicValue": username}, authorization=authorization):
            if login["publicValue"].lower() == username.lower() and login["state"] == "active":
                target = f"{url('passwords', login['id'])}?action=changesecret"
                api.request("POST", target, change, authorization=authorization)
                return
        raise InputError(f'Rancher lists no active login "{username}" to change the password of; check `username`.')

    def _api_host(self, api: Api) -> str:
        address = (api.json("GET", _API_HOST).get("value") or "").rstrip("/")
        return address if "://" in address or not address else f"http://{address}"

    def _set_api_host(self, api: Api, wanted: str | None) -> str:
        def write(address: str) -> None:
            api.request("PUT", _API_HOST, {"value": address})

        return self.settle_address("api.host", self._api_host(api), wanted, write)


def _address(args: Json) -> tuple[object, ...]:
    return args["url"], args.get("ca_certs") or "", bool(args.get("insecure"))


class AdminKey(SelfConnecting, token="cattle:AdminKey"):
    """The admin's account API key. A new password does not touch it, so the provider's inputs stay known."""

    url: Str = arg(SERVER_URL, "Rancher's address.", replaces=True)
    ca_certs: Str = arg(CERTIFICATES, "Its private CA.", default=None, replaces=True)
    insecure: Bool = arg(FLAG, "Skip TLS verification.", default=False, replaces=True)
    username: Str = arg(USERNAME, "The local administrator.", replaces=True)
    password: Str = arg(PASSWORD, "Its password.", secret=True, diff=False)
    rotation: Str = arg(TEXT, "Change this text to rotate the key now.", default=None, replaces=True)
    timeout: Int = arg(SECONDS, "Seconds to wait for the server.", default=60, diff=False)
    access_key: Out[str] = out("The key's public half.")
    secret_key: Out[str] = out("Its secret half.", secret=True)


class _AdminKey(CredentialKind, resource=AdminKey):
    _is_out_of_reach = False

    @contextlib.contextmanager
    def connected(self) -> Iterator[None]:
        with (
            self._using_own_key(self.op.waiter)
            if self.stored.get("secret_key")
            else self._using_password() as self._api
        ):
            yield

    def issued(self) -> dict[str, Mark | None]:
        working = [key for key in rows(self._api, "apikeys") if key["state"] not in ("inactive", "removing")]
        return {key["publicValue"]: split_mark(key.get("description"))[1] for key in working}

    def mint(self) -> Json:
        body = {"name": "rancher-components", "description": with_mark(None, self.op.mark)}
        key = self._api.json("POST", url("apikeys"), body)
        self.op.waiter.redact.add(key["secretValue"])
        self.op.waiter.until(lambda: self._require_active(key["id"]))
        return key

    def get(self, id_: str) -> Json | None:
        """A key never expires, so it is given up only at an old address, which may never answer again."""
        successor = self.op.program.get(self.op.waiter.urn)
        if successor is None or _address(successor) == _address(self.stored):
            return self._read(id_, self.op.waiter)
        try:
            return self._read(id_, self.op.waiter.fresh(min(self.op.waiter.seconds, OLD_ADDRESS_SECONDS)))
        except (TimedOut, InputError) as error:
            self._is_out_of_reach = True
            self.op.waiter.warn(
                f"The API key {self.stored['access_key']} was not revoked at its old address and never expires; "
                f"if that server still exists, remove the key there. {error}"
            )
            return None

    def handle_of(self, live: Json) -> str:
        return str(live["publicValue"])

    def revoke(self, handles: list[str]) -> None:
        """A key can deactivate itself, but only the password can then remove it. If that has changed, it stays so."""
        own = self.stored.get("access_key")
        if self._is_out_of_reach:
            return
        with contextlib.suppress(Unauthorized):
            _retire(self._api, [each for each in handles if each != own])
            if handles and own not in handles:
                return
            for key in rows(self._api, "apikeys", publicValue=own) if own else ():
                act(self._api, "apikeys", key, "deactivate")
        with contextlib.suppress(InputError, Unauthorized), self._using_password() as api:
            _retire(api, [*handles, own] if own else handles)

    def observe(self, live: Json) -> Json:
        return {"access_key": live["publicValue"], "secret_key": self.stored.get("secret_key") or live["secretValue"]}

    def _read(self, id_: str, waiter: Waiter) -> Json | None:
        """Asked with the key itself, the API's 401 is the proof that it is gone."""
        try:
            with self._using_own_key(waiter) as api:
                return read_row(api, "apikeys", id_)
        except Unauthorized as error:
            if not error.body:
                raise
            return None

    def _require_active(self, id_: str) -> None:
        if self._api.json("GET", url("apikeys", id_))["state"] != "active":
            raise NotYet("the API key to be active")

    def _using_password(self) -> contextlib.AbstractContextManager[Api]:
        return _connected(Settings.from_args(self.declared), self.op.waiter)

    def _using_own_key(self, waiter: Waiter) -> contextlib.AbstractContextManager[Api]:
        token = f"{self.stored['access_key']}:{self.stored['secret_key']}"
        return _connected(replace(Settings.from_args(self.stored), token=token, passwords=()), waiter)


def _retire(api: Api, access_keys: list[str]) -> None:
    for access_key in dict.fromkeys(access_keys):
        for key in rows(api, "apikeys", publicValue=access_key):
            retire(api, "apikeys", key["id"])
