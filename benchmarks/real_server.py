"""A Rancher that the benchmark does not own. It is reached by token, and only the workload's objects are touched."""

import os
import secrets
import sys

import httpx

from rancher_sim.web import Json
from tests.support.repositories import CHART, VERSION
from tests.support.target import Target

from .server import BenchmarkError, Inputs, expect_counts

_LOCAL = "/k8s/clusters/local"
_COLLECTIONS = {
    "apps": f"{_LOCAL}/v1/catalog.cattle.io.apps",
    "secrets": f"{_LOCAL}/v1/secrets",
    "namespaces": f"{_LOCAL}/v1/namespaces",
    "projects": "/v3/projects",
    "clusterrepos": f"{_LOCAL}/v1/catalog.cattle.io.clusterrepos",
}
_CONTAINERS = ("namespaces", "projects", "clusterrepos")
"""The rest goes with its namespace."""


class RealServer:
    """One life of the workload. Its names are new, so that none can be someone else's."""

    def __init__(self, target: Target) -> None:
        self._target, self._admin = target, target.admin()
        self._prefix = f"bench-{secrets.token_hex(4)}"
        try:
            self._admin.http.get("/v3/clusters/local").raise_for_status()
        except httpx.HTTPError as error:
            problem = str(error).partition("\n")[0]
            raise BenchmarkError(
                f"{target.url} cannot be used ({problem}); check the RANCHER_TEST_ variables."
            ) from None

    def access(self) -> Inputs:
        target = self._target
        chart, _, version = os.environ.get("RANCHER_TEST_CHART", f"{CHART}:{VERSION}").partition(":")
        if not chart or not version:
            raise BenchmarkError(f"RANCHER_TEST_CHART must be a name and a version, such as {CHART}:{VERSION}.")
        connection = {"url": target.url, "ca_certs": target.ca_certs or "", "insecure": str(target.insecure).lower()}
        workload = {"prefix": self._prefix, "charts": target.charts, "chart": chart, "chart_version": version}
        return connection | workload | {"token": target.token}

    def requests(self) -> None:
        """A real server does not say."""

    def expect_workload(self, size: int) -> None:
        found = self._found(size)
        expect_counts({kind: len(objects) for kind, objects in found.items()}, size)
        if unfinished := sum(app["spec"]["info"]["status"] != "deployed" for app in found["apps"].values()):
            raise BenchmarkError(f"{unfinished} apps are not deployed.")

    def expect_nothing(self, size: int) -> None:
        expect_counts({kind: len(objects) for kind, objects in self._found(size).items()}, 0)

    def sweep(self, size: int) -> None:
        """Delete what a tool made and did not record, as after a kill."""
        found = self._found(size)
        for path in [path for kind in _CONTAINERS for path in found[kind]]:
            print(f"Deleting {path}, which the run left behind.", file=sys.stderr)
            self._admin.http.delete(path)

    def _found(self, size: int) -> dict[str, dict[str, Json]]:
        """By kind and path. Each is asked for by name, since Steve's lists may lag."""
        names = [f"{self._prefix}-{index}" for index in range(size)]
        projects = [each for name in names for each in self._admin.list(f"/v3/projects?clusterId=local&name={name}")]
        ids = {
            "apps": [f"{name}/{name}" for name in names],
            "secrets": [f"{name}/{name}" for name in names],
            "namespaces": names,
            "projects": {each["id"] for each in projects if each["name"] in names},
            "clusterrepos": [self._prefix],
        }
        paths = {kind: [f"{_COLLECTIONS[kind]}/{id_}" for id_ in ids[kind]] for kind in ids}
        return {kind: {path: live for path in paths[kind] if (live := self._admin.get(path))} for kind in paths}
