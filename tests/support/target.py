"""The server that `tests/contract` runs against: the one in RANCHER_TEST_URL, or else a simulator."""

import contextlib
import os
from dataclasses import dataclass

import pytest

from rancher_sim import Simulator
from tests.support.admin import Admin, eventually
from tests.support.repositories import SIMULATED_CHARTS, SIMULATED_GIT, serving

REAL_URL = os.environ.get("RANCHER_TEST_URL")
REAL_GENERATION = int(os.environ.get("RANCHER_TEST_GENERATION", "2"))
needs_rancher_2 = pytest.mark.skipif(bool(REAL_URL) and REAL_GENERATION != 2, reason="the server is Rancher 1.6")
_READY = {2: "/v3/projects", 1: "/v2-beta/externalhandlers"}


@dataclass(frozen=True)
class Target:
    url: str
    token: str
    ca_certs: str | None
    insecure: bool = False
    password: str | None = None
    """The admin's, if the tests may bootstrap with it."""
    charts: str = SIMULATED_CHARTS
    git: str = SIMULATED_GIT

    @property
    def connection(self):
        return {"url": self.url, "ca_certs": self.ca_certs, "insecure": self.insecure}

    def admin(self):
        return Admin(self.url, self.token, self.ca_certs, insecure=self.insecure)


@contextlib.contextmanager
def target(generation=2):
    with real_target() if REAL_URL else _simulated(generation) as found:
        admin = found.admin()
        eventually(lambda: admin.list(_READY[generation]))
        if generation == 2 and not admin.get("/v3/settings/server-url")["value"]:
            admin.put("/v3/settings/server-url", {"value": found.url})
        yield found


@contextlib.contextmanager
def _simulated(generation):
    with Simulator(generation=generation) as sim:
        yield Target(sim.url, sim.admin_token(), sim.ca_certs, password=sim.initial_password)


@contextlib.contextmanager
def real_target():
    def setting(name):
        return os.environ.get(f"RANCHER_TEST_{name}")

    assert setting("TOKEN"), "RANCHER_TEST_URL needs RANCHER_TEST_TOKEN, an admin's bearer token"
    with serving() as (charts, git):
        yield Target(
            REAL_URL,
            setting("TOKEN"),
            setting("CA_CERTS"),
            insecure=setting("INSECURE") == "true",
            password=setting("PASSWORD"),
            charts=setting("CHARTS") or charts,
            git=setting("GIT") or git,
        )
