"""Signing in to Rancher 1.6."""

import base64
from typing import TYPE_CHECKING

from ..client.sessions import Api, Session
from ..errors import ApiError, InputError, Unauthorized
from ..lifecycle.waiting import Waiter

if TYPE_CHECKING:
    from requests import Response

LOGIN = "/v2-beta/token"


class CattleSession(Session):
    install_id_at = ("/v2-beta/settings/install.uuid", "activeValue")

    def token_header(self, token: str) -> str:
        return f"Basic {base64.b64encode(token.encode()).decode()}"

    def authorization(self, waiter: Waiter) -> str:
        # An open server takes every caller for its admin.
        return super().authorization(waiter) if self.token or self.settings.passwords else ""

    def refused(self, waiter: Waiter, authorization: str) -> None:
        if not authorization:
            raise Unauthorized(
                f"{self.settings.url} has access control on; give the provider `access_key` and `secret_key`.",
                status=401,
            )
        super().refused(waiter, authorization)

    def log_in(self, waiter: Waiter, password: str) -> str | None:
        code = f"{self.settings.username}:{password}"
        try:
            response = Api(self, waiter).once("POST", LOGIN, {"code": code}, authorization="")
        except Unauthorized:
            return None
        except ApiError as error:
            if error.code != "NoAuthProvider":
                raise
            raise InputError(
                f"{self.settings.url} has no logins yet; leave out `username` and `password`, "
                "or secure it with `cattle.Bootstrap`."
            ) from None
        return f"Bearer {response.json()['jwt']}"

    def log_out(self, waiter: Waiter, authorization: str) -> None:
        Api(self, waiter).once("DELETE", f"{LOGIN}/current", authorization=authorization)

    def check_generation(self, response: "Response") -> None:
        if "X-API-Cattle-Auth" in response.headers:  # Despite the name, only Rancher 2 sends it.
            raise InputError(
                f"{self.settings.url} is Rancher 2; use `rancher_components.Bootstrap` or "
                "`rancher_components.Provider`, not those in `cattle`."
            )
