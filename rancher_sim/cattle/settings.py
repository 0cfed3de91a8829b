"""Settings: the server's defaults, and the overrides stored on top of them."""

import json
from collections.abc import Callable

from rancher_sim.web import Json

SECURITY = "api.security.enabled"
AUTH_PROVIDER = "api.auth.provider.configured"
ACCESS_MODE = "api.auth.local.access.mode"

_CATALOGS = {
    "community": {"url": "https://git.rancher.io/community-catalog.git", "branch": "master"},
    "library": {"url": "https://git.rancher.io/rancher-catalog.git", "branch": "${RELEASE}"},
}
_PUBLIC_DEFAULTS: dict[str, str | None] = {
    "api.host": None,
    "catalog.url": json.dumps({"catalogs": _CATALOGS}),
    "project.template.default.name": "Cattle",
    "rancher.server.image": "rancher/server",
    "rancher.server.version": None,
    "telemetry.opt": None,
}
_ADMIN_DEFAULTS: dict[str, str | None] = {
    ACCESS_MODE: None,
    AUTH_PROVIDER: None,
    SECURITY: "false",
    "api.auth.jwt.token.expiry": "57600000",
    "bootstrap.required.image": "rancher/agent:v1.2.11",
    "ui.pl": "rancher",
    "upgrade.manager": "mandatory",
}
PUBLIC = frozenset(_PUBLIC_DEFAULTS)


class Settings:
    def __init__(self, version: str, on_change: Callable[[str], None]) -> None:
        self._defaults = {**_PUBLIC_DEFAULTS, **_ADMIN_DEFAULTS, "rancher.server.version": version}
        self._stored: dict[str, str | None] = {}
        self._on_change = on_change

    def __getitem__(self, name: str) -> str | None:
        return self._stored.get(name, self._defaults.get(name))

    def __setitem__(self, name: str, value: str | None) -> None:
        self._stored[name] = value
        self._on_change(name)

    def __delitem__(self, name: str) -> None:
        del self._stored[name]
        self._on_change(name)

    def is_stored(self, name: str) -> bool:
        return name in self._stored

    def names(self) -> list[str]:
        return sorted({*self._stored, *(name for name, value in self._defaults.items() if value is not None)})

    def describe(self, name: str) -> Json:
        """Every name has an answer, even one that the server has never heard of."""
        value, stored = self[name], self.is_stored(name)
        return {
            "id": name,
            "type": "activeSetting",
            "baseType": "setting",
            "name": name,
            "value": value,
            "activeValue": value,
            "inDb": stored,
            "source": "Database" if stored else None if value is None else "Code Packaged Defaults",
        }
