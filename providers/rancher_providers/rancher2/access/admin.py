"""The two resources inside `Bootstrap`. They sign in by themselves, since no provider exists before them."""

import contextlib
from collections.abc import Iterator

from ...client.admin_setup import AdminSetupKind
from ...client.http import PlaceholderCertificate, path
from ...client.sessions import Api, Settings
from ...errors import ApiError, InputError, NotYet, Unauthorized
from ...lifecycle.operation import Operation
from ...lifecycle.waiting import Grace
from ...schema.addresses import CERTIFICATES, SERVER_URL
from ...schema.formats import FLAG, SECONDS, TEXT, Text
from ...schema.trees import Json
from ...sdk.fields import Bool, Int, Str, arg
from ...sdk.resource import SelfConnecting
from ..api.session import FIRST_LOGIN_SECONDS, Rancher2Session
from ..objects.project import built_in_project
from .token import Renewing, TokenKind

PASSWORD = Text(r"\S(.*\S)?", "one line with no space or line break at either end")

_SERVER_URL = "/v3/settings/server-url"


class AdminSetup(SelfConnecting, token="rancher:AdminSetup"):
    """The admin's password and `server-url`. Destroy leaves both."""

    url: Str = arg(SERVER_URL, "Rancher's address.")
    ca_certs: Str = arg(CERTIFICATES, "Its private CA.", default=None)
    insecure: Bool = arg(FLAG, "Skip TLS verification.", default=False)
    username: Str = arg(TEXT, "The local administrator.")
    initial_password: Str = arg(PASSWORD, "The password it has now.", secret=True)
    password: Str = arg(PASSWORD, "The password it should have.", secret=True)
    generated_password: Str = arg(PASSWORD, "One that it may have.", default=None, secret=True, diff=False)
    server_url: Str = arg(SERVER_URL, "The address agents use.", default=None)
    timeout: Int = arg(SECONDS, "Seconds to wait for the server.", default=600)


class _AdminSetup(AdminSetupKind, resource=AdminSetup):
    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self._first_role = Grace(op.waiter, FIRST_LOGIN_SECONDS)

    def get(self, id_: str) -> Json:
        try:
            with self._signed_in() as api:
                setting = api.json("GET", _SERVER_URL)
                if "install" in self.op.memo and setting["value"] == self.stored.get("server_url", self.stored["url"]):
                    self.op.memo["install"] = setting["uuid"]  # A restore keeps the value, and gives it a new uuid.
                return {"server_url": setting["value"], "password": api.session.password_in_force}
        except (Unauthorized, PlaceholderCertificate):
            return {}

    def apply(self, server_url: str | None) -> Json:
        try:
            with self._signed_in() as api:
                self._await_login(api)
                self._set_password(api)
                address = self._set_server_url(api, server_url)
                built_in_project(api, "local", "system")  # The last thing a first boot makes that others need.
        except PlaceholderCertificate as error:
            raise NotYet(f"Rancher's certificate to be issued: {error}") from None
        except ApiError as error:
            if error.status == 403 and not self._first_role.over():
                raise NotYet("the admin to be given its role") from None
            raise
        return {"server_url": address, "password": self.declared["password"]}

    @contextlib.contextmanager
    def _signed_in(self) -> Iterator[Api]:
        session = Rancher2Session(self.settings, self.op.owner)
        with session.borrowed(self.op.waiter):
            yield Api(session, self.op.waiter)

    def _await_login(self, api: Api) -> None:
        api.request("GET", "/ping", authorization="")
        try:
            api.session.authorization(self.op.waiter)
        except Unauthorized:
            raise InputError(
                f"{self.declared['url']} refused both `password` and `initial_password` for "
                f'"{self.declared["username"]}"; set `initial_password` to the password that signs in now.'
            ) from None

    def _set_password(self, api: Api) -> None:
        current, wanted = api.session.password_in_force, self.declared["password"]
        if current == wanted:
            return
        self.announce_password()
        try:
            api.request("POST", "/v3/users?action=changepassword", {"currentPassword": current, "newPassword": wanted})
        except ApiError as error:
            if error.status != 422:
                raise
            raise InputError(f"Rancher refused the new `password` and kept the old one ({error}).") from None

    def _set_server_url(self, api: Api, wanted: str | None) -> str:
        def write(address: str) -> None:
            api.request("PUT", _SERVER_URL, {"value": address})

        setting = api.json("GET", _SERVER_URL)
        if self.op.memo.get("install", setting["uuid"]) != setting["uuid"]:
            self.op.waiter.warn("This is another Rancher than before; `pulumi up --refresh` makes everything on it.")
        self.op.memo["install"] = setting["uuid"]
        return self.settle_address("server-url", str(setting["value"]), wanted, write)


class AdminToken(Renewing, SelfConnecting, token="rancher:AdminToken"):
    """The admin's API token. A new password does not touch it, so the provider's inputs stay known."""

    url: Str = arg(SERVER_URL, "Rancher's address.", replaces=True)
    ca_certs: Str = arg(CERTIFICATES, "Its private CA.", default=None, replaces=True)
    insecure: Bool = arg(FLAG, "Skip TLS verification.", default=False, replaces=True)
    username: Str = arg(TEXT, "The local administrator.", replaces=True)
    password: Str = arg(PASSWORD, "Its password.", secret=True, diff=False)
    timeout: Int = arg(SECONDS, "Seconds to wait for the server.", default=60, diff=False)


class _AdminToken(TokenKind, resource=AdminToken):
    lapses = True  # After a change of `url`, the old address may never answer again.

    def connected(self) -> contextlib.AbstractContextManager[object]:
        """It signs in with the token if there is one, and otherwise with the password."""
        settings = Settings.from_args({**self.declared, "token": self.stored.get("token")})
        self.api = Api(Rancher2Session(settings, self.op.owner), self.op.waiter)
        return self.api.session.borrowed(self.op.waiter)

    def get(self, id_: str) -> Json | None:
        """Asked with the token itself, the API's 401 is the proof that it is gone."""
        try:
            own = self.api.session.token_header(self.stored["token"])
            return self.api.get(path("v3", "tokens", id_), authorization=own)
        except Unauthorized as error:
            if not error.body:
                raise
            return None

    def revoke(self, handles: list[str]) -> None:
        with contextlib.suppress(Unauthorized):  # The token is dead, and the password has changed since.
            super().revoke(handles)
