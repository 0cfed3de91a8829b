"""Signing in to Rancher 2."""

import secrets
from typing import TYPE_CHECKING

from ...client.http import json_of, path
from ...client.sessions import Api, Session, Settings
from ...errors import ApiError, InputError, LookAgain, NotFound, NotYet, Unauthorized, Unavailable
from ...lifecycle.waiting import Grace, Waiter
from ...schema.trees import Json

if TYPE_CHECKING:
    from requests import Response

FIRST_LOGIN_SECONDS = 45
"""How long a first boot may refuse the right password: Rancher listens before it has made its admin."""


class Rancher2Session(Session):
    install_id_at = ("/v3/settings/server-url", "uuid")

    def __init__(self, settings: Settings, owner: str | None = None) -> None:
        """A session with an `owner` also ends the logins that killed runs of that owner left open."""
        super().__init__(settings)
        self._description = f"rancher-components login {owner or secrets.token_hex(6)}"
        self._may_have_strays = owner is not None
        self._first_login: Grace | None = None

    def token_header(self, token: str) -> str:
        return f"Bearer {token}"

    def log_in(self, waiter: Waiter, password: str) -> str | None:
        try:
            login = self._post_login(Api(self, waiter), password)
        except Unauthorized:
            return None
        except ApiError as error:
            if error.status == 500:  # A first boot listens before it has set up local sign-in.
                raise NotYet(f"Rancher to finish starting ({error})") from None
            raise
        except LookAgain:
            self._may_have_strays = True
            raise
        authorization = self.token_header(login["token"])
        if self._may_have_strays:
            self._end_stray_logins(Api(self, waiter), authorization, login["id"])
        return authorization

    def log_out(self, waiter: Waiter, authorization: str) -> None:
        Api(self, waiter).once("POST", "/v3/tokens?action=logout", authorization=authorization)

    def await_first_boot(self, waiter: Waiter) -> None:
        self._first_login = self._first_login or Grace(waiter, FIRST_LOGIN_SECONDS)
        if self.settings.may_be_new and not self._first_login.over() and self._is_unused(Api(self, waiter)):
            raise NotYet("Rancher to accept `initial_password` (it may still be making its admin)")

    def check_generation(self, response: "Response") -> None:
        if response.headers.get("X-Rancher-Version", "").startswith("v1."):
            raise InputError(
                f"{self.settings.url} is Rancher 1.6; use `cattle.Bootstrap` or `cattle.Provider` "
                "from `rancher_components.cattle`."
            )

    def _is_unused(self, api: Api) -> bool:
        try:
            return bool(api.json("GET", "/v3/settings/first-login", authorization="")["value"] != "false")
        except ApiError:
            return True

    def _post_login(self, api: Api, password: str) -> Json:
        """`/v1-public` is missing before 2.13, and `/v3-public` can be switched off from 2.14."""
        body = {"username": self.settings.username, "password": password, "description": self._description}
        try:
            response = api.once("POST", "/v1-public/login", {**body, "type": "localProvider"}, authorization="")
        except (NotFound, Unavailable) as error:
            if error.status != 404:
                raise
            response = api.once("POST", "/v3-public/localProviders/local?action=login", body, authorization="")
        return json_of(response, of_the_api=False)

    def _end_stray_logins(self, api: Api, authorization: str, current_id: str) -> None:
        for token in api.list("/v3/tokens", authorization=authorization):
            if token.get("description") == self._description and token["id"] != current_id:
                api.delete(path("v3", "tokens", token["id"]), authorization=authorization)
        self._may_have_strays = False
