"""Fleet workspaces: the namespaces of the local cluster that hold clusters and their machine configs."""

import contextlib
from collections.abc import Iterator

from ...client.http import path
from ...client.sessions import Api
from ...errors import InputError, NotFound, NotYet
from ...lifecycle.waiting import Grace
from ...schema.formats import Invalid, Text
from ...schema.trees import Json
from ..api.formats import DNS_LABEL

DEFAULT_WORKSPACE = "fleet-default"

WORKSPACE_SECONDS = 20
"""How long to allow for a workspace that the same run is making."""


class _WorkspaceName(Text):
    stays = True  # A cluster is always in some workspace.

    def parse(self, value: object) -> str:
        if value == "fleet-local":
            raise Invalid("must not be `fleet-local`, which is for Rancher's own cluster; name another.")
        return DNS_LABEL.parse(value)


WORKSPACE_NAME = _WorkspaceName()


def workspace_of(args: Json) -> str:
    return args.get("fleet_workspace") or DEFAULT_WORKSPACE


def changes_workspace(stored: Json, declared: Json) -> bool:
    return workspace_of(stored) != workspace_of(declared)


class Workspace:
    def __init__(self, rancher: Api, name: str) -> None:
        self._rancher, self.name = rancher, name
        self._grace = Grace(rancher.waiter, WORKSPACE_SECONDS)

    def require(self) -> None:
        if self.name != DEFAULT_WORKSPACE and not self._rancher.get(path("v3", "fleetworkspaces", self.name)):
            raise self._missing()

    @contextlib.contextmanager
    def once_it_exists(self) -> Iterator[None]:
        """Around a create in its namespace."""
        try:
            yield
        except NotFound as error:
            raise self._missing() if f'namespaces "{self.name}" not found' in str(error) else error from None

    def _missing(self) -> Exception:
        if self._grace.over():
            return InputError(f'Rancher has no workspace "{self.name}"; correct `fleet_workspace`, or make it first.')
        return NotYet(f'the workspace "{self.name}"')
