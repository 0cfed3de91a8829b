"""A fresh simulator in a process of its own, and the check of what it holds."""

import contextlib
import multiprocessing
from collections.abc import Iterator, Mapping
from multiprocessing.managers import BaseManager
from typing import Protocol

from rancher_sim import Simulator, Timing
from rancher_sim.rancher2.objects import dig
from tests.support.repositories import CHART, SIMULATED_CHARTS, VERSION

from . import delays, large_estate

TIMING = Timing(latency=delays.LATENCY, settle=delays.SETTLE, app_install=delays.HELM, removal=delays.REMOVAL)

PASSWORD = "chosen-by-the-benchmark"
_PREFIX = "bench"
_KINDS = ("projects", "namespaces", "secrets", "clusterrepos", "apps")

Inputs = dict[str, str]
"""The workload's, but for its size. With a `token` it skips the bootstrap."""


class BenchmarkError(Exception):
    """A run did not do its work, so its time means nothing."""


class Site(Protocol):
    """Where one life of the workload runs."""

    def access(self) -> Inputs: ...

    def requests(self) -> int | None: ...

    def expect_workload(self, size: int) -> None: ...

    def expect_nothing(self, size: int) -> None:
        """An object that is still being removed counts as there."""


def expect_counts(found: Mapping[str, int], size: int) -> None:
    """`size` of each kind, and one catalog for them all."""
    for kind in _KINDS:
        if found[kind] != (expected := min(size, 1) if kind == "clusterrepos" else size):
            raise BenchmarkError(f"The server holds {found[kind]} of the workload's {kind}, not {expected}.")


class Server:
    def __init__(self, timing: Timing) -> None:
        self._sim = Simulator(timing=timing).__enter__()  # It ends with its process.
        self._sim.finish_startup()  # The Terraform provider does not wait for the webhook.

    def access(self) -> Inputs:
        sim = self._sim
        assert sim.ca_certs and sim.initial_password
        return {
            "url": sim.url,
            "ca_certs": sim.ca_certs,
            "initial_password": sim.initial_password,
            "password": PASSWORD,
            "insecure": "false",
            "prefix": _PREFIX,
            "charts": SIMULATED_CHARTS,
            "chart": CHART,
            "chart_version": VERSION,
        }

    def fill_for_moving_in(self, clusters: int) -> dict[str, str]:
        """Gives the generator's variables."""
        sim = self._sim
        large_estate.fill(sim, clusters)
        return {"RANCHER_URL": sim.url, "RANCHER_TOKEN_KEY": sim.admin_token(), "RANCHER_CA_CERTS": sim.ca_certs or ""}

    def requests(self) -> int:
        return len(self._sim.requests)

    def expect_workload(self, size: int) -> None:
        expect_counts(self._counts(), size)
        rancher = self._sim.rancher
        if unfinished := sum(dig(app, "spec", "info", "status") != "deployed" for app in rancher.objects("apps")):
            raise BenchmarkError(f"{unfinished} apps are not deployed.")
        if rancher.password() != PASSWORD:
            raise BenchmarkError("The admin's password was not set.")

    def expect_nothing(self, size: int) -> None:
        expect_counts(self._counts(), 0)

    def _counts(self) -> dict[str, int]:
        def names(kind: str) -> list[str]:
            objects = self._sim.rancher.objects(kind)
            return [dig(each, "spec", "displayName") or each["metadata"]["name"] for each in objects]

        return {kind: sum(name.startswith(_PREFIX) for name in names(kind)) for kind in _KINDS}


class _Manager(BaseManager):
    pass


_Manager.register("Server", Server)


@contextlib.contextmanager
def fresh_server(timing: Timing = TIMING) -> Iterator[Server]:
    with _Manager(ctx=multiprocessing.get_context("spawn")) as manager:
        yield manager.Server(timing)  # type: ignore[attr-defined]
