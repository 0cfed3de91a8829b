"""The one object that is pickled into Pulumi state.

Its dotted path, `rancher_providers.entry.Entry`, is stored data: never move or rename it, and give it no
attributes before `configure`. Everything else in the package is free to move.
"""

from typing import Any

from pulumi import dynamic


class Entry(dynamic.ResourceProvider):
    """Takes the calls that Pulumi's own host serves. `sdk.host` has the rest go straight to the same servicer."""

    serialize_as_secret_always = False  # It holds nothing, so spare an encryption per resource.

    def configure(self, req: dynamic.ConfigureRequest) -> None:
        from .sdk import host  # Imported late, because the program's process never needs it.

        self._servicer = host.attach(req.config.get)

    def check(self, _olds: dict[str, Any], news: dict[str, Any]) -> dynamic.CheckResult:
        return self._servicer.check(_olds, news)

    def diff(self, _id: str, _olds: dict[str, Any], _news: dict[str, Any]) -> dynamic.DiffResult:
        return self._servicer.first_diff()

    def read(self, id_: str, props: dict[str, Any]) -> dynamic.ReadResult:
        return self._servicer.read()

    def delete(self, _id: str, _props: dict[str, Any]) -> None:
        self._servicer.delete()

    def create(self, props: dict[str, Any]) -> dynamic.CreateResult:
        raise self._servicer.bypassed()

    def update(self, _id: str, _olds: dict[str, Any], _news: dict[str, Any]) -> dynamic.UpdateResult:
        raise self._servicer.bypassed()
