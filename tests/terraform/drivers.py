"""What terraform-provider-rancher2 13.1.4 needs of an older Rancher."""

from collections.abc import Iterator
from contextlib import contextmanager

from rancher_sim import Simulator
from tests.support.admin import Admin

_NAME = "googlekubernetesengine"


@contextmanager
def google_driver(sim: Simulator) -> Iterator[None]:
    """The provider makes a Google credential only once this cluster driver is active, and 2.13 removed the driver.

    It is there for the length of the block, as on a server that was upgraded after the credential was made.
    """
    if sim.rancher.get("kontainerdrivers", _NAME):
        yield
        return
    driver = {"apiVersion": "management.cattle.io/v3", "kind": "KontainerDriver", "metadata": {"name": _NAME}}
    spec = {"url": "", "builtIn": True, "active": True}
    Admin.of(sim).post("/k8s/clusters/local/apis/management.cattle.io/v3/kontainerdrivers", driver | {"spec": spec})
    yield
    sim.rancher.delete("kontainerdrivers", _NAME)
