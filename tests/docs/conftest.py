import pytest

from rancher_sim import Simulator, Timing


@pytest.fixture
def sim():
    """A Rancher 2 that has started, and on which nothing takes time."""
    with Simulator(timing=Timing.instant()) as started:
        yield started


@pytest.fixture
def signed_in(sim):
    """The variables that the manual's programs take their server from."""
    return {"RANCHER_URL": sim.url, "RANCHER_CA_CERTS": sim.ca_certs, "RANCHER_TOKEN_KEY": sim.admin_token()}
