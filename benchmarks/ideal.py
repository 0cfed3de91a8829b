"""The floor, but each resource sleeps exactly as long as the simulator keeps its object from being ready, or gone.

It sends no request and sees every change at once, so no dynamic provider that waits for its objects can be faster.
"""

import time
from typing import Any

from pulumi import dynamic

from rancher_providers.sdk import host

from . import delays
from .floor import Bootstrap, Idle, Nothing, Secret

__all__ = ["App", "Bootstrap", "Catalog", "Namespace", "Project", "Secret"]


class _Sleeping(Idle):
    def __init__(self, *, create: float = 0, delete: float = 0) -> None:
        self._create_seconds, self._delete_seconds = create, delete

    def configure(self, req: dynamic.ConfigureRequest) -> None:
        host.tune()  # Or only four would sleep at a time.

    def create(self, props: dict[str, Any]) -> dynamic.CreateResult:
        time.sleep(self._create_seconds)
        return super().create(props)

    def delete(self, _id: str, _props: dict[str, Any]) -> None:
        time.sleep(self._delete_seconds)


class Catalog(Nothing):
    implementation = _Sleeping(create=delays.SETTLE)


class Project(Nothing):
    implementation = _Sleeping(create=delays.SETTLE, delete=delays.REMOVAL)


class Namespace(Nothing):
    implementation = _Sleeping(delete=delays.REMOVAL)


class App(Nothing):
    implementation = _Sleeping(create=delays.HELM, delete=delays.HELM)
