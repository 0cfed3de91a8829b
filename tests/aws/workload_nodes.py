"""What the instances of a WorkloadCluster do to the simulator: join when launched, and lose power when terminated."""

import contextlib
import re

from tests.aws.test_user_data import files_of


def join_token(user_data):
    return re.search(r"--token (\S+)", files_of(user_data)["command"])[1]


class WorkloadNodes:
    def __init__(self, sim, cluster):
        self.sim, self.cluster = sim, cluster
        self.are_labelled = True
        """An earlier release's user data gave no label."""
        self.joined = {}
        self.lost = []
        """The instances that were terminated while Rancher still had their node."""

    def boot(self, held):
        if "userData" in held.inputs:
            command = files_of(held.inputs["userData"])["command"].replace("$INSTANCE_ID", held.id)
            self.joined[held.id] = self.sim.rancher.register_node(
                self.cluster,
                re.findall(r"--(etcd|controlplane|worker)\b", command),
                address=held.computed["privateIp"],
                labels=dict(re.findall(r'--label "(.+?)=(.+?)"', command)) if self.are_labelled else {},
            )

    def terminate(self, held):
        if node := self.joined.pop(held.id, None):
            with contextlib.suppress(LookupError):
                self.sim.rancher.stop_node(node)
                self.lost.append(held.name)
