"""A fresh simulator in a process of its own, and the check of what it holds."""

import contextlib
import multiprocessing
from collections.abc import Iterator
from multiprocessing.managers import BaseManager

from rancher_sim import Simulator, Timing
from rancher_sim.rancher2.objects import dig

from . import delays, large_estate

TIMING = Timing(latency=delays.LATENCY, settle=delays.SETTLE, app_install=delays.HELM, removal=delays.REMOVAL)

PASSWORD = "chosen-by-the-benchmark"
_PREFIX = "bench"


class BenchmarkError(Exception):
    """A run did not do its work, so its time means nothing."""


class Server:
    def __init__(self, timing: Timing) -> None:
        self._sim = Simulator(timing=timing).__enter__()  # It ends with its process.
        self._sim.finish_startup()  # The Terraform provider does not wait for the webhook.

    def access(self) -> dict[str, str]:
        """The workload's inputs, but for its size."""
        sim = self._sim
        assert sim.ca_certs and sim.initial_password
        return {
            "url": sim.url,
            "ca_certs": sim.ca_certs,
            "initial_password": sim.initial_password,
            "password": PASSWORD,
        }

    def fill_for_moving_in(self, clusters: int) -> dict[str, str]:
        """Gives the generator's variables."""
        sim = self._sim
        large_estate.fill(sim, clusters)
        return {"RANCHER_URL": sim.url, "RANCHER_TOKEN_KEY": sim.admin_token(), "RANCHER_CA_CERTS": sim.ca_certs or ""}

    def requests(self) -> int:
        return len(self._sim.requests)

    def expect_workload(self, size: int) -> None:
        self._expect({"projects": size, "namespaces": size, "secrets": size, "clusterrepos": 1, "apps": size})
        rancher = self._sim.rancher
        if unfinished := sum(dig(app, "spec", "info", "status") != "deployed" for app in rancher.objects("apps")):
            raise BenchmarkError(f"{unfinished} apps are not deployed.")
        if rancher.password() != PASSWORD:
            raise BenchmarkError("The admin's password was not set.")

    def expect_nothing(self) -> None:
        """An object that is still being removed counts as there."""
        self._expect(dict.fromkeys(("projects", "namespaces", "secrets", "clusterrepos", "apps"), 0))

    def _expect(self, counts: dict[str, int]) -> None:
        for kind, expected in counts.items():
            objects = self._sim.rancher.objects(kind)
            names = [dig(each, "spec", "displayName") or each["metadata"]["name"] for each in objects]
            if (found := sum(name.startswith(_PREFIX) for name in names)) != expected:
                raise BenchmarkError(f"The simulator holds {found} of the workload's {kind}, not {expected}.")


class _Manager(BaseManager):
    pass


_Manager.register("Server", Server)


@contextlib.contextmanager
def fresh_server(timing: Timing = TIMING) -> Iterator[Server]:
    with _Manager(ctx=multiprocessing.get_context("spawn")) as manager:
        yield manager.Server(timing)  # type: ignore[attr-defined]
