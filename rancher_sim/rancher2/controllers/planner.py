"""The planner of an RKE2 or K3s cluster: snapshots, restores, rotations and upgrades, in that order."""

from __future__ import annotations

import json
from dataclasses import dataclass

from rancher_sim.rancher2 import kinds
from rancher_sim.rancher2.controller import Controller
from rancher_sim.rancher2.controllers import snapshots
from rancher_sim.rancher2.objects import clone, dig, name_of, namespace_of, new_object, section
from rancher_sim.rancher2.store import Store
from rancher_sim.web import Json

STEPS = ("snapshot", "upload", "restore", "certificates", "keys", "upgrade")
"""What a test can make hang or fail."""

_PLAN_FAILED = "error applying plan -- check rancher-system-agent.service logs on node for more information"
_REQUESTS = {"restore": "etcdSnapshotRestore", "certificates": "rotateCertificates", "keys": "rotateEncryptionKeys"}
_RESTORE_PHASES = (
    *("Started", "Shutdown", "Restore", "PostRestorePodCleanup", "InitialRestartCluster"),
    *("PostRestoreNodeCleanup", "RestartCluster", "Finished"),
)
_KEY_PHASES = (
    "Prepare",
    "PostPrepareRestart",
    "Rotate",
    "PostRotateRestart",
    "Reencrypt",
    "PostReencryptRestart",
    "Done",
)


@dataclass(frozen=True)
class Waiting:
    message: str
    is_stuck: bool = False


class Planner(Controller):
    """Rancher discards the status of a pass that ends in an error. So a node that fails shows only on its Machine."""

    def __init__(self, store: Store, cluster: Json) -> None:
        super().__init__(store, kinds.CONTROL_PLANE)
        self._cluster, self._id = cluster, cluster["status"]["clusterName"]
        self._config, self._version = cluster["spec"]["rkeConfig"], cluster["spec"].get("kubernetesVersion", "")

    def status(self) -> Json:
        return dig(self.store.find(self.kind, name_of(self._cluster), namespace_of(self._cluster)), "status") or {}

    def advance(self) -> Waiting | None:
        plane = new_object(name_of(self._cluster), namespace_of(self._cluster))
        self.store.ensure(self.kind, plane)
        with self.store.editing(self.kind, plane) as draft:
            config = {key: value for key, value in self._config.items() if not key.startswith("machinePool")}
            draft["spec"] = clone(config | {"clusterName": name_of(self._cluster), "kubernetesVersion": self._version})
            status = section(draft, "status")
            self._report_plan(failed=False)
            steps = (self._snapshot, self._restore, self._certificates, self._keys, self._upgrade)
            waiting = next(filter(None, (step(status) for step in steps)), None)
            self.set_conditions(
                draft, "Unknown" if waiting else "True", "Ready", message=waiting.message if waiting else ""
            )
            if not waiting:
                status["appliedSpec"] = draft["spec"]
        return waiting

    def _snapshot(self, status: Json) -> Waiting | None:
        phase = self._phase(status, "etcdSnapshotCreate", "Started")
        if phase == "Started" and self._obstacle("snapshot") == "fail":
            status["etcdSnapshotCreatePhase"] = "Failed"
            self._report_plan(failed=True)
            return Waiting("operation etcd snapshot on node first failed, refreshing etcd create state")
        if phase == "Started" and not self._obstacle("snapshot"):
            self._note("snapshot")
            self.world.clock.after(
                self.world.settle_time, snapshots.take(self.store, self._cluster, self._obstacle("upload"))
            )
        message = "waiting for etcd snapshot on node first"
        return self._walk(
            status, "etcdSnapshotCreate", phase, ("Started", "RestartCluster", "Finished"), "snapshot", message
        )

    def _restore(self, status: Json) -> Waiting | None:
        phase = self._phase(status, "etcdSnapshotRestore", "Started")
        if phase == "RestartCluster":
            self._note("restore")
        step = "restore" if phase == "Restore" else ""
        return self._walk(status, "etcdSnapshotRestore", phase, _RESTORE_PHASES, step, "waiting for etcd restore")

    def _certificates(self, status: Json) -> Waiting | None:
        asked = self._config.get("rotateCertificates")
        if asked is None or asked.get("generation", 0) == status.get("certificateRotationGeneration", 0):
            return None
        if blocked := self._blocked("certificates", "waiting for [first] certificate rotation"):
            return blocked
        status["certificateRotationGeneration"] = asked.get("generation", 0)
        self._note("certificates")
        return Waiting("certificate rotation done")

    def _keys(self, status: Json) -> Waiting | None:
        """Only a release that Rancher does not list is ever seen to fail, and then at once."""
        phase = self._phase(status, "rotateEncryptionKeys", "Prepare")
        if phase and self._version in self.world.unlisted_releases:
            status["rotateEncryptionKeysPhase"] = "Failed"
            return None
        if phase == "PostReencryptRestart":
            self._note("keys")
        step = "keys" if phase == "Rotate" else ""
        return self._walk(
            status, "rotateEncryptionKeys", phase, _KEY_PHASES, step, "waiting for encryption key rotation"
        )

    def _upgrade(self, status: Json) -> Waiting | None:
        if dig(status, "appliedSpec", "kubernetesVersion") in (None, self._version):
            return None
        blocked = self._blocked("upgrade", "configuring bootstrap node(s) first: waiting for plan to be applied")
        if not blocked:
            self._note("upgrade")
        return blocked

    def _phase(self, status: Json, field: str, first: str) -> str | None:
        """Any change of the request starts the operation anew, and its removal clears the status."""
        if (asked := self._config.get(field)) is None:
            status.pop(field, None), status.pop(f"{field}Phase", None)
        elif asked != status.get(field):
            status.update({field: clone(asked), f"{field}Phase": first})
        return status.get(f"{field}Phase")

    def _walk(
        self, status: Json, field: str, phase: str | None, phases: tuple[str, ...], step: str, message: str
    ) -> Waiting | None:
        if phase not in phases[:-1]:
            return None
        if blocked := self._blocked(step, message):
            return blocked
        status[f"{field}Phase"] = phases[phases.index(phase) + 1]
        return Waiting(message)

    def _blocked(self, step: str, message: str) -> Waiting | None:
        """A node does not try a failed plan again, so only another request gets past one."""
        plan = (self._id, step, json.dumps(self._config.get(_REQUESTS.get(step, ""), self._version)))
        if self._obstacle(step) == "fail":
            self.world.failed_plans.add(plan)
        self._report_plan(failed=plan in self.world.failed_plans)
        return Waiting(message, is_stuck=True) if self._obstacle(step) or plan in self.world.failed_plans else None

    def _obstacle(self, step: str) -> str | None:
        return self.world.obstacles.get((self._id, step))

    def _note(self, step: str) -> None:
        self.world.carried_out[self._id].append(f"{step} at {self._version}")

    def _report_plan(self, *, failed: bool) -> None:
        kind = self.store.kinds[kinds.MACHINE.resource]
        machines = self.store.select(kind, namespace_of(self._cluster))
        if ours := [each for each in machines if each["spec"]["clusterName"] == name_of(self._cluster)]:
            with self.store.editing(kind, ours[0]) as draft:
                self.set_conditions(draft, str(not failed), "PlanApplied", message=_PLAN_FAILED if failed else "")
