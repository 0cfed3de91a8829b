"""A simulator and a program of RancherBackups, with no CLI in between."""

import contextlib

import pulumi

import rancher_components as rancher
from rancher_sim import Simulator, Timing
from tests.faults.engine import Engine

DAY = 86400


class Site:
    def __init__(self, sim):
        self.sim, self.engine, self.token = sim, Engine(), sim.admin_token()
        self.bucket = sim.rancher.bucket("backups")

    def up(self, **by_name):
        def program():
            opts = pulumi.ResourceOptions(provider=rancher.Provider("p", url=self.sim.url, token=self.token))
            for name, arguments in by_name.items():
                rancher.RancherBackup(name, **{"s3": {"bucket": "backups"}, "timeout": 30} | arguments, opts=opts)

        self.engine.up(program)

    @property
    def schedule(self):
        (found,) = (each for each in self.sim.rancher.objects("backups") if "schedule" in each["spec"])
        return found

    def pass_days(self, count):
        for _ in range(count):
            self.sim.clock.advance(DAY)


@contextlib.contextmanager
def new_site(version=None):
    with Simulator(timing=Timing.instant(), plain_http=True, version=version) as sim:
        yield Site(sim)
