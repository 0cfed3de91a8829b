"""What rows build on. Each resource is declared when a row first asks for it."""

from functools import cached_property

import pulumi

import rancher_components as rancher
from tests.support.repositories import SIMULATED_CHARTS, SIMULATED_GIT


class Given:
    def __init__(self, provider, adopt, charts=SIMULATED_CHARTS, git=SIMULATED_GIT):
        self.charts, self.git = charts, git
        self.opts = pulumi.ResourceOptions(provider=provider)
        self._adopt = adopt
        self._made = {}

    def make(self, resource, name, **args):
        """A resource that is not under test. The suite's second stack adopts it, as it does the rows."""
        adopt = {"adopt": self._adopt} if "adopt" in resource.arguments else {}
        if (resource, name) not in self._made:
            self._made[resource, name] = resource(name, **args, **adopt, opts=self.opts)
        return self._made[resource, name]

    @cached_property
    def project(self):
        return self.make(rancher.Project, "contract-given", cluster_id="local")

    @cached_property
    def namespace(self):
        return self.make(rancher.Namespace, "contract-given", project_id=self.project.id)
