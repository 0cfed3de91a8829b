"""Custom catalogs: of one environment, in the catalog service, or global, in the setting `catalog.url`."""

import json
import re
import threading
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote

from ..client.http import path
from ..errors import ApiError, Failed, InputError
from ..lifecycle.edits import Edit
from ..lifecycle.kind import Kind
from ..schema.addresses import Trimmed
from ..schema.fields import RESOURCE_NAME
from ..schema.formats import TEXT, Invalid, Text
from ..schema.trees import Json
from ..sdk.fields import Str, arg
from ..sdk.resource import Adoptable
from . import templates
from .objects import ENVIRONMENT_ID
from .provider import OnCattle
from .scope import EnvironmentGone, is_admin, url
from .side_marks import SideMarked

_SETTING = url("settings", "catalog.url")
_ADMINS_ONLY = "Only an admin may change global catalogs; pass `environment_id`."
_NAME = Text(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}", "letters, digits and `_.-`, starting with a letter or digit")


class _RepositoryUrl(Trimmed):
    def __init__(self) -> None:
        super().__init__(r"[a-z+]+://\S+|[\w.-]+@[\w.-]+:\S+", "a Git address, such as https://example.com/catalog.git")

    def parse(self, value: Any) -> str:
        address = super().parse(value)
        if address != split_login(address)["url"]:
            raise Invalid("must not hold credentials; pass them as `username` and `password`.")
        return address


def split_login(address: str) -> Json:
    """The `url`, `username` and `password` that a stored address stands for."""
    found = re.fullmatch(r"(https?://)([^/:]*)(?::([^/]*))?@(.*)", address)
    if not found:
        return {"url": address, "username": None, "password": None}
    scheme, username, password, rest = found.groups(default="")
    return {"url": scheme + rest, "username": unquote(username), "password": unquote(password)}


def _entry(args: Json) -> Json:
    address = args["url"]
    if args.get("username"):
        login = ":".join(quote(args.get(key, ""), safe="") for key in ("username", "password"))
        address = address.replace("://", f"://{login}@", 1)
    return {"url": address, "branch": args.get("branch", "master")}


class Catalog(OnCattle, Adoptable, token="cattle:Catalog"):
    """A Git repository of templates. Its id is its name, the first part of a `catalog_id`."""

    beside_id = ("environment_id",)

    environment_id: Str = arg(
        ENVIRONMENT_ID, "The environment that sees it; left out, all do.", default=None, delete_first=True
    )
    name: Str = arg(_NAME, "The first part of its templates' ids.", default=RESOURCE_NAME, wire="name", replaces=True)
    url: Str = arg(_RepositoryUrl(), "The repository.")
    branch: Str = arg(Trimmed(r"\S+", "a branch's name"), "The branch.", default="master", wire="branch")
    username: Str = arg(TEXT, "For a private repository over HTTP(S).", default=None)
    password: Str = arg(
        TEXT,
        "Its password. Rancher shows it to all who see the catalog.",
        default=None,
        secret=True,
        goes_with=("username",),
    )

    @classmethod
    def validate(cls, args: Json) -> None:
        if ("username" in args) != ("password" in args):
            raise InputError("`username` and `password` go together; give both.")
        if "username" in args and isinstance(args["url"], str) and not args["url"].startswith("http"):
            raise InputError("`username` and `password` need an http(s) `url`.")


class _CattleCatalog(SideMarked, resource=Catalog):
    @classmethod
    def variant(cls, args: Json) -> type[Kind]:
        return _EnvironmentCatalog if args.get("environment_id") else _GlobalCatalog

    def mark_key(self) -> str:
        return f"catalog.{self.declared.get('environment_id', 'global')}.{self.declared['name']}"

    def update(self, live: Json, edit: Edit) -> Json:
        # A login that we do not declare goes only if the preview said so, and is never sent to another address.
        if "username" not in self.declared and (edit.repair or "url" in edit.names):
            edit = replace(edit, after=edit.after | {"username": None})
        return super().update(live, edit)

    def served(self) -> Json | None:
        """The catalog of this name as the catalog service has it, whether global or the environment's."""
        return self.api.get(templates.CATALOGS + path(self.declared["name"]))

    def observe(self, live: Json) -> Json:
        stored = split_login(live["url"])
        self.op.waiter.redact.add(stored["password"])  # It may not be the declared one, and clone errors quote it.
        return super().observe(live) | stored

    def fault(self, live: Json) -> str | None:
        """An earlier attempt at this create may have stored a login that the program has dropped since."""
        is_our_attempt = not self.stored and not self.declared["adopt"]
        is_dropped = is_our_attempt and not self.declared.get("username") and split_login(live["url"])["username"]
        return "it has a login that the program does not declare" if is_dropped else None

    def pending(self, live: Json) -> str | None:
        """Rancher tries the address only when it is asked to refresh."""
        if (self.served() or {}).get("url") != live["url"]:
            return "the catalog service to pick it up"
        complaint = templates.refresh(self.api)
        if complaint and f"for {self.declared['name']} (" in complaint:
            raise Failed(f"Rancher could not clone it; check `url` and `branch` ({complaint}).")
        return None


class _EnvironmentCatalog(_CattleCatalog):
    def read(self) -> Json | None:
        live = self.served()
        return live if live and live.get("environmentId") != "global" else None

    def get(self, id_: str) -> Json | None:
        try:
            return self.read()
        except EnvironmentGone:
            return None

    def prove(self) -> None:
        self.read()

    def write(self, args: Json) -> None:
        name, served = self.declared["name"], self.served()
        body = {"name": name, **_entry(args), "kind": "native"}
        if served is None:
            self.api.request("POST", templates.CATALOGS, body)
        elif served.get("environmentId") == "global":
            raise Failed(f'There is a global catalog "{name}" already; choose another `name`.')
        else:
            self.api.request("PUT", templates.CATALOGS + path(name), body)

    def reset(self, live: Json) -> None:
        self.api.delete(templates.CATALOGS + path(live["name"]))


class _GlobalCatalog(_CattleCatalog):
    def read(self) -> Json | None:
        entry = self._document()["catalogs"].get(self.declared["name"])
        return {"name": self.declared["name"], "url": "", "branch": "master", **entry} if entry else None

    def prove(self) -> None:
        if not is_admin(self.server):
            raise InputError(_ADMINS_ONLY)

    def write(self, args: Json) -> None:
        self._store(_entry(args))

    def reset(self, live: Json) -> None:
        self._store(None)

    def _store(self, entry: Json | None) -> None:
        """One setting holds every global catalog, so the resources of a run take turns at it."""
        with self.server.remember("catalog.url lock", threading.Lock):
            document = self._document()
            catalogs = document["catalogs"]
            if entry:
                catalogs[self.declared["name"]] = catalogs.get(self.declared["name"], {}) | entry
            else:
                catalogs.pop(self.declared["name"], None)
            try:
                self.server.request("PUT", _SETTING, {"value": json.dumps(document)})
            except ApiError as error:
                if error.status != 405:
                    raise
                raise InputError(_ADMINS_ONLY) from None

    def _document(self) -> Json:
        text = (self.server.json("GET", _SETTING).get("value") or "").strip()
        try:
            if text.startswith("{"):
                return {"catalogs": {}, **json.loads(text)}
            pairs = (pair.strip().split("=", 1) for pair in text.split(",") if pair.strip())  # The older form.
            return {"catalogs": {name: {"url": address, "branch": "master"} for name, address in pairs}}
        except ValueError:
            raise InputError("Rancher's setting `catalog.url` is unreadable; mend it under Admin > Settings.") from None
