"""Docker registries, each with its credential."""

from collections.abc import Collection
from typing import Any

from ..errors import InputError, NotYet
from ..lifecycle.edits import Edit
from ..lifecycle.marks import with_mark
from ..schema.addresses import Trimmed
from ..schema.fields import RESOURCE_NAME
from ..schema.formats import TEXT
from ..schema.trees import Json
from ..sdk.fields import Str, arg
from .objects import NAME, DescribedKind, InEnvironment, retire
from .scope import rows, url

_CREDENTIALS = "registrycredentials"
_LOGIN = {"username": "publicValue", "password": "secretValue"}


class _ServerAddress(Trimmed):
    def __init__(self) -> None:
        super().__init__(r"[A-Za-z0-9.-]+(:[0-9]+)?", "a host and perhaps a port, with no scheme or path")

    def same(self, left: Any, right: Any) -> bool:
        return bool(left.lower() == right.lower())


class Registry(InEnvironment, token="cattle:Registry"):
    """A Docker registry that the environment's hosts pull from, with its login."""

    server_address: Str = arg(_ServerAddress(), "Such as `quay.io`.", wire="serverAddress", replaces=True)
    name: Str = arg(NAME, "The display name.", default=RESOURCE_NAME, wire="name")
    username: Str = arg(TEXT, "The login's name.", default=None)
    password: Str = arg(
        TEXT, "Its password, which Rancher never shows again.", default=None, secret=True, goes_with=("username",)
    )

    @classmethod
    def validate(cls, args: Json) -> None:
        if ("username" in args) != ("password" in args):
            raise InputError("`username` and `password` go together; give both.")


class _Registry(DescribedKind, resource=Registry):
    collection = "registries"

    def find(self) -> list[Json]:
        return rows(self.api, self.collection, serverAddress=self.declared["server_address"])

    def create(self) -> Json:
        live = super().create()
        self.op.waiter.until(lambda: self._set_login(live, {"username", "password"}))
        return live

    def update(self, live: Json, edit: Edit) -> Json:
        if names := edit.names & {"username", "password"}:
            self._set_login(live, names)
        for login in self._abandoned_logins(live):
            retire(self.api, _CREDENTIALS, login["id"])
        return dict(super().update(live, edit))  # A copy, so that the login is read again.

    def delete(self, live: Json) -> None:
        self._remove_logins(live)
        retire(self.api, self.collection, live["id"])

    def observe(self, live: Json) -> Json:
        return {**super().observe(live), "username": next((each["publicValue"] for each in self._logins(live)), None)}

    def fault(self, live: Json) -> str | None:
        return "it has a login that the program does not declare" if self._abandoned_logins(live) else None

    def pending(self, live: Json) -> str | None:
        is_registering = any(each["state"] in ("registering", "activating") for each in self._logins(live))
        return super().pending(live) or ("its login to be active" if is_registering else None)

    def _logins(self, live: Json) -> list[Json]:
        return [each for each in rows(self.api, _CREDENTIALS, registryId=live["id"]) if each["state"] != "removing"]

    def _abandoned_logins(self, live: Json) -> list[Json]:
        """Those that an earlier attempt at this create made, and that the program has dropped since."""
        if self.stored or self.declared.get("username"):
            return []
        return [each for each in self._logins(live) if self.is_ours(each)]

    def _set_login(self, live: Json, names: Collection[str]) -> None:
        if not self.declared.get("username"):
            self._remove_logins(live)
            return
        body = {key: self.declared[name] for name, key in _LOGIN.items()}
        if logins := self._logins(live):
            self.api.request(
                "PUT", url(_CREDENTIALS, logins[0]["id"]), {_LOGIN[name]: self.declared[name] for name in names}
            )
        elif reason := super().pending(self.api.json("GET", self.url(live["id"]))):
            raise NotYet(reason)
        else:
            body |= {"registryId": live["id"], "description": with_mark(None, self.op.mark)}
            self.api.request("POST", url(_CREDENTIALS), body)

    def _remove_logins(self, live: Json) -> None:
        for login in self._logins(live):
            retire(self.api, _CREDENTIALS, login["id"])
