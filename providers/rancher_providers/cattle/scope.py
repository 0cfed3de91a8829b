"""Requests inside one environment, where Rancher answers 403 to several quite different things."""

import re
from typing import TYPE_CHECKING, Any

from ..client.http import path
from ..client.sessions import Api
from ..errors import ApiError, InputError, NotYet, listing
from ..schema.trees import Json

if TYPE_CHECKING:
    from requests import Response

ROOT = "/v2-beta"


class EnvironmentGone(InputError):
    """The environment was removed, and everything in it."""


def url(*segments: str) -> str:
    return ROOT + path(*segments)


class EnvironmentApi(Api):
    """Takes the same paths as the server's API, and scopes them."""

    def __init__(self, server: Api, environment_id: str) -> None:
        super().__init__(server.session, server.waiter, {"X-API-Project-Id": environment_id})  # For the catalog.
        self._server = server
        self._id = environment_id

    def once(self, method: str, target: str, body: Any = None, **options: Any) -> "Response":
        scoped = re.sub(rf"^{ROOT}/(?!projects/)", f"{url('projects', self._id)}/", target)
        try:
            return super().once(method, scoped, body, **options)
        except ApiError as error:
            if error.status != 403:
                raise
        self._require_active()
        return super().once(method, scoped, body, **options)  # It may have turned active just now.

    def _require_active(self) -> None:
        environment = read_environment(self._server, self._id)
        if environment is None or environment["state"] == "removing":
            known = listing(f"{each['id']} ({each['name']})" for each in environments(self._server))
            raise EnvironmentGone(f'There is no environment "{self._id}"; `environment_id` may be: {known}.')
        if environment["state"] == "inactive":
            raise InputError(f"Environment {self._id} is deactivated; activate it in Rancher.")
        if environment["state"] not in ("active", "upgrading"):
            raise NotYet(f"environment {self._id} to be active ({environment['state']})")


def is_removed(row: Json) -> bool:
    """A removed row answers to its id for two more days."""
    return bool(row.get("removed")) or row.get("state") in ("removed", "purging", "purged")


def is_active_host(host: Json) -> bool:
    return host["state"] == "active" and host.get("agentState") in (None, "active")


def rows(api: Api, collection: str, **filters: str) -> list[Json]:
    """The rows that are not removed and have these values, in any letter case. Rancher ignores some filters."""
    found = api.list(url(collection), {**filters, "removed_null": "1", "limit": "1000"})
    return [
        row
        for row in found
        if not is_removed(row) and all((row.get(key) or "").lower() == value.lower() for key, value in filters.items())
    ]


def read_row(api: Api, collection: str, id_: str) -> Json | None:
    row = api.get(url(collection, id_))
    return None if row is None or is_removed(row) else row


def environments(server: Api) -> list[Json]:
    return [each for each in server.list(url("projects"), {"all": "true"}) if not is_removed(each)]


def is_admin(server: Api) -> bool:
    return server.request("GET", ROOT).headers.get("X-API-Account-Kind") == "admin"


def read_environment(server: Api, id_: str) -> Json | None:
    """None only on proof that it is gone. To all but an admin, one that is closed to them looks the same."""
    environment = server.get(url("projects", id_))
    if environment is None and not is_admin(server):
        raise InputError(
            f"Environment {id_} is either gone or closed to this API key; use a member's or an admin's key."
        )
    return None if environment is None or is_removed(environment) else environment
