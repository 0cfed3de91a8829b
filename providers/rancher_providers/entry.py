"""The one object that is pickled into Pulumi state.

Its dotted path, `rancher_providers.entry.Entry`, is stored data: never move or rename it, and give it no
attributes before `configure`. Everything else in the package is free to move.
"""

from typing import Any

from pulumi import dynamic


class Entry(dynamic.ResourceProvider):
    """Hands each of the engine's calls to the dispatcher of this provider process."""

    serialize_as_secret_always = False  # It holds nothing, so spare an encryption per resource.

    def configure(self, req: dynamic.ConfigureRequest) -> None:
        # Imported late: the dispatcher needs the resource classes, which need this one.
        from .sdk import host

        host.tune()
        from .sdk.dispatch import Dispatcher

        self._dispatcher = Dispatcher(req.config.get)

    def check(self, _olds: dict[str, Any], news: dict[str, Any]) -> dynamic.CheckResult:
        return self._dispatcher.check(news)

    def diff(self, _id: str, _olds: dict[str, Any], _news: dict[str, Any]) -> dynamic.DiffResult:
        return self._dispatcher.diff(_olds, _news)

    def create(self, props: dict[str, Any]) -> dynamic.CreateResult:
        return self._dispatcher.create(props)

    def read(self, id_: str, props: dict[str, Any]) -> dynamic.ReadResult:
        return self._dispatcher.read(id_, props)

    def update(self, _id: str, _olds: dict[str, Any], _news: dict[str, Any]) -> dynamic.UpdateResult:
        return self._dispatcher.update(_id, _olds, _news)

    def delete(self, _id: str, _props: dict[str, Any]) -> None:
        self._dispatcher.delete(_id, _props)
